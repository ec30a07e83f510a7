"""A* on any graph."""

import heapq
import math
import operator
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from astar_planner.errors import ErrorCode, PlanningError

Node = TypeVar("Node", bound=Hashable)
Neighbors = Callable[[Node], Iterable[tuple[Node, float]]]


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


class _Entry(NamedTuple):
    priority: float
    h: float
    tie_break: _TieBreak
    g: float


class BestFirst(Generic[Node]):
    """The search loop. Iterating it yields each node once it has been removed and expanded.

    The frontier is ordered by `priority(g, h)`. The last node is the goal, if that is reachable.
    """

    def __init__(
        self,
        start: Node,
        goal: Node,
        neighbors: Neighbors[Node],
        heuristic: Callable[[Node], float],
        priority: Callable[[float, float], float] = operator.add,
    ) -> None:
        self.best: dict[Node, float] = {}
        self.expanded = 0
        self._goal = goal
        self._neighbors = neighbors
        self._heuristic = heuristic
        self._priority = priority
        self._parents: dict[Node, Node] = {}
        self._tie_breaks: dict[Node, _TieBreak] = {}
        self._heap: list[_Entry] = []
        self._reach(start, 0.0)

    def __iter__(self) -> Iterator[Node]:
        while self._heap:
            _, _, tie_break, g = heapq.heappop(self._heap)
            node = tie_break.node
            if g > self.best[node]:
                continue
            if node == self._goal:
                yield node
                return
            self.expanded += 1
            for neighbor, cost in self._neighbors(node):
                if not cost >= 0:
                    edge = f"the edge {node!r} to {neighbor!r}"
                    raise ValueError(f"{edge} costs {cost}, not 0 or more")
                if g + cost < self.best.get(neighbor, math.inf):
                    self._parents[neighbor] = node
                    self._reach(neighbor, g + cost)
            yield node

    def _reach(self, node: Node, g: float) -> None:
        h = self._heuristic(node)
        if math.isnan(h):
            raise ValueError(f"the heuristic of {node!r} is {h}")
        self.best[node] = g
        tie_break = self._tie_breaks.setdefault(node, _TieBreak(node, len(self._tie_breaks)))
        heapq.heappush(self._heap, _Entry(self._priority(g, h), h, tie_break, g))

    def frontier(self) -> list[tuple[Node, float, float, float]]:
        """Return (node, g, h, priority) for each waiting node, in the order of their removal."""
        waiting = (
            entry for entry in sorted(self._heap) if entry.g == self.best[entry.tie_break.node]
        )
        return [(tie_break.node, g, h, priority) for priority, h, tie_break, g in waiting]

    def path_to(self, node: Node) -> list[Node]:
        """Return the best way yet from the start to a discovered node."""
        path = [node]
        while path[-1] in self._parents:
            path.append(self._parents[path[-1]])
        return path[::-1]


def astar(
    start: Node,
    goal: Node,
    neighbors: Neighbors[Node],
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
    search = BestFirst(start, goal, neighbors, heuristic)
    for node in search:
        if node == goal:
            return GraphResult(search.path_to(node), search.best[node], search.expanded)
    reached = f"the {len(search.best)} nodes that {start!r} reaches"
    raise PlanningError(ErrorCode.NO_VALID_PATH, f"{goal!r} is not among {reached}")
