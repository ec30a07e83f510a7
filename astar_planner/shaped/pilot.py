"""From two exact poses to the motions between them, in cell coordinates."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from astar_planner.config import PlannerConfig
from astar_planner.cspace.body_check import Surroundings, sweep_is_clear
from astar_planner.cspace.field import Box
from astar_planner.cspace.inflation import distance_table
from astar_planner.cspace.lattice import Lattice
from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.grid import Floats, Point
from astar_planner.refine.manoeuvres import Driver, best_way
from astar_planner.refine.terrain import on_terrain
from astar_planner.robot.lattice_moves import YAWS
from astar_planner.robot.motion import Pose, drive_of, sample
from astar_planner.robot.move_table import move_set
from astar_planner.search.anytime import best_in_time
from astar_planner.search.lattice_search import LatticeSearch
from astar_planner.shaped.links import Links, links_of

_COARSE_PITCH_METRES = 0.14
_PERIMETER_STATES = 2000
# When the coarse lattice fails, the goal is often shut in. This shows it without a whole flood.
_FALLBACK_PERIMETER_STATES = 100_000


@dataclass(frozen=True)
class Course:
    """Motions from a start pose, with the figures of the search that found them."""

    start: Pose
    motions: Floats
    cost: float
    expanded: int = 0
    bound: float = 1.0


class Pilot:
    """Searches a coarse lattice and, if that has no route, one with a node on every cell."""

    def __init__(self, space: Space, config: PlannerConfig) -> None:
        resolution, body = space.grid.resolution, space.body
        self.drive = drive_of(config, body, resolution)
        self._space, self._along_axes = space, config.connectivity == 4
        self.pitch = max(1, round(min(_COARSE_PITCH_METRES / resolution, body.outer / 2.5)))
        distances = distance_table(body.outer + 2 * self.pitch + 2).astype(np.float32)
        self._room = space.field_of(distances, distances[:0], centre_blockers=True)
        self._world = Surroundings(body, space.obstacles, self._room.padded)
        self._searches: dict[int, LatticeSearch] = {}
        self._last_search = self.search_at(self.pitch)

    def search_at(self, pitch: int) -> LatticeSearch:
        """Return the search of the lattice with a node on every `pitch`-th cell."""
        if pitch not in self._searches:
            moves = move_set(self._space.body, self.drive, pitch, self._along_axes)
            self._searches[pitch] = LatticeSearch(
                Lattice(self._space, self._room, pitch, moves),
                _PERIMETER_STATES if pitch == self.pitch else _FALLBACK_PERIMETER_STATES,
            )
        return self._searches[pitch]

    def refresh(self, changes: list[Box]) -> None:
        """Follow the space to its new obstacles, which differ only within `changes`."""
        self._world = self._world._replace(obstacles=self._space.obstacles)
        for change in changes:
            self._room.forget(self._room.affected_by(change))
        for search in self._searches.values():
            search.lattice.refresh(self._space.obstacles, changes)

    def prepare(self, deadline: Deadline) -> None:
        """Work out now what plans would otherwise work out as they go."""
        self._room.whole(deadline)
        move_set(self._space.body, self.drive, 1, self._along_axes)

    def explored(self) -> NDArray[np.bool_]:
        """Return, [row, column], the cells of the nodes that the last search reached."""
        cells = np.zeros(self._space.grid.occupancy.shape, np.bool_)
        cells[self._last_search.reached_cells()] = True
        return cells

    def driver(self, config: PlannerConfig) -> Driver:
        """Return the robot on this map, for kernels."""
        return Driver(self.drive, self._world, config.path_spacing / self._space.grid.resolution)

    def is_clear(self, poses: Floats) -> bool:
        """Whether the body is clear all along (N, 3) poses."""
        return sweep_is_clear(self._world, poses)

    def join(self, start: Pose, rest: Floats, config: PlannerConfig) -> Floats | None:
        """Return poses that lead from `start` directly onto the (N, 3) poses `rest`, if clear."""
        driver, (x, y, yaw), arcs = self.driver(config), rest[0].tolist(), not self._along_axes
        motions, cost = on_terrain(
            self._space,
            lambda terrain: best_way(driver, terrain, (start, (x, y, yaw)), (0, 0), math.inf, arcs),
        )
        if cost == math.inf:
            return None
        poses = np.concatenate([sample(start, motions, driver.spacing, False)[:-1], rest])
        poses[:, 2] = np.unwrap(poses[:, 2])
        return poses

    def clear_poses(self, end: Sequence[float], bearing: float) -> list[Pose]:
        """Return an (x, y, yaw) if the body is clear there, or for an (x, y) the clear yaws."""
        poses = [(end[0], end[1], yaw) for yaw in end[2:] or (bearing, *YAWS.tolist())]
        return [pose for pose in poses if self.is_clear(np.array([pose]))]

    def course(
        self, starts: list[Pose], goals: list[Pose], config: PlannerConfig, deadline: Deadline
    ) -> Course | None:
        """Return the cheapest course from any of `starts` to any of `goals`, or None."""
        driver, wasted = self.driver(config), 0
        direct = self._hop(driver, starts, goals)
        for pitch in dict.fromkeys((self.pitch, 1)):
            search = self._last_search = self.search_at(pitch)
            out, into = (
                links_of(
                    self._space, driver, search.lattice, poses, poses is starts, self._along_axes
                )
                for poses in (starts, goals)
            )
            attempt = functools.partial(_across, search, (out, into), starts[0][:2], direct)
            if course := best_in_time(attempt, config.heuristic_weight, deadline):
                return replace(course, expanded=course.expanded + wasted)
            wasted += search.expanded
        return None

    def _hop(self, driver: Driver, starts: list[Pose], goals: list[Pose]) -> Course | None:
        """Return the direct way between ends that are too close for the lattice to serve well."""
        reach = self.pitch if self._along_axes else 4 * max(self.drive.radius, self.pitch)
        if math.dist(starts[0][:2], goals[0][:2]) > reach:
            return None
        ways = on_terrain(
            self._space,
            lambda terrain: [
                Course(a, *best_way(driver, terrain, (a, b), (0, 0), math.inf, False))
                for a in starts
                for b in goals
            ],
        )
        best = min(ways, key=lambda way: way.cost)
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
    (out, into), bound = links, max(1.0, weight)
    limit = direct.cost if direct else math.inf
    route = search.find(out.seeds, into.seeds, near, weight, limit, deadline)
    if route is None:
        return direct and replace(direct, expanded=search.expanded, bound=bound)
    motions = np.concatenate([out.motions[route.start], route.motions, into.motions[route.goal]])
    x, y, yaw = out.poses[route.start].tolist()
    return Course((x, y, yaw), motions, route.cost, search.expanded, bound)
