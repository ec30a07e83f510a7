"""Maps of the Moving AI benchmarks."""

import re
from pathlib import Path

import numpy as np

from astar_planner.core.grid_map import FREE, OCCUPIED, GridMap, check_size

_HEADER = re.compile(r"\s*type\s+octile\s+height\s+(\d+)\s+width\s+(\d+)\s+map\s")
_PASSABLE = ".GS"
_BLOCKED = "@OTW"


def read_moving_ai(file: Path) -> GridMap:
    """Read a map with 1 m cells. Its first line is row 0, so scenarios' (x, y) are cells as is."""
    text = file.read_text(encoding="utf-8-sig")
    header = _HEADER.match(text)
    if not header:
        raise ValueError("a Moving AI map begins 'type octile', 'height H', 'width W', 'map'")
    height, width = map(int, header.groups())
    check_size("the map", (height, width))
    rows = text[header.end() :].split()
    if len(rows) != height:
        raise ValueError(f"the height is {height}, but there are {len(rows)} rows")
    for number, row in enumerate(rows):
        if len(row) != width:
            raise ValueError(f"the width is {width}, but row {number} has {len(row)} cells")
        if stray := row.strip(_PASSABLE + _BLOCKED):
            raise ValueError(f"row {number} has the unknown terrain {stray[0]!r}")
    occupancy_of = np.full(256, OCCUPIED, np.int8)
    occupancy_of[list(_PASSABLE.encode())] = FREE
    terrain = np.frombuffer("".join(rows).encode(), np.uint8)
    return GridMap(occupancy_of[terrain].reshape(height, width), 1.0)
