"""A contraction hierarchy laid out for queries, with a table of the costs among its top nodes.

Nodes are renumbered by rank, so those that most queries touch lie together. Nearly all of a plain
query's work is among the highest nodes, the *core*. The table replaces that work, as in transit
node routing (Arz, Luxen and Sanders, 2013).
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import inlined, kernel
from astar_planner.search.network.adjacency import BACKWARD, FORWARD, Costs, Nodes, offsets_of
from astar_planner.search.network.overlay import Overlay, arcs_of

_LARGEST_CORE = 2048
_MANY_ARCS = 16
"""Nodes with more upward arcs are slow to search, so the core has room for as many nodes."""


class Hierarchy(NamedTuple):
    """The upward arcs of each state, as in an `Adjacency` whose nodes are ranks."""

    first: NDArray[np.int64]
    arcs: NDArray[Any]
    ranks: NDArray[np.int32]
    halves: NDArray[np.int32]
    """For each shortcut, the two edges that it stands for."""
    table: Costs
    """The cost between two nodes of the core, by their ranks less the core's lowest."""


def hierarchy_of(overlay: Overlay, order: Nodes, deadline: Deadline) -> Hierarchy:
    """Lay out a graph whose nodes were all contracted, in the given order."""
    nodes = len(order)
    ranks = np.empty(nodes, np.int32)
    ranks[order] = np.arange(nodes)
    first = offsets_of(overlay.runs["size"].reshape(nodes, 2)[order].ravel())
    halves = overlay.halves[: overlay.tally[0]["shortcuts"], :2].copy()
    crowded = int(np.count_nonzero(np.diff(first[::2]) > _MANY_ARCS))
    core = min(nodes, max(5 * math.isqrt(nodes), crowded), _LARGEST_CORE)
    arcs = np.empty(first[-1], overlay.arcs.dtype)
    hierarchy = Hierarchy(first, arcs, ranks, halves, np.full((core, core), np.inf))
    for part in deadline.slices(nodes):
        _copy_arcs(overlay, order[part], hierarchy)
    for row in reversed(range(core)):
        deadline.check()
        _extend_table(hierarchy, row)
    return hierarchy


@inlined
def lowest_of_core(hierarchy: Hierarchy) -> int:
    """Return the lowest rank that the table covers."""
    return len(hierarchy.ranks) - len(hierarchy.table)


@kernel
def _copy_arcs(overlay: Overlay, nodes: Nodes, hierarchy: Hierarchy) -> None:
    for node in nodes:
        for direction in range(2):
            place = hierarchy.first[2 * hierarchy.ranks[node] + direction]
            for index in arcs_of(overlay, 2 * node + direction):
                hierarchy.arcs[place] = overlay.arcs[index]
                rank = hierarchy.ranks[overlay.arcs[index]["state"] >> 1]
                hierarchy.arcs[place]["state"] = 2 * rank + direction
                place += 1


@kernel
def _extend_table(hierarchy: Hierarchy, new: int) -> None:
    """Add the next lower node. Its ways to and from the higher ones begin or end with its arcs."""
    table = hierarchy.table
    lowest = lowest_of_core(hierarchy)
    state = 2 * (lowest + new)
    table[new, new] = 0.0
    for index in range(hierarchy.first[state + FORWARD], hierarchy.first[state + FORWARD + 1]):
        cost = hierarchy.arcs[index]["cost"]
        via = (hierarchy.arcs[index]["state"] >> 1) - lowest
        for other in range(new + 1, len(table)):
            table[new, other] = min(table[new, other], cost + table[via, other])
    for other in range(new + 1, len(table)):
        least = np.inf
        for index in range(
            hierarchy.first[state + BACKWARD], hierarchy.first[state + BACKWARD + 1]
        ):
            via = (hierarchy.arcs[index]["state"] >> 1) - lowest
            least = min(least, table[other, via] + hierarchy.arcs[index]["cost"])
        table[other, new] = least
