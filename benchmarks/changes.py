"""A changing map: updates and patches."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from astar_planner import GridMap, Planner
from benchmarks.maps import blobs, centre_distances
from benchmarks.measure import median_of, milliseconds, table


def change_tables() -> list[str]:
    """Return the table of updates and patches."""
    header = ["Map", "update and a 4 m plan", "OpenCV's distance transform", "share", "patch"]
    title = "A change of 120 x 120 cells to a prepared planner (median ms)"
    return [table(title, header, _update_rows())]


def _update_rows() -> Iterator[Any]:
    for size in (2000, 4000):
        grid = blobs(size, 7)
        planner, updates, patches = Planner(grid), [], []
        planner.prepare()
        corners = np.random.default_rng(0).integers(0, size - 240, (4000, 2))
        corners = [
            (x, y) for x, y in corners if not grid.occupancy[y : y + 240, x : x + 240].any()
        ][:15]
        for x, y in corners:
            patches.append(milliseconds(planner.patch, x, y, np.full((120, 120), 100, np.int8)))
            planner.patch(x, y, np.zeros((120, 120), np.int8))
        for x, y in corners:
            cells = grid.occupancy.copy()
            cells[y : y + 120, x : x + 120] = 100
            trip = grid.to_metres(x + 140, y + 80), grid.to_metres(x + 84, y + 137)
            updates.append(milliseconds(planner.update, GridMap(cells, grid.resolution)))
            updates[-1] += milliseconds(planner.plan, *trip)
            planner.update(grid)
        transform = median_of(5, centre_distances, (grid.occupancy == 0).astype(np.uint8))
        yield (
            f"blobs {size}",
            np.median(updates),
            transform,
            np.median(updates) / transform,
            np.median(patches),
        )
