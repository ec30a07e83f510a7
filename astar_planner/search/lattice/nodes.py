"""The nodes of a state lattice: every `pitch`-th cell centre, with its cost and clearance."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.collision.obstacles import NO_VALUE, Obstacles, blocks
from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import inlined, subkernel
from astar_planner.core.units import Box, Cell, Floats
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.cost_field import CostField, Costs
from astar_planner.costmap.proximity import Proximity
from astar_planner.costmap.traffic import Traffic, opposition
from astar_planner.robot.primitive_table import PrimitiveSet, Spans

BORDER = 2
"""Blocked nodes around the map: as many as the longest step."""
BUCKETS_PER_NODE = 16
"""The queue's buckets in the cost of a step across open floor."""
BLOCK_SHIFT = 4
_NODE = np.dtype([("cost", "f4"), ("clearance", "f4")])

Seeds = NDArray[Any]
"""States to start from, each with a `node`, a `state` and the `cost` so far."""
_SEED = np.dtype([("node", "i4"), ("state", "i4"), ("cost", "f8")])


def seeds_at(nodes: ArrayLike, states: ArrayLike, costs: ArrayLike) -> Seeds:
    """Return a seed for each node."""
    seeds = np.empty(np.size(nodes), _SEED)
    seeds["node"] = nodes
    seeds["state"] = states
    seeds["cost"] = costs
    return seeds


class Nodes(NamedTuple):
    """A `Lattice` for kernels. A node is an index into `values`, which has rows of `stride`."""

    values: NDArray[Any]
    stride: int
    pitch: int
    ready: NDArray[np.bool_]
    obstacles: Obstacles
    clearances: Costs
    """Of every cell, padded."""
    proximity: Proximity
    inscribed_radius: float
    traffic: Traffic


class Lattice:
    """Copies its nodes from the two fields a block at a time, when a search first needs them."""

    def __init__(
        self, space: ConfigurationSpace, clearances: CostField, pitch: int, moves: PrimitiveSet
    ) -> None:
        self.pitch = pitch
        self.moves = moves
        self._fields = {"cost": space.field, "clearance": clearances}
        self._size = [
            len(range(pitch // 2, size, pitch)) for size in (clearances.columns, clearances.rows)
        ]
        columns, rows = (size + 2 * BORDER for size in self._size)
        self._values = np.zeros((rows, columns), _NODE)
        ready = np.zeros(((rows >> BLOCK_SHIFT) + 1, (columns >> BLOCK_SHIFT) + 1), np.bool_)
        self.nodes = Nodes(
            self._values.ravel(),
            columns,
            pitch,
            ready,
            space.obstacles,
            clearances.padded,
            space.proximity,
            space.body.inscribed_radius,
            space.traffic,
        )
        self._body_reach = int(space.body.circumscribed_radius) + 3

    def refresh(self, space: ConfigurationSpace, changes: list[Box]) -> None:
        """Look at new obstacles, and forget the blocks that some changed boxes can affect."""
        self.nodes = self.nodes._replace(obstacles=space.obstacles, traffic=space.traffic)
        margin = self.moves.reach + BORDER + 1 + self._body_reach // self.pitch + 1
        for box in (field.affected_by(box) for box in changes for field in self._fields.values()):
            left, bottom, right, top = (edge // self.pitch + BORDER for edge in box)
            blocks_along = (
                slice(max(low - margin, 0) >> BLOCK_SHIFT, (high + margin >> BLOCK_SHIFT) + 1)
                for low, high in ((bottom, top), (left, right))
            )
            self.nodes.ready[tuple(blocks_along)] = False

    def near(self, points: Floats) -> NDArray[np.int64]:
        """Return [point, 4]: the nodes around (N, 2) points in cell coordinates; -1 off the map."""
        below = np.floor((points - 0.5 - self.pitch // 2) / self.pitch).astype(np.int64)
        around = below[:, None] + [(0, 0), (1, 0), (0, 1), (1, 1)]
        on_map = ((around >= 0) & (around < self._size)).all(axis=2)
        return np.where(on_map, (around + BORDER) @ (1, self.nodes.stride), -1)

    def cells_of(self, nodes: NDArray[np.int32]) -> tuple[NDArray[np.int32], ...]:
        """Like `cell_of`, for many nodes: return the rows and the columns of their cells."""
        rows_and_columns = np.divmod(nodes, self.nodes.stride)
        return tuple((index - BORDER) * self.pitch + self.pitch // 2 for index in rows_and_columns)

    def fill(self, node: int, deadline: Deadline) -> None:
        """Make ready the block of a node, and all that its moves can reach."""
        block = [index >> BLOCK_SHIFT for index in divmod(node, self.nodes.stride)[::-1]]
        low = [max((index << BLOCK_SHIFT) - self.moves.reach - BORDER, 0) for index in block]
        high = [(index + 1 << BLOCK_SHIFT) + self.moves.reach + BORDER for index in block]
        left, bottom = (max(index - BORDER, 0) for index in low)
        right, top = (
            min(index - BORDER, size) for index, size in zip(high, self._size, strict=True)
        )
        inside = self._values[bottom + BORDER : top + BORDER, left + BORDER : right + BORDER]
        pitch = self.pitch
        first = self.pitch // 2
        last = self.pitch // 2 + 1 - self.pitch
        edges = (
            left * pitch + first,
            bottom * pitch + first,
            right * pitch + last,
            top * pitch + last,
        )
        # Nothing is written until the deadline can no longer cut in, for ready blocks overlap it.
        windows = {name: field.window(*edges, deadline) for name, field in self._fields.items()}
        clearances = self._fields["clearance"]
        clearances.window(*clearances.grown(edges, self._body_reach), deadline)  # for the probes
        self._values[low[1] : high[1], low[0] : high[0]]["cost"] = np.inf
        for name, window in windows.items():
            inside[name] = window[::pitch, ::pitch]
        self.nodes.ready[block[1], block[0]] = True


@inlined
def cell_of(nodes: Nodes, node: int) -> Cell:
    """Return the (x, y) of the cell whose centre a node is."""
    row = int(np.uint32(node) // np.uint32(nodes.stride))
    column = node - row * nodes.stride
    middle = nodes.pitch // 2
    return (column - BORDER) * nodes.pitch + middle, (row - BORDER) * nodes.pitch + middle


@inlined
def is_ready(nodes: Nodes, node: int) -> bool:
    """Whether a node's block has been filled."""
    row = np.uint32(node) // np.uint32(nodes.stride)
    column = np.uint64(node - row * nodes.stride)
    return bool(nodes.ready[row >> BLOCK_SHIFT, column >> np.uint64(BLOCK_SHIFT)])


@subkernel
def spans_are_clear(nodes: Nodes, node: int, spans: Spans) -> bool:
    """Whether the cells of `spans`, placed at a node, are all on the map and free."""
    x, y = cell_of(nodes, node)
    obstacles = nodes.obstacles
    rows, columns = obstacles.values.shape
    for span in range(len(spans)):
        row = y + spans[span, 0]
        left = x + spans[span, 1]
        right = x + spans[span, 2]
        if not (0 <= row < rows and left >= 0 and right <= columns):
            return False
        inscribed = obstacles.inscribed if spans[span, 3] else NO_VALUE
        for column in range(left, right):
            value = obstacles.values[np.uint64(row), np.uint64(column)]
            if blocks(obstacles, value) | (value == inscribed):
                return False
    return True


@subkernel
def track_is_allowed(nodes: Nodes, node: int, track: Floats) -> bool:
    """Whether a move's track, placed at a node, keeps to the one-way zones."""
    x, y = cell_of(nodes, node)
    for mark in range(len(track)):
        heading = track[mark, 2], track[mark, 3]
        if opposition(nodes.traffic, x + track[mark, 0], y + track[mark, 1], heading):
            return False
    return True


@subkernel
def least_clearance(nodes: Nodes, node: int, probes: NDArray[np.int64]) -> float:
    """Return the least clearance of some cells, given by their (x, y) from a node."""
    x, y = cell_of(nodes, node)
    rows, columns = nodes.clearances.shape
    least = np.float32(np.inf)
    for probe in range(len(probes)):
        # Off the map, a negative index becomes a large one, and so reads the blocked border.
        row = min(np.uint64(y + 1 + probes[probe, 1]), np.uint64(rows - 1))
        column = min(np.uint64(x + 1 + probes[probe, 0]), np.uint64(columns - 1))
        least = min(least, nodes.clearances[row, column])
    return float(least)
