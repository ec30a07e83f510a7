"""Optimal routes on a grid of costs."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from astar_planner.checks import finite_numbers
from astar_planner.config import checked
from astar_planner.cspace.field import TILE_SHIFT, Box, CostField
from astar_planner.deadline import NEVER, Deadline
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.grid import Cell, check_size
from astar_planner.search import best_first
from astar_planner.search.best_first import NOWHERE, Graph, Query
from astar_planner.search.landmarks import landmark_tables
from astar_planner.search.queue import new_queue, with_room

LEAST_COST, GREATEST_COST = 1e-30, 1e30
# Below this weight, a greedy search and the proof of its bound take longer than the optimum does.
_LEAST_USEFUL_WEIGHT = 1.5
_GREEDY_WEIGHT = 3.0
_LAST_STAMP = np.iinfo(best_first.VISIT["stamp"]).max


@dataclass(frozen=True, eq=False)
class Route:
    """A route through a grid."""

    cells: NDArray[np.int64]
    """(N, 2): the x and y of every cell from the start to the goal."""
    cost: float
    """The sum over its steps of the step's length in cells times the cost of the cell entered."""
    expanded: int
    """How many cells had their successors generated. Cells that a jump crosses do not count."""
    bound: float
    """The cost is at most this times the optimum."""


class GridSearch:
    """A* on a grid, where a diagonal step needs both cells beside it free. Thread-safe.

    Args:
        costs: `costs[y, x] > 0` is the cost to enter a cell, and infinity blocks it.
        connectivity: 4 or 8.
    """

    def __init__(self, costs: ArrayLike | CostField, connectivity: int = 8) -> None:
        diagonal = checked("connectivity", connectivity) == 8
        self._field = field = costs if isinstance(costs, CostField) else _checked_field(costs)
        self._graph = Graph(
            costs=field.padded.ravel(),
            stride=field.columns + 2,
            ready=field.ready,
            flat=field.flat,
            diagonal=diagonal,
            cheapest=field.cheapest,
            landmarks=np.empty((field.padded.size, 0), np.float32),
        )
        self._regions: NDArray[np.int32] | None = None
        self._lock = threading.Lock()
        self._version = 0  # work that began before a refresh is thrown away
        # Memory is only really taken where a search writes, and stamps spare it any clearing.
        self._visits = np.zeros(field.padded.size, best_first.VISIT)
        self._stamp, self._first_stamp = 0, 1
        self._queue = new_queue()
        self._progress = np.zeros(1, best_first.PROGRESS)

    def prepare(self, deadline: Deadline = NEVER) -> None:
        """Spend time now so that later searches are faster. Other threads may search meanwhile."""
        with self._lock:
            version = self._version
        regions = self.label_regions(deadline)
        if self._graph.landmarks.size and self._graph.eased == NOWHERE:
            return
        tables = landmark_tables(self._graph, regions, deadline)
        visits = np.zeros(len(tables), best_first.VISIT)
        visits.view(np.uint8).fill(0)  # so that no search waits for the system to find pages
        with self._lock:
            if version == self._version:
                self._graph = self._graph._replace(landmarks=tables, eased=NOWHERE)
                self._visits = visits

    def label_regions(self, deadline: Deadline = NEVER) -> NDArray[np.int32]:
        """Find which cells are connected, after which a cut-off goal is refused with no search."""
        with self._lock:
            regions, version = self._regions, self._version
        if regions is None:
            self._field.whole(deadline)
            # Diagonals connect nothing new, since they need the cells beside them.
            regions = ndimage.label(self._field.padded < np.inf)[0].ravel()
            with self._lock:
                self._regions = regions if version == self._version else self._regions
        return regions

    def refresh(self, changes: list[Box]) -> None:
        """Have the field redo what its source changed in some boxes, and mend the prepared data.

        Rising costs leave that data valid. Falling ones limit the landmarks' bound and, if they
        free a cell, void the regions.
        """
        field, boxes = self._field, [self._field.affected_by(change) for change in changes]
        with self._lock:
            self._version += 1
            has_data = self._regions is not None or self._graph.landmarks.size
            before = [(box, field.window(*box).copy()) for box in boxes if has_data]
            for box in boxes:
                field.forget(box)
            for box, old in before:
                fell = field.window(*box) < old
                if (old[fell] == np.inf).any():
                    self._regions = None
                if fell.any():
                    eased = self._graph.eased if self._graph.eased != NOWHERE else box
                    left, bottom = map(min, eased[:2], box[:2])
                    right, top = map(max, eased[2:], box[2:])
                    self._graph = self._graph._replace(eased=(left, bottom, right, top))

    def explored(self) -> NDArray[np.bool_]:
        """Return, [row, column], the cells that the last `find` stopped on."""
        with self._lock:
            reached = self._visits["stamp"] >= self._first_stamp
        return np.ascontiguousarray(reached.reshape(self._field.padded.shape)[1:-1, 1:-1])

    def find(
        self,
        start: Sequence[int],
        goal: Sequence[int],
        weight: float = 1.0,
        deadline: Deadline = NEVER,
    ) -> Route:
        """Return a route between two (x, y) cells, costing at most `max(1, weight)` of the best.

        Raises:
            PlanningError: An end is outside the grid or blocked, or no route joins them.
        """
        weight = checked("heuristic_weight", weight)
        ends = self._free_cell("start", start), self._free_cell("goal", goal)
        route = self.connect(*ends, weight, deadline)
        if route is None:
            raise PlanningError(
                ErrorCode.NO_VALID_PATH, f"blocked cells separate {ends[0]} from {ends[1]}"
            )
        return route

    def connect(self, start: Cell, goal: Cell, weight: float, deadline: Deadline) -> Route | None:
        """Like `find`, for cells known to be free; None if no route joins them."""
        first, last = ((y + 1) * self._graph.stride + x + 1 for x, y in (start, goal))
        if (regions := self._regions) is not None and regions[first] != regions[last]:
            return None
        with self._lock:
            # Pruning voids a greedy search's own bound. So an exact search follows, only as far
            # as it takes to show that no route is `weight` times cheaper: usually no way at all.
            self._first_stamp = self._stamp % _LAST_STAMP + 1
            greedy, limit, expanded = None, math.inf, 0
            if weight >= _LEAST_USEFUL_WEIGHT:
                greedy, expanded = self._search(first, last, _GREEDY_WEIGHT, limit, deadline)
                limit = greedy[1] / weight if greedy else limit
            best, more = self._search(first, last, min(weight, 1.0), limit, deadline)
        if best:
            return Route(*best, expanded + more, 1.0)
        return Route(*greedy, expanded + more, weight) if greedy else None

    def _search(
        self, start: int, goal: int, weight: float, limit: float, deadline: Deadline
    ) -> tuple[tuple[NDArray[np.int64], float] | None, int]:
        """Return the cells and cost of a route cheaper than `limit`, if any, and the expansions."""
        if self._stamp == _LAST_STAMP:
            self._visits, self._stamp = np.zeros(len(self._visits), best_first.VISIT), 0
        self._stamp += 1
        graph, visits, progress = self._graph, self._visits, self._progress
        query = Query(start, goal, weight, self._stamp)
        best_first.begin(graph, query, visits, self._queue, progress, limit)
        status = best_first.PAUSED
        while status != best_first.FINISHED:
            deadline.check()
            status = best_first.advance(graph, query, visits, self._queue, progress)
            _, _, pending, expanded, found = progress.item()
            if status == best_first.NEEDS_ROOM:
                self._queue = with_room(self._queue)
            elif status == best_first.NEEDS_TILE:
                row, column = divmod(pending, graph.stride)
                self._field.fill((column - 1) >> TILE_SHIFT, (row - 1) >> TILE_SHIFT)
        return best_first.trace(graph, goal, visits) if found else None, expanded

    def _free_cell(self, end: str, cell: Any) -> Cell:
        x, y = finite_numbers(end, cell, (2,), "a cell (x, y)")
        if x % 1 or y % 1:
            raise ValueError(f"{end} must be a cell (x, y) in whole numbers, not {cell!r}")
        x, y, field = int(x), int(y), self._field
        if not (0 <= x < field.columns and 0 <= y < field.rows):
            raise PlanningError(
                ErrorCode[f"{end.upper()}_OUTSIDE_MAP"],
                f"the {end} {x, y} is outside the grid of {field.columns} x {field.rows} cells",
            )
        if field.at(x, y) == math.inf:
            raise PlanningError(
                ErrorCode[f"{end.upper()}_OCCUPIED"], f"the {end} {x, y} is a blocked cell"
            )
        return x, y


def _checked_field(costs: ArrayLike) -> CostField:
    values = np.asarray(costs)
    check_size("costs", values.shape)
    rule = f"costs must be positive, from {LEAST_COST:g} to {GREATEST_COST:g}, or inf to block"
    if values.dtype.kind not in "iuf":
        raise ValueError(f"{rule}, not {values.dtype} values")
    least, greatest = float(values.min()), float(values.max(initial=0, where=values < np.inf))
    if not least >= LEAST_COST or greatest > GREATEST_COST:
        raise ValueError(f"{rule}, not {greatest if greatest > GREATEST_COST else least}")
    return CostField.of(values, float(np.float32(min(least, GREATEST_COST))))
