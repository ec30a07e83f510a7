"""The poses that one side of a Hybrid A* search has reached, in bins of several sizes.

Level 0 has the largest bins, and each later one halves them. Only the first pose in a bin is kept.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import inlined, kernel
from astar_planner.core.units import Pose
from astar_planner.errors import ErrorCode, PlanningError

MOST_STATES = 1 << 21
NO_STATE = -1
SPARE = 32
"""The most states that one expansion may add."""

_STATE = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("yaw", "f8"),
        ("length", "f8"),  # with turn and slide, the robot's motion between it and its parent
        ("turn", "f8"),
        ("slide", "f8"),
        ("cost", "f4"),
        ("gap", "f4"),
        ("parent", "i4"),
        ("along", "i4"),  # the nearest point of the guide
    ]
)
_BIN = np.dtype([("key", "u4"), ("state", "i4")])


class Bins(NamedTuple):
    """The sizes of the bins."""

    levels: int
    largest: float
    """In cells."""
    lever: float
    """Bins of heading are as wide at this distance, in cells, as those of position."""
    size_per_gap: float
    """A pose may use bins as small as this share of its gap from the obstacles."""


class PoseTree(NamedTuple):
    """`table` is a hash table from bins to states, where a key of 0 is unused."""

    states: NDArray[Any]
    table: NDArray[Any]
    counts: NDArray[np.int64]
    """Of the states, and of the bins."""


def new_tree() -> PoseTree:
    """Return an empty tree."""
    return PoseTree(np.empty(1 << 8, _STATE), np.zeros(1 << 9, _BIN), np.zeros(2, np.int64))


@inlined
def is_full(tree: PoseTree, bins: Bins) -> bool:
    """Whether the tree needs `with_room` before the next expansion."""
    has_no_states = tree.counts[0] + SPARE > len(tree.states)
    return bool(has_no_states or 2 * (tree.counts[1] + SPARE * bins.levels) > len(tree.table))


def with_room(tree: PoseTree, bins: Bins, spare: int, deadline: Deadline) -> PoseTree:
    """Return the tree, grown if need be to take more states.

    Raises:
        PlanningError: MEMORY_LIMIT.
    """
    state_count, bin_count = tree.counts.tolist()
    if state_count + spare > MOST_STATES:
        raise PlanningError(
            ErrorCode.MEMORY_LIMIT,
            f"the search of a tight place has tried {state_count:,} poses, which is its limit. "
            "Use a coarser map or a roomier goal",
        )
    if state_count + spare > len(tree.states):
        states = np.empty(min(4 * (state_count + spare), MOST_STATES), _STATE)
        deadline.copy(tree.states.view(np.uint8), states.view(np.uint8))
        tree = tree._replace(states=states)
    if 2 * (bin_count + spare * bins.levels) > len(tree.table):
        table = np.zeros(4 * len(tree.table), _BIN)
        for part in deadline.slices(len(tree.table), 4):
            _rehash(tree.table[part], table)
        tree = tree._replace(table=table)
    return tree


@kernel
def _rehash(old: NDArray[Any], table: NDArray[Any]) -> None:
    for entry in old:
        if entry["key"]:
            table[_slot_of(table, entry["key"])] = entry


@inlined
def level_for_gap(bins: Bins, gap: float) -> int:
    """Return the finest level that a pose with a gap may use."""
    level = 0
    while level < bins.levels - 1 and bin_size(bins, level) > bins.size_per_gap * gap:
        level += 1
    return level


@inlined
def bin_size(bins: Bins, level: int) -> float:
    """Return the side of a level's bins, in cells."""
    return bins.largest / (1 << level)


@inlined
def key_of(bins: Bins, level: int, pose: Pose) -> Any:
    """Return a number for the bin that holds a pose. Few other bins have the same."""
    per_cell = (1 << level) / bins.largest
    headings = math.ceil(2 * np.pi * bins.lever * per_cell)
    turns = pose[2] / (2 * np.pi)
    key = np.uint64(level + 1)
    for index in (pose[0] * per_cell, pose[1] * per_cell, (turns - math.floor(turns)) * headings):
        key = (key ^ np.uint64(np.int64(index))) * np.uint64(0x9E3779B97F4A7C15)
        key ^= key >> np.uint64(29)
    return np.uint32(max(key >> np.uint64(32), np.uint64(1)))


@inlined
def _slot_of(table: NDArray[Any], key: Any) -> int:
    slot = np.int64(key) & (len(table) - 1)
    while table[slot]["key"] and table[slot]["key"] != key:
        slot = (slot + 1) & (len(table) - 1)
    return int(slot)


@inlined
def state_in(tree: PoseTree, key: Any) -> int:
    """Return the state that holds a bin, or NO_STATE."""
    entry = tree.table[_slot_of(tree.table, key)]
    return int(entry["state"]) if entry["key"] else NO_STATE


@inlined
def claim(tree: PoseTree, key: Any, state: int) -> None:
    """Give a bin to a state, unless it is taken."""
    entry = tree.table[_slot_of(tree.table, key)]
    if not entry["key"]:
        entry["key"] = key
        entry["state"] = state
        tree.counts[1] += 1


@inlined
def pose_at(tree: PoseTree, state: int) -> Pose:
    """Return a state's pose."""
    record = tree.states[state]
    return record["x"], record["y"], record["yaw"]
