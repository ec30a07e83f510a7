"""D* Lite (Koenig and Likhachev, 2002), to compare repair with the planner's fresh searches.

It runs on the planner's own graphs and queue. A state is `node << shift | heading`; for a round
robot a node is a cell of the padded costs and `shift` is 0.
"""

import math
from typing import Any, NamedTuple

import numba
import numpy as np

from astar_planner.robot.primitive_table import PrimitiveTable
from astar_planner.search.grid.heuristics import grid_distance
from astar_planner.search.grid.moves import STEP_LENGTH, STEP_X, STEP_Y
from astar_planner.search.lattice.nodes import Nodes
from astar_planner.search.lattice.steps import body_cost, follow
from astar_planner.search.queue import Queue, least_key, pop, push

_step = numba.njit(_nrt=False, error_model="numpy", forceinline=True)
_loop = numba.njit(_nrt=False, error_model="numpy")
_TIE = 1e-7


class Problem(NamedTuple):
    """A graph, and the search's `g` and `rhs` for each of its states."""

    costs: np.ndarray
    stride: int
    shift: int
    nodes: Nodes
    forwards: PrimitiveTable
    backwards: PrimitiveTable
    twins: np.ndarray
    g: np.ndarray
    rhs: np.ndarray
    goal: int


@_step
def _moves(problem: Problem, state: int, forwards: bool) -> Any:
    first, heading = (problem.forwards if forwards else problem.backwards).first, state & 15
    return range(first[heading], first[heading + 1]) if problem.shift else range(8)


@_step
def _edge(problem: Problem, state: int, number: int, forwards: bool) -> tuple[int, float]:
    """Return the state at the other end of a move, and the move's cost."""
    if problem.shift:
        table, node = problem.forwards if forwards else problem.backwards, state >> 4
        move = table.moves[number]
        end, cost, room = follow(problem.nodes, table, move, node)
        # Spans leave out where a move begins, so both directions must read the forward ones.
        twin = move if forwards else problem.forwards.moves[problem.twins[number]]
        if cost < np.inf:
            cost += body_cost(
                problem.nodes, problem.forwards, twin, node if forwards else end, room
            )
        if cost < np.inf:
            return end << 4 | move["target"], cost
        return state, np.inf
    dx, dy, costs = STEP_X[number], STEP_Y[number] * problem.stride, problem.costs
    other = state + dx + dy
    if max(costs[state], costs[other], costs[state + dx], costs[state + dy]) == np.inf:
        return state, np.inf
    return other, STEP_LENGTH[number] * costs[other if forwards else state]


@_loop
def estimate(problem: Problem, a: int, b: int) -> float:
    """Return a lower bound on the cost between two states."""
    (ay, ax), (by, bx) = (
        divmod(a >> problem.shift, problem.stride),
        divmod(b >> problem.shift, problem.stride),
    )
    if problem.shift:
        return problem.nodes.pitch * math.sqrt((ax - bx) ** 2 + (ay - by) ** 2)
    return grid_distance(ax - bx, ay - by, True)


@_loop
def best_successor(problem: Problem, state: int) -> tuple[int, float]:
    """Return the next state towards the goal, and the cost by way of it."""
    best, least = state, 0.0 if state == problem.goal else np.inf
    for number in _moves(problem, state, True):
        other, cost = _edge(problem, state, number, True)
        if cost + problem.g[other] < least:
            best, least = other, cost + problem.g[other]
    return best, least


@_step
def _set(problem: Problem, queue: Queue, state: int, rhs: float, start: int, offset: float) -> None:
    problem.rhs[state] = rhs
    if rhs != problem.g[state]:
        push(
            queue,
            state,
            min(rhs, problem.g[state]) + estimate(problem, start, state) + offset,
            True,
        )


@_loop
def repair(problem: Problem, queue: Queue, changed: np.ndarray, start: int, offset: float) -> float:
    """Take in the states whose moves have changed, and return the cost from `start`.

    Obstacles only ever appear here, so states that were never reached need no second look.
    """
    g, rhs = problem.g, problem.rhs
    for state in changed:
        if rhs[state] < np.inf:
            _set(problem, queue, state, best_successor(problem, state)[1], start, offset)
    while True:
        key = least_key(queue)
        if key == np.inf or key > min(g[start], rhs[start]) + offset + _TIE:
            return rhs[start]
        state = pop(queue, np.inf)
        old = g[state]
        if old == rhs[state]:
            continue
        if key < min(old, rhs[state]) + estimate(problem, start, state) + offset - _TIE:
            _set(problem, queue, state, rhs[state], start, offset)
            continue
        g[state] = rhs[state] if old > rhs[state] else np.inf
        _set(problem, queue, state, rhs[state], start, offset)
        for number in _moves(problem, state, False):
            other, cost = _edge(problem, state, number, False)
            if cost + g[state] < rhs[other] - _TIE:
                _set(problem, queue, other, cost + g[state], start, offset)
            elif g[state] == np.inf and abs(cost + old - rhs[other]) < 1e3 * _TIE:
                _set(problem, queue, other, best_successor(problem, other)[1], start, offset)
