"""Jump point search's pruning and jumps, for cells of any cost.

A set of moves is a bit mask over the eight moves. A move is pruned if the cell's parent can reach
the same neighbour more cheaply another way, or as cheaply by ending in a *ray*: a straight move
when 8-connected, a move along y when 4-connected. docs/how-it-works.md has the proof that an
optimal route survives.
"""

import math

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.kernels import inlined, leading_zeros, trailing_zeros
from astar_planner.core.units import TILE, TILE_SHIFT
from astar_planner.costmap.cost_field import Costs
from astar_planner.search.grid.moves import STEP_X, STEP_Y

_ROOT_2 = math.sqrt(2)
_STRAIGHT_MOVES = 0b01010101
_MOVES_ALONG_Y = 0b01000100


@inlined
def _beside(costs: Costs, cell: int, stride: int, move: int) -> float:
    return np.float64(costs[np.uint64(cell + STEP_X[move & 7] + stride * STEP_Y[move & 7])])


@inlined
def legal_moves(costs: Costs, cell: int, stride: int, diagonal: bool) -> int:
    """Return the moves that sweep only free cells. `cell` indexes the flattened padded costs."""
    free = 0
    for move in range(8):
        free |= int(_beside(costs, cell, stride, move) < np.inf) << move
    straight = free & _STRAIGHT_MOVES
    between_free_sides = (straight << 1) & (straight >> 1 | straight << 7)
    return straight | (free & between_free_sides) if diagonal else straight


@inlined
def useful_moves(costs: Costs, cell: int, stride: int, diagonal: bool, arrival: int) -> int:
    """Return the legal moves that are not pruned after entering `cell` by the move `arrival`."""
    here = np.float64(costs[np.uint64(cell)])
    useful = 1 << arrival
    for turn in (1, -1):
        ahead = _beside(costs, cell, stride, arrival + turn)
        side = _beside(costs, cell, stride, arrival + 2 * turn)
        behind = _beside(costs, cell, stride, arrival + 3 * turn)
        if not diagonal:
            veer = False
            swerve = behind > here if is_ray(arrival, diagonal) else behind >= here
        elif arrival & 1:
            veer = True
            swerve = behind + side >= _ROOT_2 * (here + side)
        else:
            shielded = behind == np.inf  # so the parent cannot step diagonally to `side`
            veer = bool(shielded | (_ROOT_2 * (side - ahead) > here - ahead))
            swerve = shielded | (_ROOT_2 * side >= here + side)
        useful |= int(veer) << ((arrival + turn) & 7) | int(swerve) << ((arrival + 2 * turn) & 7)
    return useful & legal_moves(costs, cell, stride, diagonal)


@inlined
def is_ray(move: int, diagonal: bool) -> bool:
    """Whether the only useful move after `move`, on a flat cell, is the same again."""
    return bool((_STRAIGHT_MOVES if diagonal else _MOVES_ALONG_Y) >> move & 1)


@inlined
def is_flat(flat: NDArray[np.uint64], x: int, y: int) -> bool:
    """Whether a cell costs the same as its eight neighbours."""
    row = flat[np.uint64(y >> TILE_SHIFT), np.uint64(x >> TILE_SHIFT), 0, y & (TILE - 1)]
    return bool(row >> np.uint64(x & (TILE - 1)) & np.uint64(1))


@inlined
def ray_length(flat: NDArray[np.uint64], x: int, y: int, move: int) -> int:
    """Count the steps of a straight move to the first cell that is not flat or is in a new tile."""
    axis = move >> 1 & 1
    along, across = (y, x) if axis else (x, y)
    line = flat[np.uint64(y >> TILE_SHIFT), np.uint64(x >> TILE_SHIFT), axis, across & (TILE - 1)]
    one = np.uint64(1)
    if move < 4:
        flats = trailing_zeros(~(line >> np.uint64(along & (TILE - 1)) >> one))
    else:
        flats = leading_zeros(~(line << np.uint64(~along & (TILE - 1)) << one))
    return int(np.int64(flats)) + 1
