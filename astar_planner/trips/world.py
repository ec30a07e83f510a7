"""One robot on one map: requests come in and plans go out, both in the map frame."""

import math
from bisect import bisect_left
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from astar_planner import refusals
from astar_planner.config import PlannerConfig
from astar_planner.cspace.field import Box
from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.grid import FREE, GridMap
from astar_planner.plan import End, Plan, Request
from astar_planner.refine.poses import in_cells
from astar_planner.trips.pilot import Pilot, Trip
from astar_planner.trips.round import RoundPilot


class World:
    """Plans on the occupancy `values`, which have the geometry of `grid`."""

    def __init__(self, grid: GridMap, values: NDArray[np.int8], config: PlannerConfig) -> None:
        self.space = Space(grid, values, config)
        self.pilot = _pilot_for(self.space, config)

    def refresh(self, values: NDArray[np.int8], changes: list[Box]) -> None:
        """Take occupancy that differs from the last only within `changes`."""
        self.space.look_at(values)
        self.pilot.refresh(changes)

    def plan(self, request: Request, deadline: Deadline) -> Plan:
        """Return the path for a request, or raise `PlanningError`."""
        start, goal = self._on_map("start", request.start), self._on_map("goal", request.goal)
        failures = []
        for footing in self.pilot.footings(start):
            trip = Trip(footing.start, goal, request.tolerance, request.config, deadline)
            try:
                return self._plan_from(footing.unknown, trip, request)
            except PlanningError as error:
                if error.code not in (ErrorCode.NO_VALID_PATH, ErrorCode.START_OCCUPIED):
                    raise
                failures.append(error)
        raise failures[0]

    def _plan_from(self, unknown: NDArray[np.int64], trip: Trip, request: Request) -> Plan:
        """Return the plan for a trip on which some `unknown` cells count as free."""
        world = self._with_free(unknown, request.config) if len(unknown) else self
        path, cost, expanded, bound, reached, escaped = world.pilot.journey(trip)
        grid = self.space.grid
        offset = math.dist(reached, trip.goal[:2]) * grid.resolution
        end = (*grid.to_metres(*reached), *request.goal[2:]) if offset else request.goal
        poses, length = self.pilot.in_map_frame(path, request.start, end)
        plan = Plan(poses, length, cost, expanded, bound, offset, escaped, request)
        if escaped or len(unknown):
            return replace(plan, clear_from=self._first_clear_pose(plan))
        return plan

    def is_blocked(self, plan: Plan) -> bool:
        """Whether an earlier plan now runs into an obstacle."""
        path, first = in_cells(self.space.grid, plan.poses), plan.clear_from
        if first and not self.pilot.can_leave(path[: first + 1], plan.escaped):
            return True
        return not self.pilot.is_clear(path[first:])

    def _on_map(self, end: str, pose: End) -> End:
        """Return the "start" or "goal" in cell coordinates, with its yaw if it has one."""
        grid = self.space.grid
        point = grid.to_cells(pose[0], pose[1])
        if not grid.contains(point):
            raise refusals.outside_map(grid, end, (pose[0], pose[1]))
        return (*point, *(math.remainder(yaw - grid.origin[2], math.tau) for yaw in pose[2:]))

    def _with_free(self, cells: NDArray[np.int64], config: PlannerConfig) -> "World":
        values = self.space.obstacles.values.astype(np.int8)
        values[cells[:, 1], cells[:, 0]] = FREE
        return World(self.space.grid, values, config)

    def _first_clear_pose(self, plan: Plan) -> int:
        path = in_cells(self.space.grid, plan.poses)
        return bisect_left(range(len(path)), True, key=lambda n: self.pilot.is_clear(path[n:]))


def _pilot_for(space: Space, config: PlannerConfig) -> Pilot:
    if not config.heading_matters:
        return RoundPilot(space, config)
    # A round robot starts sooner without the lattice's modules and shapely.
    from astar_planner.trips.shaped import ShapedPilot

    return ShapedPilot(space, config)
