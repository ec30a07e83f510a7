"""The guide: a search back from the goal without headings, whose costs are the main heuristic.

It is A* towards the start, resumed only as far as it is asked to. Every motion primitive costs at
least the chain of steps that it follows, so these costs are a consistent lower bound.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import inlined, kernel, trailing_zeros
from astar_planner.core.units import Floats, Point
from astar_planner.robot.primitives import HEADINGS, STEPS
from astar_planner.robot.tracks import chain_marks
from astar_planner.search import queue
from astar_planner.search.lattice.nodes import (
    BUCKETS_PER_NODE,
    Lattice,
    Nodes,
    Seeds,
    cell_of,
    is_ready,
    track_is_allowed,
)
from astar_planner.search.queue import EMPTY, Queue, is_full, least_key, pop, push
from astar_planner.search.slices import FINISHED, NEEDS_ROOM, NEEDS_TILE, PAUSED, SLICE

_STEP_X, _STEP_Y = np.array(STEPS).T.copy()
_STEP_LENGTH = np.hypot(_STEP_X, _STEP_Y)
_ROOT_2 = math.sqrt(2)
_ROOT_5 = math.sqrt(5)
_AS_GOOD_AS_NOTHING = 1e-300


class GuideCosts(NamedTuple):
    """The guide's progress, for kernels."""

    signed: Floats
    """[node]: the best cost yet from there, negated once it is expanded; 0 if it is not reached."""
    reached: NDArray[np.int32]
    """How many nodes are reached, and then each of them."""
    pending: NDArray[np.int64]
    """A node that waits for its block, or EMPTY."""
    start: Point
    """In cell coordinates."""


class GuideSearch:
    """Guides one search of a lattice after another. Only the nodes that it reaches take memory.

    Attributes:
        horizon: No node that it has yet to expand is on a way from the start that costs less.
    """

    def __init__(self, lattice: Lattice) -> None:
        size = len(lattice.nodes.values)
        reached = np.zeros(size + 1, np.int32)
        self.costs = GuideCosts(np.zeros(size), reached, np.zeros(1, np.int64), (0.0, 0.0))
        self.horizon = math.inf
        self._lattice = lattice
        self._queue = queue.new_queue()
        # The robot travels each step the other way.
        marks = [chain_marks([(0, 0), step], lattice.pitch) * (1, 1, -1, -1) for step in STEPS]
        self._marks = np.concatenate(marks)

    def begin(self, seeds: Seeds, start: Point, deadline: Deadline) -> None:
        """Start from some seeds, whose states are ignored, towards a point in cell coordinates."""
        signed, reached, pending, _ = self.costs
        signed[reached[1 : reached[0] + 1]] = 0
        reached[0] = 0
        pending[0] = EMPTY
        self.costs = self.costs._replace(start=start)
        queue.reset(self._queue, 0.0, self._lattice.pitch / BUCKETS_PER_NODE)
        self._queue = queue.with_room(self._queue, deadline, len(seeds))
        _plant(self._lattice.nodes, self.costs, self._queue, seeds)
        self.run(0.0, deadline)

    def run(self, limit: float, deadline: Deadline) -> None:
        """Carry on until `horizon` is `limit` or more."""
        status = PAUSED
        while status != FINISHED:
            deadline.check()
            status = _advance(self._lattice.nodes, self._marks, self.costs, self._queue, limit)
            if status == NEEDS_ROOM:
                self._queue = queue.with_room(self._queue, deadline)
            elif status == NEEDS_TILE:
                self._lattice.fill(self.costs.pending.item(), deadline)
        self.horizon = queue.front(self._queue)


@inlined
def cost_to_go(nodes: Nodes, costs: GuideCosts, horizon: float, node: int) -> tuple[float, bool]:
    """Return a lower bound on the cost from a node, and whether it can rise no further."""
    known = _cost_from(costs, node)
    # Were the node nearer the goal than this, the guide would have expanded it by now.
    unsettled = horizon - _distance_to_start(nodes, costs, node)
    return max(min(known, unsettled), 0.0), known <= unsettled


@inlined
def _cost_from(costs: GuideCosts, node: int) -> float:
    signed = costs.signed[np.uint64(node)]
    return float(abs(signed)) if signed else np.inf


@inlined
def _distance_to_start(nodes: Nodes, costs: GuideCosts, node: int) -> float:
    """Return the length of the shortest way in the lattice's 16 directions, in cells."""
    x, y = cell_of(nodes, node)
    dx = abs(x + 0.5 - costs.start[0])
    dy = abs(y + 0.5 - costs.start[1])
    long = max(dx, dy)
    short = min(dx, dy)
    nearly_straight = long + (_ROOT_5 - 2) * short
    nearly_diagonal = (_ROOT_5 - _ROOT_2) * long + (2 * _ROOT_2 - _ROOT_5) * short
    return max(nearly_straight, nearly_diagonal)


@inlined
def _offer(nodes: Nodes, costs: GuideCosts, waiting: Queue, node: int, cost: float) -> None:
    """Record a cheaper way from a node, and queue it."""
    before = costs.signed[np.uint64(node)]
    costs.signed[np.uint64(node)] = max(cost, _AS_GOOD_AS_NOTHING)
    if before == 0:
        costs.reached[0] += 1
        costs.reached[np.uint64(costs.reached[0])] = node
    # A reopened node waits for its exact turn, so that it is never reopened again.
    push(waiting, node, cost + _distance_to_start(nodes, costs, node), exact=before < 0)


@kernel
def _plant(nodes: Nodes, costs: GuideCosts, waiting: Queue, seeds: Seeds) -> None:
    for seed in seeds:
        if seed["cost"] < _cost_from(costs, int(seed["node"])):
            _offer(nodes, costs, waiting, int(seed["node"]), seed["cost"])


@kernel
def _advance(nodes: Nodes, marks: Floats, costs: GuideCosts, waiting: Queue, limit: float) -> int:
    """Run one slice, and say why it ended."""
    for _ in range(SLICE):
        if is_full(waiting):
            return NEEDS_ROOM
        node = costs.pending[0]
        costs.pending[0] = EMPTY
        if node == EMPTY:
            if least_key(waiting) >= limit:
                return FINISHED
            node = pop(waiting, np.inf)
        cost = costs.signed[np.uint64(node)]
        if cost < 0:
            continue
        if not is_ready(nodes, node):
            costs.pending[0] = node
            return NEEDS_TILE
        costs.signed[np.uint64(node)] = -cost
        cheaper = 0
        for step in range(HEADINGS):
            end, total = _step(nodes, node, cost, step)
            cheaper |= int(total < _cost_from(costs, end) - 1e-9) << step
        while cheaper:
            step = trailing_zeros(cheaper) & HEADINGS - 1
            cheaper &= cheaper - 1
            track = marks[step : step + 1]
            if not len(nodes.traffic.rule_of) or track_is_allowed(nodes, node, track):
                end, total = _step(nodes, node, cost, step)
                _offer(nodes, costs, waiting, end, total)
    return PAUSED


@inlined
def _step(nodes: Nodes, node: int, cost: float, step: int) -> tuple[int, float]:
    end = node + _STEP_X[step] + _STEP_Y[step] * nodes.stride
    both = np.float64(nodes.values[np.uint64(node)]["cost"]) + nodes.values[np.uint64(end)]["cost"]
    return end, cost + nodes.pitch * _STEP_LENGTH[step] * both / 2
