"""A* on any graph (Hart, Nilsson and Raphael, 1968)."""

import math
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from typing import Any, Generic

from astar_planner.core.deadline import Cancelled
from astar_planner.search.graph.adapters import NetworkxEdges, as_neighbors
from astar_planner.search.graph.problem import (
    Budget,
    GoalTest,
    Heuristic,
    Neighbors,
    Node,
    bad_cost,
    bad_estimate,
    checked_estimate,
    is_goal_test,
    no_estimate,
)
from astar_planner.search.graph.result import GraphResult, no_path, path_to


class BestFirst(Generic[Node]):
    """The search loop. Its frontier is ordered by `priority(g, h)`, or by g + h without one."""

    def __init__(
        self,
        start: Node,
        goal: Node | GoalTest[Node],
        neighbors: Neighbors[Node],
        heuristic: Heuristic[Node],
        priority: Callable[[float, float], float] | None = None,
    ) -> None:
        self.best: dict[Node, float] = {start: 0.0}
        self.parents: dict[Node, Node] = {}
        self.result: GraphResult[Node] | None = None
        self._goal = goal
        self._test: Any = goal if is_goal_test(start, goal) else None
        self._neighbors = as_neighbors(neighbors, start)
        self._heuristic = heuristic
        self._priority = priority
        # An entry is (priority, h, tie-break, g, node).
        h = checked_estimate(heuristic, start)
        self._heap: list[tuple[float, float, Any, float, Node]] = [(h, h, start, 0.0, start)]
        self._discovery: dict[Node, int] | None = None
        if isinstance(start, frozenset):  # `<` between sets raises nothing, but is no order
            self._break_ties_by_discovery()

    def removals(self, budget: Budget, *, stepwise: bool) -> Iterator[Node]:
        """Search until `result` is set or the frontier is empty. `stepwise` yields each removal.

        A call costs as much as the rest of an edge's work, so this loop makes few of them.
        """
        heap, best, parents, discovery = self._heap, self.best, self.parents, self._discovery
        goal, test, heuristic, priority = self._goal, self._test, self._heuristic, self._priority
        neighbors, infinity = self._neighbors, math.inf
        rows = weight = None
        if isinstance(neighbors, NetworkxEdges) and not neighbors.has_parallel_edges:
            rows, weight = neighbors.rows, neighbors.weight
        is_watched = stepwise or budget.is_limited
        expanded = 0
        while heap:
            _, _, _, g, node = heap[0]
            try:
                heappop(heap)
            except TypeError:
                discovery = self._break_ties_by_discovery()
            if g > best[node]:
                continue
            if node == goal if test is None else test(node):
                self.result = GraphResult(path_to(node, parents), g, expanded)
                yield node
                return
            if is_watched:
                budget.spend()
            expanded += 1
            for neighbor, edge in neighbors(node) if rows is None else rows[node].items():
                cost = edge if rows is None else edge.get(weight, 1)  # type: ignore[union-attr]
                total = g + cost
                if not total > g and not cost >= 0:
                    raise bad_cost(node, neighbor, cost)
                if total < best.get(neighbor, infinity):
                    h = heuristic(neighbor)
                    f = total + h if priority is None else priority(total, h)
                    if f != f:
                        raise bad_estimate(neighbor)
                    best[neighbor] = total
                    parents[neighbor] = node
                    tie_break: Any = neighbor
                    if discovery is not None:
                        tie_break = discovery.setdefault(neighbor, len(discovery))
                    try:
                        heappush(heap, (f, h, tie_break, total, neighbor))
                    except TypeError:
                        discovery = self._break_ties_by_discovery()
            if stepwise:
                yield node

    def _break_ties_by_discovery(self) -> dict[Node, int]:
        """Mend the heap once two nodes could not be compared. That loses none of its entries."""
        self._heap[:] = self._by_discovery()
        self._discovery = self._numbered()
        return self._discovery

    def _numbered(self) -> dict[Node, int]:
        return {node: number for number, node in enumerate(self.best)}

    def _by_discovery(self) -> list[tuple[float, float, Any, float, Node]]:
        numbers = self._numbered()
        return sorted((f, h, numbers[node], g, node) for f, h, _, g, node in self._heap)

    def frontier(self) -> list[tuple[Node, float, float, float]]:
        """Return (node, g, h, priority) for each waiting node, in the order of their removal."""
        try:
            entries = sorted(self._heap)
        except TypeError:
            entries = self._by_discovery()
        return [(node, g, h, f) for f, h, _, g, node in entries if g == self.best[node]]


def astar(
    start: Node,
    goal: Node | GoalTest[Node],
    neighbors: Neighbors[Node],
    heuristic: Heuristic[Node] = no_estimate,
    *,
    max_expansions: int | None = None,
    cancelled: Cancelled = None,
) -> GraphResult[Node]:
    """Find a path that is the cheapest if `heuristic` never overestimates.

    The node with the smallest f = g + h is removed first; ties go to the smaller h, then the
    smaller node. A node is reopened when a strictly cheaper way to it appears.

    Args:
        start: Any hashable node.
        goal: The node to reach, or a function that is true of the nodes that will do.
        neighbors: Yields (node, cost) for each edge out of a node. An infinite cost is no edge.
            A networkx graph serves too.
        heuristic: Estimates the cost from a node to the goal.
        max_expansions: The most nodes to expand.
        cancelled: Ends the search once it returns true.

    Raises:
        PlanningError: NO_VALID_PATH, EXPANSION_LIMIT or CANCELLED.
        ValueError: A cost is negative or NaN, or an estimate is NaN.
    """
    search = BestFirst(start, goal, neighbors, heuristic)
    next(search.removals(Budget(max_expansions, cancelled), stepwise=False), None)
    if search.result is None:
        raise no_path(start, goal)
    return search.result
