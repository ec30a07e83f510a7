"""One robot on one map: its configuration space and searches, and a request's way through them."""

import math

import numpy as np
from numpy.typing import NDArray

from astar_planner import refusals
from astar_planner.config import PlannerConfig
from astar_planner.cspace import ends
from astar_planner.cspace.field import Box
from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.grid import FREE, GridMap
from astar_planner.plan import End, Plan, Request
from astar_planner.refine.poses import placed_poses, poses_along
from astar_planner.routing import Trip, round_journey
from astar_planner.search.grid_search import GridSearch
from astar_planner.shaped import overlap
from astar_planner.shaped.pilot import Pilot
from astar_planner.shaped.trips import ShapedTrips


class World:
    """Plans on the occupancy `values`, which have the geometry of `grid`."""

    def __init__(self, grid: GridMap, values: NDArray[np.int8], config: PlannerConfig) -> None:
        self.space = Space(grid, values, config)
        self.search = GridSearch(self.space.field, config.connectivity)
        self.pilot = Pilot(self.space, config) if config.heading_matters else None

    def refresh(self, values: NDArray[np.int8], changes: list[Box]) -> None:
        """Take occupancy that differs from the last only within `changes`."""
        self.space.look_at(values)
        if changes:
            self.search.refresh(changes)
        if self.pilot:
            self.pilot.refresh(changes)

    def prepare(self, deadline: Deadline) -> None:
        """Spend time now so that later plans are faster."""
        if self.pilot:
            self.pilot.prepare(deadline)
        self.search.prepare(deadline)

    def plan(self, request: Request, deadline: Deadline) -> Plan:
        """Return the path for a request, or raise `PlanningError`."""
        (start, goal, tolerance, config), grid = request, self.space.grid
        source, target = self.on_map("start", start), self.on_map("goal", goal)
        if len(unknown := self._unknown_under(source)):
            values = self.space.obstacles.values.astype(np.int8)
            values[unknown[:, 1], unknown[:, 0]] = FREE
            return World(grid, values, config).plan(request, deadline)
        if self.pilot:
            trips = ShapedTrips(self.space, self.search, self.pilot, config)
            journey = trips.journey(source, target, tolerance, deadline)
        else:
            trip = Trip((source[0], source[1]), (target[0], target[1]), tolerance)
            journey = round_journey(self.space, self.search, config, trip, deadline)
        path, cost, expanded, bound, reached, escaped = journey
        offset = math.dist(reached, target[:2]) * grid.resolution
        if offset:
            goal = (*grid.to_metres(*reached), *goal[2:])
        poses, length = (placed_poses if self.pilot else poses_along)(grid, path, start, goal)
        return Plan(poses, length, cost, expanded, bound, offset, escaped, request)

    def on_map(self, end: str, pose: End) -> End:
        """Return the "start" or "goal" in cell coordinates, with its yaw if it has one."""
        grid = self.space.grid
        point = grid.to_cells(pose[0], pose[1])
        if not grid.contains(point):
            raise refusals.outside_map(grid, end, (pose[0], pose[1]))
        return (*point, *(math.remainder(yaw - grid.origin[2], math.tau) for yaw in pose[2:]))

    def _unknown_under(self, start: End) -> NDArray[np.int64]:
        space, point = self.space, (start[0], start[1])
        if self.pilot and len(start) == 3:
            if not self.pilot.clear_poses(start, 0.0):
                return overlap.unknown_under(space, (*point, start[2]))
        elif not space.is_clear(point, point):
            return ends.unknown_under(space, point)
        return np.empty((0, 2), np.int64)
