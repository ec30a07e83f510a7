"""The frontier: last-in-first-out buckets for the common case, and a heap for exact order.

A key inside the buckets' window is pushed and popped in constant time, in no particular order
within its bucket. Keys past the window go to a binary heap, so any range of costs works. So do
items pushed as `exact`: the heap gives one up only when no other item can have a smaller key.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import inlined, kernel, subkernel, trailing_zeros

BUCKETS = 1 << 14
EMPTY = -1
_WORDS = BUCKETS // 64
_SPARE = 64
"""The most that one expansion may push."""

_ENTRY = np.dtype([("key", "f8"), ("item", "i4"), ("next", "i4")], align=True)
_STATE = np.dtype(
    [
        ("base", "f8"),  # the lower edge of bucket 0
        ("width", "f8"),
        ("per_width", "f8"),
        ("word", "i8"),  # no earlier word of `occupied` has a bit set
        ("free", "i8"),  # the first of a chain of reusable entries
        ("used", "i8"),
        ("heaped", "i8"),
    ]
)


class Queue(NamedTuple):
    """The arrays of a priority queue of 32-bit items."""

    state: NDArray[Any]
    heads: NDArray[np.int32]
    occupied: NDArray[np.uint64]
    entries: NDArray[Any]
    heap: NDArray[Any]


def new_queue() -> Queue:
    """Return a queue, to be `reset` before use."""
    return Queue(
        np.zeros(1, _STATE),
        np.empty(BUCKETS, np.int32),
        np.zeros(_WORDS, np.uint64),
        np.empty(4096, _ENTRY),
        np.empty(4096, _ENTRY),
    )


def with_room(queue: Queue, deadline: Deadline, items: int = _SPARE) -> Queue:
    """Return the same queue, grown if need be to take more items."""
    *_, used, heaped = queue.state.item()
    needed = max(used, heaped) + items
    if needed <= len(queue.entries):
        return queue
    entries = np.empty(2 * needed, _ENTRY)
    heap = np.empty(2 * needed, _ENTRY)
    deadline.copy(queue.entries[:used], entries)
    deadline.copy(queue.heap[:heaped], heap)
    return queue._replace(entries=entries, heap=heap)


@inlined
def is_full(queue: Queue) -> bool:
    """Whether the queue needs `with_room` before the next expansion."""
    state = queue.state[0]
    return bool(max(state["used"], state["heaped"]) + _SPARE > len(queue.entries))


@kernel
def reset(queue: Queue, base: float, width: float) -> None:
    """Empty the queue, and lay its buckets of `width` upwards from the key `base`."""
    state = queue.state[0]
    state["base"] = base
    state["width"] = width
    state["per_width"] = 1 / width
    state["word"] = _WORDS
    state["free"] = EMPTY
    state["used"] = 0
    state["heaped"] = 0
    for word in range(_WORDS):
        queue.occupied[word] = 0


@inlined
def push(queue: Queue, item: int, key: float, exact: bool) -> None:
    """Add an item."""
    state = queue.state[0]
    position = (key - state["base"]) * state["per_width"]
    if exact or position >= BUCKETS:
        _push_heap(queue.heap, state["heaped"], item, key)
        state["heaped"] += 1
        return
    bucket = max(int(position), 0)
    slot = state["free"]
    if slot == EMPTY:
        slot = state["used"]
        state["used"] += 1
    else:
        state["free"] = queue.entries[np.uint64(slot)]["next"]
    word = bucket >> 6
    bit = np.uint64(1) << np.uint64(bucket & 63)
    entry = queue.entries[np.uint64(slot)]
    entry["key"] = key
    entry["item"] = item
    entry["next"] = queue.heads[bucket] if queue.occupied[word] & bit else EMPTY
    queue.heads[bucket] = slot
    queue.occupied[word] |= bit
    state["word"] = min(state["word"], word)


@inlined
def _first_bucket(queue: Queue) -> tuple[int, int, float]:
    """Return the word, number and lower edge of the first bucket in use, or an infinite edge."""
    state = queue.state[0]
    word = state["word"]
    while word < _WORDS and queue.occupied[np.uint64(word)] == 0:
        word += 1
    state["word"] = word
    if word == _WORDS:
        return word, 0, np.inf
    bucket = word * 64 + int(np.int64(trailing_zeros(queue.occupied[np.uint64(word)])))
    return word, bucket, state["base"] + bucket * state["width"]


@inlined
def least_key(queue: Queue) -> float:
    """Return the least key, or up to a bucket less, given that keys never fall. Inf if empty."""
    edge = _first_bucket(queue)[2]
    return float(min(edge, queue.heap[0]["key"])) if queue.state[0]["heaped"] else edge


@kernel
def front(queue: Queue) -> float:
    """Return `least_key`, to a caller in Python."""
    return least_key(queue)


@inlined
def pop(queue: Queue, limit: float) -> int:
    """Remove an item with a key under `limit`, at most a bucket from the least; else EMPTY."""
    state = queue.state[0]
    while True:
        word, bucket, edge = _first_bucket(queue)
        if state["heaped"] and queue.heap[0]["key"] < edge:
            key = queue.heap[0]["key"]
            item = queue.heap[0]["item"]
            state["heaped"] -= 1
            _pop_heap(queue.heap, state["heaped"])
            if word == _WORDS:
                state["base"] = key
            return int(item) if key < limit else EMPTY
        # Bucket 0 also takes keys below its edge, so it is always searched.
        if word == _WORDS or (bucket and edge >= limit):
            return EMPTY
        slot = queue.heads[np.uint64(bucket)]
        entry = queue.entries[np.uint64(slot)]
        queue.heads[np.uint64(bucket)] = entry["next"]
        emptied = np.uint64(entry["next"] == EMPTY)
        queue.occupied[np.uint64(word)] ^= emptied << np.uint64(bucket & 63)
        entry["next"] = state["free"]
        state["free"] = slot
        if entry["key"] < limit:
            return int(entry["item"])


@subkernel
def _push_heap(heap: NDArray[Any], size: int, item: int, key: float) -> None:
    hole = size
    while hole and heap[(hole - 1) >> 1]["key"] > key:
        heap[hole] = heap[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    heap[hole]["key"] = key
    heap[hole]["item"] = item


@subkernel
def _pop_heap(heap: NDArray[Any], last: int) -> None:
    hole = 0
    child = 1
    while child < last:
        child += heap[child + 1]["key"] < heap[child]["key"]
        if heap[child]["key"] >= heap[last]["key"]:
            break
        heap[hole] = heap[child]
        hole = child
        child = 2 * child + 1
    heap[hole] = heap[last]
