"""A configuration space in the scale of Nav2's published costmap."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.obstacles import INSCRIBED, UNKNOWN_BYTE, Obstacles, blocks
from astar_planner.core.grid_map import OCCUPIED, UNKNOWN
from astar_planner.core.kernels import allocating_kernel
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.cost_field import Costs

NAV2_LETHAL = 254
PUBLISHED_VALUE_OF = np.array(
    [0, *(1 + 97 * np.arange(252) // 251), INSCRIBED, OCCUPIED, UNKNOWN], np.int8
)
"""What Nav2 publishes for each of its own costs, 0 to 255."""


def costmap_of(space: ConfigurationSpace, cost_weight: float) -> NDArray[np.int8]:
    """Return the costmap, [row, column].

    It is 0 on open floor, 1 to 98 where travel costs more, 99 where the robot's centre cannot be,
    100 on obstacles, and -1 on unknown cells that block the robot.
    """
    space.field.whole()
    return _graded(space.obstacles, space.field.padded, cost_weight)


@allocating_kernel
def _graded(obstacles: Obstacles, padded: Costs, cost_weight: float) -> NDArray[np.int8]:
    costmap = np.empty(obstacles.values.shape, np.int8)
    scale = np.float32((INSCRIBED - 1) / max(cost_weight, 1e-9))
    for y in range(len(costmap)):
        values = obstacles.values[y]
        costs = padded[y + 1, 1:]
        row = costmap[y]
        for x in range(len(row)):
            extra = (costs[x] - np.float32(1)) * scale - np.float32(1e-3)  # less its rounding
            graded = np.ceil(min(extra, np.float32(INSCRIBED - 1)))
            clear = INSCRIBED if costs[x] == np.inf else np.int32(graded)
            solid = UNKNOWN if values[x] == UNKNOWN_BYTE else OCCUPIED
            row[x] = solid if blocks(obstacles, values[x]) else clear
    return costmap
