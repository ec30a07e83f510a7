"""Making heuristics: pattern databases (Culberson and Schaeffer, 1998), and combining several."""

import math
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic

from astar_planner.core.deadline import Cancelled
from astar_planner.errors import InvalidInputError
from astar_planner.search.graph.adapters import as_predecessors
from astar_planner.search.graph.frontier import Frontier
from astar_planner.search.graph.problem import (
    Budget,
    Heuristic,
    Neighbors,
    Node,
    checked_edges,
    checked_estimate,
)


class PatternDatabase(Generic[Node]):
    """A heuristic: the exact cost to the goal in a smaller version of the problem.

    It is admissible and consistent if each real edge either keeps its pattern, or has an edge
    between the two patterns that costs no more. A pattern that cannot reach the goal gives inf.

    Args:
        goal: The real goal.
        predecessors: Yields (pattern, cost) for each edge into a pattern.
        abstraction: Gives the pattern of a real node: anything hashable.
        other_goals: More real nodes that will do, for a search with a goal test.
        max_expansions: The most patterns to store. Every one that reaches the goal is needed.
        cancelled: Ends the building once it returns true.

    Raises:
        PlanningError: EXPANSION_LIMIT or CANCELLED.
        ValueError: A cost is negative or NaN.
    """

    def __init__(
        self,
        goal: Node,
        predecessors: Neighbors[Any],
        abstraction: Callable[[Node], Hashable],
        *,
        other_goals: Iterable[Node] = (),
        max_expansions: int | None = None,
        cancelled: Cancelled = None,
    ) -> None:
        self._abstraction = abstraction
        predecessors = as_predecessors(predecessors, abstraction(goal))
        goals = [abstraction(node) for node in (goal, *other_goals)]
        self._costs = _costs_to(goals, predecessors, Budget(max_expansions, cancelled))

    def __call__(self, node: Node) -> float:
        """Return a lower bound on the cost from a real node to the goal."""
        return self._costs.get(self._abstraction(node), math.inf)

    def __len__(self) -> int:
        return len(self._costs)


def _costs_to(
    goals: list[Node], predecessors: Neighbors[Node], budget: Budget
) -> dict[Node, float]:
    """Run Dijkstra's search backwards, to the end."""
    costs = dict.fromkeys(goals, 0.0)
    frontier: Frontier[Node] = Frontier()
    for goal in goals:
        frontier.put(goal, (0.0,))
    while frontier:
        budget.spend()
        node = frontier.pop()
        for predecessor, cost in checked_edges(predecessors, node, backward=True):
            total = costs[node] + cost
            if total < costs.get(predecessor, math.inf):
                costs[predecessor] = total
                frontier.put(predecessor, (total,))
    return costs


def max_of(*heuristics: Heuristic[Node]) -> Heuristic[Node]:
    """Return the greatest of several heuristics, which is admissible if each is."""
    _require_functions(heuristics)
    # `max` would hide a NaN that does not come first.
    return lambda node: max([checked_estimate(heuristic, node) for heuristic in heuristics])


def sum_of(*heuristics: Heuristic[Node]) -> Heuristic[Node]:
    """Return the sum of disjoint heuristics: admissible if no edge's cost is counted twice."""
    _require_functions(heuristics)
    return lambda node: sum([heuristic(node) for heuristic in heuristics])


def _require_functions(heuristics: tuple[Any, ...]) -> None:
    if not heuristics or not all(map(callable, heuristics)):
        raise InvalidInputError(f"give one or more functions as heuristics, not {heuristics!r}")
