"""Jump point search's pruning and jumps, for cells of any cost.

A set of moves is a bit mask over the eight moves. A move is pruned if the cell's parent can reach
the same neighbour more cheaply another way, or as cheaply by ending in a *ray*: a straight move
when 8-connected, a move along y when 4-connected. docs/how-it-works.md has the proof that an
optimal route survives.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.kernels import inlined, leading_zeros, trailing_zeros
from astar_planner.core.units import TILE, TILE_SHIFT
from astar_planner.costmap.cost_field import Costs
from astar_planner.search.grid.graph import Graph
from astar_planner.search.grid.moves import STEP_X, STEP_Y

ALL_MOVES = 0b11111111
STRAIGHT, DIAGONAL, STRAIGHT_BACKWARDS, DIAGONAL_BACKWARDS, FOUR_CONNECTED = range(5)
_ROOT_2 = math.sqrt(2)
_STRAIGHT_MOVES = 0b01010101
_MOVES_ALONG_Y = 0b01000100


class Beside(NamedTuple):
    """A cell's cost, and those of its neighbours one to four turns from the way it was entered."""

    here: float
    ahead: float
    side: float
    behind: float
    parent: float


@inlined
def beside(costs: Costs, cell: int, stride: int, move: int) -> float:
    """Return the cost of the cell that a move enters."""
    return np.float64(costs[np.uint64(cell + STEP_X[move & 7] + stride * STEP_Y[move & 7])])


@inlined
def legal_moves(costs: Costs, cell: int, stride: int, diagonal: bool) -> int:
    """Return the moves that sweep only free cells. `cell` indexes the flattened padded costs."""
    free = 0
    for move in range(8):
        free |= int(beside(costs, cell, stride, move) < np.inf) << move
    straight = free & _STRAIGHT_MOVES
    between_free_sides = (straight << 1) & (straight >> 1 | straight << 7)
    return straight | (free & between_free_sides) if diagonal else straight


@inlined
def one_way_moves(graph: Graph, cell: int) -> tuple[int, bool]:
    """Return the moves that one-way zones allow, and whether all cells around have one rule.

    If they have, each way round that pruning counts on lies between two allowed moves, and so is
    allowed too. If not, nothing may be pruned.
    """
    moves = ALL_MOVES
    is_uniform = True
    if len(graph.one_way):
        own = int(graph.one_way[np.uint64(cell)])
        for move in range(8):
            barred = graph.one_way[np.uint64(cell + STEP_X[move] + graph.stride * STEP_Y[move])]
            moves ^= barred & 1 << move
            is_uniform &= barred == own
        if graph.backwards:
            moves = ALL_MOVES & ~(own << 4 | own >> 4)
    return moves, is_uniform


@inlined
def useful_moves(graph: Graph, cell: int, arrival: int) -> int:
    """Return the moves, legal or not, that are not pruned after entering `cell` by `arrival`."""
    costs = graph.costs
    here = np.float64(costs[np.uint64(cell)])
    parent = beside(costs, cell, graph.stride, arrival + 4)
    useful = 1 << arrival
    for turn in (1, -1):
        ahead = beside(costs, cell, graph.stride, arrival + turn)
        side = beside(costs, cell, graph.stride, arrival + 2 * turn)
        behind = beside(costs, cell, graph.stride, arrival + 3 * turn)
        around = Beside(here, ahead, side, behind, parent)
        useful |= useful_turns(rule_for(graph, arrival), around, arrival, turn)
    return useful


@inlined
def rule_for(graph: Graph, arrival: int) -> int:
    """Return which of the pruning rules applies after a move."""
    if not graph.diagonal:
        return FOUR_CONNECTED
    if graph.backwards:
        return DIAGONAL_BACKWARDS if arrival & 1 else STRAIGHT_BACKWARDS
    return DIAGONAL if arrival & 1 else STRAIGHT


@inlined
def useful_turns(rule: int, costs: Beside, arrival: int, turn: int) -> int:
    """Return the moves to one side that are not pruned: a veer to `ahead`, a swerve to `side`."""
    here, ahead, side, behind, parent = costs
    shielded = behind == np.inf  # so the parent cannot step diagonally to `side`
    if rule == STRAIGHT:
        veer = shielded | (_ROOT_2 * (side - ahead) > here - ahead)
        swerve = shielded | (_ROOT_2 * side >= here + side)
    elif rule == DIAGONAL:
        veer = (side == np.inf) | (behind - ahead >= _ROOT_2 * (here - ahead))
        swerve = behind + side >= _ROOT_2 * (here + side)
    elif rule == STRAIGHT_BACKWARDS:
        veer = shielded | (side - parent > _ROOT_2 * (here - parent))
        swerve = shielded | (_ROOT_2 * parent >= parent + here)
    elif rule == DIAGONAL_BACKWARDS:
        veer = (side == np.inf) | (_ROOT_2 * (behind - parent) >= here - parent)
        swerve = parent + behind >= _ROOT_2 * (parent + here)
    else:
        veer = False
        swerve = (behind > here) | (behind == here) & (not is_ray(arrival, diagonal=False))
    return int(veer) << ((arrival + turn) & 7) | int(swerve) << ((arrival + 2 * turn) & 7)


@inlined
def moves_on_the_flat(arrival: int, diagonal: bool) -> int:
    """Return what `useful_moves` would for a flat cell, without looking at it."""
    if is_ray(arrival, diagonal):
        return 1 << arrival
    turn = 1 if diagonal else 2
    return 1 << arrival | 1 << ((arrival + turn) & 7) | 1 << ((arrival - turn) & 7)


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
