"""What a search knows of each state. Forgetting it takes as long as the search was large."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import NEVER
from astar_planner.core.kernels import inlined
from astar_planner.search.queue import EMPTY, Queue, new_queue, pop, push, reset, with_room

ROOT = -1
"""The parent of the state that a search begins at."""
_LABEL = np.dtype(
    [("distance", "f8"), ("parent", "i4"), ("edge", "i4"), ("is_open", "u1")], align=True
)


class Search(NamedTuple):
    """The labels of all states; the first `size[0]` of `reached` are those with a distance."""

    labels: NDArray[Any]
    reached: NDArray[np.int32]
    size: NDArray[np.int64]
    queue: Queue


def new_search(states: int, arcs: int) -> Search:
    """Return a search whose queue has room for every arc. Room that is never used costs nothing."""
    labels = np.zeros(states, _LABEL)
    labels["distance"] = np.inf
    queue = with_room(new_queue(), NEVER, arcs + states + 64)
    return Search(labels, np.empty(states, np.int32), np.zeros(1, np.int64), queue)


@inlined
def clear(search: Search) -> None:
    """Forget the last search."""
    for index in range(search.size[0]):
        search.labels[search.reached[index]]["distance"] = np.inf
    search.size[0] = 0
    reset(search.queue, 0.0, 1.0)


@inlined
def label(search: Search, state: int, distance: float, parent: int, edge: int) -> None:
    """Record a better way to a state."""
    entry = search.labels[state]
    if entry["distance"] == np.inf:
        search.reached[search.size[0]] = state
        search.size[0] += 1
    entry["distance"] = distance
    entry["parent"] = parent
    entry["edge"] = edge


@inlined
def enqueue(search: Search, state: int, key: float) -> None:
    """Open a state. Costs may be zero or of any size, so the order is exact."""
    search.labels[state]["is_open"] = 1
    push(search.queue, state, key, exact=True)


@inlined
def begin(search: Search, state: int) -> None:
    """Open a state at no distance."""
    label(search, state, 0.0, ROOT, 0)
    enqueue(search, state, 0.0)


@inlined
def take(search: Search) -> int:
    """Close and return the open state with the least key, or EMPTY."""
    while True:
        state = pop(search.queue, np.inf)
        if state == EMPTY:
            return EMPTY
        if search.labels[state]["is_open"]:
            search.labels[state]["is_open"] = 0
            return state
