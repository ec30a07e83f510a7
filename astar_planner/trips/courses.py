"""From two exact poses to the motions between them, in cell coordinates."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from astar_planner.config import PlannerConfig
from astar_planner.cspace.body_check import Surroundings
from astar_planner.cspace.field import Box
from astar_planner.cspace.inflation import distance_table
from astar_planner.cspace.lattice import Lattice
from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.grid import Point, Pose
from astar_planner.refine.manoeuvres import Driver, Way, best_way
from astar_planner.refine.terrain import Terrain, on_terrain
from astar_planner.robot.motion import drive_of
from astar_planner.robot.move_table import move_set
from astar_planner.search.anytime import bound_of
from astar_planner.search.lattice.search import LatticeSearch
from astar_planner.trips.links import Links, links_of

_COARSE_PITCH_METRES = 0.14
_PERIMETER_STATES = 2000
# When the coarse lattice fails, the goal is often shut in. This shows it without a whole flood.
_FALLBACK_PERIMETER_STATES = 100_000


@dataclass(frozen=True)
class Course:
    """A way, with the figures of the search that found it."""

    way: Way
    cost: float
    expanded: int = 0
    bound: float = 1.0


class Courses:
    """Searches a coarse lattice and, if that has no route, one with a node on every cell."""

    def __init__(self, space: Space, config: PlannerConfig) -> None:
        resolution, body = space.grid.resolution, space.body
        self.drive = drive_of(config, body, resolution)
        self._space, self._along_axes = space, config.connectivity == 4
        self.pitch = max(1, round(min(_COARSE_PITCH_METRES / resolution, body.outer / 2.5)))
        distances = distance_table(body.outer + 2 * self.pitch + 2).astype(np.float32)
        self._room = space.field_of(distances, distances[:0], centre_blockers=True)
        self._searches: dict[int, LatticeSearch] = {}
        self._last_search: LatticeSearch | None = None

    @property
    def surroundings(self) -> Surroundings:
        """The body among the present obstacles, for kernels."""
        return Surroundings(self._space.body, self._space.obstacles, self._room.padded)

    def search_at(self, pitch: int, deadline: Deadline) -> LatticeSearch:
        """Return the search of the lattice with a node on every `pitch`-th cell."""
        if pitch not in self._searches:
            moves = move_set(self._space.body, self.drive, pitch, self._along_axes, deadline)
            self._searches[pitch] = LatticeSearch(
                Lattice(self._space, self._room, pitch, moves),
                _PERIMETER_STATES if pitch == self.pitch else _FALLBACK_PERIMETER_STATES,
            )
        return self._searches[pitch]

    def refresh(self, changes: list[Box]) -> None:
        """Follow the space to its new obstacles, which differ only within `changes`."""
        for change in changes:
            self._room.forget(self._room.affected_by(change))
        self._refresh_lattices(changes)

    def _refresh_lattices(self, changes: list[Box]) -> None:
        for search in self._searches.values():
            search.lattice.refresh(self._space.obstacles, changes)

    @contextmanager
    def for_now(self, change: Box, deadline: Deadline) -> Iterator[None]:
        """Follow a change to the space that is undone when the block ends."""
        with self._room.set_aside(self._room.affected_by(change), deadline):
            try:
                self._refresh_lattices([change])
                yield
            finally:
                self._refresh_lattices([change])

    def prepare(self, deadline: Deadline, lock: AbstractContextManager[None]) -> None:
        """Work out now what plans would otherwise work out as they go."""
        for pitch in (self.pitch, 1):
            move_set(self._space.body, self.drive, pitch, self._along_axes, deadline)
        self._room.fill_in_turns(deadline, lock)

    def explored(self) -> NDArray[np.bool_]:
        """Return, [row, column], the cells of the nodes that the last search reached."""
        cells = np.zeros(self._space.grid.occupancy.shape, np.bool_)
        if self._last_search:
            cells[self._last_search.reached_cells()] = True
        return cells

    def driver(self, config: PlannerConfig) -> Driver:
        """Return the robot on this map, for kernels."""
        return Driver(
            self.drive, self.surroundings, config.path_spacing / self._space.grid.resolution
        )

    def between(
        self, starts: list[Pose], goals: list[Pose], config: PlannerConfig, deadline: Deadline
    ) -> Course | None:
        """Return the cheapest course from any of `starts` to any of `goals`, or None."""
        space, driver, near = self._space, self.driver(config), starts[0][:2]
        # The lattice serves ends badly if they are very close.
        reach = self.pitch if self._along_axes else 4 * max(self.drive.radius, self.pitch)
        is_hop = math.dist(near, goals[0][:2]) <= reach
        direct, wasted = self.direct(starts, goals, driver, False, deadline) if is_hop else None, 0
        for pitch in dict.fromkeys((self.pitch, 1)):
            search = self._last_search = self.search_at(pitch, deadline)
            out = links_of(space, driver, search.lattice, starts, True, self._along_axes, deadline)
            into = links_of(space, driver, search.lattice, goals, False, self._along_axes, deadline)
            weight = config.heuristic_weight
            if course := _across(search, (out, into), near, direct, weight, deadline):
                return replace(course, expanded=course.expanded + wasted)
            wasted += search.expanded
        return None

    def direct(
        self,
        starts: list[Pose],
        goals: list[Pose],
        driver: Driver,
        with_arcs: bool,
        deadline: Deadline,
    ) -> Course | None:
        """Like `between`, by steering straight from one to the other with no search."""

        def steer(terrain: Terrain, a: Pose, b: Pose) -> Course:
            motions, cost = best_way(driver, terrain, (a, b), (0, 0), math.inf, with_arcs)
            return Course(Way(a, motions), cost)

        courses = on_terrain(
            self._space,
            lambda terrain: [steer(terrain, a, b) for a in starts for b in goals],
            deadline,
        )
        best = min(courses, key=lambda course: course.cost)
        return best if best.cost < math.inf else None


def _across(
    search: LatticeSearch,
    links: tuple[Links, Links],
    near: Point,
    direct: Course | None,
    weight: float,
    deadline: Deadline,
) -> Course | None:
    """Return the course by way of the lattice, or the `direct` one if that is no dearer."""
    out, into = links
    limit = direct.cost if direct else math.inf
    route = search.find(out.seeds, into.seeds, near, weight, limit, deadline)
    if route is None:
        bound = bound_of(limit, search.least_possible)
        return direct and replace(direct, expanded=search.expanded, bound=bound)
    motions = np.concatenate([out.motions[route.start], route.motions, into.motions[route.goal]])
    x, y, yaw = out.poses[route.start].tolist()
    bound = bound_of(route.cost, search.least_possible)
    return Course(Way((x, y, yaw), motions), route.cost, search.expanded, bound)
