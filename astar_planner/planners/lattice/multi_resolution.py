"""From two exact poses to the motions between them, in cell coordinates."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from astar_planner.cell_config import CellConfig
from astar_planner.collision.footprint_checker import FootprintChecker
from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Box, Point, Pose
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.inflation import distance_table
from astar_planner.costmap.layers import InflationLayer
from astar_planner.costmap.terrain import Terrain, on_terrain
from astar_planner.planners.lattice.analytic_expansion import SteeringContext, best_way
from astar_planner.planners.lattice.endpoints import Links, links_of
from astar_planner.robot.motion import MotionSequence, motion_model_of
from astar_planner.robot.primitive_table import primitive_set
from astar_planner.search.anytime import bound_of
from astar_planner.search.lattice.nodes import Lattice
from astar_planner.search.lattice.search import LatticeSearch

_PERIMETER_STATES = 2000
# When the coarse lattice fails, the goal is often shut in. This shows it without a whole flood.
_FALLBACK_PERIMETER_STATES = 100_000


@dataclass(frozen=True)
class MotionRoute:
    """Motions, with the figures of the search that found it."""

    sequence: MotionSequence
    cost: float
    expanded: int = 0
    bound: float = 1.0


class MultiResolutionLattice:
    """Searches a coarse lattice and, if that has no route, one with a node on every cell."""

    def __init__(self, space: ConfigurationSpace, config: CellConfig) -> None:
        body = space.body
        self.model = motion_model_of(config, body)
        self._space = space
        self._along_axes = config.settings.connectivity == 4
        self.pitch = max(1, round(min(config.lattice_pitch, body.circumscribed_radius / 2.5)))
        distances = distance_table(body.circumscribed_radius + 2 * self.pitch + 2).astype(
            np.float32
        )
        self.clearances = space.field_of([InflationLayer(distances)], centre_blockers=True)
        self._searches: dict[int, LatticeSearch] = {}
        self._last_search: LatticeSearch | None = None

    @property
    def checker(self) -> FootprintChecker:
        """The body among the present obstacles, for kernels."""
        return FootprintChecker(self._space.body, self._space.obstacles, self.clearances.padded)

    def search_at(self, pitch: int, deadline: Deadline) -> LatticeSearch:
        """Return the search of the lattice with a node on every `pitch`-th cell."""
        if pitch not in self._searches:
            moves = primitive_set(self._space.body, self.model, pitch, self._along_axes, deadline)
            self._searches[pitch] = LatticeSearch(
                Lattice(self._space, self.clearances, pitch, moves),
                _PERIMETER_STATES if pitch == self.pitch else _FALLBACK_PERIMETER_STATES,
            )
        return self._searches[pitch]

    def refresh(self, changes: list[Box]) -> None:
        """Follow the space to its new obstacles, which differ only within `changes`."""
        for change in changes:
            self.clearances.forget(self.clearances.affected_by(change))
        self._refresh_lattices(changes)

    def _refresh_lattices(self, changes: list[Box]) -> None:
        for search in self._searches.values():
            search.lattice.refresh(self._space.obstacles, changes)

    @contextmanager
    def for_now(self, change: Box, deadline: Deadline) -> Iterator[None]:
        """Follow a change to the space that is undone when the block ends."""
        with self.clearances.set_aside(self.clearances.affected_by(change), deadline):
            try:
                self._refresh_lattices([change])
                yield
            finally:
                self._refresh_lattices([change])

    def prepare(self, deadline: Deadline, lock: AbstractContextManager[None]) -> None:
        """Work out now what plans would otherwise work out as they go."""
        for pitch in (self.pitch, 1):
            primitive_set(self._space.body, self.model, pitch, self._along_axes, deadline)
        self.clearances.fill_in_turns(deadline, lock)

    def explored(self) -> NDArray[np.bool_]:
        """Return, [row, column], the cells of the nodes that the last search reached."""
        cells = np.zeros(self._space.grid.occupancy.shape, np.bool_)
        if self._last_search:
            cells[self._last_search.reached_cells()] = True
        return cells

    def steering(self, config: CellConfig) -> SteeringContext:
        """Return the robot on this map, for kernels."""
        return SteeringContext(self.model, self.checker, config.path_spacing)

    def between(
        self, starts: list[Pose], goals: list[Pose], config: CellConfig, deadline: Deadline
    ) -> MotionRoute | None:
        """Return the cheapest route from any of `starts` to any of `goals`, or None."""
        space = self._space
        steering = self.steering(config)
        near = starts[0][:2]
        # The lattice serves ends badly if they are very close.
        reach = self.pitch if self._along_axes else 4 * max(self.model.radius, self.pitch)
        is_hop = math.dist(near, goals[0][:2]) <= reach
        direct = self.direct(starts, goals, steering, deadline, with_arcs=False) if is_hop else None
        wasted = 0
        for pitch in dict.fromkeys((self.pitch, 1)):
            search = self._last_search = self.search_at(pitch, deadline)
            out = links_of(
                space,
                steering,
                search.lattice,
                starts,
                deadline,
                outgoing=True,
                short=self._along_axes,
            )
            into = links_of(
                space,
                steering,
                search.lattice,
                goals,
                deadline,
                outgoing=False,
                short=self._along_axes,
            )
            weight = config.settings.heuristic_weight
            if found := _across(search, (out, into), near, direct, weight, deadline):
                return replace(found, expanded=found.expanded + wasted)
            wasted += search.expanded
        return None

    def direct(
        self,
        starts: list[Pose],
        goals: list[Pose],
        steering: SteeringContext,
        deadline: Deadline,
        *,
        with_arcs: bool,
    ) -> MotionRoute | None:
        """Like `between`, by steering straight from one to the other with no search."""

        def steer(terrain: Terrain, a: Pose, b: Pose) -> MotionRoute:
            motions, cost = best_way(steering, terrain, (a, b), (0, 0), math.inf, with_arcs)
            return MotionRoute(MotionSequence(a, motions), cost)

        routes = on_terrain(
            self._space,
            lambda terrain: [steer(terrain, a, b) for a in starts for b in goals],
            deadline,
        )
        best = min(routes, key=lambda found: found.cost)
        return best if best.cost < math.inf else None


def _across(
    search: LatticeSearch,
    links: tuple[Links, Links],
    near: Point,
    direct: MotionRoute | None,
    weight: float,
    deadline: Deadline,
) -> MotionRoute | None:
    """Return the route by way of the lattice, or the `direct` one if that is no dearer."""
    out, into = links
    limit = direct.cost if direct else math.inf
    route = search.find(out.seeds, into.seeds, near, weight, limit, deadline)
    if route is None:
        bound = bound_of(limit, search.least_possible)
        return direct and replace(direct, expanded=search.expanded, bound=bound)
    motions = np.concatenate([out.motions[route.start], route.motions, into.motions[route.goal]])
    x, y, yaw = out.poses[route.start].tolist()
    bound = bound_of(route.cost, search.least_possible)
    return MotionRoute(MotionSequence((x, y, yaw), motions), route.cost, search.expanded, bound)
