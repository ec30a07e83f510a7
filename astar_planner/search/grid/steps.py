"""The compiled best-first loop on a grid, a slice at a time."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.cspace.field import TILE_SHIFT
from astar_planner.kernels import inlined, kernel, prefetch, trailing_zeros
from astar_planner.robot.moves import NO_MOVE, STEP_LENGTH, STEP_X, STEP_Y
from astar_planner.search.grid.cells import Graph, position_of
from astar_planner.search.grid.heuristics import estimate_at
from astar_planner.search.grid.successors import (
    is_flat,
    is_ray,
    legal_moves,
    ray_length,
    useful_moves,
)
from astar_planner.search.grid.visits import CLOSED, EVER_CLOSED, MOVE_BITS
from astar_planner.search.queue import BUCKETS, EMPTY, Queue, is_full, least_key, pop, push, reset
from astar_planner.search.slices import (
    FINISHED,
    NEEDS_ROOM,
    NEEDS_TILE,
    OPTIMALITY_GAP,
    PAUSED,
    SLICE,
)

PROGRESS = np.dtype(
    [
        ("limit", "f8"),  # only routes cheaper than this are still of interest
        ("nearest", "f8"),  # the least estimate of any cell that a greedy search has expanded
        ("pending", "i8"),  # a cell taken from the queue and not yet expanded
        ("expanded", "i8"),
        ("found", "i8"),
    ]
)

_BUCKETS_PER_STEP = 32
# A weight makes dear cells look cheap, and they are slow to search. So a greedy search multiplies
# a cell's extra cost, and away from the goal puts the cell off by that many steps as well.
_GREEDY_AVERSION = 6.0
_GREEDY_DELAY = 150.0
# In units of the cheapest cost: a gain this small is rounding, and a sum this large hides steps.
_NEGLIGIBLE = 1e-9
_TOO_COARSE_TO_PRUNE = 1e13


class Query(NamedTuple):
    """One search: optimal if `weight` is at most 1, and otherwise greedy, with no bound."""

    start: int
    goal: int
    weight: float
    stamp: int


@kernel
def begin(
    graph: Graph, query: Query, visits: NDArray[Any], queue: Queue, progress: Any, limit: float
) -> None:
    """Set up a search for a route that costs less than `limit`."""
    estimate = _to_go(graph, query, query.start)
    key = query.weight * estimate
    # With a weight above 1, keys fall on the way to the goal; the buckets must span that fall.
    base = min(key, estimate)
    reset(queue, base, max(graph.cheapest / _BUCKETS_PER_STEP, 2 * (key - base) / BUCKETS))
    push(queue, query.start, key, False)
    visit = visits[query.start]
    visit["cost"], visit["stamp"], visit["flags"], visit["steps"] = 0.0, query.stamp, NO_MOVE, 0
    state = progress[0]
    state["limit"], state["nearest"] = limit, np.inf
    state["pending"], state["expanded"], state["found"] = EMPTY, 0, 0


@kernel
def advance(graph: Graph, query: Query, visits: NDArray[Any], queue: Queue, progress: Any) -> int:
    """Run one slice, and say why it ended. After NEEDS_TILE, fill the `pending` cell's tile."""
    state = progress[0]
    goal_x, goal_y = position_of(graph, query.goal)
    for _ in range(SLICE):
        if is_full(queue):
            return NEEDS_ROOM
        cell = pop(queue, state["limit"]) if state["pending"] == EMPTY else state["pending"]
        state["pending"] = EMPTY
        if cell == EMPTY:
            return FINISHED
        visit = visits[np.uint64(cell)]
        if visit["flags"] & CLOSED:
            continue
        x, y = position_of(graph, cell)
        if not graph.ready[np.uint64(y >> TILE_SHIFT), np.uint64(x >> TILE_SHIFT)]:
            state["pending"] = cell
            return NEEDS_TILE
        visit["flags"] |= CLOSED | EVER_CLOSED
        if cell == query.goal:
            state["found"] = 1
            if query.weight > 1:
                return FINISHED
            # The goal's bucket is unordered, so a cheaper route may still be waiting in it.
            state["limit"] = min(state["limit"], visit["cost"] * (1 - OPTIMALITY_GAP))
        else:
            state["expanded"] += 1
            to_goal, leads = (goal_x - x, goal_y - y), False
            if query.weight > 1:
                # The nearest cell yet is not pruned, so a greedy search can turn to the goal.
                estimate = estimate_at(graph, cell, query.goal, to_goal[0], to_goal[1])
                leads = estimate < state["nearest"]
                state["nearest"] = min(estimate, state["nearest"])
            _expand(graph, query, visits, queue, cell, (x, y), to_goal, leads)
    return PAUSED


@kernel
def least_cost(
    graph: Graph, query: Query, visits: NDArray[Any], queue: Queue, progress: Any
) -> float:
    """Return a cost that no route is under, going by an optimal search that has not finished."""
    state = progress[0]
    least = min(state["limit"], least_key(queue))
    if state["pending"] != EMPTY:
        least = min(
            least, visits[state["pending"]]["cost"] + _to_go(graph, query, state["pending"])
        )
    return float(max(least, _to_go(graph, query, query.start)))


@inlined
def _to_go(graph: Graph, query: Query, cell: int) -> float:
    x, y = position_of(graph, cell)
    goal_x, goal_y = position_of(graph, query.goal)
    return estimate_at(graph, cell, query.goal, goal_x - x, goal_y - y)


@inlined
def _expand(
    graph: Graph,
    query: Query,
    visits: NDArray[Any],
    queue: Queue,
    cell: int,
    position: tuple[int, int],
    to_goal: tuple[int, int],
    leads: bool,
) -> None:
    cost, arrival = visits[np.uint64(cell)]["cost"], visits[np.uint64(cell)]["flags"] & MOVE_BITS
    greedy = query.weight > 1
    aversion = _GREEDY_AVERSION if greedy else 1.0
    prunes = cost < graph.cheapest * _TOO_COARSE_TO_PRUNE
    if prunes and arrival != NO_MOVE and not leads:
        moves = useful_moves(graph.costs, cell, graph.stride, graph.diagonal, arrival)
    else:
        moves = legal_moves(graph.costs, cell, graph.stride, graph.diagonal)
    jumps = prunes and is_flat(graph.flat, position[0], position[1])
    while moves:
        move = trailing_zeros(moves) & 7
        moves &= moves - 1
        dx, dy, steps = STEP_X[move], STEP_Y[move], 1
        if jumps and is_ray(move, graph.diagonal):
            steps = ray_length(graph.flat, position[0], position[1], move)
            goal_ahead = to_goal[0] * dx + to_goal[1] * dy
            if 0 < goal_ahead < steps:
                steps = goal_ahead
        reached = cell + steps * (dx + dy * graph.stride)
        entry = aversion * graph.costs[np.uint64(reached)] - (aversion - 1) * graph.cheapest
        total = cost + steps * STEP_LENGTH[move] * entry
        visit, history = visits[np.uint64(reached)], 0
        if visit["stamp"] == query.stamp:
            history = visit["flags"] & EVER_CLOSED
            if total >= visit["cost"] - graph.cheapest * _NEGLIGIBLE:
                continue
            if history and greedy:
                continue
        visit["cost"], visit["stamp"] = total, query.stamp
        visit["flags"], visit["steps"] = move | history, steps
        left_x, left_y = to_goal[0] - steps * dx, to_goal[1] - steps * dy
        key = total + query.weight * estimate_at(graph, reached, query.goal, left_x, left_y)
        if greedy:
            dearness = _GREEDY_DELAY * (graph.costs[np.uint64(reached)] - graph.cheapest)
            key += min(dearness, key - total)
        # A reopened cell waits for its exact turn, so that it is never reopened again.
        push(queue, reached, key, history != 0)
        _fetch_ahead(graph, visits, reached, dx, dy)


@inlined
def _fetch_ahead(graph: Graph, visits: NDArray[Any], cell: int, dx: int, dy: int) -> None:
    """Start loading what a cell's expansion will read, which is seldom in a cache."""
    stride = graph.stride
    for offset in (dx - stride, dx, dx + stride, 3 * (dx + dy * stride)):
        prefetch(graph.costs, cell + offset)
        prefetch(visits, cell + offset)
        prefetch(graph.landmarks, (cell + offset) * graph.landmarks.shape[1])
