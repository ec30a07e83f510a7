"""Dead ends: moves after which pruning leaves no way out of the tile.

Most moves up the costs beside a wall are such. Once a route has begun to climb, it could only have
turned back more cheaply, so it ends at the wall. Only a search for a goal in that tile needs them.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.kernels import inlined, trailing_zeros
from astar_planner.core.units import TILE, TILE_SHIFT, Box, Cell
from astar_planner.search.grid.graph import Graph
from astar_planner.search.grid.moves import NO_MOVE, STEP_X, STEP_Y
from astar_planner.search.grid.successors import (
    ALL_MOVES,
    Beside,
    beside,
    legal_moves,
    one_way_moves,
    rule_for,
    useful_turns,
)

_ROOT_2 = math.sqrt(2)
_NO_SLOT = TILE * TILE
_RING = 2 * TILE * TILE
_HERE = NO_MOVE
_EACH_BYTE = np.uint64(0x0101010101010101)
_LOW_BITS = np.uint64(0x7F7F7F7F7F7F7F7F)
# Multiplying by this gathers the lowest bit of each byte in the highest byte.
_GATHER = np.uint64(0x0102040810204080)
_CELLS_BETWEEN_LANE_CHECKS = 8
_ALONG_X = 0b00010001
_ALONG_Y = 0b01000100


class Slopes(NamedTuple):
    """A tile's free cells that are not flat. Each has a slot; a place is `y * TILE + x`."""

    slot_at: NDArray[np.int16]
    places: NDArray[np.int16]
    around: NDArray[np.float32]
    """[move, slot]: the costs beside it, and last its own. So laid out, the rules vectorise."""
    legal: NDArray[np.uint8]
    useful: NDArray[np.uint64]
    """Byte k holds the moves that are not pruned after the move k."""
    stuck: NDArray[np.uint8]
    """The moves into it that are known to be dead ends."""
    waiting: NDArray[np.int16]
    """A ring of slots, first in, first out."""
    is_waiting: NDArray[np.bool_]
    """Always true of `_NO_SLOT`, which therefore never joins the ring."""


def new_slopes() -> Slopes:
    """Return room for those of one tile at a time."""
    size = TILE * TILE
    return Slopes(
        slot_at=np.empty(size, np.int16),
        places=np.empty(size, np.int16),
        around=np.empty((_HERE + 1, size + 16), np.float32),  # rows that share no cache sets
        legal=np.empty(size, np.uint8),
        useful=np.empty(size, np.uint64),
        stuck=np.empty(size, np.uint8),
        waiting=np.empty(_RING, np.int16),
        is_waiting=np.ones(size + 1, np.bool_),
    )


@inlined
def dead_ends_at(graph: Graph, x: int, y: int, goal: Cell) -> int:
    """Return the moves from a cell that no optimal route to the goal needs, as a mask."""
    tile = graph.dead_ends[np.uint64(y >> TILE_SHIFT), np.uint64(x >> TILE_SHIFT)]
    moves = int(tile[np.uint64((y & TILE - 1) * TILE + (x & TILE - 1))])
    return 0 if x ^ goal[0] | y ^ goal[1] < TILE else moves


@inlined
def mark_dead_ends(graph: Graph, tile: Box, slopes: Slopes) -> None:
    """Fill in `graph.dead_ends` for a tile whose flat cells are known."""
    dead_ends = graph.dead_ends[tile[1] >> TILE_SHIFT, tile[0] >> TILE_SHIFT]
    for place in range(TILE * TILE):
        dead_ends[place] = 0
    corner = (tile[1] + 1) * graph.stride + tile[0] + 1
    count = _find_slopes(graph, tile, corner, slopes)
    for arrival in range(8):
        for turn in (1, -1):
            _add_turns(slopes, count, rule_for(graph, arrival), arrival, turn)
    for slot in range(count):
        slopes.waiting[slot] = slot
        slopes.is_waiting[slot] = True
    _follow_back(slopes, dead_ends, count)
    if not graph.diagonal or graph.backwards:
        return
    for slot in range(count):
        place = int(slopes.places[slot])
        x_is_due = place % _CELLS_BETWEEN_LANE_CHECKS == 0
        y_is_due = (place >> TILE_SHIFT) % _CELLS_BETWEEN_LANE_CHECKS == 0
        moves = (_ALONG_X if x_is_due else 0) | (_ALONG_Y if y_is_due else 0)
        moves &= slopes.legal[slot] & ~dead_ends[place]
        while moves:
            move = trailing_zeros(moves) & 7
            moves &= moves - 1
            if _is_in_a_dear_lane(graph, slopes, dead_ends, corner, place, move):
                dead_ends[place] |= 1 << move
                slopes.waiting[0] = slot
                _follow_back(slopes, dead_ends, 1)


@inlined
def _find_slopes(graph: Graph, tile: Box, corner: int, slopes: Slopes) -> int:
    """Give them their slots, and return how many there are."""
    left, bottom, right, top = tile
    flat_rows = graph.flat[bottom >> TILE_SHIFT, left >> TILE_SHIFT, 0]
    for place in range(TILE * TILE):
        slopes.slot_at[place] = _NO_SLOT
    count = 0
    for y in range(top - bottom):
        bits = ~flat_rows[y] & ~np.uint64(0) >> np.uint64(TILE - right + left)
        while bits:
            x = int(np.int64(trailing_zeros(bits)))
            bits &= bits - np.uint64(1)
            cell = corner + y * graph.stride + x
            if graph.costs[np.uint64(cell)] == np.inf:
                continue
            slot = np.uint64(count)
            slopes.slot_at[np.uint64(y * TILE + x)] = count
            slopes.places[slot] = y * TILE + x
            moves, is_uniform = one_way_moves(graph, cell)
            moves &= legal_moves(graph.costs, cell, graph.stride, graph.diagonal)
            slopes.legal[slot] = moves
            slopes.useful[slot] = np.uint64(0) if is_uniform else ~np.uint64(0)
            slopes.stuck[slot] = 0
            slopes.around[_HERE, slot] = graph.costs[np.uint64(cell)]
            for move in range(8):
                slopes.around[move, slot] = beside(graph.costs, cell, graph.stride, move)
            count += 1
    return count


@inlined
def _add_turns(slopes: Slopes, count: int, rule: int, arrival: int, turn: int) -> None:
    here = slopes.around[_HERE]
    ahead = slopes.around[(arrival + turn) & 7]
    side = slopes.around[(arrival + 2 * turn) & 7]
    behind = slopes.around[(arrival + 3 * turn) & 7]
    parent = slopes.around[(arrival + 4) & 7]
    for slot in range(count):
        costs = Beside(
            np.float64(here[slot]),
            np.float64(ahead[slot]),
            np.float64(side[slot]),
            np.float64(behind[slot]),
            np.float64(parent[slot]),
        )
        moves = 1 << arrival | useful_turns(rule, costs, arrival, turn)
        slopes.useful[slot] |= np.uint64(moves) << np.uint64(8 * arrival)


@inlined
def _cell_at(graph: Graph, corner: int, place: int) -> int:
    return corner + (place >> TILE_SHIFT) * graph.stride + (place & TILE - 1)


@inlined
def _step_from(place: int, move: int) -> int:
    """Return the next place, or -1 if that is in another tile."""
    x = (place & TILE - 1) + STEP_X[move & 7]
    y = (place >> TILE_SHIFT) + STEP_Y[move & 7]
    return int(y * TILE + x) if 0 <= x | y < TILE else -1


@inlined
def _ways_on(slopes: Slopes, dead_ends: NDArray[np.uint8], slot: int) -> np.uint64:
    """Return in byte k the moves that lead somewhere after the move k."""
    index = np.uint64(slot)
    moves = slopes.legal[index] & (ALL_MOVES ^ dead_ends[np.uint64(slopes.places[index])])
    return np.uint64(slopes.useful[index] & np.uint64(moves) * _EACH_BYTE)


@inlined
def _follow_back(slopes: Slopes, dead_ends: NDArray[np.uint8], count: int) -> None:
    """Mark each move into a waiting slot that leaves no way on, then those that lead to these."""
    taken = 0
    while taken < count:
        slot = int(np.uint16(slopes.waiting[np.uint64(taken & _RING - 1)]))
        taken += 1
        slopes.is_waiting[slot] = False
        ways = _ways_on(slopes, dead_ends, slot)
        is_zero = ~((ways & _LOW_BITS) + _LOW_BITS | ways) >> np.uint64(7) & _EACH_BYTE
        stuck = int(np.int64(is_zero * _GATHER >> np.uint64(56)))
        arrivals = stuck & ~int(slopes.stuck[slot])
        slopes.stuck[slot] = stuck
        while arrivals:
            move = trailing_zeros(arrivals)
            arrivals &= arrivals - 1
            before = _step_from(slopes.places[slot], move + 4)
            if before >= 0:
                dead_ends[np.uint64(before)] |= 1 << move
                other = np.uint16(slopes.slot_at[np.uint64(before)])
                slopes.waiting[np.uint64(count & _RING - 1)] = other
                count += not slopes.is_waiting[other]
                slopes.is_waiting[other] = True


@inlined
def _is_in_a_dear_lane(
    graph: Graph, slopes: Slopes, dead_ends: NDArray[np.uint8], corner: int, place: int, move: int
) -> bool:
    """Whether a straight move can only run on, until the next lane would have been cheaper."""
    costs = graph.costs
    cell = _cell_at(graph, corner, place)
    step = STEP_X[move] + STEP_Y[move] * graph.stride
    aside = STEP_X[(move + 2) & 7] + STEP_Y[(move + 2) & 7] * graph.stride
    aside = aside if costs[np.uint64(cell + aside)] < costs[np.uint64(cell - aside)] else -aside
    is_cheaper = costs[np.uint64(cell + aside)] < costs[np.uint64(cell)]
    stay = 0.0
    change = 0.0
    while is_cheaper:
        place = _step_from(place, move)
        if place < 0 or slopes.slot_at[np.uint64(place)] == _NO_SLOT:
            break
        ways = _ways_on(slopes, dead_ends, slopes.slot_at[np.uint64(place)])
        if int(np.int64(ways >> np.uint64(8 * move))) & ALL_MOVES != 1 << move:
            break
        cell += step
        if len(graph.one_way) and graph.one_way[cell + aside] | graph.one_way[cell + step]:
            break
        change += costs[np.uint64(cell + aside)] * (1.0 if stay else _ROOT_2)
        stay += costs[np.uint64(cell)]
        back = (_ROOT_2 - 1) * costs[np.uint64(cell + step)]
        if change + back < stay * (1 - 1e-9) and costs[np.uint64(cell + step + aside)] < np.inf:
            return True
        is_cheaper = costs[np.uint64(cell + aside)] < costs[np.uint64(cell)]
    return False
