"""Contracting a graph's nodes one by one (Geisberger, Sanders, Schultes and Delling, 2008).

The next to go is the one that adds the fewest shortcuts for the arcs that it removes, and has the
fewest contracted nodes stacked beneath it. A priority is brought up to date when it comes first.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import inlined, kernel, subkernel
from astar_planner.search.network.adjacency import BACKWARD, FORWARD, Adjacency
from astar_planner.search.network.labels import Search, new_search
from astar_planner.search.network.overlay import (
    Overlay,
    add_shortcut,
    arcs_of,
    detach,
    has_room,
    hops,
    overlay_of,
    with_more_room,
)
from astar_planner.search.network.witness import find_shortcuts
from astar_planner.search.queue import Queue, least_key, new_queue, pop, push, reset, with_room
from astar_planner.search.slices import FINISHED, NEEDS_ROOM, PAUSED

_WORK_PER_SLICE = 1 << 20
_MOST_PAIRS = 1 << 18
"""A node with more ways through it than this waits until it has fewer."""
_WAITING = 1e9
_TOO_DENSE = -1

# Past these, a graph has no hierarchy worth the time or the memory.
_WORK_PER_ARC = 3000
_SHORTCUTS_PER_ARC = 4
_SMALL_GRAPH_ARCS = 100_000


class _Order(NamedTuple):
    queue: Queue
    levels: NDArray[np.int32]
    nodes: NDArray[np.int64]
    """Those contracted so far, first to last."""
    pairs: NDArray[np.int64]


def contract(graph: Adjacency, deadline: Deadline) -> tuple[Overlay, NDArray[np.int64]] | None:
    """Return the upward arcs and the nodes from lowest to highest, or None if that is too slow."""
    nodes = len(graph.first) // 2
    overlay = overlay_of(graph)
    search = new_search(2 * nodes, len(graph.arcs))
    queue = with_room(new_queue(), deadline, nodes)
    pairs = np.empty((_MOST_PAIRS, 2), np.int64)
    order = _Order(queue, np.zeros(nodes, np.int32), np.empty(nodes, np.int64), pairs)
    _enqueue_all(queue, nodes)
    size = len(graph.arcs) + _SMALL_GRAPH_ARCS
    tally = overlay.tally[0]
    while (status := _contract_some(overlay, search, order)) != FINISHED:
        deadline.check()
        is_too_slow = tally["work"] > _WORK_PER_ARC * size
        if status == _TOO_DENSE or is_too_slow or tally["shortcuts"] > _SHORTCUTS_PER_ARC * size:
            return None
        if status == NEEDS_ROOM:
            overlay = with_more_room(overlay, deadline)
    return overlay, order.nodes


@kernel
def _enqueue_all(queue: Queue, nodes: int) -> None:
    """Give every node a key below any priority, so that each is first looked at, in turn."""
    reset(queue, 0.0, 1.0)
    for node in range(nodes):
        push(queue, node, float(node - nodes), exact=True)


@kernel
def _contract_some(overlay: Overlay, search: Search, order: _Order) -> int:
    tally = overlay.tally[0]
    pause = tally["work"] + _WORK_PER_SLICE
    while tally["contracted"] < len(order.nodes):
        if tally["work"] > pause:
            return PAUSED
        tally["work"] += 1
        key = least_key(order.queue)
        node = pop(order.queue, np.inf)
        inward = np.int64(overlay.runs[2 * node + BACKWARD]["size"])
        ways = inward * overlay.runs[2 * node + FORWARD]["size"]
        if ways > _MOST_PAIRS:
            if key >= _WAITING + ways:
                return _TOO_DENSE
            push(order.queue, node, _WAITING + ways, exact=True)
            continue
        shortcuts = find_shortcuts(overlay, search, node, order.pairs)
        priority = _priority(overlay, order, node, shortcuts)
        if priority > least_key(order.queue):
            push(order.queue, node, priority, exact=True)
        elif has_room(overlay, node, shortcuts):
            _contract(overlay, order, node, shortcuts)
        else:
            push(order.queue, node, priority, exact=True)
            return NEEDS_ROOM
    return FINISHED


@inlined
def _priority(overlay: Overlay, order: _Order, node: int, shortcuts: int) -> float:
    removed = 1
    removed_hops = 1
    for state in range(2 * node, 2 * node + 2):
        for index in arcs_of(overlay, state):
            removed += 1
            removed_hops += hops(overlay, overlay.arcs[index]["edge"])
    added_hops = 0
    for shortcut in range(shortcuts):
        for half in range(2):
            added_hops += hops(overlay, overlay.arcs[order.pairs[shortcut, half]]["edge"])
    return float(order.levels[node] + 4 * shortcuts / removed + 2 * added_hops / removed_hops)


@subkernel
def _contract(overlay: Overlay, order: _Order, node: int, shortcuts: int) -> None:
    detach(overlay, node)
    for shortcut in range(shortcuts):
        add_shortcut(overlay, order.pairs[shortcut, 0], order.pairs[shortcut, 1])
    for state in range(2 * node, 2 * node + 2):
        for index in arcs_of(overlay, state):
            neighbor = overlay.arcs[index]["state"] >> 1
            order.levels[neighbor] = max(order.levels[neighbor], order.levels[node] + 1)
    order.nodes[overlay.tally[0]["contracted"]] = node
    overlay.tally[0]["contracted"] += 1
