"""Where a polygon's or a car's goal moves to, within its tolerance. All is in cell coordinates."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.footprint_checker import pose_is_clear
from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Endpoint, Point, Pose, centre
from astar_planner.costmap.free_cells import free_cells_outwards
from astar_planner.errors import PlanningError
from astar_planner.planners import diagnosis
from astar_planner.planners.backend import CellQuery
from astar_planner.planners.lattice.approach import easier_approach
from astar_planner.planners.lattice.guide import Blockage, Guides, Reachable
from astar_planner.planners.lattice.routes import MotionRoute, Situation
from astar_planner.planners.lattice.routing import LatticeRouter
from astar_planner.robot.motion import MotionSequence
from astar_planner.robot.primitives import YAWS


def poses_at(end: Endpoint, bearing: float) -> list[Pose]:
    """Return an endpoint's pose or, if any yaw will do, at `bearing` and at the lattice's yaws."""
    yaws = [bearing, *YAWS.tolist()] if end.yaw is None else [end.yaw]
    return [(*end.point, yaw) for yaw in yaws]


def nearest_route(
    situation: Situation, router: LatticeRouter, guides: Guides, query: CellQuery, bearing: float
) -> tuple[MotionRoute, Endpoint]:
    """Return a route to the goal or to a place near it, and that place; or else refuse."""
    goals = _Goals(situation, router, guides, query, bearing)
    found = goals.try_place(query.goal.point)
    may_be_off = query.tolerance or query.config.settings.yaw_tolerance
    is_on_the_map = situation.space.grid.contains(query.goal.point)
    if may_be_off and is_on_the_map and not situation.steering.model.turns_on_the_spot:
        no_route = MotionRoute(MotionSequence(router.starts[0], np.empty((0, 3))), math.inf)
        exact = found[0] if found else no_route
        found = easier_approach(situation, exact, query.goal, query.tolerance) or found
    if not found and query.tolerance:
        found = goals.try_within(query.tolerance)
    if not found:
        raise goals.refusals.pop()
    return found


class _Goals:
    """Tries places, and learns from each failure which others would fail too.

    Attributes:
        refusals: That for the first place, if it failed.
    """

    def __init__(
        self,
        situation: Situation,
        router: LatticeRouter,
        guides: Guides,
        query: CellQuery,
        bearing: float,
    ) -> None:
        self.refusals: list[PlanningError] = []
        self._situation = situation
        self._router = router
        self._guides = guides
        self._query = query
        self._bearing = bearing
        self._failed: list[Point] = []
        self._is_cut_off = False
        self._reachable: Reachable | None = None

    def try_place(self, place: Point) -> tuple[MotionRoute, Endpoint] | None:
        space, steering, config, deadline = self._situation
        goal = self._query.goal._replace(point=place)
        tolerance = self._query.tolerance
        ends = self._router.starts[0][:2], place
        poses = poses_at(goal, self._bearing)
        poses = poses if space.grid.contains(place) else []
        poses = [pose for pose in poses if pose_is_clear(steering.checker, pose)]
        if not poses:
            self.refusals = self.refusals or [
                diagnosis.body_overlaps(space, "goal", goal, tolerance)
            ]
            return None
        if not self._guides.circle.to_point(place):
            self._is_cut_off = True
            self.refusals = self.refusals or [diagnosis.no_way(space, *ends, tolerance, deadline)]
            return None
        route = self._router.to(poses)
        if not isinstance(route, Blockage):
            return route, goal
        self._failed.append(place)
        self._reachable = route.reachable or self._reachable
        self.refusals = self.refusals or [
            diagnosis.no_manoeuvre(space, config.settings, ends, route.place, tolerance, deadline)
        ]
        return None

    def try_within(self, tolerance: float) -> tuple[MotionRoute, Endpoint] | None:
        """Try the free centres, nearest first."""
        while True:
            known = self._is_cut_off, id(self._reachable)
            for place in _places(self._rings(tolerance), self._situation.deadline):
                # Places within a node of one that cannot be reached would fail the same way.
                if any(math.dist(place, other) < self._router.pitch for other in self._failed):
                    continue
                if found := self.try_place(place):
                    return found
                if known != (self._is_cut_off, id(self._reachable)):
                    break  # most places can now be passed over in bulk
            else:
                return None

    def _rings(self, tolerance: float) -> Iterator[NDArray[np.int64]]:
        space, _, _, deadline = self._situation
        goal = self._query.goal.point
        rings = free_cells_outwards(space, goal, tolerance, deadline)
        if self._is_cut_off:
            rings = self._guides.circle.reachable_outwards(goal, tolerance)
        for ring in rings:
            yield ring[self._reachable.holds(ring)] if self._reachable else ring


def _places(rings: Iterable[NDArray[np.int64]], deadline: Deadline) -> Iterator[Point]:
    for ring in rings:
        for x, y in zip(*ring.T.tolist(), strict=True):
            deadline.check()
            yield centre((x, y))
