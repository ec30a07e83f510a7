"""The `PlannerBackend` of a round robot: a search of the grid, and then smoothing."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.cell_config import CellConfig
from astar_planner.collision.obstacles import clearance_at, known_only, polyline_clearance
from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Endpoint, Floats, Pose, centre
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.terrain import on_terrain, polyline_cost
from astar_planner.costmap.traffic import is_allowed
from astar_planner.planners.backend import CellPath, CellQuery, PlannerBackend, StartCandidate
from astar_planner.planners.grid.routing import CircleRouter
from astar_planner.planners.grid.smoothing import join_ends, smooth_and_space
from astar_planner.planners.grid.spacing import facing_onwards, with_lead_in
from astar_planner.robot.body import disc
from astar_planner.search.grid.search import JumpPointSearch

# In cells: what a path that only just cleared may lose on its way to metres and back.
_ROUNDING = 1e-6


class GridPlanner(PlannerBackend):
    """Plans for the robot's inscribed circle. Each pose of a path faces the next."""

    def __init__(self, space: ConfigurationSpace, config: CellConfig) -> None:
        self._space = space
        self.search = JumpPointSearch(space.field, diagonal=config.settings.connectivity == 8)
        self.caches = [self.search]

    def start_candidates(self, start: Endpoint, deadline: Deadline) -> list[StartCandidate]:
        space = self._space
        if space.is_clear(start.point, start.point):
            return [StartCandidate(start, None)]
        circle = disc(space.body.inscribed_radius)
        return [StartCandidate(start, space.unknown_under(circle, (*start.point, 0.0), deadline))]

    def find_path(self, query: CellQuery) -> CellPath:
        space = self._space
        deadline = query.deadline
        start = query.start.point
        router = CircleRouter(
            space, self.search, start, query.config.settings.heuristic_weight, deadline
        )
        route, reached = router.to_goal(query.goal.point, query.tolerance)
        departure = centre(route.cells[0].tolist()) if router.needs_escape else start
        points = join_ends(space, departure, route.cells, reached, deadline)
        points = smooth_and_space(space, points, query.config, deadline)
        if router.needs_escape:
            points = with_lead_in(start, points, query.config.path_spacing)
        yaws = (query.start.yaw, query.goal.yaw, 0.0)
        return CellPath(
            poses=facing_onwards(points, next(yaw for yaw in yaws if yaw is not None), deadline),
            cost=route.cost,
            expanded=route.expanded,
            bound=route.bound,
            reached=query.goal._replace(point=reached),
            escaped=router.needs_escape,
        )

    def rejoin(
        self, start: Pose, rest: Floats, config: CellConfig, deadline: Deadline
    ) -> Floats | None:
        if len(rest) > 1 and (rest[0, :2] - start[:2]) @ (rest[1, :2] - rest[0, :2]) < 0:
            return None  # it would have to double back
        if not is_allowed(self._space.traffic, start[:2], (rest[0, 0], rest[0, 1])):
            return None
        points = with_lead_in(start[:2], rest[:, :2], config.path_spacing)
        return facing_onwards(points, start[2], deadline) if len(points) > 1 else None

    def cost_of(self, path: Floats, config: CellConfig, deadline: Deadline) -> float:
        return on_terrain(self._space, lambda terrain: polyline_cost(terrain, path), deadline)

    def is_clear(self, path: Floats) -> bool:
        radius = self._space.radius
        too_little = radius - _ROUNDING
        return polyline_clearance(self._space.obstacles, path, radius, too_little) > too_little

    def can_leave(self, path: Floats, *, escapes: bool) -> bool:
        known = known_only(self._space.obstacles)
        needed = self._space.radius
        if escapes:
            needed = clearance_at(known, (path[0, 0], path[0, 1]), needed)
        return polyline_clearance(known, path, needed, 0.0) > max(needed - _ROUNDING, 0.0)

    def explored(self) -> NDArray[np.bool_]:
        return self.search.explored()
