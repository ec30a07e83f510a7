"""The compiled grid search, on costs of the user's own."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from astar_planner.config import checked
from astar_planner.core.checks import finite_numbers
from astar_planner.core.deadline import Cancelled, Deadline
from astar_planner.core.fair_lock import FairLock
from astar_planner.core.grid_map import check_size
from astar_planner.core.units import Cell
from astar_planner.costmap.cost_field import CostField
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.search.grid.search import JumpPointSearch, Route

LEAST_COST = 1e-30
GREATEST_COST = 1e30


class GridSearch:
    """A* on a grid, where a diagonal step needs both cells beside it free. Thread-safe.

    Args:
        costs: `costs[y, x] > 0` is the cost to enter a cell, and infinity blocks it.
        connectivity: 4 or 8.
    """

    def __init__(self, costs: ArrayLike, connectivity: int = 8) -> None:
        diagonal = checked("connectivity", connectivity) == 8
        self._field = _checked_field(costs)
        self._search = JumpPointSearch(self._field, diagonal=diagonal)
        self._lock = FairLock()

    def prepare(self, *, cancelled: Cancelled = None) -> None:
        """Spend time now so that later searches are faster. Other threads may search meanwhile."""
        self._search.prepare(Deadline(cancelled=cancelled), self._lock)

    def find(
        self,
        start: Sequence[int],
        goal: Sequence[int],
        weight: float = 1.0,
        *,
        cancelled: Cancelled = None,
    ) -> Route:
        """Return a route between two (x, y) cells, costing at most `max(1, weight)` of the best.

        Raises:
            PlanningError: An end is outside the grid or blocked, no route joins them, or
                `cancelled()` became true.
        """
        weight = checked("heuristic_weight", weight)
        first = self._free_cell("start", start)
        last = self._free_cell("goal", goal)
        with self._lock:
            route = self._search.connect(first, last, weight, Deadline(cancelled=cancelled))
        if route is None:
            message = f"blocked cells separate {first} from {last}"
            raise PlanningError(ErrorCode.NO_VALID_PATH, message)
        return route

    def _free_cell(self, end: str, cell: Any) -> Cell:
        x, y = finite_numbers(end, cell, (2,), "a cell (x, y)")
        if x % 1 or y % 1:
            raise ValueError(f"{end} must be a cell (x, y) in whole numbers, not {cell!r}")
        x = int(x)
        y = int(y)
        field = self._field
        if not (0 <= x < field.columns and 0 <= y < field.rows):
            raise PlanningError(
                ErrorCode[f"{end.upper()}_OUTSIDE_MAP"],
                f"the {end} {x, y} is outside the grid of {field.columns} x {field.rows} cells",
            )
        if field.padded[y + 1, x + 1] == math.inf:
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
    least = float(values.min())
    greatest = float(values.max(initial=0, where=values < np.inf))
    if not least >= LEAST_COST or greatest > GREATEST_COST:
        raise ValueError(f"{rule}, not {greatest if greatest > GREATEST_COST else least}")
    return CostField.of(values, float(np.float32(min(least, GREATEST_COST))))
