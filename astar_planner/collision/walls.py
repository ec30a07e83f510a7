"""Where to point at a solid wall that parts two places. Everything is in cell coordinates."""

import math

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.regions import Labels, label_regions
from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import distance
from astar_planner.core.kernels import allocating_kernel
from astar_planner.core.units import Point
from astar_planner.core.watch import Watch, must_stop, watching

# In cells of detour for each cell of thickness, so that no door runs the length of a wall.
_THICKNESS_PRICE = 4.0


def parting_wall(free: NDArray[np.bool_], a: Point, b: Point, deadline: Deadline) -> Point:
    """Return the centre of an obstacle on the edge of a's floor, beyond which b lies.

    If one door would join the two floors, it is the place for it that is least out of the way.
    """
    labels = label_regions(free, deadline)
    with watching(deadline) as watch:
        door = _best_door(labels, a, b, watch)
    return door if door[0] >= 0 else _last_exit(labels, a, b)


@allocating_kernel
def _best_door(labels: Labels, a: Point, b: Point, watch: Watch) -> Point:
    """Look along each row and column for obstacles with a's floor on one side and b's opposite."""
    near = labels[int(a[1]), int(a[0])]
    far = labels[int(b[1]), int(b[0])]
    rows, columns = labels.shape
    last_free_row = np.zeros(columns, np.int64)
    door = -1.0, -1.0
    least = np.inf
    for y in range(rows):
        if must_stop(watch, 4 * columns):
            break
        last_free_column = 0
        for x in range(columns):
            label = labels[y, x]
            if not label:
                continue
            for from_x, from_y in ((last_free_column, y), (x, last_free_row[x])):
                other = labels[from_y, from_x]
                if (label == near and other == far) or (label == far and other == near):
                    dx, dy = np.sign(x - from_x), np.sign(y - from_y)
                    place = x - dx + 0.5, y - dy + 0.5
                    if other == near:
                        place = from_x + dx + 0.5, from_y + dy + 0.5
                    thickness = x - from_x + y - from_y
                    price = distance(a, place) + distance(place, b) + _THICKNESS_PRICE * thickness
                    if price < least:
                        door = place
                        least = price
            last_free_column = x
            last_free_row[x] = y
    return door


def _last_exit(labels: Labels, a: Point, b: Point) -> Point:
    """Return the obstacle at which the line from a to b leaves a's floor for good."""
    x, y = np.linspace(a, b, math.ceil(2 * math.dist(a, b)) + 1).astype(np.int64).T
    # It steps along one axis at a time, so that it cannot slip between two squares.
    x, y = np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1]
    beyond = min(np.flatnonzero(labels[y, x] == labels[y[0], x[0]])[-1] + 1, len(x) - 1)
    return x[beyond] + 0.5, y[beyond] + 0.5
