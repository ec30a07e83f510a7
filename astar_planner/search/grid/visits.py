"""What a grid search records for each cell, and the route that can be read back from that."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import allocating_kernel
from astar_planner.search.grid.graph import Graph, position_of
from astar_planner.search.grid.moves import STEP_LENGTH, STEP_X, STEP_Y

_VISIT = np.dtype([("cost", "f8"), ("stamp", "u2"), ("flags", "u1"), ("steps", "u1")])
BYTES_A_CELL = _VISIT.itemsize
_LAST_STAMP = np.iinfo(_VISIT["stamp"]).max
_NO_CELL = -1
_PIECE = 50_000
MOVE_BITS = 15
CLOSED = 16
EVER_CLOSED = 32
"""The parts of a record's `flags`."""


class Visits:
    """Each cell's best cost so far and its last jump, valid only under the search's own stamp.

    Memory is only really taken where a search writes, and stamps spare it any clearing.
    """

    def __init__(self, cells: int) -> None:
        self.records = np.zeros(cells, _VISIT)
        self.has_its_memory = False
        self._stamp = 0
        self._first_stamp = 1

    def take_memory(self, deadline: Deadline) -> None:
        """Write to all of it now, so that no search waits for the system to find pages."""
        for cells in deadline.slices(len(self.records)):
            self.records[cells].view(np.uint8).fill(0)
        self.has_its_memory = True

    def begin_request(self) -> None:
        """Have `reached` count from the next search on."""
        self._first_stamp = self._stamp % _LAST_STAMP + 1

    def next_stamp(self) -> int:
        """Return a stamp that no record has."""
        if self._stamp == _LAST_STAMP:
            self.records = np.zeros(len(self.records), _VISIT)
            self._stamp = 0
            self._first_stamp = 1
        self._stamp += 1
        return self._stamp

    def costs_at(self, cells: NDArray[np.int64]) -> NDArray[np.float64]:
        """Return the present search's best costs so far; infinite where it has not stopped."""
        is_reached = self.records["stamp"][cells] == self._stamp
        return np.where(is_reached, self.records["cost"][cells], np.inf)

    def reached(self) -> NDArray[np.bool_]:
        """Return, for each cell, whether a search of the last request stopped on it."""
        return self.records["stamp"] >= self._first_stamp


def trace(
    graph: Graph, goal: int, visits: NDArray[Any], deadline: Deadline
) -> tuple[NDArray[np.int64], float]:
    """Return the (x, y) of every cell from the start to `goal`, and the cost of that route."""
    pieces = []
    cost = 0.0
    cell = goal
    while True:
        cells, its_cost, cell = _trace_back(graph, cell, visits)
        pieces.append(cells)
        cost += its_cost
        if cell == _NO_CELL:
            break
        deadline.check()
    if len(pieces) == 1:
        return pieces[0], cost
    route = np.empty((sum(map(len, pieces)), 2), np.int64)
    filled = 0
    while pieces:
        deadline.check()
        cells = pieces.pop()
        route[filled : filled + len(cells)] = cells
        filled += len(cells)
    return route, cost


@allocating_kernel
def _trace_back(
    graph: Graph, last: int, visits: NDArray[Any]
) -> tuple[NDArray[np.int64], float, int]:
    """Return a piece of the route up to `last`, its cost, and the cell before it, if any."""
    count = 0
    before = last
    while before != _NO_CELL and count < _PIECE:
        move = visits[before]["flags"] & MOVE_BITS
        steps = int(visits[before]["steps"])
        count += max(steps, 1)
        before = (
            before - steps * (STEP_X[move] + STEP_Y[move] * graph.stride) if steps else _NO_CELL
        )
    cells = np.empty((count, 2), np.int64)
    cost = 0.0
    cell = last
    move = 0
    steps = 0
    x, y = position_of(graph, last)
    for index in range(count - 1, -1, -1):
        cells[index, 0] = x
        cells[index, 1] = y
        if steps == 0:
            move = visits[cell]["flags"] & MOVE_BITS
            steps = int(visits[cell]["steps"])
        if steps:
            cost += STEP_LENGTH[move] * graph.costs[cell]
            x = x - STEP_X[move]
            y = y - STEP_Y[move]
            steps = steps - 1
            cell -= STEP_X[move] + STEP_Y[move] * graph.stride
    return cells, cost, before
