"""What a one-way zone means for steps between cells.

Steps come in multiples of 45 degrees, so none runs straight across a slanted zone. That is cut into
strips across its direction, each a digital line, and a step may not lead into an earlier strip.
A staircase within one strip then crosses the zone, and no route backs by more than a cell.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.units import Box
from astar_planner.core.zone import Zone
from astar_planner.costmap.traffic import SLACK

_MOVE_YAWS = np.arange(8) * math.pi / 4
_STEPS = np.rint(np.column_stack([np.cos(_MOVE_YAWS), np.sin(_MOVE_YAWS)])).astype(int)
_LEAST_WIDTH_IN_CELLS = 3.0


def is_slanted(yaw: float) -> bool:
    """Whether a direction in cell coordinates is that of no step."""
    return abs(math.remainder(yaw, math.pi / 4)) > SLACK


def barred_moves(yaw: float, box: Box, cells: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Return, for a box and the cells around it, the moves by which each may not be entered.

    Those are the steps against `yaw` that begin or end on a marked cell of the box.
    """
    rows, columns = cells.shape
    moves = np.pad(cells, 1) * np.uint8(0b11111111)
    for move, (dx, dy) in enumerate(_STEPS):
        moves[1 + dy :, 1 + dx :][:rows, :columns] |= cells * np.uint8(1 << move)
    if is_slanted(yaw):
        y, x = np.nonzero(moves)
        moves[y, x] &= _into_earlier_strips(yaw, x + box[0] - 1, y + box[1] - 1)
    else:
        moves &= np.packbits(np.cos(_MOVE_YAWS - yaw) < -SLACK, bitorder="little")
    return moves


def _into_earlier_strips(yaw: float, x: NDArray[np.intp], y: NDArray[np.intp]) -> NDArray[np.uint8]:
    """Return, for some cells, the moves that enter each from a later strip."""
    per_cell = np.array([math.cos(yaw), math.sin(yaw)])
    per_cell /= abs(per_cell).max()
    strips = np.floor(x * per_cell[0] + y * per_cell[1])
    moves = np.zeros(len(strips), np.uint8)
    for move, (dx, dy) in enumerate(_STEPS):
        before = np.floor((x - dx) * per_cell[0] + (y - dy) * per_cell[1])
        moves[strips < before] |= 1 << move
    return moves


def thick_enough(zone: Zone, resolution: float) -> Zone:
    """Return a zone, widened if it is a one-way gate so thin that a step could pass through it."""
    if zone.direction is None or zone.keepout:
        return zone
    polygon = zone.polygon()
    lacking = _LEAST_WIDTH_IN_CELLS * resolution - 2 * polygon.area / polygon.length
    if lacking <= 0:
        return zone
    wider = polygon.buffer(lacking / 2, join_style=2)
    holes = [list(hole.coords) for hole in wider.interiors]
    return replace(zone, corners=list(wider.exterior.coords), holes=holes)
