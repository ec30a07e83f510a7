"""A* on any graph."""

import heapq
import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from astar_planner.errors import ErrorCode, PlanningError

Node = TypeVar("Node", bound=Hashable)


@dataclass(frozen=True)
class GraphResult(Generic[Node]):
    """A path from start to goal, its cost, and how many nodes were expanded to find it."""

    path: list[Node]
    cost: float
    expanded: int


@dataclass(frozen=True, eq=False)
class _TieBreak:
    """Puts the smaller node first or, if nodes cannot be compared, the first discovered."""

    node: Any
    discovery: int

    def __lt__(self, other: "_TieBreak") -> bool:
        try:
            if self.node < other.node or other.node < self.node:
                return bool(self.node < other.node)
        except TypeError:
            pass
        return self.discovery < other.discovery


def astar(
    start: Node,
    goal: Node,
    neighbors: Callable[[Node], Iterable[tuple[Node, float]]],
    heuristic: Callable[[Node], float] = lambda _: 0.0,
) -> GraphResult[Node]:
    """Find a path that is the cheapest if `heuristic` never overestimates.

    The node with the smallest f = g + h is removed first; ties go to the smaller h, then the
    smaller node. A node is reopened when a strictly cheaper way to it appears.

    Args:
        start: Any hashable node.
        goal: The node to reach.
        neighbors: Yields (node, cost) for each edge out of a node. An infinite cost is no edge.
        heuristic: Estimates the cost from a node to the goal.

    Raises:
        PlanningError: The goal cannot be reached.
        ValueError: A cost is negative or NaN, or an estimate is NaN.
    """
    best: dict[Node, float] = {}
    parents: dict[Node, Node] = {}
    tie_breaks: dict[Node, _TieBreak] = {}
    frontier: list[tuple[float, float, _TieBreak, float]] = []

    def reach(node: Node, g: float) -> None:
        h = heuristic(node)
        if math.isnan(h):
            raise ValueError(f"the heuristic of {node!r} is {h}")
        best[node] = g
        tie_break = tie_breaks.setdefault(node, _TieBreak(node, len(tie_breaks)))
        heapq.heappush(frontier, (g + h, h, tie_break, g))

    reach(start, 0.0)
    expanded = 0
    while frontier:
        _, _, tie_break, g = heapq.heappop(frontier)
        node = tie_break.node
        if g > best[node]:
            continue
        if node == goal:
            path = [node]
            while path[-1] in parents:
                path.append(parents[path[-1]])
            return GraphResult(path[::-1], g, expanded)
        expanded += 1
        for neighbor, cost in neighbors(node):
            if not cost >= 0:
                raise ValueError(f"the edge {node!r} to {neighbor!r} costs {cost}, not 0 or more")
            if g + cost < best.get(neighbor, math.inf):
                parents[neighbor] = node
                reach(neighbor, g + cost)
    raise PlanningError(
        ErrorCode.NO_VALID_PATH,
        f"{goal!r} is not among the {len(best)} nodes that {start!r} reaches",
    )
