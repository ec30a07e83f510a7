"""One robot on one map: its configuration space and searches, and a request's way through them."""

import math
from bisect import bisect_left
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from astar_planner import refusals
from astar_planner.config import PlannerConfig
from astar_planner.cspace import ends
from astar_planner.cspace.field import Box
from astar_planner.cspace.obstacles import polyline_clearance
from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.grid import FREE, Floats, GridMap
from astar_planner.plan import End, Plan, Request
from astar_planner.refine.poses import in_cells, placed_poses, poses_along
from astar_planner.routing import Trip, round_journey
from astar_planner.search.grid_search import GridSearch

# In cells: what a path that only just cleared may lose on its way to metres and back.
_ROUNDING = 1e-6


class World:
    """Plans on the occupancy `values`, which have the geometry of `grid`."""

    def __init__(self, grid: GridMap, values: NDArray[np.int8], config: PlannerConfig) -> None:
        self.space = Space(grid, values, config)
        self.search = GridSearch(self.space.field, config.connectivity)
        self.pilot = None
        if config.heading_matters:
            # A round robot starts sooner without the lattice's modules and shapely.
            from astar_planner.shaped.trips import ShapedTrips

            self._trips = ShapedTrips(self.space, self.search, config)
            self.pilot = self._trips.pilot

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
            return self._marked(World(grid, values, config).plan(request, deadline))
        if self.pilot:
            journey = self._trips.journey(source, target, tolerance, config, deadline)
        else:
            trip = Trip((source[0], source[1]), (target[0], target[1]), tolerance)
            journey = round_journey(self.space, self.search, config, trip, deadline)
        path, cost, expanded, bound, reached, escaped = journey
        offset = math.dist(reached, target[:2]) * grid.resolution
        if offset:
            goal = (*grid.to_metres(*reached), *goal[2:])
        poses, length = (placed_poses if self.pilot else poses_along)(grid, path, start, goal)
        plan = Plan(poses, length, cost, expanded, bound, offset, escaped, request)
        return self._marked(plan) if escaped else plan

    def is_clear(self, path: Floats) -> bool:
        """Whether the robot is clear all along poses in cell coordinates, if there are any."""
        if self.pilot:
            return not len(path) or self.pilot.is_clear(path)
        radius, too_little = self.space.radius, self.space.radius - _ROUNDING
        return polyline_clearance(self.space.obstacles, path, radius, too_little) > too_little

    def _marked(self, plan: Plan) -> Plan:
        """Return a plan that overlaps at its start with its `clear_from` set."""
        path = in_cells(self.space.grid, plan.poses)
        first = bisect_left(range(len(path)), True, key=lambda index: self.is_clear(path[index:]))
        return replace(plan, clear_from=first)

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
            return self._trips.unknown_under((*point, start[2]))
        if not space.is_clear(point, point):
            return ends.unknown_under(space, point)
        return np.empty((0, 2), np.int64)
