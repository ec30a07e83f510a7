"""Anytime search: optimality is traded for an answer when a search would miss its deadline."""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

from astar_planner.core.deadline import Deadline
from astar_planner.errors import ErrorCode, PlanningError

_FIRST_SHARE = 0.4
# The rest of the time is for making a path of the route.
_SHARE_FOR_IMPROVING = 0.8
_EXHAUSTED = (ErrorCode.TIMEOUT, ErrorCode.MEMORY_LIMIT)


class _HasCost(Protocol):
    @property
    def cost(self) -> float: ...


_Route = TypeVar("_Route", bound=_HasCost)
_Route_co = TypeVar("_Route_co", bound=_HasCost, covariant=True)


class Search(Protocol[_Route_co]):
    """A search that can carry on from where a deadline stopped it."""

    def finish(self, deadline: Deadline) -> _Route_co | None:
        """Return its route, or None if it finds none."""

    def lower_bound(self) -> float:
        """Return a cost that no route is under, going by its work so far."""


def best_in_time(
    asked: Search[_Route], quicker: Iterable[Callable[[], Search[_Route]]], deadline: Deadline
) -> tuple[_Route | None, float]:
    """Return the best route that time allows, if any exists, and a lower bound on the optimum.

    The search that was `asked` for goes first. If it is slow, it waits while `quicker` ones are
    made and run, and then carries on.
    """
    try:
        return asked.finish(deadline.share(_FIRST_SHARE)), asked.lower_bound()
    except PlanningError as error:
        if error.code not in _EXHAUSTED:
            raise
    improving = deadline.share(_SHARE_FOR_IMPROVING)
    found: list[_Route] = []
    least_possible = 0.0
    try:
        for make in quicker:
            search = make()
            route = search.finish(improving if found else deadline)
            least_possible = max(least_possible, search.lower_bound())
            del search  # its memory goes before the next takes any
            if route is None:
                break
            found.append(route)
        if least_possible < float("inf"):
            route = asked.finish(improving if found else deadline)
            found = found if route is None else [route, *found]
    except PlanningError as error:
        if error.code not in _EXHAUSTED or not found:
            raise
    best = min(found, key=lambda route: route.cost, default=None)
    return best, max(least_possible, asked.lower_bound())


def bound_of(cost: float, least_possible: float) -> float:
    """Return at most how many times the optimum a cost is."""
    return round(cost / least_possible, 12) if cost > least_possible > 0 else 1.0
