"""The `PlannerBackend` of a robot whose heading matters: a polygon or a car."""

import math

import numpy as np
from numpy.typing import NDArray

from astar_planner.cell_config import CellConfig
from astar_planner.collision.footprint_checker import pose_is_clear, sweep_is_clear
from astar_planner.collision.obstacles import known_only
from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import pose_of
from astar_planner.core.units import Endpoint, Floats, Pose
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.motion_cost import nearness_along
from astar_planner.costmap.terrain import on_terrain
from astar_planner.planners import diagnosis
from astar_planner.planners.backend import CellPath, CellQuery, PlannerBackend, StartCandidate
from astar_planner.planners.grid.planner import GridPlanner
from astar_planner.planners.lattice.escape import FARTHEST, escape, stays_as_shallow
from astar_planner.planners.lattice.goals import nearest_route, poses_at
from astar_planner.planners.lattice.guide import Guides
from astar_planner.planners.lattice.lattices import Lattices
from astar_planner.planners.lattice.routes import Situation
from astar_planner.planners.lattice.routing import LatticeRouter
from astar_planner.planners.lattice.smoothing import sampled, shortened, without_repeats
from astar_planner.robot.motion import sample


class LatticePlanner(PlannerBackend):
    """Searches a state lattice and, where that is too coarse, continuous poses.

    The yaws of its paths never jump.
    """

    def __init__(self, space: ConfigurationSpace, config: CellConfig) -> None:
        self._space = space
        self._circle = GridPlanner(space, config)
        self.lattices = Lattices(space, config)
        self._last_router: LatticeRouter | None = None
        self.search = self._circle.search
        self.caches = [self.lattices, self.search]

    def start_candidates(self, start: Endpoint, deadline: Deadline) -> list[StartCandidate]:
        space = self._space
        poses = poses_at(start, 0.0)
        if any(pose_is_clear(self.lattices.checker, pose) for pose in poses):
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
        situation = self._situation(query.config, query.deadline)
        settings = query.config.settings
        dx, dy = np.subtract(query.goal.point, query.start.point)
        bearing = math.atan2(dy, dx)
        poses = poses_at(query.start, bearing)
        starts = [pose for pose in poses if pose_is_clear(situation.steering.checker, pose)]
        escaped = not starts
        way_out = np.empty((0, 3))
        if escaped:
            way_out = self._way_out(situation, query.start, poses[0])
            starts = [pose_of(way_out[-1])]
        guides = Guides(self._space, self.search, starts[0][:2], query.deadline)
        self._last_router = LatticeRouter(situation, self.lattices, guides, starts)
        route, reached = nearest_route(situation, self._last_router, guides, query, bearing)
        sequence = route.sequence
        if settings.smooth and settings.connectivity == 8:
            free_yaws = query.start.yaw is None and not escaped, query.goal.yaw is None
            sequence = shortened(situation, sequence, free_yaws) or sequence
        path = np.concatenate([way_out[:-1], sampled(situation, sequence)])
        return CellPath(
            poses=without_repeats(path, query.deadline),
            cost=route.cost,
            expanded=route.expanded,
            bound=route.bound,
            reached=reached,
            escaped=escaped,
        )

    def _situation(self, config: CellConfig, deadline: Deadline) -> Situation:
        return Situation(self._space, self.lattices.steering(config), config, deadline)

    def _way_out(self, situation: Situation, start: Endpoint, stuck: Pose) -> Floats:
        space, steering, _, deadline = situation
        # Gaps depend on which clearances are known, and the escape must not.
        space.fill_around(start.point, FARTHEST * (space.body.circumscribed_radius + 2), deadline)
        way_out = escape(space, steering, stuck, deadline)
        if way_out is None:
            raise diagnosis.body_overlaps(space, "start", start)
        return way_out

    def rejoin(
        self, start: Pose, rest: Floats, config: CellConfig, deadline: Deadline
    ) -> Floats | None:
        situation = self._situation(config, deadline)
        in_any_direction = config.settings.connectivity == 8
        onto = pose_of(rest[0])
        route = situation.direct([start], [onto], thorough=in_any_direction)
        if route is None:
            return None
        smooth = shortened(situation, route.sequence) if in_any_direction else None
        link = sample(*(smooth or route.sequence), config.path_spacing, evenly=False)
        link[:, 2] += math.tau * round((onto[2] - link[-1, 2]) / math.tau)
        return without_repeats(np.concatenate([link[:-1], rest]), deadline)

    def cost_of(self, path: Floats, config: CellConfig, deadline: Deadline) -> float:
        steering = self.lattices.steering(config)
        nearness = on_terrain(self._space, lambda _: nearness_along(steering, path), deadline)
        return nearness + self._circle.cost_of(path, config, deadline)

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
        cells = np.zeros(self._space.grid.occupancy.shape, np.bool_)
        for rows_and_columns in self._last_router.reached() if self._last_router else ():
            cells[rows_and_columns] = True
        return cells


def _unknown_count(candidate: StartCandidate) -> int:
    return int(candidate.unknown.mask.sum()) if candidate.unknown else 0
