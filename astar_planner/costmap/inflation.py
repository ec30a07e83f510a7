"""Costs for a round robot, from the exact distance between cell centres and obstacle squares.

Along one axis, a centre is 2k - 1 half cells from a square k cells away. So a squared distance in
half cells is a whole number, which indexes a table of costs.
"""

import math

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.obstacles import Obstacles, blocks
from astar_planner.core.kernels import allocating_kernel, kernel
from astar_planner.core.units import Box
from astar_planner.costmap.cost_field import Costs
from astar_planner.costmap.proximity import Proximity


def distance_table(reach: float) -> NDArray[np.float64]:
    """Return the distance in cells at each squared distance in half cells, to just past `reach`."""
    return np.sqrt(np.arange(math.ceil(4 * reach**2) + 2)) / 2


def cost_table(
    radius: float, inflation_radius: float, cost_weight: float, proximity: Proximity
) -> Costs:
    """Return the cost at each squared distance in half cells. The last entry is for open floor.

    Radii are in cells. A cell is blocked within `radius` of an obstacle. From there its cost falls
    as a parabola from 1 + `cost_weight`, levelling out to 1 at `inflation_radius`. The cost of
    `proximity` comes on top.
    """
    reach = max(radius, inflation_radius) if cost_weight else radius
    distance = distance_table(max(reach, radius + proximity.band))
    nearness = np.clip((reach - distance) / max(reach - radius, 1e-9), 0, 1)
    closeness = np.clip(1 - (distance - radius) / proximity.band, 0, 1)
    costs = 1 + cost_weight * nearness**2 + proximity.touching * closeness**2
    return np.where(distance < radius, np.inf, costs).astype(np.float32)


@kernel
def reach_of(table: Costs) -> int:
    """Return how many cells away an obstacle can matter to a table."""
    return int(math.sqrt(len(table) - 1) / 2) + 1


@allocating_kernel
def inflate(obstacles: Obstacles, table: Costs, padded: Costs, window: Box) -> None:
    """Write one window of a `CostField`'s padded costs, looking only as far as `table` reaches."""
    left, bottom, right, top = window
    far = np.int32(len(table) - 1)
    reach = reach_of(table)
    width = right - left
    height = top - bottom
    gaps = _rows_to_obstacle(obstacles, left - 1 - reach, bottom - 1, width, height, reach)
    column_gaps = np.empty(gaps.shape[1], np.int32)
    squared = np.empty(width, np.int32)
    for row in range(height):
        nearest = far
        for column in range(len(column_gaps)):
            column_gaps[column] = max(2 * gaps[row, column] - 1, 0) ** 2
            nearest = min(nearest, column_gaps[column])
        for column in range(width):
            squared[column] = min(far, column_gaps[reach + column])
        for shift in range(1, reach + 1):
            across = np.int32((2 * shift - 1) ** 2)
            if nearest + across >= far:
                break
            before = column_gaps[reach - shift :]
            after = column_gaps[reach + shift :]
            for column in range(width):
                sideways = np.int32(min(before[column], after[column]) + across)
                squared[column] = min(squared[column], sideways)
        costs = padded[bottom + row, left:right]
        for column in range(width):
            costs[column] = table[np.uint32(squared[column])]


@allocating_kernel
def _rows_to_obstacle(
    obstacles: Obstacles, left: int, bottom: int, width: int, height: int, reach: int
) -> NDArray[np.int16]:
    """Count rows to the nearest obstacle in the same column; more than `reach` means none near.

    The result begins at cell (left, bottom), and has `width` plus twice `reach` columns.
    """
    rows, columns = obstacles.values.shape
    gaps = np.zeros((height + 2 * reach + 1, width + 2 * reach), np.int16)
    first = max(0, -left)
    last = min(gaps.shape[1], columns - left)
    for column in range(gaps.shape[1]):
        gaps[0, column] = reach
    for row in range(1, len(gaps)):
        y = bottom - reach - 1 + row
        if 0 <= y < rows:
            values = obstacles.values[y, left + first : left + last]
            below = gaps[row - 1, first:last]
            level = gaps[row, first:last]
            for column in range(last - first):
                level[column] = 0 if blocks(obstacles, values[column]) else below[column] + 1
    for row in range(len(gaps) - 2, reach, -1):
        above = gaps[row + 1]
        level = gaps[row]
        for column in range(len(level)):
            level[column] = min(level[column], np.int16(above[column] + 1))
    return gaps[reach + 1 :]
