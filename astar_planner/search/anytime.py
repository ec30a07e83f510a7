"""A driver that trades optimality for an answer when a search would miss its deadline."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from astar_planner.deadline import Deadline
from astar_planner.errors import ErrorCode, PlanningError

_Result = TypeVar("_Result", bound=Any)

_FIRST_SHARE = 0.4
_WEIGHTS = (2.5, 1.5, 1.2, 1.05)
_EXHAUSTED = (ErrorCode.TIMEOUT, ErrorCode.MEMORY_LIMIT)


def best_in_time(
    search: Callable[[float, Deadline], _Result | None], weight: float, deadline: Deadline
) -> _Result | None:
    """Return `search(weight, ...)` or, if that is too slow, the best that higher weights find.

    A result is a dataclass with `cost`, `bound` and `expanded`; None means that there is no route.
    The weight asked for goes first, so that a quick search pays nothing for this.
    """
    higher = [other for other in _WEIGHTS if other > weight]
    if not higher:
        return search(weight, deadline)
    try:
        return search(weight, deadline.share(_FIRST_SHARE))
    except PlanningError as error:
        if error.code not in _EXHAUSTED:
            raise
    found: list[_Result] = []
    try:
        for next_weight in (*higher, weight):
            if (result := search(next_weight, deadline)) is None:
                return None
            found.append(result)
    except PlanningError as error:
        if error.code not in _EXHAUSTED or not found:
            raise
    best = min(found, key=lambda result: result.cost)
    least_possible = max(result.cost / result.bound for result in found)
    bound = max(1.0, best.cost / least_possible) if least_possible else 1.0
    return replace(best, bound=bound, expanded=sum(result.expanded for result in found))
