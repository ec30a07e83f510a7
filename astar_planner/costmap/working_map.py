"""The map as it is now: the last whole one, its patches since, and the site's rules."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.boxes import boxes_around
from astar_planner.core.deadline import NEVER, Deadline
from astar_planner.core.grid_map import FREE, OCCUPIED, UNKNOWN, GridMap
from astar_planner.core.units import Box
from astar_planner.costmap.site import Rules, Site
from astar_planner.robot.sweep import Stencil

Cells = NDArray[np.int8]


class WorkingMap:
    """Arrays are shared with maps and refusals while read-only, and copied before a change.

    Attributes:
        values: The occupancy to plan on, in which kept-out cells are occupied.
    """

    def __init__(self, grid: GridMap, rules: Rules, threshold: int) -> None:
        self.site = Site(grid, rules, threshold)
        self._snapshot = grid
        self._patched = False
        self._raw: Cells = grid.occupancy
        self.values = self._masked(self._raw, np.s_[:, :])

    @property
    def grid(self) -> GridMap:
        """The map with its patches, without the rules."""
        if self._patched:
            old = self._snapshot
            self._snapshot = GridMap(self._raw, old.resolution, old.origin)
            self._patched = False
        return self._snapshot

    def fits(self, grid: GridMap) -> bool:
        """Whether a map has the same size, resolution and origin."""
        return self._snapshot.same_geometry(grid)

    def replaced(self, grid: GridMap) -> tuple["WorkingMap", list[Box]]:
        """Return the working map for a whole map that `fits`, and boxes around what differs."""
        newer = copy.copy(self)
        newer._snapshot = grid
        newer._patched = False
        newer._raw = grid.occupancy
        newer.values = self._masked(grid.occupancy, np.s_[:, :])
        return newer, boxes_around(self.values != newer.values, 0, 0)

    def with_rules(self, rules: Rules) -> tuple["WorkingMap", list[Box]]:
        """Return the working map under other rules, and boxes around what differs."""
        grid = self.grid
        newer = copy.copy(self)
        newer.site = Site(grid, rules, self.site.threshold, earlier=self.site)
        newer._raw = grid.occupancy
        newer.values = newer._masked(grid.occupancy, np.s_[:, :])
        return newer, newer.site.changes_since(self.site)

    def check_patch(self, x: int, y: int, cells: Cells) -> None:
        """Raise `ValueError` unless the cells fit from (x, y) on."""
        height, width = cells.shape
        rows, columns = self._raw.shape
        if not (0 <= x <= columns - width and 0 <= y <= rows - height):
            raise ValueError(
                f"a patch of {width} x {height} cells at ({x}, {y}) does not fit the map of "
                f"{columns} x {rows} cells"
            )

    def patch(self, x: int, y: int, cells: Cells) -> list[Box]:
        """Overwrite the cells from (x, y) on, and return boxes around what changed."""
        window = np.s_[y : y + cells.shape[0], x : x + cells.shape[1]]
        masked = self._masked(cells, window)
        boxes = boxes_around(self.values[window] != masked, x, y)
        self.take_ownership()
        self._patched = True
        self._raw[window], self.values[window] = cells, masked
        return boxes

    @contextmanager
    def freeing(self, unknown: Stencil) -> Iterator[Box]:
        """Make unknown cells free in owned `values` until the block ends. Yield their box."""
        left, bottom, mask = unknown
        right = left + mask.shape[1]
        top = bottom + mask.shape[0]
        window = self.values[bottom:top, left:right]
        try:
            np.copyto(window, FREE, where=mask)
            yield left, bottom, right, top
        finally:
            np.copyto(window, UNKNOWN, where=mask)

    def take_ownership(self, deadline: Deadline = NEVER) -> None:
        """Make the arrays writable, by copying any that are shared."""
        raw = _writable(self._raw, deadline)
        values = raw if self.site.kept_out is None else _writable(self.values, deadline)
        self._raw = raw
        self.values = values

    def freeze(self) -> None:
        """Promise that `values` stays as it is, for someone who keeps it."""
        self.values.flags.writeable = False

    def _masked(self, cells: Cells, window: tuple[slice, slice]) -> Cells:
        if self.site.kept_out is None:
            return cells
        return np.where(self.site.kept_out[window], np.int8(OCCUPIED), cells)


def _writable(cells: Cells, deadline: Deadline) -> Cells:
    if cells.flags.writeable:
        return cells
    own = np.empty_like(cells)
    deadline.copy(cells, own)
    return own
