"""ALT: A*, landmarks and the triangle inequality (Goldberg and Harrelson, 2005).

Unlike a grid's, these distances differ by direction and may be infinite, so each landmark has two.
"""

import numpy as np

from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import inlined, kernel
from astar_planner.search.network.adjacency import BACKWARD, FORWARD, Adjacency, Costs
from astar_planner.search.network.dijkstra import Dijkstra, trace_forward
from astar_planner.search.network.labels import Search, begin, clear, enqueue, label, take
from astar_planner.search.network.router import Path
from astar_planner.search.queue import EMPTY, is_full

_MOST_LANDMARKS = 12
_MEMORY_BUDGET = 1 << 30
# Shaved off a distance before another is taken from it, so that rounding never overestimates.
_ROUNDED_DOWN = 1 - 1e-12
_OUT_OF_ROOM = -1


class Landmarks(Dijkstra):
    """Takes two sweeps of the graph for each landmark to prepare, whatever the graph's shape."""

    method = "landmarks"

    def __init__(self, graph: Adjacency, deadline: Deadline) -> None:
        super().__init__(graph)
        nodes = len(graph.first) // 2
        count = min(_MOST_LANDMARKS, nodes, _MEMORY_BUDGET // (16 * max(nodes, 1)))
        # [node, landmark, direction]: the cost from the landmark, and the cost to it.
        self._tables = np.empty((nodes, count, 2))
        # Each landmark has the longest round trip to the earlier ones, which spreads them out.
        nearest = np.full(nodes, np.inf)
        landmark = _in_largest_component(graph) if nodes else 0
        for index in range(count):
            for direction in FORWARD, BACKWARD:
                self._tables[:, index, direction] = self.sweep(landmark, direction, deadline)
            nearest = np.minimum(nearest, self._tables[:, index].sum(axis=1))
            landmark = int(np.argmax(np.where(nearest < np.inf, nearest, -1)))

    def find(self, source: int, target: int) -> tuple[float, int, Path]:
        arguments = self._graph, self._tables, self._search, source, target, self._path
        cost, expanded, length = _astar(*arguments)
        if length == _OUT_OF_ROOM:
            return super().find(source, target)
        return cost, expanded, self._path[:length]


def _in_largest_component(graph: Adjacency) -> int:
    """Return a node of the largest strongly connected part, where landmarks help the most."""
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import connected_components

    states = len(graph.first) - 1
    arcs = np.ones(len(graph.arcs)), graph.arcs["state"].copy(), graph.first
    _, parts = connected_components(csr_matrix(arcs, (states, states)), connection="strong")
    return int(np.argmax(parts == np.argmax(np.bincount(parts)))) // 2


@inlined
def _lower_bound(tables: Costs, node: int, target: int) -> float:
    """Return inf if `node` cannot reach `target`. Two infinities give NaN, which never wins."""
    bound = 0.0
    for index in range(tables.shape[1]):
        behind = _ROUNDED_DOWN * tables[target, index, FORWARD] - tables[node, index, FORWARD]
        beyond = _ROUNDED_DOWN * tables[node, index, BACKWARD] - tables[target, index, BACKWARD]
        if behind > bound:
            bound = behind
        if beyond > bound:
            bound = beyond
    return bound


@kernel
def _astar(
    graph: Adjacency, tables: Costs, search: Search, source: int, target: int, path: Path
) -> tuple[float, int, int]:
    clear(search)
    begin(search, 2 * source + FORWARD)
    expanded = 0
    while True:
        state = take(search)
        if state == EMPTY:
            return np.inf, expanded, 0
        distance = search.labels[state]["distance"]
        if state >> 1 == target:
            return distance, expanded, trace_forward(search, target, path)
        expanded += 1
        for index in range(graph.first[state], graph.first[state + 1]):
            arc = graph.arcs[index]
            total = distance + arc["cost"]
            if total < search.labels[arc["state"]]["distance"]:
                # Rounding can reopen a state, so the count of arcs does not bound the queue.
                if is_full(search.queue):
                    return np.inf, expanded, _OUT_OF_ROOM
                label(search, arc["state"], total, state, arc["edge"])
                bound = _lower_bound(tables, arc["state"] >> 1, target)
                if bound < np.inf:
                    enqueue(search, arc["state"], total + bound)
