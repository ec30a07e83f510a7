"""Connected-component labelling of free cells, by union-find over their runs along each row."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import inlined, kernel
from astar_planner.core.watch import Watch, must_stop, watching

Labels = NDArray[np.int32]


def label_regions(free: NDArray[np.bool_], deadline: Deadline) -> Labels:
    """Return [row, column]: a number from 1 up that cells joined by their sides share, or 0.

    Unlike scipy's labelling, it can be interrupted.
    """
    labels = np.zeros(free.size, np.int32)
    with watching(deadline) as watch:
        _label(free.ravel(), free.shape[1], labels, watch)
    return labels.reshape(free.shape)


def label_passable(costs: NDArray[np.float32], deadline: Deadline) -> Labels:
    """Return `label_regions` of the cells whose costs are finite."""
    free = np.empty(costs.shape, np.bool_)
    for rows in deadline.slices(*costs.shape):
        np.less(costs[rows], np.inf, out=free[rows])
    return label_regions(free, deadline)


@kernel
def _label(free: NDArray[np.bool_], columns: int, labels: Labels, watch: Watch) -> None:
    # At first a free cell holds 1 more than the index of its parent, which is no later than itself.
    for first in range(0, len(free), columns):
        if must_stop(watch, 2 * columns):
            return
        run = -1
        was_joined = False
        for cell in range(first, first + columns):
            if not free[np.uint64(cell)]:
                run = -1
                was_joined = False
                continue
            if run < 0:
                run = cell
            labels[np.uint64(cell)] = run + 1
            is_joined = first > 0 and free[np.uint64(cell - columns)]
            if is_joined and not was_joined:
                here = _root(labels, run)
                below = _root(labels, cell - columns)
                labels[max(here, below)] = min(here, below) + 1
            was_joined = is_joined
    count = 0
    for first in range(0, len(free), columns):
        if must_stop(watch, 2 * columns):
            return
        for cell in range(first, first + columns):
            parent = labels[np.uint64(cell)] - 1
            if parent == cell:
                count += 1
                labels[np.uint64(cell)] = count
            elif parent >= 0:
                labels[np.uint64(cell)] = labels[np.uint64(parent)]


@inlined
def _root(labels: Labels, cell: int) -> int:
    while labels[cell] - 1 != cell:
        labels[cell] = labels[labels[cell] - 1]
        cell = labels[cell] - 1
    return cell
