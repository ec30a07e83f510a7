"""The map as it is now: the last whole one, its patches since, and the keepout mask."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.cspace.field import TILE, Box
from astar_planner.cspace.keepout import kept_out
from astar_planner.grid import OCCUPIED, GridMap

Cells = NDArray[np.int8]


class WorkingMap:
    """Arrays are shared with maps and refusals while read-only, and copied before a change.

    Attributes:
        values: The occupancy to plan on, in which kept-out cells are occupied.
    """

    def __init__(self, grid: GridMap, keepout: GridMap | None, threshold: int) -> None:
        self.keepout, self._snapshot, self._patched = keepout, grid, False
        self._kept_out = None if keepout is None else kept_out(grid, keepout, threshold)
        self._raw: Cells = grid.occupancy
        self.values = self._masked(self._raw, np.s_[:, :])

    @property
    def grid(self) -> GridMap:
        """The map with its patches, without the mask."""
        if self._patched:
            old = self._snapshot
            self._snapshot, self._patched = GridMap(self._raw, old.resolution, old.origin), False
        return self._snapshot

    def fits(self, grid: GridMap) -> bool:
        """Whether a map has the same size, resolution and origin."""
        return self._snapshot.same_geometry(grid)

    def replace(self, grid: GridMap) -> list[Box]:
        """Take a whole map that `fits`, and return boxes around what changed."""
        before, self._snapshot, self._patched, self._raw = self.values, grid, False, grid.occupancy
        self.values = self._masked(self._raw, np.s_[:, :])
        return _boxes_around(before != self.values, 0, 0)

    def patch(self, x: int, y: int, cells: Cells) -> list[Box]:
        """Overwrite the cells from (x, y) on, and return boxes around what changed."""
        (height, width), (rows, columns) = cells.shape, self._raw.shape
        if not (0 <= x <= columns - width and 0 <= y <= rows - height):
            raise ValueError(
                f"a patch of {width} x {height} cells at ({x}, {y}) does not fit the map of "
                f"{columns} x {rows} cells"
            )
        window = np.s_[y : y + height, x : x + width]
        masked = self._masked(cells, window)
        boxes = _boxes_around(self.values[window] != masked, x, y)
        self.take_ownership()
        self._raw[window], self.values[window], self._patched = cells, masked, True
        return boxes

    def take_ownership(self) -> None:
        """Make the arrays writable, by copying any that are shared."""
        self._raw = np.require(self._raw, requirements="W")
        unmasked = self._kept_out is None
        self.values = self._raw if unmasked else np.require(self.values, requirements="W")

    def lend(self) -> None:
        """Promise that `values` stays as it is, for someone who keeps it."""
        self.values.flags.writeable = False

    def _masked(self, cells: Cells, window: tuple[slice, slice]) -> Cells:
        if self._kept_out is None:
            return cells
        return np.where(self._kept_out[window], np.int8(OCCUPIED), cells)


def _boxes_around(changed: NDArray[np.bool_], left: int, bottom: int) -> list[Box]:
    """Cover the changed cells with boxes of up to a tile's height, split at wide gaps."""
    boxes, rows = [], np.logical_or.reduce(changed, axis=1)
    for first in np.unique(np.flatnonzero(rows) // TILE * TILE).tolist():
        ys = bottom + first + np.flatnonzero(rows[first : first + TILE])
        columns = left + np.flatnonzero(changed[first : first + TILE].any(axis=0))
        for xs in np.split(columns, np.flatnonzero(np.diff(columns) > TILE) + 1):
            boxes.append((int(xs[0]), int(ys[0]), int(xs[-1]) + 1, int(ys[-1]) + 1))
    return boxes
