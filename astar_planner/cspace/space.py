"""The configuration space of a round robot, or of a polygon's inscribed circle, on one map."""

import copy
import math

import numpy as np
from numpy.typing import NDArray

from astar_planner.config import PlannerConfig
from astar_planner.cspace.field import Box, CostField, Costs
from astar_planner.cspace.inflation import cost_table, extra_costs, inflate, reach_of
from astar_planner.cspace.obstacles import (
    UNKNOWN_BYTE,
    Obstacles,
    clearance,
    for_the_centre,
    obstacles_of,
)
from astar_planner.deadline import Deadline
from astar_planner.grid import GridMap, Point, Pose
from astar_planner.limits import check_reach
from astar_planner.robot.body import Body, body_of
from astar_planner.robot.sweep import Stencil, swept_cells
from astar_planner.watch import new_watch

# In cells. It keeps a point robot from touching, and absorbs the rounding of a map's geometry.
_HAIRLINE = 1e-4
_UNDER = _HAIRLINE + 1e-9


class Space:
    """Where the robot fits, and what each cell costs. Points and lengths are in cell coordinates.

    The four free centres around any point leave that point clear too. So a straight step between
    free cells is clear all along, and so is a diagonal one whose two side cells are free.

    Attributes:
        grid: The map's geometry. Its cells may be out of date.
        body_metres: The circle's radius with its padding, in metres.
        radius: The clearance that the robot's centre needs, padding included.
        dearest: The cost of a known cell where the robot just fits.
        watch: What its obstacles count on.
    """

    def __init__(self, grid: GridMap, values: NDArray[np.int8], config: PlannerConfig) -> None:
        check_reach(config, grid.resolution)
        self.body = body = body_of(config, grid.resolution)
        self.bare_body = body_of(config, grid.resolution, padded=False)
        self.grid = grid
        self.body_metres = body.inner * grid.resolution
        self.radius = body.inner + _HAIRLINE
        self.watch = new_watch()
        self._config = config
        # Fields hold this list, not the space, so that nothing waits for the cycle collector.
        self._latest: list[Obstacles] = []
        self.look_at(values)
        # A costmap brings its own costs, which must not be laid over a second time.
        weight = config.cost_weight * (config.map_type != "costmap")
        table = cost_table(self.radius, config.inflation_radius / grid.resolution, weight)
        self.dearest = float(table[table < np.inf][0]) + config.cost_weight - weight
        self.field = self.field_of(table, extra_costs(config))

    def field_of(self, table: Costs, extras: Costs, centre_blockers: bool = False) -> CostField:
        """Return a field of `table`'s value at each distance from the obstacles, plus `extras`.

        With `centre_blockers`, a costmap's inscribed cells count as obstacles.
        """
        latest = self._latest

        def source(padded: Costs, window: Box) -> None:
            obstacles = for_the_centre(latest[0]) if centre_blockers else latest[0]
            inflate(obstacles, table, extras, padded, window)

        return CostField(self.grid.occupancy.shape, 1.0, source, reach_of(table))

    def look_at(self, values: NDArray[np.int8]) -> None:
        """Take the obstacles from other occupancy. Fields must be told what changed."""
        self.obstacles = obstacles_of(values, self._config, self.radius - _HAIRLINE / 2, self.watch)
        self._latest[:] = [self.obstacles]

    def snapshot(self) -> "Space":
        """Return a space that goes on looking at today's obstacles, for any thread."""
        twin = copy.copy(self)
        twin.watch = new_watch()
        twin.obstacles = self.obstacles._replace(watch=twin.watch)
        return twin

    def clearance(self, a: Point, b: Point) -> float:
        """Return the least distance from the segment a-b to an obstacle, capped at `radius`."""
        return clearance(self.obstacles, a, b, self.radius, 0.0)

    def is_clear(self, a: Point, b: Point) -> bool:
        """Whether the robot can move in a straight line from a to b."""
        return self.clearance(a, b) >= self.radius

    def around(self, point: Point, reach: float) -> Box:
        """Return the (left, bottom, right, top) of the cells within `reach` along both axes."""
        (x, y), field = point, self.field
        right, top = min(int(x + reach) + 1, field.columns), min(int(y + reach) + 1, field.rows)
        return max(math.floor(x - reach), 0), max(math.floor(y - reach), 0), right, top

    def unknown_under(self, body: Body, pose: Pose, deadline: Deadline) -> Stencil | None:
        """Return the cells that block a body at a pose by being unknown, if any do."""
        left, bottom, right, top = self.around(pose[:2], body.outer + 1)
        values = self.obstacles.values
        if min(self.obstacles.highest, values[bottom:top, left:right].max()) < UNKNOWN_BYTE:
            return None
        under = swept_cells(body, np.array([pose]), _UNDER, deadline)
        left = max(under.left, 0)
        bottom = max(under.bottom, 0)
        right = min(under.left + under.mask.shape[1], self.field.columns)
        top = min(under.bottom + under.mask.shape[0], self.field.rows)
        unknown = values[bottom:top, left:right] == UNKNOWN_BYTE
        unknown &= under.part(left, bottom, right, top)
        return Stencil(left, bottom, unknown) if unknown.any() else None
