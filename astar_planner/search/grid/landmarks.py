"""ALT landmarks: the distance between every cell and a few far-flung cells of its region.

Here a step costs the cheaper of its two cells. That is never more than the true cost, and is the
same in both directions, so a landmark helps whether it lies behind the start or beyond the goal.
"""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import inlined, kernel, trailing_zeros
from astar_planner.core.units import Floats
from astar_planner.search.grid.graph import Graph
from astar_planner.search.grid.moves import STEP_LENGTH, STEP_X, STEP_Y
from astar_planner.search.grid.successors import legal_moves
from astar_planner.search.queue import EMPTY, Queue, is_full, new_queue, pop, push, reset, with_room
from astar_planner.search.slices import FINISHED, NEEDS_ROOM, PAUSED, SLICE

MOST_LANDMARKS = 8
MEMORY_BUDGET = 1 << 30
"""Bytes. A map too large for all the tables gets as many as fit."""
_MOST_REGIONS = 1000
# In cheapest steps. Beyond it a 32-bit distance would be rounded by much of a step, and so rough a
# heuristic reopens cells again and again. A capped distance still gives a lower bound.
_FARTHEST = 2.0**19


def fits_the_budget(cells: int, landmarks: int) -> bool:
    """Whether so many tables may be kept."""
    return 4 * cells * landmarks <= MEMORY_BUDGET


def landmark_tables(
    graph: Graph, regions: NDArray[np.int32], deadline: Deadline
) -> NDArray[np.float32]:
    """Return [cell, k]: the distance from `cell` to the k-th landmark of its region, or 0.

    `regions` labels the connected cells from 1 up. Each landmark is the cell farthest from the
    earlier ones, which spreads them round the rim.
    """
    cells = len(graph.costs)
    tables = np.zeros((cells, min(MOST_LANDMARKS, MEMORY_BUDGET // (4 * cells))), np.float32)
    count = max(int(regions[part].max()) for part in deadline.slices(cells))
    sizes = np.zeros(count + 1, np.int64)
    for part in deadline.slices(cells):
        _count(regions[part], sizes)
    largest = np.empty(0, np.int64)
    for part in deadline.slices(count):
        labels = np.concatenate([largest, np.arange(part.start, part.stop) + 1])
        largest = labels[np.argsort(-sizes[labels], kind="stable")[:_MOST_REGIONS]]
    farthest = np.zeros(len(sizes), np.int64)
    distances = np.empty(cells)
    for landmark in range(tables.shape[1]):
        record = np.full(len(sizes), -1, np.float32)
        for part in deadline.slices(cells):
            _find_farthest(regions[part], tables[part], landmark, part.start, farthest, record)
            distances[part] = np.inf
        _sweep(graph, farthest[largest], distances, deadline)
        for part in deadline.slices(cells):
            _store(distances[part], tables[part], landmark, _FARTHEST * graph.cheapest)
    return tables


def _sweep(graph: Graph, targets: NDArray[np.int64], distances: Floats, deadline: Deadline) -> None:
    queue = new_queue()
    _seed(graph, targets, distances, queue)
    while (status := _spread(graph, distances, queue)) != FINISHED:
        deadline.check()
        if status == NEEDS_ROOM:
            queue = with_room(queue, deadline)


@kernel
def _seed(graph: Graph, targets: NDArray[np.int64], distances: Floats, queue: Queue) -> None:
    # No step is cheaper than a bucket is wide, so the order within a bucket cannot matter.
    reset(queue, 0.0, graph.cheapest)
    for target in targets:
        distances[target] = 0.0
        push(queue, target, 0.0, exact=False)


@kernel
def _spread(graph: Graph, distances: Floats, queue: Queue) -> int:
    """Run a slice of Dijkstra's search. A settled cell's sign bit is set."""
    for _ in range(SLICE):
        if is_full(queue):
            return NEEDS_ROOM
        cell = pop(queue, np.inf)
        if cell == EMPTY:
            return FINISHED
        distance = distances[np.uint64(cell)]
        if np.signbit(distance):
            continue
        distances[np.uint64(cell)] = -distance
        better = 0
        for move in range(8):
            neighbour, total = _step(graph, cell, distance, move)
            better |= int(total < distances[np.uint64(neighbour)]) << move
        moves = better & legal_moves(graph.costs, cell, graph.stride, graph.diagonal)
        while moves:
            neighbour, total = _step(graph, cell, distance, trailing_zeros(moves) & 7)
            moves &= moves - 1
            distances[np.uint64(neighbour)] = total
            push(queue, neighbour, total, exact=False)
    return PAUSED


@inlined
def _step(graph: Graph, cell: int, distance: float, move: int) -> tuple[int, float]:
    neighbour = cell + STEP_X[move] + STEP_Y[move] * graph.stride
    cost = min(graph.costs[np.uint64(cell)], graph.costs[np.uint64(neighbour)])
    return neighbour, distance + STEP_LENGTH[move] * cost


@kernel
def _count(regions: NDArray[np.int32], sizes: NDArray[np.int64]) -> None:
    # Unlike numpy's bincount, this makes no 64-bit copy of the labels and releases the GIL.
    for region in regions:
        sizes[region] += 1


@kernel
def _find_farthest(
    regions: NDArray[np.int32],
    tables: NDArray[np.float32],
    known: int,
    first_cell: int,
    farthest: NDArray[np.int64],
    record: NDArray[np.float32],
) -> None:
    for cell, region in enumerate(regions):
        if region:
            nearest = np.float32(np.inf)
            for landmark in range(known):
                nearest = min(nearest, tables[cell, landmark])
            if nearest > record[region]:
                record[region] = nearest
                farthest[region] = first_cell + cell


@kernel
def _store(distances: Floats, tables: NDArray[np.float32], landmark: int, cap: float) -> None:
    for cell, distance in enumerate(distances):
        if distance < 0:
            tables[cell, landmark] = min(-distance, cap)
