"""How the exact start and goal join the grid. Everything is in cell coordinates."""

import math
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from astar_planner.cspace.obstacles import UNKNOWN_BYTE, Obstacles, clearance, is_clear
from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.grid import Cell, Point
from astar_planner.kernels import kernel

_ESCAPE_SAMPLES_PER_CELL = 8
_SLIDES_PER_PATCH = 8
# A clear point is seldom farther than this from a free centre.
_LINK_SLACK = 2.0


class Link(NamedTuple):
    """An end of the path, and the free cell whose centre it reaches in a straight line."""

    point: Point
    cell: Cell


def centre(cell: Cell) -> Point:
    """Return the middle of a cell."""
    return cell[0] + 0.5, cell[1] + 0.5


def clear_links(space: Space, point: Point, deadline: Deadline) -> Iterator[Link]:
    """Yield the links of a point where the robot is clear: its own cell, then others near it."""
    own = int(point[0]), int(point[1])
    if space.field.at(*own) < math.inf and space.is_clear(point, centre(own)):
        yield Link(point, own)
    yield from _first_links(
        space, point, lambda cell: space.is_clear(point, centre(cell)), deadline
    )


def escape_links(space: Space, point: Point, deadline: Deadline) -> Iterator[Link]:
    """Yield the ways out for a robot that overlaps an obstacle, shortest first."""
    return _first_links(
        space,
        point,
        lambda cell: _is_escape(space.obstacles, point, centre(cell), space.radius),
        deadline,
    )


def nearby_links(space: Space, goal: Point, tolerance: float, deadline: Deadline) -> Iterator[Link]:
    """Yield the nearest clear point of each patch of free cells around `goal`, nearest first."""
    for tried, circle in _rings(space, tolerance):
        links = []
        for patch in _free_patches(space, goal, circle + _LINK_SLACK, deadline):
            slides = (
                Link(_slide(space.obstacles, centre(cell), goal, space.radius), cell)
                for cell in islice(patch, _SLIDES_PER_PATCH)
            )
            links.append(min((math.dist(link.point, goal), link) for link in slides))
        yield from (link for offset, link in sorted(links) if tried < offset <= circle)


def free_cells_outwards(
    space: Space, point: Point, reach: float, deadline: Deadline
) -> Iterator[Cell]:
    """Yield the free cells whose centres are within `reach` of a point, nearest first."""
    for tried, circle in _rings(space, reach):
        cells = chain.from_iterable(_free_patches(space, point, circle, deadline))
        by_distance = sorted((math.dist(centre(cell), point), cell) for cell in cells)
        yield from (cell for distance, cell in by_distance if distance > tried)


def _rings(space: Space, reach: float) -> Iterator[tuple[float, float]]:
    """Yield inner and outer radii that double, so that a long reach is paid for only if used."""
    reach = min(reach, math.hypot(space.field.rows, space.field.columns))
    inner, outer = -1.0, min(16.0, reach)
    while inner < reach:
        yield inner, outer
        inner, outer = outer, min(2 * outer, reach)


def unknown_under(space: Space, point: Point) -> NDArray[np.int64]:
    """Return the (x, y) of the unknown cells that block a round robot at a point."""
    left, bottom, right, top = space.around(point, space.radius)
    y, x = np.ogrid[bottom:top, left:right]
    gap_x, gap_y = (
        np.maximum(abs(v + 0.5 - p) - 0.5, 0) for v, p in zip((x, y), point, strict=True)
    )
    unknown = space.obstacles.values[bottom:top, left:right] == UNKNOWN_BYTE
    under = unknown & (np.hypot(gap_x, gap_y) < space.radius + 1e-9)
    cells = np.argwhere(under.T & (space.obstacles.highest == UNKNOWN_BYTE))
    cells += np.array([left, bottom])
    return cells


def _first_links(
    space: Space, point: Point, is_linked: Callable[[Cell], bool], deadline: Deadline
) -> Iterator[Link]:
    """Yield one link to each patch near `point`: a second would lead nowhere new."""
    for patch in _free_patches(space, point, space.radius + _LINK_SLACK, deadline):
        for cell in patch:
            deadline.check()
            if is_linked(cell):
                yield Link(point, cell)
                break


def _free_patches(
    space: Space, point: Point, reach: float, deadline: Deadline
) -> Iterator[Iterator[Cell]]:
    """Yield the connected patches of free cells within `reach`; patches and cells nearest first."""
    left, bottom, right, top = space.around(point, reach)
    rows, columns = np.ogrid[bottom:top, left:right]
    distance = np.hypot(columns + 0.5 - point[0], rows + 0.5 - point[1])
    free = (space.field.window(left, bottom, right, top, deadline) < np.inf) & (distance <= reach)
    y, x = np.nonzero(free)
    labels, distance = ndimage.label(free)[0][free], distance[free]
    order = np.lexsort((distance, labels))
    patches = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else []
    for patch in sorted(patches, key=lambda patch: distance[patch[0]]):
        deadline.check()
        yield ((int(x[i]) + left, int(y[i]) + bottom) for i in patch)


@kernel
def _slide(obstacles: Obstacles, origin: Point, target: Point, radius: float) -> Point:
    """Return the farthest point that the robot reaches from `origin` straight towards `target`."""
    if is_clear(obstacles, origin, target, radius):
        return target
    reached = origin
    for _ in range(12):
        middle = (reached[0] + target[0]) / 2, (reached[1] + target[1]) / 2
        if is_clear(obstacles, reached, middle, radius):
            reached = middle
        else:
            target = middle
    return reached


@kernel
def _is_escape(obstacles: Obstacles, start: Point, end: Point, radius: float) -> bool:
    """Whether the overlap only shrinks on the way, ends within `radius` + 1, and stays away."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    length = math.hypot(dx, dy)
    samples = int(length * _ESCAPE_SAMPLES_PER_CELL) + 1
    before, room = start, clearance(obstacles, start, start, radius, 0.0)
    for sample in range(1, samples + 1):
        share = sample / samples
        point = start[0] + share * dx, start[1] + share * dy
        if share * length > radius + 1 or room == 0:
            return False
        if clearance(obstacles, before, point, radius, 0.0) < room - 1e-9:
            return False
        before, room = point, clearance(obstacles, point, point, radius, 0.0)
        if room >= radius:
            return is_clear(obstacles, point, end, radius)
    return False
