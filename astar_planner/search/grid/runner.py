"""One search of a grid: what it stores, and the driver of its slices."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.units import TILE_SHIFT, Cell
from astar_planner.search.grid import expansion, greedy, optimal
from astar_planner.search.grid.graph import Graph
from astar_planner.search.grid.tiles import Surveyor
from astar_planner.search.grid.visits import Visits, trace
from astar_planner.search.queue import front, new_queue, with_room
from astar_planner.search.slices import FINISHED, NEEDS_ROOM, NEEDS_TILE, PAUSED


class CellRoute(NamedTuple):
    """The (x, y) of every cell from the start to the goal, and the cost of that."""

    cells: NDArray[np.int64]
    cost: float


class Runner:
    """Memory for one search after another. Each is a `Search` from `begin` until the next.

    Attributes:
        expanded: How many cells the present search has expanded.
    """

    def __init__(self, surveyor: Surveyor) -> None:
        self.visits = Visits(surveyor.field.rows, surveyor.field.columns)
        self.expanded = 0
        self._surveyor = surveyor
        self._queue = new_queue()
        self._progress = np.zeros(1, expansion.PROGRESS)

    def begin(
        self, graph: Graph, start: int, goal: int, weight: float, limit: float = math.inf
    ) -> "Runner":
        """Start to look for a route that costs less than `limit`; greedily, at a weight over 1."""
        self._graph = graph
        self._query = expansion.Query(start, goal, weight, self.visits.next_stamp())
        self._status = PAUSED
        self._route: CellRoute | None = None
        self.expanded = 0
        expansion.begin(graph, self._query, self.visits.pages, self._queue, self._progress, limit)
        return self

    def finish(self, deadline: Deadline) -> CellRoute | None:
        """Return the route, or None if there is none under the limit."""
        while self._status != FINISHED:
            self._run_a_slice(deadline)
        if self._progress[0]["found"]:
            route = trace(
                self._graph, self._position_of(self._query.goal), self.visits.pages, deadline
            )
            self._route = CellRoute(*route)
        return self._route

    def advance(self, deadline: Deadline) -> float:
        """Run a slice of a search with no heuristic. Return a cost under which cells are final."""
        self._run_a_slice(deadline)
        if self._status == NEEDS_TILE:
            waiting = self.visits.costs_at(
                np.array([self._position_of(self._progress[0]["pending"])])
            )[0]
            return min(front(self._queue), float(waiting))
        return front(self._queue)

    def _run_a_slice(self, deadline: Deadline) -> None:
        graph = self._graph
        state = self._progress[0]
        deadline.check()
        if self._status == NEEDS_ROOM:
            self._queue = with_room(self._queue, deadline)
        elif self._status == NEEDS_TILE:
            x, y = self._position_of(state["pending"])
            self._surveyor.survey(graph, x >> TILE_SHIFT, y >> TILE_SHIFT)
        advance = greedy.advance if self._query.weight > 1 else optimal.advance
        self._status = advance(graph, self._query, self.visits.pages, self._queue, self._progress)
        self.expanded = int(state["expanded"])

    def _position_of(self, cell: int) -> Cell:
        row, column = divmod(int(cell), self._graph.stride)
        return column - 1, row - 1

    def lower_bound(self) -> float:
        """Return a cost that no route is under. A greedy search shows none."""
        if self._query.weight > 1:
            return 0.0
        if self._status == FINISHED:
            # A deadline may have cut in before the route that was found had been read back.
            return self._route.cost if self._route else float(self._progress[0]["limit"])
        pages = self.visits.pages
        return optimal.least_cost(self._graph, self._query, pages, self._queue, self._progress)
