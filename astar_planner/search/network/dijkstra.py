"""Dijkstra's search of the graph as given: from both ends for a pair, and from one for many."""

import numpy as np

from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import inlined, kernel
from astar_planner.search.network.adjacency import BACKWARD, FORWARD, Adjacency, Costs, Nodes
from astar_planner.search.network.labels import (
    ROOT,
    Search,
    begin,
    clear,
    enqueue,
    label,
    new_search,
    take,
)
from astar_planner.search.network.router import Path, Router
from astar_planner.search.queue import EMPTY


class Dijkstra(Router):
    """Needs no preparation."""

    method = "bidirectional"

    def __init__(self, graph: Adjacency) -> None:
        states = len(graph.first) - 1
        self._graph = graph
        self._search = new_search(states, len(graph.arcs))
        self._path = np.empty(states, np.int32)

    def find(self, source: int, target: int) -> tuple[float, int, Path]:
        cost, expanded, length = _meet(self._graph, self._search, source, target, self._path)
        return cost, expanded, self._path[:length]

    def matrix(self, sources: Nodes, targets: Nodes, deadline: Deadline) -> Costs:
        costs = np.empty((len(sources), len(targets)))
        if len(sources) <= len(targets):
            for row, source in enumerate(sources.tolist()):
                costs[row] = self.sweep(source, FORWARD, deadline)[targets]
        else:
            for column, target in enumerate(targets.tolist()):
                costs[:, column] = self.sweep(target, BACKWARD, deadline)[sources]
        return costs

    def sweep(self, node: int, direction: int, deadline: Deadline) -> Costs:
        """Return the cost from `node` to every node, or the reverse, until the next query."""
        deadline.check()
        _sweep(self._graph, self._search, 2 * node + direction)
        distances: Costs = self._search.labels["distance"][direction::2]
        return distances


@inlined
def _relax(graph: Adjacency, search: Search, state: int) -> tuple[float, int]:
    """Expand a state. Return the cheapest meeting with the other direction that this makes."""
    least = np.inf
    meeting = EMPTY
    for index in range(graph.first[state], graph.first[state + 1]):
        arc = graph.arcs[index]
        total = search.labels[state]["distance"] + arc["cost"]
        if total < search.labels[arc["state"]]["distance"]:
            label(search, arc["state"], total, state, arc["edge"])
            enqueue(search, arc["state"], total)
            whole = total + search.labels[arc["state"] ^ 1]["distance"]
            if whole < least:
                least = whole
                meeting = arc["state"]
    return least, meeting


@kernel
def _sweep(graph: Adjacency, search: Search, root: int) -> None:
    clear(search)
    begin(search, root)
    state = take(search)
    while state != EMPTY:
        _relax(graph, search, state)
        state = take(search)


@kernel
def _meet(
    graph: Adjacency, search: Search, source: int, target: int, path: Path
) -> tuple[float, int, int]:
    clear(search)
    begin(search, 2 * source + FORWARD)
    begin(search, 2 * target + BACKWARD)
    least = 0.0 if source == target else np.inf
    meeting = 2 * source
    expanded = 0
    while True:
        state = take(search)
        # Both directions have come this far, so any path yet unseen is twice as long.
        if state == EMPTY or 2 * search.labels[state]["distance"] >= least:
            break
        expanded += 1
        cost, place = _relax(graph, search, state)
        if cost < least:
            least = cost
            meeting = place
    if least == np.inf:
        return least, expanded, 0
    length = trace_forward(search, meeting >> 1, path)
    state = search.labels[meeting | BACKWARD]["parent"]
    while state != ROOT:
        path[length] = state >> 1
        length += 1
        state = search.labels[state]["parent"]
    return least, expanded, length


@inlined
def trace_forward(search: Search, node: int, path: Path) -> int:
    """Write the nodes from the source to `node`, and return how many they are."""
    length = 0
    state = 2 * node + FORWARD
    while state != ROOT:
        path[length] = state >> 1
        length += 1
        state = search.labels[state]["parent"]
    reverse(path, length)
    return length


@inlined
def reverse(items: Path, length: int) -> None:
    """Reverse the first items of an array."""
    for index in range(length // 2):
        items[index], items[length - 1 - index] = items[length - 1 - index], items[index]
