"""One search on a lattice: what it stores, and the driver of its slices."""

import math
from typing import Any

import numpy as np

from astar_planner.core.deadline import Deadline
from astar_planner.robot.primitive_table import PrimitiveTable
from astar_planner.search import queue
from astar_planner.search.lattice import steps, tree
from astar_planner.search.lattice.nodes import BUCKETS_PER_NODE, Lattice, Seeds, seeds_at
from astar_planner.search.lattice.steps import Role
from astar_planner.search.slices import NEEDS_ROOM, NEEDS_TILE, PAUSED

_SLICE = 4000
_CELLS_PER_SLICE = 8_000_000
_NO_SEEDS = seeds_at([], [], [])


class Runner:
    """A table of primitives with a tree and a queue. `state` is the search's `steps.PROGRESS`."""

    def __init__(self, lattice: Lattice, table: PrimitiveTable) -> None:
        self.lattice = lattice
        self.table = table
        self.tree = tree.new_tree(len(lattice.nodes.values), len(table.first) - 1)
        self.queue = queue.new_queue()
        self.progress = np.zeros(1, steps.PROGRESS)
        self.state = self.progress[0]
        cells_per_state = (table.spans[:, 2] - table.spans[:, 1]).sum() // (len(table.first) - 1)
        self._slice = min(_SLICE, 1 + _CELLS_PER_SLICE // (1 + int(cells_per_state)))

    def begin(self, role: Role, seeds: Seeds, limit: float, deadline: Deadline) -> None:
        """Start from some seeds, to end at the key `limit`."""
        tree.clear(self.tree)
        self.tree = tree.with_room(self.tree, len(seeds) + tree.SPARE, deadline)
        queue.reset(self.queue, 0.0, self.lattice.pitch / BUCKETS_PER_NODE)
        self.queue = queue.with_room(self.queue, deadline, len(seeds))
        self.progress[0] = 0
        self.state["limit"] = limit
        self._advance(role, seeds, 0)

    def run(self, role: Role, deadline: Deadline, last: float = math.inf) -> int:
        """Run a slice, to at most `last` expansions in all, and supply what it needs."""
        deadline.check()
        self.state["last"] = min(last, 1 << 62)
        status = self._advance(role, _NO_SEEDS, self._slice)
        if status == NEEDS_ROOM:
            self.tree = tree.with_room(self.tree, tree.SPARE, deadline)
            self.queue = queue.with_room(self.queue, deadline)
        elif status == NEEDS_TILE:
            node = self.tree.owners[self.state["pending"] >> self.tree.shift]
            self.lattice.fill(int(node), deadline)
        return PAUSED if status in (NEEDS_ROOM, NEEDS_TILE) else status

    def _advance(self, role: Role, seeds: Seeds, removals: int) -> int:
        nodes = self.lattice.nodes
        return steps.advance(
            nodes, self.table, role, self.tree, self.queue, self.progress, seeds, removals
        )

    def least_key(self) -> float:
        """Return a key that no waiting state's is under."""
        if self.state["pending"]:
            return float(self.state["front"])
        return queue.front(self.queue)

    def frontier(self) -> Seeds:
        """Return a seed without a heading for each state that is reached but not expanded."""
        visits = self.tree.visits[: self.tree.used[0] << self.tree.shift]
        items = np.flatnonzero((visits["cost"] < np.inf) & (visits["status"] != tree.CLOSED))
        nodes = self.tree.owners[items >> self.tree.shift]
        return seeds_at(nodes, 0, visits["cost"][items])

    def visit(self, node: int, state: int) -> Any:
        """Return the record of a state."""
        return self.tree.visits[int(self.tree.slots[node]) << self.tree.shift | state]

    def moves_to(self, node: int, state: int) -> tuple[int, list[int]]:
        """Return the seed that a state was reached from, and the moves from that state back."""
        numbers: list[int] = []
        moves = self.table.moves
        sources = moves["source"].tolist()
        offsets = (moves["x"] + moves["y"] * self.lattice.nodes.stride).tolist()
        arrivals = self.tree.visits["move"]
        while (number := arrivals.item(self.tree.slots.item(node) << self.tree.shift | state)) >= 0:
            numbers.append(number)
            state = sources[number]
            node -= offsets[number]
        return -1 - number, numbers
