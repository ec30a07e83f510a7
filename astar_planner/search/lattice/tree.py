"""The states that a lattice search has reached. Only nodes that it reaches take up memory."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import inlined
from astar_planner.errors import ErrorCode, PlanningError

MEMORY_LIMIT = 400 << 20
"""Bytes, for the states of one search."""
SPARE = 64
"""The most nodes that one expansion may reach."""
OPEN, CLOSED, REOPENED = range(3)
_VISIT = np.dtype([("cost", "f8"), ("move", "i2"), ("status", "i2")])


class Tree(NamedTuple):
    """A node that has been reached has a slot; its states are `visits[slot << shift | state]`.

    Slot 0 stands for every other node and costs infinity. A visit's `move` is the one that led to
    it, or for the k-th seed of the search, -1 - k.
    """

    slots: NDArray[np.int32]
    owners: NDArray[np.int32]
    visits: NDArray[Any]
    used: NDArray[np.int64]
    shift: int


def new_tree(nodes: int, states: int) -> Tree:
    """Return an empty tree for a number of states per node, which is a power of two."""
    visits = np.zeros(1024 * states, _VISIT)
    visits["cost"][:states] = np.inf
    slots = np.zeros(nodes, np.int32)
    owners = np.zeros(1024, np.int32)
    return Tree(slots, owners, visits, np.ones(1, np.int64), states.bit_length() - 1)


def clear(tree: Tree) -> None:
    """Forget every visit, in a time that depends only on how many there were."""
    tree.slots[tree.owners[: tree.used[0]]] = 0
    tree.used[0] = 1


def with_room(tree: Tree, nodes: int, deadline: Deadline) -> Tree:
    """Return the tree, grown if need be to take more nodes.

    Raises:
        PlanningError: MEMORY_LIMIT.
    """
    used = int(tree.used[0])
    if used + nodes <= len(tree.owners):
        return tree
    most = MEMORY_LIMIT // (_VISIT.itemsize << tree.shift)
    if used + nodes > most:
        raise PlanningError(
            ErrorCode.MEMORY_LIMIT,
            f"the search would need more than {MEMORY_LIMIT >> 20} MiB, having tried {used:,} "
            "places. Raise heuristic_weight, or use a coarser map or a nearer goal",
        )
    size = min(4 * (used + nodes), most)
    owners = np.zeros(size, np.int32)
    visits = np.zeros(size << tree.shift, _VISIT)
    owners[:used] = tree.owners[:used]
    deadline.copy(tree.visits[: used << tree.shift].view(np.uint8), visits.view(np.uint8))
    return tree._replace(owners=owners, visits=visits)


@inlined
def item_of(tree: Tree, node: int, state: int) -> int:
    """Return the index of a state's visit."""
    return int(tree.slots[np.uint64(node)]) << tree.shift | state


@inlined
def claim(tree: Tree, node: int, state: int) -> int:
    """Return the index of a state's visit, first giving its node a slot if it has none."""
    if tree.slots[np.uint64(node)] == 0:
        slot = tree.used[0]
        tree.slots[np.uint64(node)] = slot
        tree.owners[np.uint64(slot)] = node
        tree.used[0] = slot + 1
        for item in range(slot << tree.shift, slot + 1 << tree.shift):
            visit = tree.visits[np.uint64(item)]
            visit["cost"] = np.inf
            visit["status"] = OPEN
    return item_of(tree, node, state)
