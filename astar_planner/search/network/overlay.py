"""The graph that is left while nodes are contracted: it loses arcs, and gains shortcuts."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import inlined
from astar_planner.search.network.adjacency import BACKWARD, FORWARD, Adjacency

_RUN = np.dtype([("first", "i8"), ("size", "i4"), ("room", "i4")], align=True)
_TALLY = np.dtype(
    [
        ("arcs", "i8"),  # the end of the last run
        ("shortcuts", "i8"),
        ("contracted", "i8"),
        ("work", "i8"),  # arcs looked at
    ]
)


class Overlay(NamedTuple):
    """Each state's arcs are a run of `arcs`, which moves to the end when it outgrows its room.

    A contracted node keeps its runs. They lead to the nodes that outlast it: upwards.
    """

    runs: NDArray[Any]
    arcs: NDArray[Any]
    halves: NDArray[np.int32]
    """For each shortcut: the two edges that it stands for, and how many given edges those are."""
    tally: NDArray[Any]


def overlay_of(graph: Adjacency) -> Overlay:
    """Return a graph with nothing contracted, and no room to spare."""
    runs = np.empty(len(graph.first) - 1, _RUN)
    runs["first"] = graph.first[:-1]
    runs["size"] = runs["room"] = np.diff(graph.first)
    tally = np.zeros(1, _TALLY)
    tally["arcs"] = len(graph.arcs)
    return Overlay(runs, graph.arcs.copy(), np.empty((0, 3), np.int32), tally)


def with_more_room(overlay: Overlay, deadline: Deadline) -> Overlay:
    """Return the same graph in larger arrays."""
    tally = overlay.tally[0]
    size = 2 * len(overlay.arcs) + 1024
    arcs = np.empty(size, overlay.arcs.dtype)
    halves = np.empty((size, 3), np.int32)
    deadline.copy(overlay.arcs[: tally["arcs"]], arcs)
    deadline.copy(overlay.halves[: tally["shortcuts"]], halves)
    return overlay._replace(arcs=arcs, halves=halves)


@inlined
def arcs_of(overlay: Overlay, state: int) -> range:
    """Return the places in `arcs` of a state's arcs."""
    run = overlay.runs[state]
    return range(run["first"], run["first"] + run["size"])


@inlined
def hops(overlay: Overlay, edge: int) -> int:
    """Return how many given edges an edge stands for."""
    return 1 if edge < 0 else int(overlay.halves[edge, 2])


@inlined
def has_room(overlay: Overlay, node: int, shortcuts: int) -> bool:
    """Whether the arrays can take the shortcuts round a node, however its neighbours' runs grow."""
    tally = overlay.tally[0]
    needed = 0
    for state in range(2 * node, 2 * node + 2):
        gained = overlay.runs[state ^ 1]["size"]
        for index in arcs_of(overlay, state):
            # The rooms that a run passes through double, so they sum to under twice the last.
            needed += 4 * (overlay.runs[overlay.arcs[index]["state"] ^ 1]["size"] + gained + 1)
    has_arcs = tally["arcs"] + needed <= len(overlay.arcs)
    return bool(has_arcs and tally["shortcuts"] + shortcuts <= len(overlay.halves))


@inlined
def detach(overlay: Overlay, node: int) -> None:
    """Remove the arcs that lead to a node."""
    for state in range(2 * node, 2 * node + 2):
        for index in arcs_of(overlay, state):
            owner = overlay.arcs[index]["state"] ^ 1
            place = _place_of(overlay, owner, state ^ 1)
            run = overlay.runs[owner]
            run["size"] -= 1
            overlay.arcs[place] = overlay.arcs[run["first"] + run["size"]]


@inlined
def add_shortcut(overlay: Overlay, inward: int, outward: int) -> None:
    """Join the far ends of two arcs of one node, replacing any dearer edge between them."""
    before = overlay.arcs[inward]
    after = overlay.arcs[outward]
    edge = overlay.tally[0]["shortcuts"]
    overlay.tally[0]["shortcuts"] += 1
    overlay.halves[edge, 0] = before["edge"]
    overlay.halves[edge, 1] = after["edge"]
    overlay.halves[edge, 2] = min(
        hops(overlay, before["edge"]) + hops(overlay, after["edge"]), len(overlay.runs)
    )
    tail = 2 * (before["state"] >> 1)
    head = 2 * (after["state"] >> 1)
    cost = before["cost"] + after["cost"]
    _set_arc(overlay, tail + FORWARD, head + FORWARD, cost, edge)
    _set_arc(overlay, head + BACKWARD, tail + BACKWARD, cost, edge)


@inlined
def _place_of(overlay: Overlay, owner: int, state: int) -> int:
    """Return the place of the arc from `owner` to `state`, or -1."""
    overlay.tally[0]["work"] += overlay.runs[owner]["size"]
    for index in arcs_of(overlay, owner):
        if overlay.arcs[index]["state"] == state:
            return index
    return -1


@inlined
def _set_arc(overlay: Overlay, owner: int, state: int, cost: float, edge: int) -> None:
    place = _place_of(overlay, owner, state)
    if place < 0:
        run = overlay.runs[owner]
        if run["size"] == run["room"]:
            end = overlay.tally[0]["arcs"]
            for offset in range(run["size"]):
                overlay.arcs[end + offset] = overlay.arcs[run["first"] + offset]
            run["first"] = end
            run["room"] = 2 * run["size"] + 2
            overlay.tally[0]["arcs"] += run["room"]
        place = run["first"] + run["size"]
        run["size"] += 1
    arc = overlay.arcs[place]
    arc["cost"] = cost
    arc["state"] = state
    arc["edge"] = edge
