"""A cost layer that blocks the cells where a polygon fits at no heading. All is in cells.

It tests discs that lie just inside the outline, and errs towards leaving a cell free.
"""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.obstacles import Obstacles
from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import inlined, kernel
from astar_planner.core.units import Box, Floats, Point
from astar_planner.core.watch import Watch, must_stop
from astar_planner.costmap.cost_field import CostField, Costs
from astar_planner.robot.body import Body, corners_at

_HEADINGS = 96
_MOST_DISCS = 48
# What a pose elsewhere in the cell may gain over one at its centre.
_LENIENCY = 0.5
_SPARED = 3.0


class FitLayer:
    """Blocks cells of the layers below it, for one request, but none beside its `ends`."""

    def __init__(
        self, body: Body, clearances: CostField, ends: tuple[Point, Point], deadline: Deadline
    ) -> None:
        self._ends = ends
        self.reach = math.ceil(body.circumscribed_radius) + 1
        self._discs = _discs(body.corners.tobytes(), body.padding)
        self._clearances = clearances
        self._deadline = deadline

    def apply(self, obstacles: Obstacles, padded: Costs, window: Box) -> None:
        """Block cells of the window."""
        left, bottom, right, top = window
        rows, columns = np.nonzero(padded[bottom:top, left:right] < np.inf)
        cells = np.column_stack([columns + left - 1, rows + bottom - 1])
        x, y = cells[~self.fits(cells, obstacles.watch)].T
        padded[y + 1, x + 1] = np.inf

    def fits(self, cells: NDArray[np.int64], watch: Watch) -> NDArray[np.bool_]:
        """Return whether the body may fit at each (x, y), of cells that are near one another."""
        fits = np.ones(len(cells), np.bool_)
        if len(cells):
            box = *cells.min(axis=0).tolist(), *(cells.max(axis=0) + 1).tolist()
            self._clearances.window(*self._clearances.grown(box, self.reach), self._deadline)
            cells = np.ascontiguousarray(cells)
            _test(self._clearances.padded, self._discs, self.reach, cells, fits, watch)
        for end in self._ends:
            fits |= np.hypot(*(cells + 0.5 - end).T) <= _SPARED
        return fits


@functools.lru_cache(maxsize=8)
def _discs(corner_bytes: bytes, padding: float) -> Floats:
    """Return [heading, disc, (x, y, the clearance that its centre needs)]."""
    # Only a tight place needs shapely, which is slow to import.
    from shapely.geometry import Polygon

    corners = np.frombuffer(corner_bytes).reshape(-1, 2)
    reach = float(np.hypot(*corners.T).max())
    inset = max(1.5, 0.1 * reach)
    core = Polygon(corners if len(corners) > 1 else []).buffer(-inset)
    centres = []
    for part in getattr(core, "geoms", [] if core.is_empty else [core]):
        ring = part.exterior
        spacing = max(inset, core.length / _MOST_DISCS)
        centres += list(ring.simplify(inset / 4).coords)[1:]
        centres += [
            ring.interpolate(along).coords[0] for along in np.arange(0, ring.length, spacing)
        ]
    points = np.array(centres, np.float64).reshape(-1, 2)
    poses = np.zeros((_HEADINGS, 3))
    poses[:, 2] = np.arange(_HEADINGS) * math.tau / _HEADINGS
    discs = np.empty((_HEADINGS, len(points), 3))
    discs[..., :2] = corners_at(Body(points, 0.0, 0.0, 0.0), poses)
    discs[..., 2] = inset + padding - _LENIENCY - np.hypot(*points.T) * math.pi / _HEADINGS
    return discs


@kernel
def _test(
    clearances: Costs,
    discs: Floats,
    reach: int,
    cells: NDArray[np.int64],
    fits: NDArray[np.bool_],
    watch: Watch,
) -> None:
    # The heading that fitted last, and the disc that failed last, are the likeliest to do so again.
    heading = 0
    disc = 0
    count = discs.shape[1]
    for index in range(len(cells)):
        x, y = cells[index, 0] + 1, cells[index, 1] + 1
        if clearances[y, x] >= reach or must_stop(watch, 1000):
            continue
        for _ in range(_HEADINGS):
            passed = 0
            while passed < count and _is_clear(clearances, x, y, discs[heading, disc]):
                passed += 1
                disc = disc + 1 if disc + 1 < count else 0
            if passed == count:
                break
            heading = (heading + 1) % _HEADINGS
        else:
            fits[index] = False


@inlined
def _is_clear(clearances: Costs, x: int, y: int, disc: Floats) -> bool:
    column = math.floor(disc[0])
    row = math.floor(disc[1])
    u = disc[0] - column
    v = disc[1] - row
    column += x
    row += y
    if not (0 <= column < clearances.shape[1] - 1 and 0 <= row < clearances.shape[0] - 1):
        return False
    below = (1 - u) * clearances[row, column] + u * clearances[row, column + 1]
    above = (1 - u) * clearances[row + 1, column] + u * clearances[row + 1, column + 1]
    # Interpolation understates the clearance midway between two obstacles by up to half a cell.
    return bool(
        (1 - v) * below + v * above + min(max(min(u, 1 - u), min(v, 1 - v)), 0.25) >= disc[2]
    )
