"""A lasting lower bound on a field's costs, over which the landmarks are measured.

People and other passing things only add cost. The least that each cell has cost lately is
therefore the map without them, and landmarks that hold for it hold wherever they walk.
"""

from contextlib import AbstractContextManager

import numpy as np

from astar_planner.core.boxes import box_around, cells_in
from astar_planner.core.deadline import Deadline
from astar_planner.core.units import TILE, Box
from astar_planner.costmap.cost_field import CostField, Costs, tiles_of

# A tile that stays the same through so many renewals of the landmarks is taken to be the map.
_RENEWALS_TO_REMEMBER = 8


class CostFloor:
    """Must be told of every change to a field that is all ready. To raise it is always safe."""

    def __init__(self, field: CostField) -> None:
        self._field = field
        # 0 stands for the present cost, so memory is only really taken where costs have changed.
        self._lowest = np.zeros((field.rows, field.columns), np.float32)
        self._renewals_left = np.zeros(field.ready.shape, np.uint8)

    @property
    def is_the_present(self) -> bool:
        """Whether it remembers nothing."""
        return not self._renewals_left.any()

    def follow(self, box: Box, old: Costs, new: Costs) -> Box:
        """Note how the costs in a box have changed. Return a box around those that lowered it."""
        lowest = self._lowest[cells_in(box)]
        floor = np.where(lowest > 0, lowest, old)
        np.minimum(floor, new, out=lowest)
        self._renewals_left[tiles_of(box)] = _RENEWALS_TO_REMEMBER
        return box_around(new < floor, box[0], box[1])

    def within(self, box: Box) -> Costs:
        """Return a copy of it, [row, column], for a box."""
        lowest = self._lowest[cells_in(box)]
        return np.where(lowest > 0, lowest, self._field.window(*box))

    def grow_older(self) -> None:
        """Count a renewal, and raise it to the present costs where they have lasted."""
        for row, column in (TILE * np.argwhere(self._renewals_left == 1)).tolist():
            self._lowest[row : row + TILE, column : column + TILE] = 0
        self._renewals_left[self._renewals_left > 0] -= 1

    def snapshot(self, deadline: Deadline, lock: AbstractContextManager[None]) -> Costs:
        """Return it as padded costs that will not change. Each part is as it was at some moment."""
        costs = self._field.snapshot(deadline, lock)
        for rows in () if self.is_the_present else deadline.slices(*self._lowest.shape):
            with lock:
                costs[1:-1, 1:-1][rows] = self.within(
                    (0, rows.start, self._field.columns, rows.stop)
                )
        return costs
