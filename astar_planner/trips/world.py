"""One robot on one map: requests come in and plans go out, both in the map frame."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from astar_planner import refusals
from astar_planner.config import PlannerConfig
from astar_planner.cspace.field import Box
from astar_planner.cspace.space import Space
from astar_planner.cspace.working_map import WorkingMap
from astar_planner.deadline import Deadline
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.grid import Floats
from astar_planner.plan import End, Plan, Request
from astar_planner.refine.poses import in_cells
from astar_planner.robot.sweep import Stencil
from astar_planner.trips.pilot import Pilot, Trip
from astar_planner.trips.round import RoundPilot
from astar_planner.watch import watching

_ANOTHER_YAW_MAY_HELP = ErrorCode.NO_VALID_PATH, ErrorCode.START_OCCUPIED


class World:
    """Plans on a working map. All that it holds besides can be worked out again from that."""

    def __init__(self, working_map: WorkingMap, config: PlannerConfig) -> None:
        self._map = working_map
        self.space = Space(working_map.grid, working_map.values, config)
        self.pilot = _pilot_for(self.space, config)

    def refresh(self, working_map: WorkingMap, changes: list[Box]) -> None:
        """Take a map that differs from the last only within `changes`."""
        self._map = working_map
        self.space.look_at(working_map.values)
        self.pilot.refresh(changes)

    def plan(self, request: Request, deadline: Deadline) -> Plan:
        """Return the path for a request, or raise `PlanningError`."""
        start, goal = self._on_map("start", request.start), self._on_map("goal", request.goal)
        first_refusal = None
        try:
            with watching(deadline, self.space.watch):
                for footing in self.pilot.footings(start, deadline):
                    trip = Trip(footing.start, goal, request.tolerance, request.config, deadline)
                    try:
                        return self._plan_from(footing.unknown, trip, request)
                    except PlanningError as error:
                        if error.code not in _ANOTHER_YAW_MAY_HELP:
                            raise
                        first_refusal = first_refusal or error
                assert first_refusal is not None
                raise first_refusal
        finally:
            del first_refusal  # or its traceback would hold it, and it a map, in a cycle

    def _plan_from(self, unknown: Stencil | None, trip: Trip, request: Request) -> Plan:
        """Return the plan for a trip on which some `unknown` cells count as free."""
        if unknown is None:
            try:
                journey = self.pilot.journey(trip)
            except PlanningError as error:
                if error.code == ErrorCode.NO_VALID_PATH:
                    self._map.lend()  # its explanation will read the map later
                raise
        else:
            with self._freeing(unknown, trip.deadline):
                journey = self.pilot.journey(trip)
        path, cost, expanded, bound, reached, escaped = journey
        grid = self.space.grid
        offset = math.dist(reached, trip.goal[:2]) * grid.resolution
        end = (*grid.to_metres(*reached), *request.goal[2:]) if offset else request.goal
        poses, length = self.pilot.in_map_frame(path, request.start, end, trip.deadline)
        plan = Plan(poses, length, cost, expanded, bound, offset, escaped, request)
        if escaped or unknown:
            return replace(plan, clear_from=self._first_clear_pose(poses, trip.deadline))
        return plan

    @contextmanager
    def _freeing(self, cells: Stencil, deadline: Deadline) -> Iterator[None]:
        """Have some unknown cells count as free until the block ends."""
        self._map.take_ownership(deadline)
        self.refresh(self._map, [])
        with self._map.freeing(cells) as change, self.pilot.for_now(change, deadline):
            try:
                yield
            except PlanningError as error:
                str(error)  # it must be explained before the cells are unknown again
                raise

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

    def _first_clear_pose(self, poses: Floats, deadline: Deadline) -> int:
        # The path was planned clear, except of what lies under the start.
        reach = (2 * self.space.body.outer + 4) * self.space.grid.resolution
        last_near = 0
        for part in deadline.slices(*poses.shape):
            near = np.flatnonzero(abs(poses[part, :2] - poses[0, :2]).max(axis=1) <= reach)
            last_near = part.start + int(near[-1]) if len(near) else last_near
        path = in_cells(self.space.grid, poses[: last_near + 2], deadline)
        return bisect_left(range(len(path)), True, key=lambda n: self.pilot.is_clear(path[n:]))


def _pilot_for(space: Space, config: PlannerConfig) -> Pilot:
    if not config.heading_matters:
        return RoundPilot(space, config)
    # A round robot starts sooner without the lattice's modules.
    from astar_planner.trips.shaped import ShapedPilot

    return ShapedPilot(space, config)
