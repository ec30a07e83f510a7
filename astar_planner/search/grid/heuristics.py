"""Lower bounds on the cost from a cell to the goal."""

import math

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.kernels import inlined, kernel
from astar_planner.core.units import Box
from astar_planner.search.grid.graph import Graph, position_of

_DIAGONAL_EXTRA = math.sqrt(2) - 1
# Tables are 32-bit; giving up a few of their last places keeps a difference a true lower bound.
_ROUNDING_GUARD = np.float32(1 - 2.0**-21)


@inlined
def estimate_at(graph: Graph, cell: int, goal: int, dx: int, dy: int) -> float:
    """Return the best of the bounds, for a cell from which the goal is (dx, dy) away."""
    distance = graph.cheapest * grid_distance(dx, dy, graph.diagonal)
    bound = landmark_bound(graph.landmarks, cell, goal)
    if graph.cheapened[2]:
        # Only a route through the box can beat the landmarks' bound, and it must go there first.
        x, y = position_of(graph, goal)
        to_box = box_distance(x - dx, y - dy, graph.cheapened, graph.diagonal)
        bound = min(bound, graph.cheapest * to_box + graph.past_cheapened)
    return max(distance, bound)


@kernel
def cost_past_the_box(graph: Graph, goal: int) -> float:
    """Return `past_cheapened`. Landmarks hold from a route's last cell beside the box."""
    goal_x, goal_y = position_of(graph, goal)
    if box_distance(goal_x, goal_y, graph.cheapened, graph.diagonal) == 0:
        return 0.0
    left, bottom, right, top = graph.cheapened
    least = np.inf
    for y in range(bottom - 1, top + 1):
        for x in range(left - 1, right + 1, right - left + 1 if bottom <= y < top else 1):
            cell = (y + 1) * graph.stride + x + 1
            if graph.costs[cell] < np.inf:
                distance = graph.cheapest * grid_distance(goal_x - x, goal_y - y, graph.diagonal)
                least = min(least, max(distance, landmark_bound(graph.landmarks, cell, goal)))
    return least


@inlined
def grid_distance(dx: int, dy: int, diagonal: bool) -> float:
    """Return the octile distance, or the Manhattan distance without diagonals, in cells."""
    dx, dy = abs(dx), abs(dy)
    return max(dx, dy) + min(dx, dy) * (_DIAGONAL_EXTRA if diagonal else 1.0)


@inlined
def box_distance(x: int, y: int, box: Box, diagonal: bool) -> float:
    """Return the `grid_distance` to the nearest cell that is in a box or beside it."""
    left, bottom, right, top = box
    return grid_distance(max(left - 1 - x, x - right, 0), max(bottom - 1 - y, y - top, 0), diagonal)


@inlined
def landmark_bound(tables: NDArray[np.float32], cell: int, goal: int) -> float:
    """Apply the triangle inequality to `tables[cell, k]`, a cell's distance to landmark k."""
    bound = np.float32(0)
    for landmark in range(tables.shape[1]):
        a = tables[np.uint64(cell), landmark]
        b = tables[np.uint64(goal), landmark]
        bound = max(bound, max(a, b) * _ROUNDING_GUARD - min(a, b))
    return float(bound)
