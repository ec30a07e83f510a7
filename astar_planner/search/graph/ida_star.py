"""Iterative-deepening A* (Korf, 1985)."""

import math

from astar_planner.core.deadline import Cancelled
from astar_planner.search.graph.adapters import as_neighbors
from astar_planner.search.graph.problem import (
    Budget,
    GoalTest,
    Heuristic,
    Neighbors,
    Node,
    checked_edges,
    checked_estimate,
    goal_test,
    no_estimate,
)
from astar_planner.search.graph.result import GraphResult, no_path


def ida_star(
    start: Node,
    goal: Node | GoalTest[Node],
    neighbors: Neighbors[Node],
    heuristic: Heuristic[Node] = no_estimate,
    *,
    max_expansions: int | None = None,
    cancelled: Cancelled = None,
) -> GraphResult[Node]:
    """Find the cheapest path, holding only the path in hand and the edges out of it.

    Each pass is a depth-first search that turns back where f = g + h is over a threshold. The next
    threshold is the least f that was over. A node is expanded once for each way to it in each
    pass, so this suits graphs with few cycles and few distinct costs.

    The arguments and errors are those of `astar`. The heuristic need only be admissible.
    """
    is_goal = goal_test(start, goal)
    neighbors = as_neighbors(neighbors, start)
    budget = Budget(max_expansions, cancelled)
    threshold = checked_estimate(heuristic, start)
    while threshold < math.inf:
        least_over = math.inf
        path: dict[Node, None] = {}  # in order, and quick to look in
        # For each depth: the cost so far, and the edges that are still to try.
        stack = [(0.0, iter([(start, 0.0)]))]
        while stack:
            g, edges = stack[-1]
            for node, cost in edges:
                if node in path:
                    continue
                f = g + cost + checked_estimate(heuristic, node)
                if f > threshold:
                    least_over = min(least_over, f)
                    continue
                path[node] = None
                if is_goal(node):
                    return GraphResult(list(path), g + cost, budget.expanded)
                budget.spend()
                stack.append((g + cost, iter(checked_edges(neighbors, node))))
                break
            else:
                stack.pop()
                if path:
                    path.popitem()
        threshold = least_over
    raise no_path(start, goal)
