"""Bidirectional A* that meets in the middle: MM (Holte, Felner, Sharon and Sturtevant, 2016)."""

import math
from typing import Generic

from astar_planner.core.deadline import Cancelled
from astar_planner.search.graph.adapters import as_neighbors, as_predecessors
from astar_planner.search.graph.frontier import Frontier
from astar_planner.search.graph.problem import (
    Budget,
    Estimate,
    Heuristic,
    Neighbors,
    Node,
    checked_edges,
    checked_estimate,
    no_estimate,
    require_goal_node,
)
from astar_planner.search.graph.result import GraphResult, no_path, path_to


class _Half(Generic[Node]):
    """The search from one end."""

    def __init__(self, root: Node, edges: Neighbors[Node], heuristic: Heuristic[Node]) -> None:
        self.edges = edges
        self.best: dict[Node, float] = {}
        self.parents: dict[Node, Node] = {}
        self.frontier: Frontier[Node] = Frontier()
        self._heuristic = heuristic
        self.reach(root, 0.0)

    def reach(self, node: Node, g: float) -> None:
        h = checked_estimate(self._heuristic, node)
        self.best[node] = g
        self.frontier.put(node, (max(g + h, 2 * g), h))


def bidirectional_astar(
    start: Node,
    goal: Node,
    neighbors: Neighbors[Node],
    predecessors: Neighbors[Node] | None = None,
    estimate: Estimate[Node] = no_estimate,
    *,
    max_expansions: int | None = None,
    cancelled: Cancelled = None,
) -> GraphResult[Node]:
    """Find the cheapest path by searching from both ends, neither past the middle.

    Nodes are removed in order of max(g + h, 2g). A path that is still unseen has a waiting node
    in each half, and one of the two is at most halfway along it, so that node's key is at most the
    path's cost. The search therefore stops when no key is under the best meeting's cost, and not
    at the first meeting.

    Args:
        predecessors: Yields (node, cost) for each edge into a node. A networkx graph needs none.
        estimate: `estimate(a, b)` is a lower bound on the cost from a to b. It need not be
            consistent or symmetric.

    The other arguments and the errors are those of `astar`, but the goal must be a node.
    """
    require_goal_node(start, goal)
    neighbors = as_neighbors(neighbors, start)
    predecessors = as_predecessors(predecessors, goal, neighbors)
    budget = Budget(max_expansions, cancelled)
    forward = _Half(start, neighbors, lambda node: estimate(node, goal))
    backward = _Half(goal, predecessors, lambda node: estimate(start, node))
    meeting = start
    least = 0.0 if start == goal else math.inf
    while forward.frontier and backward.frontier:
        is_backward = backward.frontier.least() < forward.frontier.least()
        half, other = (backward, forward) if is_backward else (forward, backward)
        if half.frontier.least() >= least:
            break
        budget.spend()
        node = half.frontier.pop()
        for neighbor, cost in checked_edges(half.edges, node, backward=is_backward):
            g = half.best[node] + cost
            if g < half.best.get(neighbor, math.inf):
                half.parents[neighbor] = node
                half.reach(neighbor, g)
                if g + other.best.get(neighbor, math.inf) < least:
                    meeting = neighbor
                    least = g + other.best[neighbor]
    if least == math.inf:
        raise no_path(start, goal)
    path = path_to(meeting, forward.parents)[:-1] + path_to(meeting, backward.parents)[::-1]
    return GraphResult(path, least, budget.expanded)
