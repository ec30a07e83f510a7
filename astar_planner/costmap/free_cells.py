"""The free cells around a point, nearest first. Everything is in cell coordinates."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.rings import ring_cells, rings
from astar_planner.core.units import Point
from astar_planner.costmap.configuration_space import ConfigurationSpace


def free_cells_outwards(
    space: ConfigurationSpace, point: Point, reach: float, deadline: Deadline
) -> Iterator[NDArray[np.int64]]:
    """Yield, a ring at a time, the (x, y) of the free cells whose centres are within `reach`."""
    field = space.field
    farthest = max(point[0], field.columns - point[0]), max(point[1], field.rows - point[1])
    for inner, outer in rings(min(reach, math.hypot(*farthest)), space.grid.cells_outside(point)):
        deadline.check()
        field.window(*space.field.around(point, outer), deadline)
        cells = ring_cells(point, inner, outer, field.columns, field.rows)
        cells = cells[field.padded[cells[:, 1] + 1, cells[:, 0] + 1] < np.inf]
        distances = np.hypot(*(cells + 0.5 - point).T)
        yield cells[np.argsort(distances, kind="stable")]
