"""The search tree of SMA*, which forgets its worst leaf to make room."""

import bisect
import itertools
import math
from dataclasses import dataclass
from typing import Generic

from astar_planner.search.graph.problem import Node


@dataclass(eq=False)
class Branch(Generic[Node]):
    """One way to a node."""

    node: Node
    g: float
    f: float
    """The least that a path can cost by way of a successor that is not held."""
    length: int = 1
    """Nodes from the start to here."""
    parent: "Branch[Node] | None" = None
    edge: int = 0
    """Its place among the edges out of its parent."""
    absent: dict[int, float] | None = None
    """Once expanded: the f of each edge whose successor is not held."""
    children: int = 0
    serial: int = 0

    def path(self) -> list[Node]:
        """Return the nodes from the start to here."""
        branches = [self]
        while branches[-1].parent is not None:
            branches.append(branches[-1].parent)
        return [branch.node for branch in reversed(branches)]


def _rank(branch: Branch[Node]) -> tuple[float, int, int]:
    # Deepest first among equals, so that the search finishes a branch before it forgets it.
    return branch.f, -branch.length, branch.serial


class BoundedTree(Generic[Node]):
    """Branches in order of promise. Sorted lists, unlike heaps, keep nothing that was removed."""

    def __init__(self, root: Branch[Node]) -> None:
        self._ranked: list[Branch[Node]] = []
        self._leaves: list[Branch[Node]] = []
        self._ways: dict[Node, list[Branch[Node]]] = {}
        self._serials = itertools.count()
        self.add(root)

    def __len__(self) -> int:
        return len(self._ranked)

    def best(self) -> Branch[Node]:
        """Return the branch with the least f."""
        return self._ranked[0]

    def dominates(self, node: Node, g: float, length: int) -> bool:
        """Whether a way to `node` is held that is no dearer and no longer. This rules out loops."""
        return any(way.g <= g and way.length <= length for way in self._ways.get(node, ()))

    def add(self, branch: Branch[Node]) -> None:
        """Hold a new leaf."""
        branch.serial = next(self._serials)
        self._ways.setdefault(branch.node, []).append(branch)
        self._list(branch)
        if branch.parent is not None:
            self.revise(branch.parent, more_children=1)

    def forget_worst_leaf(self, spare: Branch[Node]) -> None:
        """Drop a leaf other than `spare`, and back its f up to its parent."""
        leaf = self._leaves[-2] if self._leaves[-1] is spare else self._leaves[-1]
        self._unlist(leaf)
        self._ways[leaf.node].remove(leaf)
        if not self._ways[leaf.node]:
            del self._ways[leaf.node]
        assert leaf.parent is not None
        assert leaf.parent.absent is not None
        leaf.parent.absent[leaf.edge] = leaf.f
        self.revise(leaf.parent, more_children=-1)

    def revise(self, branch: Branch[Node], more_children: int = 0) -> None:
        """Rank an expanded branch again, after a change to its absent successors."""
        assert branch.absent is not None
        self._unlist(branch)
        branch.children += more_children
        branch.f = min(branch.absent.values(), default=math.inf)
        self._list(branch)

    def _lists_of(self, branch: Branch[Node]) -> list[list[Branch[Node]]]:
        return [self._ranked] if branch.children else [self._ranked, self._leaves]

    def _list(self, branch: Branch[Node]) -> None:
        for branches in self._lists_of(branch):
            bisect.insort(branches, branch, key=_rank)

    def _unlist(self, branch: Branch[Node]) -> None:
        for branches in self._lists_of(branch):
            del branches[bisect.bisect_left(branches, _rank(branch), key=_rank)]
