"""A directed graph in arrays, to be walked in either direction.

A *state* is `2 * node + direction`, so `state ^ 1` is the same node in the other direction. An edge
gives two *arcs*: one from its tail's forward state, and one from its head's backward state. One
queue and one loop then serve both halves of a bidirectional search.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

FORWARD, BACKWARD = range(2)
ARC = np.dtype([("cost", "f8"), ("state", "i4"), ("edge", "i4")], align=True)
"""`edge` is the number of a shortcut or, for an edge that was given, the complement of its head."""

Nodes = NDArray[np.int64]
Costs = NDArray[np.float64]


class Adjacency(NamedTuple):
    """The arcs out of a state are `arcs[first[state] : first[state + 1]]`."""

    first: NDArray[np.int64]
    arcs: NDArray[Any]


def adjacency_of(tails: Nodes, heads: Nodes, costs: Costs, nodes: int) -> Adjacency:
    """Return the edges that a cheapest path can use: no loops, and the cheapest of any repeats."""
    usable = (tails != heads) & (costs < np.inf)
    pairs = tails[usable] * nodes + heads[usable]
    order = np.argsort(pairs)
    pairs = pairs[order]
    distinct = np.flatnonzero(np.diff(pairs, prepend=-1))
    costs = np.minimum.reduceat(costs[usable][order], distinct)
    tails, heads = np.divmod(pairs[distinct], max(nodes, 1))
    owners = np.concatenate([2 * tails + FORWARD, 2 * heads + BACKWARD])
    arcs = np.empty(len(owners), ARC)
    arcs["cost"] = np.tile(costs, 2)
    arcs["state"] = np.concatenate([2 * heads + FORWARD, 2 * tails + BACKWARD])
    arcs["edge"] = np.tile(~heads, 2)
    first = offsets_of(np.bincount(owners, minlength=2 * nodes))
    return Adjacency(first, arcs[np.argsort(owners, kind="stable")])


def offsets_of(counts: NDArray[Any]) -> NDArray[np.int64]:
    """Return where each of several runs begins when they are laid end to end, and the total."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets
