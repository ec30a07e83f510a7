"""What a grid search records for each cell, and the route that can be read back from that."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import inlined, kernel
from astar_planner.core.units import Cell, Floats
from astar_planner.search.grid.graph import Graph
from astar_planner.search.grid.moves import STEP_LENGTH, STEP_X, STEP_Y

_VISIT = np.dtype([("cost", "f8"), ("stamp", "u2"), ("flags", "u1"), ("steps", "u1")])
BYTES_A_CELL = _VISIT.itemsize
_LAST_STAMP = np.iinfo(_VISIT["stamp"]).max
_SHIFT = 3
_SIDE = 1 << _SHIFT
_PAGE = _SIDE * _SIDE
_PIECE = 4096
MOVE_BITS = 15
CLOSED = 16
EVER_CLOSED = 32
"""The parts of a record's `flags`."""


class Pages(NamedTuple):
    """Records for the squares of 8 x 8 cells that a request has reached, side by side.

    Every request so uses the same little memory, which stays in the processor's cache.
    """

    records: NDArray[Any]
    page_of: NDArray[np.int32]
    """[row of squares, column of squares]. Page 0 stands for every square that has none."""
    used: NDArray[np.int32]
    """How many pages are given out, and then the flat index of each one's square."""


class Visits:
    """Each cell's best cost so far and its last jump, valid only under the search's own stamp.

    Memory is only really taken where a search writes, and stamps spare it any clearing.
    """

    def __init__(self, rows: int, columns: int) -> None:
        page_of = np.zeros(((rows >> _SHIFT) + 1, (columns >> _SHIFT) + 1), np.int32)
        records = np.zeros((page_of.size + 1) * _PAGE, _VISIT)
        self.pages = Pages(records, page_of, np.zeros(page_of.size + 1, np.int32))
        self._shape = rows, columns
        self._stamp = 0
        self._first_stamp = 1

    def begin_request(self) -> None:
        """Take back all the pages, and have `reached` count from the next search on."""
        _, page_of, used = self.pages
        page_of.put(used[1 : used[0] + 1], 0)
        used[0] = 0
        self._first_stamp = self._stamp % _LAST_STAMP + 1

    def next_stamp(self) -> int:
        """Return a stamp that no record has."""
        if self._stamp == _LAST_STAMP:
            self.pages = self.pages._replace(records=np.zeros(len(self.pages.records), _VISIT))
            self._stamp = 0
            self._first_stamp = 1
        self._stamp += 1
        return self._stamp

    def costs_at(self, cells: NDArray[np.int64]) -> Floats:
        """Return the present search's best costs so far to (N, 2) cells; infinite if none yet."""
        costs = np.empty(len(cells))
        _read_costs(self.pages, self._stamp, cells, costs)
        return costs

    def reached(self) -> NDArray[np.bool_]:
        """Return, [row, column], whether a search of the last request stopped on each cell."""
        records, page_of, used = self.pages
        in_pages = records["stamp"][: (used[0] + 1) * _PAGE] >= self._first_stamp
        squares = in_pages.reshape(-1, _SIDE, _SIDE)[page_of].swapaxes(1, 2)
        rows, columns = self._shape
        return np.ascontiguousarray(squares.reshape(len(page_of) * _SIDE, -1)[:rows, :columns])


@inlined
def visit_at(pages: Pages, x: int, y: int) -> Any:
    """Return a cell's record, to be written only if it has been claimed."""
    page = int(pages.page_of[np.uint64(y >> _SHIFT), np.uint64(x >> _SHIFT)])
    return pages.records[np.uint64(page * _PAGE + (y & _SIDE - 1) * _SIDE + (x & _SIDE - 1))]


@inlined
def claim(pages: Pages, x: int, y: int) -> Any:
    """Return a cell's record, first giving its square a page if it has none."""
    if pages.page_of[np.uint64(y >> _SHIFT), np.uint64(x >> _SHIFT)] == 0:
        page = pages.used[0] + 1
        pages.used[np.uint64(page)] = (y >> _SHIFT) * pages.page_of.shape[1] + (x >> _SHIFT)
        pages.used[0] = page
        pages.page_of[np.uint64(y >> _SHIFT), np.uint64(x >> _SHIFT)] = page
    return visit_at(pages, x, y)


@kernel
def _read_costs(pages: Pages, stamp: int, cells: NDArray[np.int64], costs: Floats) -> None:
    for number in range(len(cells)):
        visit = visit_at(pages, cells[number, 0], cells[number, 1])
        costs[number] = visit["cost"] if visit["stamp"] == stamp else np.inf


@kernel
def measure_routes(pages: Pages, cells: NDArray[np.int64], lengths: Floats) -> None:
    """Add to each finite length that of the route to its cell."""
    for number in range(len(cells)):
        x, y = cells[number, 0], cells[number, 1]
        visit = visit_at(pages, x, y)
        while lengths[number] < np.inf and visit["steps"]:
            move = visit["flags"] & MOVE_BITS
            lengths[number] += visit["steps"] * STEP_LENGTH[move]
            x -= visit["steps"] * STEP_X[move]
            y -= visit["steps"] * STEP_Y[move]
            visit = visit_at(pages, x, y)


def trace(
    graph: Graph, goal: Cell, pages: Pages, deadline: Deadline
) -> tuple[NDArray[np.int64], float]:
    """Return the (x, y) of every cell from the start to `goal`, and the cost of that route."""
    pieces = []
    cost = 0.0
    last = goal
    while True:
        cells = np.empty((_PIECE, 2), np.int64)
        first, its_cost, is_whole = _trace_back(graph.costs, graph.stride, pages, last, cells)
        cost += its_cost
        if is_whole:
            pieces.append(cells[first:])
            break
        last = int(cells[first, 0]), int(cells[first, 1])
        pieces.append(cells[first + 1 :])
        deadline.check()
    route = np.empty((sum(map(len, pieces)), 2), np.int64)
    filled = 0
    while pieces:
        cells = pieces.pop()
        route[filled : filled + len(cells)] = cells
        filled += len(cells)
        if pieces:
            deadline.check()
    return route, cost


@kernel
def _trace_back(
    costs: NDArray[np.float32], stride: int, pages: Pages, last: Cell, cells: NDArray[np.int64]
) -> tuple[int, float, bool]:
    """Write as much of the route up to `last` as fits at the end of `cells`.

    Return where that begins, its cost, and whether it begins at the start.
    """
    x, y = last
    index = len(cells) - 1
    cost = 0.0
    while True:
        cells[index, 0] = x
        cells[index, 1] = y
        visit = visit_at(pages, x, y)
        if not 0 < visit["steps"] <= index:
            return index, cost, visit["steps"] == 0
        move = visit["flags"] & MOVE_BITS
        for _ in range(visit["steps"]):
            cells[index, 0] = x
            cells[index, 1] = y
            cost += STEP_LENGTH[move] * costs[(y + 1) * stride + x + 1]
            x -= STEP_X[move]
            y -= STEP_Y[move]
            index -= 1
