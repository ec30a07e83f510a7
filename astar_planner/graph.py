"""Cheapest paths on a large fixed graph, such as a road network."""

import reprlib
import threading
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from astar_planner.core.deadline import Cancelled, Deadline
from astar_planner.errors import InvalidInputError
from astar_planner.search.graph.adapters import NetworkxEdges
from astar_planner.search.graph.result import GraphResult, no_path
from astar_planner.search.network import inputs
from astar_planner.search.network.adjacency import Adjacency, Costs, Nodes
from astar_planner.search.network.contraction import contract
from astar_planner.search.network.dijkstra import Dijkstra
from astar_planner.search.network.hierarchy import hierarchy_of
from astar_planner.search.network.hierarchy_router import HierarchyRouter
from astar_planner.search.network.landmarks import Landmarks
from astar_planner.search.network.router import Path, Router


class Graph:
    """A directed graph whose nodes are 0 to n - 1. Thread-safe: queries take turns.

    Make one with `from_edges`, `from_scipy` or `from_networkx`. A call that takes `cancelled`
    raises `PlanningError` once that returns true, and leaves the graph as it was.
    """

    def __init__(self, adjacency: Adjacency) -> None:
        self._adjacency = adjacency
        self._nodes = len(adjacency.first) // 2
        self._router: Router = Dijkstra(adjacency)
        self._prepared_for: str | None = None
        self._lock = threading.Lock()

    @classmethod
    def from_edges(
        cls, tails: ArrayLike, heads: ArrayLike, costs: ArrayLike, nodes: int | None = None
    ) -> "Graph":
        """Make a graph with an edge from each tail to its head. An infinite cost is no edge."""
        return cls(inputs.checked_adjacency(tails, heads, costs, nodes))

    @classmethod
    def from_scipy(cls, matrix: Any) -> "Graph":
        """Make a graph of a square sparse matrix. Each stored [tail, head] is an edge, even a 0."""
        if not hasattr(matrix, "tocoo") or matrix.shape != (matrix.shape[0],) * 2:
            given = f"{type(matrix).__name__} of shape {getattr(matrix, 'shape', None)}"
            raise InvalidInputError(f"matrix must be a square sparse matrix, not a {given}")
        entries = matrix.tocoo()
        return cls.from_edges(entries.row, entries.col, entries.data, matrix.shape[0])

    @classmethod
    def from_networkx(cls, graph: Any, weight: Hashable = "weight") -> "Graph":
        """Make a graph of a networkx one. Nodes keep their numbers if they are 0 to n - 1.

        Otherwise node i is `list(graph)[i]`. An edge without the attribute `weight` costs 1.
        """
        edges_of = NetworkxEdges(graph, weight)
        is_numbered = all(number in graph for number in range(len(graph)))
        numbers = {name: i for i, name in enumerate(range(len(graph)) if is_numbered else graph)}
        edges = [(numbers[a], numbers[b], cost) for a in graph for b, cost in edges_of(a)]
        tails, heads, costs = zip(*edges, strict=True) if edges else ((), (), ())
        return cls.from_edges(tails, heads, costs, len(graph))

    def __len__(self) -> int:
        return self._nodes

    @property
    def method(self) -> str:
        """How queries are answered now: "bidirectional", "hierarchy" or "landmarks"."""
        return self._router.method

    def prepare(self, method: str = "hierarchy", *, cancelled: Cancelled = None) -> None:
        """Spend time now so that later queries are faster. Other threads may query meanwhile.

        `method` is "hierarchy" or "landmarks". A graph whose contraction hierarchy turns out too
        slow to build gets landmarks instead.
        """
        if method not in (HierarchyRouter.method, Landmarks.method):
            raise InvalidInputError(f'method must be "hierarchy" or "landmarks", not {method!r}')
        if method in (self._prepared_for, self.method):
            return
        deadline = Deadline(cancelled=cancelled)
        deadline.check()
        wants_hierarchy = method == HierarchyRouter.method
        contracted = contract(self._adjacency, deadline) if wants_hierarchy else None
        if contracted is None:
            self._router = Landmarks(self._adjacency, deadline)
        else:
            self._router = HierarchyRouter(hierarchy_of(*contracted, deadline))
        self._prepared_for = method

    def find(self, source: int, target: int) -> GraphResult[int]:
        """Return the cheapest path, or raise `PlanningError` with NO_VALID_PATH."""
        source = self._checked_node("source", source)
        target = self._checked_node("target", target)
        with self._lock:
            cost, expanded, nodes = self._router.find(source, target)
            path = nodes.tolist()
        if not path:
            raise no_path(source, target)
        return GraphResult(path, cost, expanded)

    def costs(
        self, sources: ArrayLike, targets: ArrayLike, *, cancelled: Cancelled = None
    ) -> Costs:
        """Return the cost from each source to its own target: inf where there is no path."""
        pairs = self._checked_pairs(sources, targets)
        with self._lock:
            return self._router.costs(*pairs, Deadline(cancelled=cancelled))

    def paths(
        self, sources: ArrayLike, targets: ArrayLike, *, cancelled: Cancelled = None
    ) -> list[Path]:
        """Return the nodes from each source to its own target: none where there is no path."""
        pairs = self._checked_pairs(sources, targets)
        with self._lock:
            return self._router.paths(*pairs, Deadline(cancelled=cancelled))

    def matrix(
        self, sources: ArrayLike, targets: ArrayLike, *, cancelled: Cancelled = None
    ) -> Costs:
        """Return [i, j]: the cost from the i-th source to the j-th target, or inf."""
        rows = inputs.checked_nodes("sources", sources, self._nodes)
        columns = inputs.checked_nodes("targets", targets, self._nodes)
        inputs.require_at_most(inputs.MOST_MATRIX_CELLS, len(rows) * len(columns), "costs")
        with self._lock:
            return self._router.matrix(rows, columns, Deadline(cancelled=cancelled))

    def _checked_node(self, name: str, node: Any) -> int:
        is_whole = type(node) is int or isinstance(node, np.integer)
        if not (is_whole and 0 <= node < self._nodes):
            rule = f"{name} must be a node from 0 to {self._nodes - 1}"
            raise InvalidInputError(f"{rule}, not {reprlib.repr(node)}")
        return int(node)

    def _checked_pairs(self, sources: ArrayLike, targets: ArrayLike) -> tuple[Nodes, Nodes]:
        firsts = inputs.checked_nodes("sources", sources, self._nodes)
        lasts = inputs.checked_nodes("targets", targets, self._nodes)
        inputs.require_equal_lengths(sources=firsts, targets=lasts)
        return firsts, lasts
