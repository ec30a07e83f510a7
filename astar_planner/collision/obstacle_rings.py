"""A union-find structure that notices when joined obstacles close a ring between two places.

A ring parts two places when rays going from them towards +x cross it an odd number of times in
all. So each obstacle carries the parity of the links that lead from it to the root of its set.
Everything is in cell coordinates, and a cell is an index into the flattened grid.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.geometry import crosses_ray
from astar_planner.core.kernels import allocating_kernel, inlined, kernel, subkernel
from astar_planner.core.units import Point
from astar_planner.core.watch import Watch, must_stop

Cells = NDArray[np.int32]
_CORNER = 2
_EMPTY = 0
_MIXED = -1


class Forest(NamedTuple):
    """The obstacles that have a free side."""

    rim: Cells
    kinds: NDArray[np.uint8]
    """For each cell: along how many axes it is an obstacle with a free side."""
    parents: Cells
    parities: NDArray[np.bool_]
    columns: int
    ends: tuple[Point, Point]


def forest_of(free: NDArray[np.bool_], ends: tuple[Point, Point], watch: Watch) -> Forest:
    """Return each obstacle on its own. The outermost cells of the grid are left out."""
    size = free.size
    forest = Forest(
        rim=np.empty(size, np.int32),
        kinds=np.zeros(size, np.uint8),
        parents=np.empty(size, np.int32),
        parities=np.zeros(size, np.bool_),
        columns=free.shape[1],
        ends=ends,
    )
    return forest._replace(rim=forest.rim[: _find_rim(free, forest, watch)])


@kernel
def _find_rim(free: NDArray[np.bool_], forest: Forest, watch: Watch) -> int:
    count = 0
    for y in range(1, len(free) - 1):
        if must_stop(watch, 4 * forest.columns):
            break
        below = free[y - 1]
        level = free[y]
        above = free[y + 1]
        for x in range(1, forest.columns - 1):
            if not level[np.uint64(x)]:
                kind = int(level[x - 1] | level[x + 1]) + int(below[x] | above[x])
                if kind:
                    cell = y * forest.columns + x
                    forest.kinds[cell] = kind
                    forest.parents[cell] = cell
                    forest.rim[count] = cell
                    count += 1
    return count


@kernel
def join(
    forest: Forest, sources: Cells, offsets: NDArray[np.int64], watch: Watch
) -> tuple[int, int]:
    """Join obstacles until a ring parts the ends; return the offset and cell that did, or -1."""
    for offset in range(len(offsets)):
        dx, dy = offsets[offset, 0], offsets[offset, 1]
        for source in sources:
            if must_stop(watch, 10):
                return -1, -1
            other = source + dy * forest.columns + dx
            if not (0 <= other < len(forest.kinds) and forest.kinds[other]):
                continue
            if not 0 <= source % forest.columns + dx < forest.columns:
                continue
            root, other_root, parity = _compare(forest, source, other)
            if root != other_root:
                forest.parents[other_root] = root
                forest.parities[other_root] = parity
            elif parity:
                return offset, source
    return -1, -1


@allocating_kernel
def unsettled(forest: Forest, reach: int, watch: Watch) -> Cells:
    """Return the rim cells from which a link of up to `reach` along each axis may matter.

    Squares that do not touch are nearest where one of them has an outer corner. And a link adds
    nothing where all obstacles around are in one set already, unless an end lies among them.
    """
    side = max(reach, 8)
    rows = len(forest.kinds) // forest.columns
    # Each block of side x side cells holds one cell that all its others agree with, if any does.
    blocks = np.zeros((rows // side + 3, forest.columns // side + 3), np.int32)
    for x, y in forest.ends:
        blocks[int(y) // side + 1, int(x) // side + 1] = _MIXED
    for cell in forest.rim:
        if must_stop(watch, 30):
            return forest.rim
        row, column = _block_of(forest, cell, side)
        if blocks[row, column] == _EMPTY:
            blocks[row, column] = cell
        elif not _agree(forest, cell, blocks[row, column]):
            blocks[row, column] = _MIXED
    kept = np.empty(len(forest.rim), np.int32)
    count = 0
    for cell in forest.rim:
        if must_stop(watch, 200):
            return forest.rim
        row, column = _block_of(forest, cell, side)
        is_settled = True
        for beside in range(9 if forest.kinds[cell] == _CORNER else 0):
            other = blocks[row - 1 + beside // 3, column - 1 + beside % 3]
            is_settled = is_settled and _agree(forest, cell, other)
        if not is_settled:
            kept[count] = cell
            count += 1
    return kept[:count]


@inlined
def _block_of(forest: Forest, cell: int, side: int) -> tuple[int, int]:
    return cell // forest.columns // side + 1, cell % forest.columns // side + 1


@subkernel
def _agree(forest: Forest, cell: int, block: int) -> bool:
    """Whether a link from a cell to the one that a block holds would change nothing."""
    if block <= _EMPTY:
        return block == _EMPTY
    root, other_root, parity = _compare(forest, cell, block)
    return root == other_root and not parity


@inlined
def _compare(forest: Forest, cell: int, other: int) -> tuple[int, int, bool]:
    """Return two cells' roots, and the parity between those by way of a link between the cells."""
    root, parity = _root(forest, cell)
    other_root, other_parity = _root(forest, other)
    y, x = divmod(cell, forest.columns)
    other_y, other_x = divmod(other, forest.columns)
    crosses = _link_crosses(x, y, other_x - x, other_y - y, forest.ends)
    return root, other_root, parity ^ other_parity ^ crosses


@inlined
def _link_crosses(x: int, y: int, dx: int, dy: int, ends: tuple[Point, Point]) -> bool:
    """Return the parity of a link from centre to centre by way of the squares' nearest points."""
    out_x, out_y = 0.5 * np.sign(dx), 0.5 * np.sign(dy)
    first = (x + 0.5, y + 0.5)
    last = (x + dx + 0.5, y + dy + 0.5)
    link = first, (first[0] + out_x, first[1] + out_y), (last[0] - out_x, last[1] - out_y), last
    odd = False
    for end in ends:
        for leg in range(3):
            odd ^= crosses_ray(link[leg], link[leg + 1], end)
    return odd


@inlined
def _root(forest: Forest, start: int) -> tuple[int, bool]:
    parents = forest.parents
    parities = forest.parities
    cell = np.int32(start)
    parity = False
    while parents[cell] != cell:
        parent = parents[cell]
        parities[cell] ^= parities[parent]
        parents[cell] = parents[parent]
        parity ^= parities[cell]
        cell = parents[cell]
    return int(cell), parity
