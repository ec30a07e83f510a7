"""What every search of a graph returns, or raises."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic

from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.search.graph.problem import Node, is_goal_test


@dataclass(frozen=True)
class GraphResult(Generic[Node]):
    """A path from start to goal, its cost, and how many nodes were expanded to find it."""

    path: list[Node]
    cost: float
    expanded: int
    bound: float = 1.0
    """`cost` is at most this times the optimum, if the heuristic never overestimates."""


def bound_of(cost: float, lower_bound: float) -> float:
    """Return the most that `cost` can be as a multiple of an optimum of `lower_bound` or more."""
    if cost <= max(lower_bound, 0):
        return 1.0
    return cost / lower_bound if lower_bound > 0 else math.inf


def path_to(node: Node, parents: Mapping[Node, Node]) -> list[Node]:
    """Return the nodes from the root of a search tree to `node`."""
    path = [node]
    while path[-1] in parents:
        path.append(parents[path[-1]])
    return path[::-1]


def no_path(start: Any, goal: Any) -> PlanningError:
    """Return the refusal for a goal that cannot be reached."""
    end = "a node that passes the goal test" if is_goal_test(start, goal) else repr(goal)
    return PlanningError(ErrorCode.NO_VALID_PATH, f"no path leads from {start!r} to {end}")
