"""A networkx graph as a `neighbors` function. It is known by its methods, and never imported."""

import reprlib
from collections.abc import Hashable
from typing import Any

from astar_planner.errors import InvalidInputError
from astar_planner.search.graph.problem import Neighbors


class NetworkxEdges:
    """The edges out of each node of a networkx graph, as they are when asked for.

    Args:
        graph: Directed or not, with or without parallel edges.
        weight: The attribute that holds an edge's cost. An edge without it costs 1.
        backward: Give the edges into each node instead.
    """

    def __init__(self, graph: Any, weight: Hashable = "weight", *, backward: bool = False) -> None:
        if not is_networkx(graph):
            raise InvalidInputError(f"graph must be a networkx graph, not {reprlib.repr(graph)}")
        self.graph = graph
        self.weight = weight
        self.has_parallel_edges = graph.is_multigraph()
        # The public views of these dictionaries cost several calls for each edge.
        self.rows = graph._pred if backward and graph.is_directed() else graph._adj

    def __call__(self, node: Any) -> list[tuple[Any, float]]:
        """Return (node, cost) for each edge. A node that was removed has none."""
        row = self.rows.get(node, {}).items()
        if self.has_parallel_edges:
            row = [(other, edge) for other, edges in row for edge in edges.values()]
        return [(other, edge.get(self.weight, 1)) for other, edge in row]


def is_networkx(graph: Any) -> bool:
    """Whether `graph` is one of networkx's."""
    return hasattr(graph, "is_multigraph")


def as_neighbors(edges: Any, start: Any) -> Neighbors[Any]:
    """Return a function for the edges out of a node, given one or a networkx graph."""
    if is_networkx(edges):
        edges = NetworkxEdges(edges)
    return _checked("neighbors", edges, start)


def as_predecessors(edges: Any, goal: Any, neighbors: Any = None) -> Neighbors[Any]:
    """Return a function for the edges into a node. Those of a networkx graph may be left out."""
    if isinstance(neighbors, NetworkxEdges) and (edges is None or edges is neighbors.graph):
        edges = NetworkxEdges(neighbors.graph, neighbors.weight, backward=True)
    elif is_networkx(edges):
        edges = NetworkxEdges(edges, backward=True)
    return _checked("predecessors", edges, goal)


def _checked(name: str, edges: Any, end: Any) -> Neighbors[Any]:
    if isinstance(edges, NetworkxEdges) and end not in edges.graph:
        raise InvalidInputError(f"{end!r} is not a node of the graph")
    if not callable(edges):
        rule = f"{name} must be a function or a networkx graph"
        raise InvalidInputError(f"{rule}, not {reprlib.repr(edges)}")
    function: Neighbors[Any] = edges
    return function
