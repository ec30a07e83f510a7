"""The `PlannerBackend` of a robot whose heading matters: a polygon or a car."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from astar_planner.cell_config import CellConfig
from astar_planner.collision.footprint_checker import sweep_is_clear
from astar_planner.collision.obstacles import known_only
from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import pose_of
from astar_planner.core.units import Endpoint, Floats, Point, Pose, centre
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.free_cells import free_cells_outwards
from astar_planner.planners import diagnosis
from astar_planner.planners.backend import CellPath, CellQuery, PlannerBackend, StartCandidate
from astar_planner.planners.grid.planner import GridPlanner
from astar_planner.planners.grid.routing import Router
from astar_planner.planners.lattice.escape import FARTHEST, escape, stays_as_shallow
from astar_planner.planners.lattice.multi_resolution import MotionRoute, MultiResolutionLattice
from astar_planner.planners.lattice.smoothing import smooth_and_sample, without_repeats
from astar_planner.robot.motion import sample
from astar_planner.robot.primitives import YAWS

# Any route will do to show that the inscribed circle can pass.
_CIRCLE_WEIGHT = 1000.0


class LatticePlanner(PlannerBackend):
    """Searches a state lattice. The yaws of its paths never jump."""

    def __init__(self, space: ConfigurationSpace, config: CellConfig) -> None:
        self._space = space
        self._circle = GridPlanner(space, config)
        self.lattices = MultiResolutionLattice(space, config)
        self.caches = [self.lattices, self._circle.search]

    def start_candidates(self, start: Endpoint, deadline: Deadline) -> list[StartCandidate]:
        space = self._space
        poses = _poses_at(start, 0.0)
        if any(self.is_clear(np.array([pose])) for pose in poses):
            return [StartCandidate(start, None)]

        def candidate(pose: Pose) -> StartCandidate:
            unknown = space.unknown_under(space.body, pose, deadline)
            return StartCandidate(Endpoint(start.point, pose[2]), unknown)

        if start.yaw is not None:
            return [candidate(poses[0])]
        turned = [candidate(pose) for pose in poses if self._clears_the_known(np.array([pose]))]
        turned.sort(key=_unknown_count)
        # The inscribed circle is under the body at any yaw, so that can stay free.
        circle = self._circle.start_candidates(start, deadline)
        if turned and _unknown_count(turned[0]) > _unknown_count(circle[0]):
            return turned
        return circle

    def find_path(self, query: CellQuery) -> CellPath:
        steering = self.lattices.steering(query.config)
        dx, dy = np.subtract(query.goal.point, query.start.point)
        bearing = math.atan2(dy, dx)
        starts = self._clear_poses(query.start, bearing)
        escaped = not starts
        lead_in = np.empty((0, 3))
        if escaped:
            stuck = _poses_at(query.start, bearing)[0]
            # Gaps depend on which clearances are known, and the escape must not.
            reach = (FARTHEST + 1) * (self._space.body.circumscribed_radius + 2)
            self.lattices.clearances.window(*self._space.around(stuck[:2], reach), query.deadline)
            way_out = escape(self._space, steering, stuck, query.deadline)
            if way_out is None:
                raise diagnosis.body_overlaps(self._space, "start", query.start)
            starts = [pose_of(way_out[-1])]
            lead_in = way_out[:-1]
        route, reached = self._route(query, starts, bearing)
        free_yaws = query.start.yaw is None and not escaped, query.goal.yaw is None
        poses = smooth_and_sample(
            self._space, steering, route.sequence, free_yaws, query.config, query.deadline
        )
        return CellPath(
            poses=without_repeats(np.concatenate([lead_in, poses]), query.deadline),
            cost=route.cost,
            expanded=route.expanded,
            bound=route.bound,
            reached=reached,
            escaped=escaped,
        )

    def _route(
        self, query: CellQuery, starts: list[Pose], bearing: float
    ) -> tuple[MotionRoute, Point]:
        """Return the route to the nearest place that has one, or raise the first refusal."""
        space = self._space
        start = starts[0][:2]
        tolerance = query.tolerance
        deadline = query.deadline
        circle = Router(space, self._circle.search, start, _CIRCLE_WEIGHT, deadline)
        refusal = None
        failed: list[Point] = []
        for place in self._places(query):
            # Places within a node of one that cannot be reached would fail the same way.
            if any(math.dist(place, other) < self.lattices.pitch for other in failed):
                continue
            goals = self._clear_poses(query.goal._replace(point=place), bearing)
            if not goals:
                refusal = refusal or diagnosis.body_overlaps(space, "goal", query.goal, tolerance)
            elif not circle.to_point(place):
                refusal = refusal or diagnosis.no_way(space, start, place, tolerance, deadline)
            elif route := self.lattices.between(starts, goals, query.config, deadline):
                return route, place
            else:
                failed.append(place)
                refusal = refusal or diagnosis.no_manoeuvre(
                    space, query.config.settings, start, place, tolerance, deadline
                )
        assert refusal is not None
        try:
            raise refusal
        finally:
            del refusal  # or its traceback would hold it, and it a map, in a cycle

    def _places(self, query: CellQuery) -> Iterator[Point]:
        """Yield the goal, then the free centres within the tolerance, nearest first."""
        goal = query.goal.point
        yield goal
        if query.tolerance:
            for ring in free_cells_outwards(self._space, goal, query.tolerance, query.deadline):
                for x, y in zip(*ring.T.tolist(), strict=True):
                    query.deadline.check()
                    yield centre((x, y))

    def _clear_poses(self, end: Endpoint, bearing: float) -> list[Pose]:
        return [pose for pose in _poses_at(end, bearing) if self.is_clear(np.array([pose]))]

    def rejoin(
        self, start: Pose, rest: Floats, config: CellConfig, deadline: Deadline
    ) -> Floats | None:
        steering = self.lattices.steering(config)
        with_arcs = config.settings.connectivity == 8
        onto = pose_of(rest[0])
        route = self.lattices.direct([start], [onto], steering, deadline, with_arcs=with_arcs)
        if route is None:
            return None
        link = sample(*route.sequence, steering.spacing, evenly=False)
        link[:, 2] += math.tau * round((onto[2] - link[-1, 2]) / math.tau)
        return without_repeats(np.concatenate([link[:-1], rest]), deadline)

    def is_clear(self, path: Floats) -> bool:
        return not len(path) or sweep_is_clear(self.lattices.checker, path)

    def can_leave(self, path: Floats, *, escapes: bool) -> bool:
        if escapes:
            return stays_as_shallow(self._space, self.lattices.checker, path)
        return self._clears_the_known(path)

    def _clears_the_known(self, path: Floats) -> bool:
        checker = self.lattices.checker
        return sweep_is_clear(checker._replace(obstacles=known_only(checker.obstacles)), path)

    def explored(self) -> NDArray[np.bool_]:
        return self.lattices.explored()


def _unknown_count(candidate: StartCandidate) -> int:
    return int(candidate.unknown.mask.sum()) if candidate.unknown else 0


def _poses_at(end: Endpoint, bearing: float) -> list[Pose]:
    """Return an endpoint's pose or, if any yaw will do, at `bearing` and at the lattice's yaws."""
    yaws = [bearing, *YAWS.tolist()] if end.yaw is None else [end.yaw]
    return [(*end.point, yaw) for yaw in yaws]
