"""Anytime repairing A* (Likhachev, Gordon and Thrun, 2003)."""

import math
from collections.abc import Iterator
from typing import Generic

from astar_planner.core.checks import is_finite
from astar_planner.core.deadline import Cancelled
from astar_planner.errors import InvalidInputError
from astar_planner.search.graph.adapters import as_neighbors
from astar_planner.search.graph.frontier import Frontier, Key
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
from astar_planner.search.graph.result import GraphResult, bound_of, no_path, path_to


class _Search(Generic[Node]):
    """Weighted A*, whose costs and frontier are kept from one weight to the next."""

    def __init__(
        self,
        start: Node,
        goal: Node | GoalTest[Node],
        neighbors: Neighbors[Node],
        heuristic: Heuristic[Node],
    ) -> None:
        self._start = start
        self._goal = goal
        self._is_goal = goal_test(start, goal)
        self._neighbors = as_neighbors(neighbors, start)
        self._heuristic = heuristic
        self._g: dict[Node, float] = {}
        self._h: dict[Node, float] = {}
        self._parents: dict[Node, Node] = {}
        self._last_steps: dict[Node, float] = {}
        # The paper's OPEN and INCONS: the nodes whose g has fallen since they were expanded.
        self._waiting: dict[Node, None] = {}
        self._path: list[Node] = []
        self._cost = math.inf
        self._reach(start, 0.0)

    def results(self, weight: float, step: float, budget: Budget) -> Iterator[GraphResult[Node]]:
        last = math.inf, math.inf
        while last[1] > 1:
            self._improve(weight, budget)
            if not self._path:
                raise no_path(self._start, self._goal)
            # Any cheaper path passes through a waiting node whose g is already right.
            floor = min((self._g[node] + self._h[node] for node in self._waiting), default=math.inf)
            bound = min(last[1], bound_of(self._cost, floor))
            if (self._cost, bound) < last:
                last = self._cost, bound
                yield GraphResult(list(self._path), self._cost, budget.expanded, bound)
            # A weight that is not below the proven bound promises nothing new.
            weight = max(1.0, min(weight, bound) - step)

    def _improve(self, weight: float, budget: Budget) -> None:
        """Expand each node at most once, until none promises a cheaper path at this weight."""

        def key_of(node: Node) -> Key:
            return self._g[node] + weight * self._h[node], self._h[node]

        frontier: Frontier[Node] = Frontier()
        for node in self._waiting:
            frontier.put(node, key_of(node))
        closed = set()
        while frontier.least() < self._cost:
            budget.spend()
            node = frontier.pop()
            closed.add(node)
            del self._waiting[node]
            for neighbor, cost in checked_edges(self._neighbors, node):
                g = self._g[node] + cost
                if g < self._g.get(neighbor, math.inf):
                    self._parents[neighbor] = node
                    self._last_steps[neighbor] = cost
                    self._reach(neighbor, g)
                    if neighbor in self._waiting and neighbor not in closed:
                        frontier.put(neighbor, key_of(neighbor))

    def _reach(self, node: Node, g: float) -> None:
        self._g[node] = g
        if not self._is_goal(node):
            self._waiting[node] = None
            if node not in self._h:
                self._h[node] = max(checked_estimate(self._heuristic, node), 0.0)
        elif g < self._cost:
            self._path = path_to(node, self._parents)
            # This is under g if a node on the way has since been reached more cheaply.
            self._cost = sum((self._last_steps[later] for later in self._path[1:]), 0.0)


def ara_star(
    start: Node,
    goal: Node | GoalTest[Node],
    neighbors: Neighbors[Node],
    heuristic: Heuristic[Node] = no_estimate,
    *,
    weight: float = 3.0,
    step: float = 0.5,
    max_expansions: int | None = None,
    cancelled: Cancelled = None,
) -> Iterator[GraphResult[Node]]:
    """Yield a quick path, then results with a lower cost or `bound`. The last has a bound of 1.

    The heuristic is multiplied by `weight`, which falls by at least `step` for each pass. It need
    only be admissible: each bound comes from the frontier, and not from the weight. `expanded`
    and `max_expansions` count all passes together.

    The other arguments and the errors are those of `astar`.
    """
    if not (is_finite(weight) and weight >= 1):
        raise InvalidInputError(f"weight must be a finite number, 1 or more, not {weight!r}")
    if not (is_finite(step) and weight - step < weight):
        raise InvalidInputError(f"step must be a finite number that lowers weight, not {step!r}")
    budget = Budget(max_expansions, cancelled)
    return _Search(start, goal, neighbors, heuristic).results(weight, step, budget)
