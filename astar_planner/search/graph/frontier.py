"""A priority queue of nodes whose keys may change."""

import heapq
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Generic

from astar_planner.search.graph.problem import Node

Key = tuple[float, ...]


class Frontier(Generic[Node]):
    """Gives the node with the least key first and, of equal keys, the one that was put first."""

    def __init__(self) -> None:
        # An entry of the heap counts only while it is its node's entry here.
        self._entries: dict[Node, tuple[Key, int, Node]] = {}
        self._heap: list[tuple[Key, int, Node]] = []
        self._serials = itertools.count()

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Node]:
        return iter(self._entries)

    def put(self, node: Node, key: Key) -> None:
        """Add a node, or change its key."""
        entry = key, next(self._serials), node
        self._entries[node] = entry
        heapq.heappush(self._heap, entry)

    def discard(self, node: Node) -> None:
        """Remove a node if it is here."""
        self._entries.pop(node, None)

    def reorder(self, key_of: Callable[[Node], Key]) -> None:
        """Give every node a new key."""
        entries = self._entries.values()
        self._entries = {node: (key_of(node), serial, node) for _, serial, node in entries}
        self._heap = sorted(self._entries.values())

    def least(self) -> float:
        """Return the first part of the least key, or infinity if there is none."""
        return self._first_entry()[0][0] if self._entries else math.inf

    def first(self) -> Node:
        """Return the node with the least key."""
        return self._first_entry()[2]

    def pop(self) -> Node:
        """Remove and return the node with the least key."""
        node = self.first()
        self.discard(node)
        return node

    def _first_entry(self) -> tuple[Key, int, Node]:
        while self._entries.get(self._heap[0][2]) is not self._heap[0]:
            heapq.heappop(self._heap)
        return self._heap[0]
