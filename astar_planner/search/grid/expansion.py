"""What the optimal and the greedy loop share: taking a cell, and jumping on from it."""

from typing import Any, NamedTuple

import numpy as np

from astar_planner.core.kernels import inlined, kernel, prefetch
from astar_planner.core.units import TILE, TILE_SHIFT, Cell
from astar_planner.search.grid.dead_ends import dead_ends_at
from astar_planner.search.grid.graph import Graph, position_of
from astar_planner.search.grid.heuristics import estimate_at
from astar_planner.search.grid.moves import NO_MOVE, STEP_X, STEP_Y
from astar_planner.search.grid.successors import (
    is_flat,
    is_ray,
    legal_moves,
    moves_on_the_flat,
    one_way_moves,
    ray_length,
    useful_moves,
)
from astar_planner.search.grid.visits import Pages, claim
from astar_planner.search.queue import BUCKETS, EMPTY, Queue, pop, push, reset

PROGRESS = np.dtype(
    [
        ("limit", "f8"),  # only routes cheaper than this are still of interest
        ("nearest", "f8"),  # the least estimate of any cell that a greedy search has expanded
        ("pending", "i8"),  # a cell taken from the queue and not yet expanded
        ("expanded", "i8"),
        ("found", "i8"),
    ]
)

NEGLIGIBLE = 1e-9
"""In units of the cheapest cost: a gain this small is rounding."""
# In the same units: a sum this large hides steps.
_TOO_COARSE_TO_PRUNE = 1e13
_BUCKETS_PER_STEP = 32
_LONGEST_JUMP = 255


class Query(NamedTuple):
    """One search, whose heuristic is multiplied by `weight`."""

    start: int
    goal: int
    weight: float
    stamp: int


@kernel
def begin(
    graph: Graph, query: Query, visits: Pages, queue: Queue, progress: Any, limit: float
) -> None:
    """Set up a search for a route that costs less than `limit`."""
    estimate = cost_to_go(graph, query, query.start)
    key = query.weight * estimate
    # With a weight above 1, keys fall on the way to the goal; the buckets must span that fall.
    base = min(key, estimate)
    reset(queue, base, max(graph.cheapest / _BUCKETS_PER_STEP, 2 * (key - base) / BUCKETS))
    push(queue, query.start, key, exact=False)
    x, y = position_of(graph, query.start)
    record(claim(visits, x, y), query, 0.0, NO_MOVE, 0)
    state = progress[0]
    state["limit"] = limit
    state["nearest"] = np.inf
    state["pending"] = EMPTY
    state["expanded"] = 0
    state["found"] = 0


@inlined
def cost_to_go(graph: Graph, query: Query, cell: int) -> float:
    """Return the heuristic's lower bound for a cell."""
    x, y = position_of(graph, cell)
    goal_x, goal_y = position_of(graph, query.goal)
    return estimate_at(graph, cell, query.goal, goal_x - x, goal_y - y)


@inlined
def take(queue: Queue, state: Any) -> int:
    """Return the cell that waited for its tile, or else the next in the queue, or EMPTY."""
    cell = pop(queue, state["limit"]) if state["pending"] == EMPTY else state["pending"]
    state["pending"] = EMPTY
    return cell


@inlined
def is_surveyed(graph: Graph, x: int, y: int) -> bool:
    """Whether a cell's tile is ready to be searched."""
    return bool(graph.surveyed[np.uint64(y >> TILE_SHIFT), np.uint64(x >> TILE_SHIFT)])


@inlined
def moves_from(
    graph: Graph, cell: int, position: Cell, arrival: int, cost: float, goal: Cell
) -> tuple[int, bool]:
    """Return the moves to make after `arrival`, as a mask, and whether they may be jumps.

    After NO_MOVE, only dead ends are pruned.
    """
    x, y = position
    # Pruning and jumps need a step to show in the sum so far.
    prunes = cost < graph.cheapest * _TOO_COARSE_TO_PRUNE
    jumps = prunes and is_flat(graph.flat, x, y)
    prunes &= arrival != NO_MOVE
    moves, is_uniform = one_way_moves(graph, cell)
    moves &= ~dead_ends_at(graph, x, y, goal)
    if prunes and jumps:
        return moves & moves_on_the_flat(arrival, graph.diagonal), jumps
    if prunes and is_uniform:
        moves &= useful_moves(graph, cell, arrival)
    return moves & legal_moves(graph.costs, cell, graph.stride, graph.diagonal), jumps


@inlined
def jump_length(graph: Graph, position: Cell, move: int, goal: Cell) -> int:
    """Return the steps from a flat cell to the next jump point, or 0 if that is a dead end."""
    if not is_ray(move, graph.diagonal):
        return 1
    x, y = position
    dx, dy = STEP_X[move], STEP_Y[move]
    steps = ray_length(graph.flat, x, y, move)
    # Unprepared, a route would depend on which tiles earlier searches had happened to survey.
    while graph.landmarks.shape[1] and steps <= _LONGEST_JUMP - TILE:
        end_x = x + steps * dx
        end_y = y + steps * dy
        if not (is_surveyed(graph, end_x, end_y) and is_flat(graph.flat, end_x, end_y)):
            break
        steps += ray_length(graph.flat, end_x, end_y, move)
    goal_ahead = (goal[0] - x) * dx + (goal[1] - y) * dy
    if 0 < goal_ahead < steps:
        steps = goal_ahead
    dead_ends = dead_ends_at(graph, x + (steps - 1) * dx, y + (steps - 1) * dy, goal)
    return 0 if dead_ends >> move & 1 else steps


@inlined
def record(visit: Any, query: Query, cost: float, flags: int, steps: int) -> None:
    """Note the best way yet to a cell."""
    visit["cost"] = cost
    visit["stamp"] = query.stamp
    visit["flags"] = flags
    visit["steps"] = steps


@inlined
def fetch_ahead(graph: Graph, cell: int, dx: int, dy: int) -> None:
    """Start loading what a cell's expansion will read, which is seldom in a cache."""
    stride = graph.stride
    for offset in (dx - stride, dx, dx + stride, 3 * (dx + dy * stride)):
        prefetch(graph.costs, cell + offset)
        prefetch(graph.landmarks, (cell + offset) * graph.landmarks.shape[1])
