"""Keepout masks, laid onto a map of another resolution and origin."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.grid_map import OCCUPIED, GridMap
from astar_planner.core.kernels import allocating_kernel
from astar_planner.core.units import Floats

# In mask cells: less overlap than this is only the rounding of two aligned grids.
_GRAZE = 1e-3


def laid_over(grid: GridMap, mask: GridMap, threshold: int) -> NDArray[np.int8]:
    """Return a mask's values on a map's cells, [row, column].

    A cell is 100 if it overlaps a mask cell of `threshold` or more, and otherwise has the value
    under its centre, or 0. If the two are turned against each other, it overlaps by its bounding
    box on the mask.
    """
    corner, along_x, along_y = (
        np.array(mask.to_cells(*grid.to_metres(x, y)))
        for x, y in ((0.0, 0.0), (1.0, 0.0), (0.0, 1.0))
    )
    counts = np.pad((mask.occupancy >= threshold).cumsum(0, np.int32).cumsum(1, np.int32), (1, 0))
    placement = np.array([corner, along_x - corner, along_y - corner])
    return _values(mask.occupancy, counts, placement, *grid.occupancy.shape)


@allocating_kernel
def _values(
    mask: NDArray[np.int8], counts: NDArray[np.int32], placement: Floats, rows: int, columns: int
) -> NDArray[np.int8]:
    """`counts` is the mask's summed-area table; `placement` the map's corner and axes on it."""
    values = np.zeros((rows, columns), np.int8)
    edges = np.empty((2, 3), np.int64)
    for y in range(rows):
        for x in range(columns):
            for axis in range(2):
                corner = placement[0, axis]
                per_x = placement[1, axis]
                per_y = placement[2, axis]
                middle = corner + (x + 0.5) * per_x + (y + 0.5) * per_y
                half = (abs(per_x) + abs(per_y)) / 2
                half -= _GRAZE * min(half, 1.0)
                size = counts.shape[1 - axis] - 1
                edges[axis, 0] = min(max(np.floor(middle - half), 0), size)
                edges[axis, 1] = min(max(np.ceil(middle + half), 0), size)
                edges[axis, 2] = middle if 0 <= middle < size else -1
            left = edges[0, 0]
            right = edges[0, 1]
            bottom = edges[1, 0]
            top = edges[1, 1]
            if (
                counts[top, right] - counts[top, left]
                > counts[bottom, right] - counts[bottom, left]
            ):
                values[y, x] = OCCUPIED
            elif min(edges[0, 2], edges[1, 2]) >= 0:
                values[y, x] = max(mask[edges[1, 2], edges[0, 2]], 0)
    return values
