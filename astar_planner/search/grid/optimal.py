"""The compiled loop of jump point search, which is optimal with a weight of up to 1."""

from typing import Any

import numpy as np

from astar_planner.core.kernels import inlined, kernel, trailing_zeros
from astar_planner.core.units import Cell
from astar_planner.search.grid.expansion import (
    NEGLIGIBLE,
    Query,
    cost_to_go,
    fetch_ahead,
    is_surveyed,
    jump_length,
    moves_from,
    record,
    take,
)
from astar_planner.search.grid.graph import Graph, position_of
from astar_planner.search.grid.heuristics import estimate_at
from astar_planner.search.grid.moves import STEP_LENGTH, STEP_X, STEP_Y
from astar_planner.search.grid.visits import CLOSED, EVER_CLOSED, MOVE_BITS, Pages, claim, visit_at
from astar_planner.search.queue import EMPTY, Queue, is_full, least_key, push
from astar_planner.search.slices import (
    FINISHED,
    NEEDS_ROOM,
    NEEDS_TILE,
    OPTIMALITY_GAP,
    PAUSED,
    SLICE,
)


@kernel
def advance(graph: Graph, query: Query, visits: Pages, queue: Queue, progress: Any) -> int:
    """Run one slice, and say why it ended. After NEEDS_TILE, survey the `pending` cell's tile."""
    state = progress[0]
    goal_x, goal_y = position_of(graph, query.goal)
    for _ in range(SLICE):
        if is_full(queue):
            return NEEDS_ROOM
        cell = take(queue, state)
        if cell == EMPTY:
            return FINISHED
        x, y = position_of(graph, cell)
        visit = visit_at(visits, x, y)
        if visit["flags"] & CLOSED:
            continue
        if not is_surveyed(graph, x, y):
            state["pending"] = cell
            return NEEDS_TILE
        visit["flags"] |= CLOSED | EVER_CLOSED
        if cell == query.goal:
            state["found"] = 1
            # The goal's bucket is unordered, so a cheaper route may still be waiting in it.
            state["limit"] = min(state["limit"], visit["cost"] * (1 - OPTIMALITY_GAP))
        else:
            state["expanded"] += 1
            arrival = visit["flags"] & MOVE_BITS
            _expand(graph, query, visits, queue, cell, arrival, (x, y), (goal_x, goal_y))
    return PAUSED


@inlined
def _expand(
    graph: Graph,
    query: Query,
    visits: Pages,
    queue: Queue,
    cell: int,
    arrival: int,
    position: Cell,
    goal: Cell,
) -> None:
    x, y = position
    cost = visit_at(visits, x, y)["cost"]
    moves, jumps = moves_from(graph, cell, position, arrival, cost, goal)
    while moves:
        move = trailing_zeros(moves) & 7
        moves &= moves - 1
        dx, dy = STEP_X[move], STEP_Y[move]
        steps = jump_length(graph, position, move, goal) if jumps else 1
        if steps == 0:
            continue
        reached = cell + steps * (dx + dy * graph.stride)
        entered = cell if graph.backwards else reached
        total = cost + steps * STEP_LENGTH[move] * graph.costs[np.uint64(entered)]
        visit = claim(visits, x + steps * dx, y + steps * dy)
        history = 0
        if visit["stamp"] == query.stamp:
            if total >= visit["cost"] - graph.cheapest * NEGLIGIBLE:
                continue
            history = visit["flags"] & EVER_CLOSED
        record(visit, query, total, move | history, steps)
        left_x = goal[0] - x - steps * dx
        left_y = goal[1] - y - steps * dy
        key = total + query.weight * estimate_at(graph, reached, query.goal, left_x, left_y)
        # A reopened cell waits for its exact turn, so that it is never reopened again.
        push(queue, reached, key, exact=history != 0)
        fetch_ahead(graph, reached, dx, dy)


@kernel
def least_cost(graph: Graph, query: Query, visits: Pages, queue: Queue, progress: Any) -> float:
    """Return a cost that no route is under, going by a search that has not finished."""
    state = progress[0]
    least = min(state["limit"], least_key(queue))
    pending = state["pending"]
    if pending != EMPTY:
        x, y = position_of(graph, pending)
        least = min(least, visit_at(visits, x, y)["cost"] + cost_to_go(graph, query, pending))
    return float(max(least, cost_to_go(graph, query, query.start)))
