"""What every search of a graph is given: its goal, its edges, its heuristic and its limits."""

import math
import operator
import reprlib
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from numbers import Integral
from typing import Any, TypeVar

from astar_planner.core.deadline import Cancelled, Deadline
from astar_planner.errors import ErrorCode, InvalidInputError, PlanningError

Node = TypeVar("Node", bound=Hashable)
Neighbors = Callable[[Node], Iterable[tuple[Node, float]]]
Heuristic = Callable[[Node], float]
Estimate = Callable[[Node, Node], float]
GoalTest = Callable[[Node], bool]


def no_estimate(*_: Any) -> float:
    """Return the lower bound that is true of every graph."""
    return 0.0


def is_goal_test(start: Any, goal: Any) -> bool:
    """Whether `goal` is a function, and not just a node of a type that can be called."""
    return callable(goal) and type(goal) is not type(start)


def goal_test(start: Node, goal: Any) -> GoalTest[Node]:
    """Return a test for the goal, which may be a node or a test already."""
    test: GoalTest[Node] = goal if is_goal_test(start, goal) else partial(operator.eq, goal)
    return test


def require_goal_node(start: Any, goal: Any) -> None:
    """Refuse a goal test, for a search that sets out from the goal."""
    if is_goal_test(start, goal):
        raise InvalidInputError(f"a backward search needs a goal node, not the test {goal!r}")


def bad_cost(tail: Any, head: Any, cost: float) -> InvalidInputError:
    """Return the error for a negative or NaN cost."""
    return InvalidInputError(f"the edge {tail!r} to {head!r} costs {cost}, not 0 or more")


def bad_estimate(node: Any) -> InvalidInputError:
    """Return the error for a heuristic that gave NaN."""
    return InvalidInputError(f"the heuristic of {node!r} is nan")


def checked_edges(
    edges: Neighbors[Node], node: Node, *, backward: bool = False
) -> list[tuple[Node, float]]:
    """Return the edges at a node, less those of infinite cost. Refuse negative and NaN costs."""
    usable = []
    for other, cost in edges(node):
        if not cost >= 0:
            raise bad_cost(other, node, cost) if backward else bad_cost(node, other, cost)
        if cost < math.inf:
            usable.append((other, cost))
    return usable


def checked_estimate(heuristic: Heuristic[Node], node: Node) -> float:
    """Return the heuristic of a node. Refuse NaN."""
    h = heuristic(node)
    if math.isnan(h):
        raise bad_estimate(node)
    return h


def checked_count(name: str, value: Any, least: int) -> int:
    """Return a whole number of at least `least`, or refuse it by name."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        rule = f"{name} must be a whole number, {least} or more"
        raise InvalidInputError(f"{rule}, not {reprlib.repr(value)}")
    return int(value)


class Budget:
    """Counts expansions, and ends a search that is cancelled or has had its share."""

    def __init__(self, max_expansions: int | None = None, cancelled: Cancelled = None) -> None:
        self.expanded = 0
        self.is_limited = max_expansions is not None or cancelled is not None
        self._deadline = None if cancelled is None else Deadline(cancelled=cancelled)
        self._limit = math.inf
        if max_expansions is not None:
            self._limit = checked_count("max_expansions", max_expansions, 0)

    def spend(self) -> None:
        """Count the expansion that is about to be made, or raise `PlanningError`."""
        if self._deadline is not None:
            self._deadline.check()
        if self.expanded >= self._limit:
            message = f"no answer within {self._limit} expansions; raise max_expansions"
            raise PlanningError(ErrorCode.EXPANSION_LIMIT, message)
        self.expanded += 1
