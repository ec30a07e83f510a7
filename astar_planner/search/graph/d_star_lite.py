"""D* Lite (Koenig and Likhachev, 2002).

This is the paper's first version, which reorders the frontier once the start has moved. The second
spares that with a running offset, but is wrong unless the estimate obeys the triangle inequality.
"""

import math
from collections.abc import Iterable
from typing import Generic

from astar_planner.core.deadline import Cancelled
from astar_planner.search.graph.adapters import as_neighbors, as_predecessors
from astar_planner.search.graph.frontier import Frontier, Key
from astar_planner.search.graph.problem import (
    Budget,
    Estimate,
    Neighbors,
    Node,
    checked_edges,
    checked_estimate,
    no_estimate,
    require_goal_node,
)
from astar_planner.search.graph.result import GraphResult, no_path, path_to

# A cost, then a count of edges. Without the count, the nodes of a cycle that costs nothing would
# vouch for each other after their way to the goal had gone.
_Distance = tuple[float, float]
_UNREACHED = math.inf, math.inf
_ROUNDING = 1e-9


class DStarLite(Generic[Node]):
    """A search from the goal that repairs itself as edges change and the start moves.

    The arguments are those of `bidirectional_astar`. `neighbors` and `predecessors` must give
    the graph as it is now, and `estimate` must stay a lower bound through every change.
    """

    def __init__(
        self,
        start: Node,
        goal: Node,
        neighbors: Neighbors[Node],
        predecessors: Neighbors[Node] | None = None,
        estimate: Estimate[Node] = no_estimate,
    ) -> None:
        require_goal_node(start, goal)
        self._start = start
        self._goal = goal
        self._neighbors = as_neighbors(neighbors, start)
        self._predecessors = as_predecessors(predecessors, goal, self._neighbors)
        self._estimate = estimate
        # g is a node's distance to the goal when last expanded. rhs is what its successors' g
        # imply, by way of `_next`. The frontier holds the nodes for which the two differ.
        self._g: dict[Node, _Distance] = {}
        self._rhs: dict[Node, _Distance] = {goal: (0.0, 0)}
        self._next: dict[Node, Node] = {}
        self._frontier: Frontier[Node] = Frontier()
        self._ordered_for = start
        self._stale: list[Node] = []
        self._file(goal)

    def move_to(self, node: Node) -> None:
        """Start the next plan from `node`, which need not be on the last."""
        self._start = node

    def edges_changed(self, edges: Iterable[tuple[Node, Node]]) -> None:
        """Note each (a, b) whose edge was added, removed or given a new cost, either way round."""
        for tail, head in edges:
            self._stale += tail, head

    def plan(
        self, *, max_expansions: int | None = None, cancelled: Cancelled = None
    ) -> GraphResult[Node]:
        """Return the cheapest path from the start. `expanded` counts this call's work alone.

        The errors are those of `astar`. After a `PlanningError` the next call carries on.
        """
        budget = Budget(max_expansions, cancelled)
        if self._ordered_for != self._start:
            self._frontier.reorder(self._key)
            self._ordered_for = self._start
        self._refresh_stale()
        while self._may_change_the_answer():
            budget.spend()
            self._expand(self._frontier.first())
            self._refresh_stale()
        cost = self._g.get(self._start, _UNREACHED)[0]
        if cost == math.inf:
            raise no_path(self._start, self._goal)
        return GraphResult(path_to(self._start, self._next)[::-1], cost, budget.expanded)

    def _may_change_the_answer(self) -> bool:
        least = self._frontier.least()
        # A node on the path ties with the start, and rounding must not hide it.
        limit = self._g.get(self._start, _UNREACHED)[0] * (1 + _ROUNDING)
        return least < math.inf and least <= limit

    def _expand(self, node: Node) -> None:
        edges = checked_edges(self._predecessors, node, backward=True)
        # A distance that fell is final. One that rose is withdrawn, and worked out afresh.
        has_fallen = self._rhs[node] < self._g.get(node, _UNREACHED)
        self._g[node] = self._rhs[node] if has_fallen else _UNREACHED
        self._file(node)
        for predecessor, cost in edges:
            distance = self._by_way_of(node, cost)
            if distance < self._rhs.get(predecessor, _UNREACHED):
                self._rhs[predecessor] = distance
                self._next[predecessor] = node
                self._file(predecessor)
            elif predecessor in self._next and self._next[predecessor] == node:
                self._stale.append(predecessor)

    def _refresh_stale(self) -> None:
        """Work out rhs again wherever an edge, or the successor that it relied on, has changed."""
        while self._stale:
            node = self._stale[-1]
            if node != self._goal:
                edges = checked_edges(self._neighbors, node)
                self._rhs[node] = _UNREACHED
                self._next.pop(node, None)
                for successor, cost in edges:
                    if (distance := self._by_way_of(successor, cost)) < self._rhs[node]:
                        self._rhs[node] = distance
                        self._next[node] = successor
                self._file(node)
            self._stale.pop()

    def _by_way_of(self, node: Node, cost: float) -> _Distance:
        g, edges = self._g.get(node, _UNREACHED)
        return cost + g, edges + 1

    def _file(self, node: Node) -> None:
        if self._g.get(node, _UNREACHED) == self._rhs[node]:
            self._frontier.discard(node)
        else:
            self._frontier.put(node, self._key(node))

    def _key(self, node: Node) -> Key:
        cost, edges = min(self._g.get(node, _UNREACHED), self._rhs[node])
        h = checked_estimate(lambda other: self._estimate(self._start, other), node)
        return cost + h, cost, edges
