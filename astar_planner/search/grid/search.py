"""Optimal routes on a grid of costs."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.checks import finite_numbers
from astar_planner.config import checked
from astar_planner.cspace.field import TILE_SHIFT, Box, CostField
from astar_planner.deadline import NEVER, Deadline
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.grid import Cell, check_size
from astar_planner.search.grid import steps
from astar_planner.search.grid.cells import index_of
from astar_planner.search.grid.prepared import Prepared
from astar_planner.search.grid.visits import Visits, trace
from astar_planner.search.queue import new_queue, with_room
from astar_planner.search.slices import FINISHED, NEEDS_ROOM, NEEDS_TILE, PAUSED

LEAST_COST, GREATEST_COST = 1e-30, 1e30
# Below this weight, a greedy search and the proof of its bound take longer than the optimum does.
_LEAST_USEFUL_WEIGHT = 1.5
_GREEDY_WEIGHT = 3.0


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
        self._prepared, self._visits = Prepared(field, diagonal), Visits(field.padded.size)
        self._queue, self._progress = new_queue(), np.zeros(1, steps.PROGRESS)
        self._lock = threading.Lock()

    def prepare(self, deadline: Deadline = NEVER) -> None:
        """Spend time now so that later searches are faster. Other threads may search meanwhile."""
        if self._prepared.measure_landmarks(deadline):
            visits = Visits(self._field.padded.size)
            visits.take_memory()
            with self._lock:
                self._visits = visits

    def label_regions(self, deadline: Deadline = NEVER) -> None:
        """Find which cells are connected, after which a cut-off goal is refused with no search."""
        self._prepared.label_regions(deadline)

    def refresh(self, changes: list[Box]) -> None:
        """Follow the field's source, which has changed only within some boxes."""
        with self._lock:
            self._prepared.refresh(changes)

    def explored(self) -> NDArray[np.bool_]:
        """Return, [row, column], the cells that the last `find` stopped on."""
        with self._lock:
            reached = self._visits.reached()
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
        graph, regions = self._prepared.graph, self._prepared.regions
        first, last = index_of(graph, start), index_of(graph, goal)
        with self._lock:
            self._visits.begin_request()
            if regions is not None and regions[first] != regions[last]:
                return None
            # Pruning voids a greedy search's own bound. So an exact search follows, only as far
            # as it takes to show that no route is `weight` times cheaper: usually no way at all.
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
        query = steps.Query(start, goal, weight, self._visits.next_stamp())
        graph, visits, progress = self._prepared.graph, self._visits.records, self._progress
        steps.begin(graph, query, visits, self._queue, progress, limit)
        status = PAUSED
        while status != FINISHED:
            deadline.check()
            status = steps.advance(graph, query, visits, self._queue, progress)
            _, _, pending, expanded, found = progress.item()
            if status == NEEDS_ROOM:
                self._queue = with_room(self._queue)
            elif status == NEEDS_TILE:
                row, column = divmod(pending, graph.stride)
                self._field.fill((column - 1) >> TILE_SHIFT, (row - 1) >> TILE_SHIFT)
        return trace(graph, goal, visits) if found else None, expanded

    def _free_cell(self, end: str, cell: Any) -> Cell:
        x, y = finite_numbers(end, cell, (2,), "a cell (x, y)")
        if x % 1 or y % 1:
            raise ValueError(f"{end} must be a cell (x, y) in whole numbers, not {cell!r}")
        x, y, field = int(x), int(y), self._field
        if not (0 <= x < field.columns and 0 <= y < field.rows):
            raise PlanningError(
                ErrorCode.outside_map(end),
                f"the {end} {x, y} is outside the grid of {field.columns} x {field.rows} cells",
            )
        if field.at(x, y) == math.inf:
            raise PlanningError(ErrorCode.occupied(end), f"the {end} {x, y} is a blocked cell")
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
