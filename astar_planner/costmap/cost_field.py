"""The cost to enter each cell, worked out a tile at a time when someone first needs it."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.boxes import moved_within
from astar_planner.core.deadline import NEVER, Deadline
from astar_planner.core.units import TILE, TILE_SHIFT, Box, Point

Costs = NDArray[np.float32]
CostSource = Callable[[Costs, Box], None]
"""Given the padded costs and a box of indices into them, writes that window."""


class CostField:
    """Entry costs of a grid of `shape` (rows, columns), none below `cheapest`.

    A cost depends only on what `source` sees within `reach` cells of it. A field is for one
    thread at a time.

    Attributes:
        padded: The cost of cell (x, y) is at [y + 1, x + 1], inside a blocked border.
            It is infinite for a blocked cell and 0 where it is not known yet.
        ready: [tile row, tile column]: whether the tile and the cells around it are known.
        surveyed: [tile row, tile column]: for a search to set. It is cleared when costs change.
        one_way: Like `padded`: the moves by which a cell may not be entered, as a mask. Empty if
            there are none.
    """

    def __init__(
        self, shape: tuple[int, ...], cheapest: float, source: CostSource | None, reach: int = 0
    ) -> None:
        self.rows, self.columns = shape
        self.cheapest = cheapest
        self.padded: Costs = np.zeros((self.rows + 2, self.columns + 2), np.float32)
        self.ready = np.zeros((-(-self.rows // TILE), -(-self.columns // TILE)), np.bool_)
        self.surveyed = np.zeros_like(self.ready)
        self.one_way = np.zeros(0, np.uint8)
        self._source = source
        self._reach = reach

    @classmethod
    def of(cls, costs: NDArray[Any], cheapest: float) -> "CostField":
        """Return a field that holds a copy of `costs`, [row, column]."""
        field = cls(costs.shape, cheapest, None)
        field.padded[[0, -1], :] = field.padded[:, [0, -1]] = np.inf
        field.padded[1:-1, 1:-1] = costs
        field.ready[:] = True
        return field

    def fill(self, tile_x: int, tile_y: int) -> None:
        """Make one tile ready."""
        if self.ready[tile_y, tile_x]:
            return
        left = tile_x * TILE
        bottom = tile_y * TILE
        right = min(left + TILE, self.columns) + 2
        top = min(bottom + TILE, self.rows) + 2
        if self._source is not None:
            self._source(self.padded, (left, bottom, right, top))
        self.ready[tile_y, tile_x] = True

    def affected_by(self, change: Box) -> Box:
        """Return the cells whose cost depends on those of a box."""
        return self.grown(change, self._reach)

    def grown(self, box: Box, cells: int) -> Box:
        """Return a box with a margin of cells around it, as far as the grid goes."""
        left, bottom, right, top = box
        wider = left - cells, bottom - cells, right + cells, top + cells
        return moved_within(wider, 0, 0, self.columns, self.rows)

    def around(self, point: Point, reach: float) -> Box:
        """Return the cells within `reach` of a point along both axes."""
        x, y = point
        box = math.floor(x - reach), math.floor(y - reach), int(x + reach) + 1, int(y + reach) + 1
        return self.grown(box, 0)

    def forget(self, box: Box) -> Box:
        """Mark the costs in a box as not known. Return the cells whose tiles need filling."""
        # The cells just outside it are flat or not according to those inside.
        stale = self.grown(box, 1)
        self.ready[tiles_of(stale)] = self.surveyed[tiles_of(stale)] = False
        self._view(box)[:] = 0
        return stale

    @contextmanager
    def set_aside(self, box: Box, deadline: Deadline) -> Iterator[None]:
        """Forget the costs in a box, and put them back as they were when the block ends."""
        tiles = tiles_of(self.grown(box, 1))
        ready = self.ready[tiles].copy()
        costs = self._view(box)
        saved = []
        try:
            self.ready[tiles] = self.surveyed[tiles] = False
            for rows in deadline.slices(*costs.shape):
                saved.append((rows, costs[rows].copy()))
                costs[rows] = 0
            yield
        finally:
            for rows, old in saved:
                costs[rows] = old
            self.surveyed[tiles] = False
            self.ready[tiles] = ready

    def redo(self, boxes: list[Box]) -> list[tuple[Costs, Costs]]:
        """Work out again some boxes of a field that is all ready. Return their old and new costs.

        The field stays all ready, for a tile filled late would show a later change as old costs.
        """
        before = [self.window(*box).copy() for box in boxes]
        for stale in [self.forget(box) for box in boxes]:
            self.window(*stale)
        return [(old, self.window(*box)) for old, box in zip(before, boxes, strict=True)]

    def at(self, x: int, y: int) -> float:
        """Return the cost to enter a cell of the grid."""
        self.fill(x >> TILE_SHIFT, y >> TILE_SHIFT)
        return float(self.padded[y + 1, x + 1])

    def window(
        self, left: int, bottom: int, right: int, top: int, deadline: Deadline = NEVER
    ) -> Costs:
        """Return a view, [row, column], of the cells from (left, bottom) up to (right, top)."""
        box = left, bottom, right, top
        ready = self.ready[tiles_of(box)]
        if not ready.all():
            for row, column in zip(*np.nonzero(~ready), strict=True):
                deadline.check()
                self.fill(left // TILE + int(column), bottom // TILE + int(row))
        return self._view(box)

    def _view(self, box: Box) -> Costs:
        left, bottom, right, top = box
        return self.padded[bottom + 1 : top + 1, left + 1 : right + 1]

    def whole(self, deadline: Deadline = NEVER) -> Costs:
        """Return a view of every cell's cost, [row, column]."""
        return self.window(0, 0, self.columns, self.rows, deadline)

    def fill_in_turns(self, deadline: Deadline, lock: AbstractContextManager[None]) -> None:
        """Fill every tile, holding `lock` for one at a time and the deadline's checks for none."""
        with lock:
            tiles = np.argwhere(~self.ready)
        for tile_y, tile_x in tiles.tolist():
            deadline.check()
            with lock:
                self.fill(tile_x, tile_y)

    def snapshot(self, deadline: Deadline, lock: AbstractContextManager[None]) -> Costs:
        """Return padded costs that will not change, which are true unless the source did."""
        self.fill_in_turns(deadline, lock)
        if self._source is None:
            return self.padded
        costs = np.empty_like(self.padded)
        for rows in deadline.slices(*costs.shape):
            with lock:
                costs[rows] = self.padded[rows]
        return costs


def tiles_of(box: Box) -> tuple[slice, slice]:
    """Return the tiles that a box overlaps, as an index into [tile row, tile column]."""
    left, bottom, right, top = box
    return slice(bottom // TILE, -(-top // TILE)), slice(left // TILE, -(-right // TILE))
