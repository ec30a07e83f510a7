"""What a search works out once for each tile: its flat cells, and its dead ends."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.kernels import inlined, kernel
from astar_planner.core.units import TILE, TILE_SHIFT, Box
from astar_planner.costmap.cost_field import CostField
from astar_planner.search.grid.dead_ends import Slopes, mark_dead_ends, new_slopes
from astar_planner.search.grid.graph import Graph


class Surveyor:
    """Makes the tiles of a field ready to be searched."""

    def __init__(self, field: CostField) -> None:
        self.field = field
        self._slopes = new_slopes()

    def survey(self, graph: Graph, tile_x: int, tile_y: int) -> None:
        """Work out one tile of the field's graph, unless that is done."""
        if not graph.surveyed[tile_y, tile_x]:
            self._work_out(graph, tile_x, tile_y)
            graph.surveyed[tile_y, tile_x] = True

    def _work_out(self, graph: Graph, tile_x: int, tile_y: int) -> None:
        field = self.field
        field.fill(tile_x, tile_y)
        left = tile_x * TILE
        bottom = tile_y * TILE
        tile = left, bottom, min(left + TILE, field.columns), min(bottom + TILE, field.rows)
        _survey(graph, tile, self._slopes)


@kernel
def _survey(graph: Graph, tile: Box, slopes: Slopes) -> None:
    left, bottom, right, top = tile
    width = right - left
    flat = graph.flat[bottom >> TILE_SHIFT, left >> TILE_SHIFT]
    for row in range(TILE):
        first = (bottom + row + 1) * graph.stride + left + 1
        bits = np.uint64(0)
        if bottom + row < top:
            bits = _like_their_neighbours(graph.costs, first, width, graph.stride)
            if len(graph.one_way):
                bits &= _like_their_neighbours(graph.one_way, first, width, graph.stride)
        flat[0, row] = bits
    _transpose(flat[0], flat[1])
    mark_dead_ends(graph, tile, slopes)


@inlined
def _like_their_neighbours(
    values: NDArray[np.generic], first: int, count: int, stride: int
) -> np.uint64:
    """Return a bit for each of some cells in a row, set if it equals its eight neighbours."""
    bits = np.uint64(0)
    for column in range(count):
        value = values[np.uint64(first + column)]
        same = True
        for dy in (-stride, 0, stride):
            for dx in range(-1, 2):
                same &= values[np.uint64(first + column + dx + dy)] == value
        bits |= np.uint64(same) << np.uint64(column)
    return bits


@inlined
def _transpose(rows: NDArray[np.uint64], columns: NDArray[np.uint64]) -> None:
    for column in range(TILE):
        bits = np.uint64(0)
        for row in range(TILE):
            bits |= (rows[row] >> np.uint64(column) & np.uint64(1)) << np.uint64(row)
        columns[column] = bits
