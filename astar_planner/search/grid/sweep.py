"""The costs between one cell and many, by jump point search without a heuristic."""

import math
import threading
from collections import defaultdict, deque
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.units import TILE, Cell, Floats
from astar_planner.costmap.cost_field import CostField
from astar_planner.search.grid.graph import Graph, graph_of, index_of
from astar_planner.search.grid.runner import Runner
from astar_planner.search.grid.tiles import Surveyor
from astar_planner.search.grid.visits import measure_routes


class Targets(Surveyor):
    """Free cells at which jumps stop, and whose tiles have no dead ends. Threads may share it.

    Args:
        cells: (N, 2): the x and y of each.
        backwards: Whether costs are wanted from them, rather than to them.
    """

    def __init__(
        self, field: CostField, cells: NDArray[np.int64], *, diagonal: bool, backwards: bool = False
    ) -> None:
        super().__init__(field)
        surveyed = np.zeros_like(field.surveyed)
        self.graph = graph_of(field, diagonal)._replace(surveyed=surveyed, backwards=backwards)
        self.cells = np.ascontiguousarray(cells, np.int64)
        self._lock = threading.Lock()
        self._by_tile: defaultdict[Cell, list[Cell]] = defaultdict(list)
        for x, y in cells.tolist():
            self._by_tile[x // TILE, y // TILE].append((x % TILE, y % TILE))

    def survey(self, graph: Graph, tile_x: int, tile_y: int) -> None:
        """Work out one tile, unless that is done."""
        with self._lock:
            super().survey(graph, tile_x, tile_y)

    def _work_out(self, graph: Graph, tile_x: int, tile_y: int) -> None:
        # Filling a tile rewrites the cells around it, which no other thread must be reading.
        self.field.window(*self.field.around(((tile_x + 0.5) * TILE, (tile_y + 0.5) * TILE), TILE))
        super()._work_out(graph, tile_x, tile_y)
        flat = graph.flat[tile_y, tile_x]
        for x, y in self._by_tile.get((tile_x, tile_y), ()):
            graph.dead_ends[tile_y, tile_x] = 0
            flat[0, y] &= ~np.uint64(1 << x)
            flat[1, x] &= ~np.uint64(1 << y)


class Sweep:
    """Memory for one sweep to some targets after another, on one thread."""

    def __init__(self, targets: Targets) -> None:
        self._targets = targets
        self._runner = Runner(targets)

    def nearest_first(self, source: Cell, deadline: Deadline) -> Iterator[tuple[int, float]]:
        """Yield the number and the cost of each target that a free cell is joined to."""
        waiting = np.ones(len(self._targets.cells), np.bool_)
        for costs, settled in self._progress(source, deadline):
            numbers = np.flatnonzero(waiting & settled)
            waiting[numbers] = False
            for number in numbers[np.argsort(costs[numbers], kind="stable")].tolist():
                yield number, float(costs[number])

    def to_all(self, source: Cell, deadline: Deadline) -> tuple[Floats, Floats]:
        """Return the cost and the length of the route to each target; infinite if there is none."""
        costs, _ = deque(self._progress(source, deadline), maxlen=1)[0]
        lengths = np.where(costs < np.inf, 0.0, np.inf)
        measure_routes(self._runner.visits.pages, self._targets.cells, lengths)
        return costs, lengths

    def _progress(
        self, source: Cell, deadline: Deadline
    ) -> Iterator[tuple[Floats, NDArray[np.bool_]]]:
        """Yield the targets' costs so far and which of them are final, until all are."""
        graph = self._targets.graph
        never_reached = len(graph.costs) - 1  # a corner of the blocked border
        self._runner.visits.begin_request()
        runner = self._runner.begin(graph, index_of(graph, source), never_reached, weight=0.0)
        while True:
            front = runner.advance(deadline)
            costs = runner.visits.costs_at(self._targets.cells)
            settled = costs < front
            yield costs, settled
            if front == math.inf or settled.all():
                return
