"""One robot on one map: requests come in and plans go out, both in the map frame."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace

import numpy as np

from astar_planner.cell_config import CellConfig, check_reach, in_cells
from astar_planner.collision.obstacles import known_only
from astar_planner.collision.path_clearance import least_gap
from astar_planner.config import PlannerConfig
from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Box, Endpoint, Floats, MapEnd
from astar_planner.core.watch import watching
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.site import Rules
from astar_planner.costmap.traffic import wrong_steps
from astar_planner.costmap.working_map import WorkingMap
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.plan import Plan, Request
from astar_planner.planners import diagnosis
from astar_planner.planners.backend import CellPath, CellQuery, PlannerBackend
from astar_planner.planners.frames import endpoint_in_cells, path_in_cells, path_in_metres
from astar_planner.planners.grid.planner import GridPlanner
from astar_planner.robot.sweep import Stencil

_ANOTHER_YAW_MAY_HELP = ErrorCode.NO_VALID_PATH, ErrorCode.START_OCCUPIED


class PlanningScene:
    """Plans on a working map. All that it holds besides can be worked out again from that."""

    def __init__(self, working_map: WorkingMap, config: PlannerConfig) -> None:
        grid = working_map.grid
        check_reach(config, grid.resolution)
        cell_config = in_cells(config, grid.resolution)
        self.map = working_map
        self.space = ConfigurationSpace(working_map, cell_config)
        self.backend = _backend_for(self.space, cell_config)

    def in_cells(self, config: PlannerConfig) -> CellConfig:
        """Return settings in this map's cells."""
        return in_cells(config, self.space.grid.resolution)

    def refresh(self, working_map: WorkingMap, changes: list[Box]) -> None:
        """Take a map that differs from the last only within `changes`."""
        self.map = working_map
        self.space.look_at(working_map)
        for cache in self.backend.caches:
            cache.refresh(changes)

    def inherit(self, old: "PlanningScene") -> None:
        """Keep what still holds of what was prepared for the same robot on an earlier map."""
        before = old.space.grid
        grid = self.space.grid
        x, y = grid.to_cells(*before.origin[:2])
        is_aligned = (before.resolution, before.origin[2]) == (grid.resolution, grid.origin[2])
        if is_aligned and math.isfinite(x + y):
            self.backend.search.prepared.inherit(old.backend.search.prepared, round(x), round(y))

    def prepare(self, deadline: Deadline, lock: AbstractContextManager[None]) -> None:
        """Spend time now so that later plans are faster. `lock` keeps other users out."""
        for cache in self.backend.caches:
            cache.prepare(deadline, lock)

    def plan(self, request: Request, deadline: Deadline) -> Plan:
        """Return the path for a request, or raise `PlanningError`."""
        query = CellQuery(
            start=self._on_map("start", request.start),
            goal=self._on_map("goal", request.goal, request.tolerance),
            tolerance=request.tolerance / self.space.grid.resolution,
            config=self.in_cells(request.config),
            deadline=deadline,
        )
        first_refusal = None
        try:
            with watching(deadline, self.space.watch):
                for start, unknown in self.backend.start_candidates(query.start, deadline):
                    try:
                        return self._plan_from(unknown, query._replace(start=start), request)
                    except PlanningError as error:
                        if error.code not in _ANOTHER_YAW_MAY_HELP:
                            raise
                        first_refusal = first_refusal or error
                assert first_refusal is not None
                raise first_refusal
        finally:
            del first_refusal  # or its traceback would hold it, and it a map, in a cycle

    def _plan_from(self, unknown: Stencil | None, query: CellQuery, request: Request) -> Plan:
        """Return the plan for a query on which some `unknown` cells count as free."""
        found = self._find_path(unknown, query)
        grid = self.space.grid
        offset = math.dist(found.reached.point, query.goal.point) * grid.resolution
        place = grid.to_metres(*found.reached.point) if offset else request.goal[:2]
        goal = (*place, *request.goal[2:]) if found.reached.yaw == query.goal.yaw else place
        poses, length = path_in_metres(grid, found.poses, request.start, goal, query.deadline)
        plan = Plan(
            poses=poses,
            length=length,
            cost=found.cost,
            expanded=found.expanded,
            bound=found.bound,
            goal_offset=offset,
            escaped=found.escaped,
            request=request,
        )
        if found.escaped or unknown:
            return replace(plan, clear_from=self._first_clear_pose(found.poses, query.deadline))
        return plan

    def _find_path(self, unknown: Stencil | None, query: CellQuery) -> CellPath:
        if unknown:
            with self._freeing(unknown, query.deadline):
                return self.backend.find_path(query)
        try:
            return self.backend.find_path(query)
        except PlanningError as error:
            if error.code == ErrorCode.NO_VALID_PATH:
                self.map.freeze()  # its explanation will read the map later
            raise

    @contextmanager
    def _freeing(self, cells: Stencil, deadline: Deadline) -> Iterator[None]:
        """Have some unknown cells count as free until the block ends."""
        self.map.take_ownership(deadline)
        self.refresh(self.map, [])
        with self.map.freeing(cells) as change, ExitStack() as undo:
            for cache in self.backend.caches:
                undo.enter_context(cache.for_now(change, deadline))
            try:
                yield
            except PlanningError as error:
                str(error)  # it must be explained before the cells are unknown again
                raise

    def without_keepouts(self, config: PlannerConfig) -> "PlanningScene":
        """Return a scene of the same map in which only the one-way zones hold."""
        zones = (zone for zone in self.map.site.rules.zones if zone.direction is not None)
        rules = Rules(tuple(replace(zone, keepout=False, cost=None) for zone in zones))
        return PlanningScene(WorkingMap(self.map.grid, rules, config.occupied_threshold), config)

    def can_follow(self, path: Floats) -> bool:
        """Whether a path in cell coordinates is clear, and keeps to the one-way zones."""
        return self.backend.is_clear(path) and not wrong_steps(self.space.traffic, path).any()

    def is_blocked(self, plan: Plan) -> bool:
        """Whether an earlier plan now runs into an obstacle, or against a one-way zone."""
        path = path_in_cells(self.space.grid, plan.poses)
        way_out = path[: plan.clear_from + 1]
        if plan.way_out:
            if self.without_keepouts(plan.request.config).is_blocked(plan.way_out):
                return True
            way_out = way_out[len(plan.way_out.poses) - 1 :]
        if len(way_out) > 1 and not self.backend.can_leave(way_out, escapes=plan.escaped):
            return True
        return not self.can_follow(path[plan.clear_from :])

    def check_directions(self, plan: Plan) -> None:
        """Refuse a plan whose legs each slip back a little, and together go the wrong way."""
        if len(self.space.traffic.rule_of):
            poses = plan.poses[plan.clear_from :]
            is_wrong = wrong_steps(self.space.traffic, path_in_cells(self.space.grid, poses))
            if is_wrong.any():
                raise diagnosis.wrong_way(tuple(poses[is_wrong.argmax(), :2].tolist()))

    def blocked_poses(self, poses: Floats, deadline: Deadline) -> Iterator[int]:
        """Yield in order the index of each pose that the robot cannot reach from the one before."""
        path = path_in_cells(self.space.grid, np.concatenate([poses[:1], poses]), deadline)
        is_wrong = wrong_steps(self.space.traffic, path)
        suspects = [(0, len(poses))]
        while suspects:
            first, end = suspects.pop()
            is_clear = self.backend.is_clear(path[first : end + 1])
            deadline.check()  # a check that was cut short finds nothing clear
            if is_clear and not is_wrong[first:end].any():
                continue
            if end - first == 1:
                yield first
            else:
                middle = (first + end) // 2
                suspects += [(middle, end), (first, middle)]

    def clearance(self, plan: Plan) -> float:
        """Return the least gap in metres between the unpadded outline and an obstacle."""
        space = self.space
        path = path_in_cells(space.grid, plan.poses)
        gap = least_gap(space.bare_body, space.obstacles, path[plan.clear_from :])
        if plan.clear_from:
            way_out = path[: plan.clear_from + 1]
            gap = min(gap, least_gap(space.bare_body, known_only(space.obstacles), way_out))
        return gap * space.grid.resolution

    def _on_map(self, name: str, end: MapEnd, tolerance: float = 0.0) -> Endpoint:
        """Return an end that is on the map, or may be moved onto it by so many metres."""
        grid = self.space.grid
        endpoint = endpoint_in_cells(grid, end)
        is_near = grid.cells_outside(endpoint.point) * grid.resolution < tolerance
        if not (is_near or grid.contains(endpoint.point)):
            raise diagnosis.outside_map(grid, name, (end[0], end[1]), tolerance)
        return endpoint

    def _first_clear_pose(self, path: Floats, deadline: Deadline) -> int:
        # The path was planned clear, except of what lies under the start.
        reach = 2 * self.space.body.circumscribed_radius + 4
        last_near = 0
        for part in deadline.slices(*path.shape):
            near = np.flatnonzero(abs(path[part, :2] - path[0, :2]).max(axis=1) <= reach)
            if len(near):
                last_near = part.start + int(near[-1])
        path = path[: last_near + 2]
        return bisect_left(range(len(path)), 1, key=lambda n: self.can_follow(path[n:]))


def _backend_for(space: ConfigurationSpace, config: CellConfig) -> PlannerBackend:
    if not config.settings.heading_matters:
        return GridPlanner(space, config)
    # A round robot starts sooner without the lattice's modules.
    from astar_planner.planners.lattice.planner import LatticePlanner

    return LatticePlanner(space, config)
