"""Simplified memory-bounded A* (Russell, 1992)."""

import math

from astar_planner.core.deadline import Cancelled
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.search.graph.adapters import as_neighbors
from astar_planner.search.graph.bounded_tree import BoundedTree, Branch
from astar_planner.search.graph.problem import (
    Budget,
    GoalTest,
    Heuristic,
    Neighbors,
    Node,
    checked_count,
    checked_edges,
    checked_estimate,
    goal_test,
    no_estimate,
)
from astar_planner.search.graph.result import GraphResult, bound_of, no_path


def sma_star(
    start: Node,
    goal: Node | GoalTest[Node],
    neighbors: Neighbors[Node],
    heuristic: Heuristic[Node] = no_estimate,
    max_nodes: int = 1000,
    *,
    max_expansions: int | None = None,
    cancelled: Cancelled = None,
) -> GraphResult[Node]:
    """Find the cheapest path of at most `max_nodes` nodes, in a tree that never holds more.

    When the tree is full its worst leaf is forgotten. The parent keeps that leaf's f, and is
    expanded again if it becomes the best, so `neighbors` must give a node's edges in the same
    order each time. If a path too long to hold might be cheaper, the result's `bound` is over 1.

    The other arguments are those of `astar`. The heuristic need only be admissible.

    Raises:
        PlanningError: MEMORY_LIMIT if no path fits but a longer one may exist; else as `astar`.
    """
    max_nodes = checked_count("max_nodes", max_nodes, 1)
    is_goal = goal_test(start, goal)
    neighbors = as_neighbors(neighbors, start)
    budget = Budget(max_expansions, cancelled)
    tree = BoundedTree(Branch(start, 0.0, checked_estimate(heuristic, start)))
    least_too_long = math.inf
    while (branch := tree.best()).f < math.inf:
        if is_goal(branch.node):
            bound = bound_of(branch.g, least_too_long)
            return GraphResult(branch.path(), branch.g, budget.expanded, bound)
        budget.spend()
        edges = checked_edges(neighbors, branch.node)
        if branch.absent is None:
            branch.absent = {
                edge: max(branch.f, branch.g + cost + checked_estimate(heuristic, node))
                for edge, (node, cost) in enumerate(edges)
            }
        if branch.length < max_nodes:
            _grow(tree, branch, edges, max_nodes)
        else:
            least_too_long = min(least_too_long, _cut_off(tree, branch, edges))
        tree.revise(branch)
    if least_too_long < math.inf:
        message = f"no path from {start!r} fits in {max_nodes} nodes; raise max_nodes"
        raise PlanningError(ErrorCode.MEMORY_LIMIT, message)
    raise no_path(start, goal)


def _grow(
    tree: BoundedTree[Node], branch: Branch[Node], edges: list[tuple[Node, float]], max_nodes: int
) -> None:
    """Hold the best absent successor, at a leaf's expense if need be, and any more that fit."""
    assert branch.absent is not None
    for edge, f in sorted(branch.absent.items(), key=lambda item: item[1]):
        node, cost = edges[edge]
        if f == math.inf or tree.dominates(node, branch.g + cost, branch.length + 1):
            del branch.absent[edge]
            continue
        if len(tree) == max_nodes:
            tree.forget_worst_leaf(spare=branch)
        del branch.absent[edge]
        tree.add(Branch(node, branch.g + cost, f, branch.length + 1, branch, edge))
        if len(tree) == max_nodes:
            return


def _cut_off(
    tree: BoundedTree[Node], branch: Branch[Node], edges: list[tuple[Node, float]]
) -> float:
    """Give up a branch that fills the tree, and return the least that going on could have cost."""
    assert branch.absent is not None
    least = math.inf
    for edge, (node, cost) in enumerate(edges):
        f = branch.absent.pop(edge)
        if not tree.dominates(node, branch.g + cost, branch.length + 1):
            least = min(least, f)
    return least
