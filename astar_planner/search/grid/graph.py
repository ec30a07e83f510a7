"""A cost field as a graph, in the form that kernels read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.boxes import NOWHERE
from astar_planner.core.kernels import inlined
from astar_planner.core.units import TILE, Box, Cell
from astar_planner.costmap.cost_field import CostField, Costs


class Graph(NamedTuple):
    """A cell is an index into the flattened padded costs."""

    costs: Costs
    stride: int
    surveyed: NDArray[np.bool_]
    flat: NDArray[np.uint64]
    """[tile row, tile column, axis, line]: a bit for each cell along a row (axis 0) or a column
    (axis 1) of the tile, set if the cell is like its eight neighbours."""
    dead_ends: NDArray[np.uint8]
    """[tile row, tile column, cell of the tile]: the moves that lead no way out of the tile."""
    one_way: NDArray[np.uint8]
    diagonal: bool
    cheapest: float
    landmarks: NDArray[np.float32]
    backwards: bool = False
    """Whether each move stands for the opposite one, as in a search from the goal."""
    cheapened: Box = NOWHERE
    """A box around every cell that has become cheaper since the landmarks were measured."""
    past_cheapened: float = 0.0
    """No way from that box to the present goal costs less."""


def graph_of(field: CostField, diagonal: bool) -> Graph:
    """Return a graph that shares the field's arrays, and has no landmarks yet."""
    return Graph(
        costs=field.padded.ravel(),
        stride=field.columns + 2,
        surveyed=field.surveyed,
        flat=np.zeros((*field.ready.shape, 2, TILE), np.uint64),
        dead_ends=np.zeros((*field.ready.shape, TILE * TILE), np.uint8),
        one_way=field.one_way.ravel(),
        diagonal=diagonal,
        cheapest=field.cheapest,
        landmarks=np.empty((field.padded.size, 0), np.float32),
    )


def index_of(graph: Graph, position: Cell) -> int:
    """Return the cell at an (x, y)."""
    return (position[1] + 1) * graph.stride + position[0] + 1


@inlined
def position_of(graph: Graph, cell: int) -> Cell:
    """Return the (x, y) of a cell."""
    row = int(np.uint32(cell) // np.uint32(graph.stride))
    return cell - row * graph.stride - 1, row - 1
