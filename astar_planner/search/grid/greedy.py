"""The compiled loop of weighted A* with jumps, which finds some route soon and proves nothing."""

from typing import Any

import numpy as np

from astar_planner.core.kernels import inlined, kernel, trailing_zeros
from astar_planner.core.units import Cell
from astar_planner.search.grid.expansion import (
    NEGLIGIBLE,
    Query,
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
from astar_planner.search.grid.visits import CLOSED, MOVE_BITS, Pages, claim, visit_at
from astar_planner.search.queue import EMPTY, Queue, is_full, push
from astar_planner.search.slices import (
    FINISHED,
    NEEDS_ROOM,
    NEEDS_TILE,
    PAUSED,
    SLICE,
)

# A weight makes dear cells look cheap, and they are slow to search. So a cell's extra cost is
# multiplied, and away from the goal the cell is put off by that many steps as well.
_AVERSION = 6.0
_DELAY = 150.0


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
        visit["flags"] |= CLOSED
        if cell == query.goal:
            state["found"] = 1
            return FINISHED
        state["expanded"] += 1
        # The nearest cell yet is not pruned, so that the search can turn to the goal.
        estimate = estimate_at(graph, cell, query.goal, goal_x - x, goal_y - y)
        arrival = NO_MOVE if estimate < state["nearest"] else visit["flags"] & MOVE_BITS
        state["nearest"] = min(estimate, state["nearest"])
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
        entry = graph.costs[np.uint64(reached)]
        felt = _AVERSION * entry - (_AVERSION - 1) * graph.cheapest
        total = cost + steps * STEP_LENGTH[move] * felt
        visit = claim(visits, x + steps * dx, y + steps * dy)
        if visit["stamp"] == query.stamp:
            is_no_cheaper = total >= visit["cost"] - graph.cheapest * NEGLIGIBLE
            if is_no_cheaper or visit["flags"] & CLOSED:
                continue
        record(visit, query, total, move, steps)
        left_x = goal[0] - x - steps * dx
        left_y = goal[1] - y - steps * dy
        key = total + query.weight * estimate_at(graph, reached, query.goal, left_x, left_y)
        key += min(_DELAY * (entry - graph.cheapest), key - total)
        push(queue, reached, key, exact=False)
        fetch_ahead(graph, reached, dx, dy)
