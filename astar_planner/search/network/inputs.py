"""Checks on the arrays that describe a graph, and on the nodes of a query."""

import reprlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.errors import InvalidInputError
from astar_planner.search.graph.problem import bad_cost, checked_count
from astar_planner.search.network.adjacency import Adjacency, Nodes, adjacency_of

MOST_NODES = 30_000_000
MOST_EDGES = 100_000_000
MOST_MATRIX_CELLS = 250_000_000
GREATEST_COST = 1e200
"""No sum of costs overflows."""


def require_at_most(limit: int, count: int, things: str) -> None:
    """Refuse input past a limit of size."""
    if count > limit:
        raise InvalidInputError(f"{count:,} {things} are more than the limit of {limit:,}")


def require_equal_lengths(**arrays: NDArray[Any]) -> None:
    """Refuse arrays that do not pair up."""
    if len({len(array) for array in arrays.values()}) > 1:
        lengths = ", ".join(f"{len(array)} {name}" for name, array in arrays.items())
        raise InvalidInputError(f"the lengths must be equal, not {lengths}")


def checked_nodes(name: str, values: ArrayLike, nodes: int) -> Nodes:
    """Return a new array of node numbers below `nodes`."""
    array = _vector(name, values, "iu", "whole numbers")
    for value in (array.min(), array.max()) if len(array) else ():
        if not 0 <= value < nodes:
            raise InvalidInputError(f"{name} must be nodes from 0 to {nodes - 1}, not {value}")
    return array.astype(np.int64)


def checked_adjacency(
    tails: ArrayLike, heads: ArrayLike, costs: ArrayLike, nodes: int | None
) -> Adjacency:
    """Return the graph of some edges. Without `nodes`, the greatest that they name is the last."""
    weights = _vector("costs", costs, "iufb", "numbers")
    require_at_most(MOST_EDGES, len(weights), "edges")
    limit = MOST_NODES if nodes is None else checked_count("nodes", nodes, 0)
    require_at_most(MOST_NODES, limit, "nodes")
    tails = checked_nodes("tails", tails, limit)
    heads = checked_nodes("heads", heads, limit)
    require_equal_lengths(tails=tails, heads=heads, costs=weights)
    weights = weights.astype(np.float64)
    for edge in np.flatnonzero(~(weights >= 0))[:1]:
        raise bad_cost(int(tails[edge]), int(heads[edge]), weights[edge])
    greatest = weights.max(initial=0, where=weights < np.inf)
    if greatest > GREATEST_COST:
        raise InvalidInputError(f"costs must be at most {GREATEST_COST:g}, or inf, not {greatest}")
    if nodes is None:
        limit = int(max(tails.max(initial=-1), heads.max(initial=-1))) + 1
    return adjacency_of(tails, heads, weights, limit)


def _vector(name: str, values: ArrayLike, kinds: str, form: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.ndim != 1 or (len(array) and array.dtype.kind not in kinds):
        raise InvalidInputError(f"{name} must be a sequence of {form}, not {reprlib.repr(values)}")
    return array
