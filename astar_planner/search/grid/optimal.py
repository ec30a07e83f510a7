"""The compiled loop of jump point search, which is optimal with a weight of up to 1."""

from typing import Any

import numpy as np

from astar_planner.core.kernels import inlined, kernel, trailing_zeros
from astar_planner.core.units import Cell
from astar_planner.search.grid.dead_ends import dead_ends_at
from astar_planner.search.grid.expansion import (
    NEGLIGIBLE,
    Query,
    can_prune,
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
from astar_planner.search.grid.moves import NO_MOVE, STEP_LENGTH, STEP_X, STEP_Y
from astar_planner.search.grid.successors import is_flat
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
            _expand(graph, query, visits, queue, cell, arrival, (x, y), (goal_x - x, goal_y - y))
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
    to_goal: Cell,
) -> None:
    cost = visit_at(visits, position[0], position[1])["cost"]
    prunes = can_prune(graph, cost)
    jumps = prunes and is_flat(graph.flat, position[0], position[1])
    moves = moves_from(graph, cell, arrival if prunes else NO_MOVE, jumps)
    x, y = position
    goal = x + to_goal[0], y + to_goal[1]
    moves &= ~dead_ends_at(graph, x, y, goal)
    while moves:
        move = trailing_zeros(moves) & 7
        moves &= moves - 1
        dx, dy = STEP_X[move], STEP_Y[move]
        steps = jump_length(graph, position, move, to_goal) if jumps else 1
        if dead_ends_at(graph, x + (steps - 1) * dx, y + (steps - 1) * dy, goal) >> move & 1:
            continue
        reached = cell + steps * (dx + dy * graph.stride)
        entered = cell if graph.backwards else reached
        total = cost + steps * STEP_LENGTH[move] * graph.costs[np.uint64(entered)]
        visit = claim(visits, position[0] + steps * dx, position[1] + steps * dy)
        history = 0
        if visit["stamp"] == query.stamp:
            if total >= visit["cost"] - graph.cheapest * NEGLIGIBLE:
                continue
            history = visit["flags"] & EVER_CLOSED
        record(visit, query, total, move | history, steps)
        left_x = to_goal[0] - steps * dx
        left_y = to_goal[1] - steps * dy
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
