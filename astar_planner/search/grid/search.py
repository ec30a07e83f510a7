"""Optimal routes across a cost field, by jump point search with ALT landmarks."""

import math
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import NEVER, Deadline
from astar_planner.core.units import Box, Cell
from astar_planner.costmap.cost_field import CostField
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.search.anytime import best_in_time, bound_of
from astar_planner.search.grid.graph import Graph, index_of
from astar_planner.search.grid.heuristics import cost_past_the_box
from astar_planner.search.grid.prepared import Prepared
from astar_planner.search.grid.runner import Runner

# Below this weight, a greedy search and the proof of its bound take longer than the optimum does.
_LEAST_USEFUL_WEIGHT = 1.5
_GREEDY_WEIGHT = 3.0
_SHARE_FOR_THE_PROOF = 0.8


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


class JumpPointSearch:
    """Searches one field, for one thread at a time. It checks none of its arguments."""

    def __init__(self, field: CostField, *, diagonal: bool) -> None:
        self.prepared = Prepared(field, diagonal=diagonal)
        self._runner = Runner(self.prepared.surveyor)

    def refresh(self, changes: list[Box]) -> None:
        """Follow the field's source, which has changed only within some boxes."""
        if changes:
            self.prepared.refresh(changes)

    def for_now(self, change: Box, deadline: Deadline) -> AbstractContextManager[None]:
        """Follow a change to the field's source that is undone when the block ends."""
        return self.prepared.for_now(change, deadline)

    def prepare(self, deadline: Deadline, lock: AbstractContextManager[None]) -> None:
        """Spend time now so that later searches are faster. `lock` keeps other users out."""
        self.prepared.renew(deadline, lock)

    def warm_up(self) -> None:
        """Make ready the kernels that only a slow search or a changed map calls."""
        graph = self.prepared.graph
        cell = index_of(graph, (0, 0))
        self._runner.begin(graph, cell, cell, 1.0).lower_bound()
        self._runner.begin(graph, cell, cell, _GREEDY_WEIGHT).finish(NEVER)
        cost_past_the_box(graph, cell)

    def explored(self) -> NDArray[np.bool_]:
        """Return, [row, column], the cells that the last `connect` stopped on."""
        return self._runner.visits.reached()

    def connect(self, start: Cell, goal: Cell, weight: float, deadline: Deadline) -> Route | None:
        """Return a route between two free cells, or None if there is none.

        It costs at most `max(1, weight)` of the best, unless the deadline cuts in.
        """
        self._runner.visits.begin_request()
        if not self.prepared.may_join(start, goal):
            return None
        graph = self.prepared.graph_towards(goal)
        ends = index_of(graph, start), index_of(graph, goal)
        if weight >= _LEAST_USEFUL_WEIGHT:
            return self._greedy_first(graph, ends, weight, deadline)
        return self._optimal_first(graph, ends, min(weight, 1.0), deadline)

    def _optimal_first(
        self, graph: Graph, ends: tuple[int, int], weight: float, deadline: Deadline
    ) -> Route | None:
        runners = [self._runner.begin(graph, *ends, weight)]

        def greedy() -> Runner:
            runners.append(Runner(self.prepared.surveyor).begin(graph, *ends, _GREEDY_WEIGHT))
            return runners[-1]

        route, least_possible = best_in_time(runners[0], [greedy], deadline)
        if route is None:
            return None
        expanded = sum(runner.expanded for runner in runners)
        return Route(route.cells, route.cost, expanded, bound_of(route.cost, least_possible))

    def _greedy_first(
        self, graph: Graph, ends: tuple[int, int], weight: float, deadline: Deadline
    ) -> Route | None:
        # Pruning voids a greedy search's own bound. So an exact search follows, only as far
        # as it takes to show that no route is `weight` times cheaper: usually no way at all.
        runner = self._runner
        greedy = runner.begin(graph, *ends, _GREEDY_WEIGHT).finish(deadline)
        expanded = runner.expanded
        runner.begin(graph, *ends, 1.0, greedy.cost / weight if greedy else math.inf)
        try:
            best = runner.finish(deadline.share(_SHARE_FOR_THE_PROOF) if greedy else deadline)
        except PlanningError as error:
            if error.code != ErrorCode.TIMEOUT or greedy is None:
                raise
            best = None
            weight = max(weight, bound_of(greedy.cost, runner.lower_bound()))
        expanded += runner.expanded
        if best:
            return Route(best.cells, best.cost, expanded, 1.0)
        return Route(greedy.cells, greedy.cost, expanded, weight) if greedy else None
