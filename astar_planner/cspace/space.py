"""The configuration space of a round robot, or of a polygon's inscribed circle, on one map."""

import functools
import math

import numpy as np

from astar_planner.config import PlannerConfig
from astar_planner.cspace.field import CostField
from astar_planner.cspace.inflation import UNKNOWN_EXTRA_COST, cost_table, inflate
from astar_planner.cspace.obstacles import clearance, obstacles_of
from astar_planner.grid import GridMap, Point
from astar_planner.robot.body import body_of

MAX_RADIUS_CELLS = 1000
SPACE_SETTINGS = (
    "robot_radius",
    "footprint",
    "footprint_padding",
    "inflation_radius",
    "cost_weight",
    "occupied_threshold",
    "allow_unknown",
)
"""The settings that a `Space` depends on."""

# In cells. It keeps a point robot from touching, and absorbs the rounding of a map's geometry.
_SAFETY_GAP = 1e-4


class Space:
    """Where the robot fits, and what each cell costs. Points and lengths are in cell coordinates.

    The four free centres around any point leave that point clear too. So a straight step between
    free cells is clear all along, and so is a diagonal one whose two side cells are free.

    Attributes:
        body_metres: That circle's radius with its padding, in metres.
        radius: The clearance that the robot's centre needs, padding included.
        dearest: The cost of a known cell where the robot just fits.
    """

    def __init__(self, grid: GridMap, config: PlannerConfig) -> None:
        self.body = body = body_of(config, grid.resolution)
        for name, metres in (
            ("the robot's radius with its padding", body.outer * grid.resolution),
            ("inflation_radius", config.inflation_radius),
        ):
            if metres > MAX_RADIUS_CELLS * grid.resolution:
                raise ValueError(
                    f"{name}, {metres:g} m, is over the limit of {MAX_RADIUS_CELLS} cells "
                    f"at a resolution of {grid.resolution:g} m"
                )
        self.grid = grid
        self.body_metres = body.inner * grid.resolution
        self.radius = body.inner + _SAFETY_GAP
        self.obstacles = obstacles_of(grid, config.occupied_threshold, config.allow_unknown)
        table = cost_table(
            self.radius, config.inflation_radius / grid.resolution, config.cost_weight
        )
        self.dearest = float(table[table < np.inf][0])
        source = functools.partial(inflate, self.obstacles, table, UNKNOWN_EXTRA_COST)
        self.field = CostField(grid.occupancy.shape, 1.0, source)

    def clearance(self, a: Point, b: Point) -> float:
        """Return the least distance from the segment a-b to an obstacle, capped at `radius`."""
        return clearance(self.obstacles, a, b, self.radius, 0.0)

    def is_clear(self, a: Point, b: Point) -> bool:
        """Whether the robot can move in a straight line from a to b."""
        return self.clearance(a, b) >= self.radius

    def around(self, point: Point, reach: float) -> tuple[int, int, int, int]:
        """Return the (left, bottom, right, top) of the cells within `reach` along both axes."""
        (x, y), field = point, self.field
        right, top = min(int(x + reach) + 1, field.columns), min(int(y + reach) + 1, field.rows)
        return max(math.floor(x - reach), 0), max(math.floor(y - reach), 0), right, top
