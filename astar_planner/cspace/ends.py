"""How the exact start and goal join the grid. Everything is in cell coordinates."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.cspace.free_cells import free_cells_outwards
from astar_planner.cspace.obstacles import Obstacles, clearance, is_clear
from astar_planner.cspace.penetration import goes_no_deeper
from astar_planner.cspace.regions import label_passable
from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.grid import Cell, Point, centre
from astar_planner.kernels import kernel

_ESCAPE_SAMPLES_PER_CELL = 8
_SLIDES = 8
LINK_SLACK = 2.0
"""A clear point is seldom farther than this from a free centre."""


class Link(NamedTuple):
    """An end of the path, and the free cell whose centre it reaches in a straight line."""

    point: Point
    cell: Cell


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
    obstacles, body = space.obstacles, space.bare_body
    really_overlaps = space.clearance(point, point) <= body.outer

    def is_way_out(cell: Cell) -> bool:
        if not _is_escape(obstacles, point, centre(cell), space.radius):
            return False
        # Its gap only grows, but it may still brush a second obstacle as it leaves the first.
        motion = (*point, 0.0), (*centre(cell), 0.0)
        return not really_overlaps or goes_no_deeper(body, obstacles, *motion)

    return _first_links(space, point, is_way_out, deadline)


def nearest_link(
    space: Space, goal: Point, tolerance: float, rings: Iterable[NDArray[np.int64]]
) -> Link | None:
    """Return the clear point nearest to `goal` that the first cells of some rings lead to."""
    cells: list[Cell] = []
    for ring in rings:
        cells += [(x, y) for x, y in ring[: _SLIDES - len(cells)].tolist()]
        if cells and (len(cells) == _SLIDES or not len(ring)):
            break
    links = (
        Link(_slide(space.obstacles, centre(cell), goal, space.radius), cell) for cell in cells
    )
    best = min(links, key=lambda link: math.dist(link.point, goal), default=None)
    return best if best and math.dist(best.point, goal) <= tolerance else None


def _first_links(
    space: Space, point: Point, is_linked: Callable[[Cell], bool], deadline: Deadline
) -> Iterator[Link]:
    """Yield one link to each patch of free cells near `point`: a second would lead nowhere new."""
    reach = space.radius + LINK_SLACK
    left, bottom, _, _ = box = space.around(point, reach)
    patches = label_passable(space.field.window(*box, deadline), deadline)
    linked = set()
    for ring in free_cells_outwards(space, point, reach, deadline):
        for x, y in zip(*ring.T.tolist(), strict=True):
            patch = patches[y - bottom, x - left]
            if patch not in linked:
                deadline.check()
                if is_linked((x, y)):
                    linked.add(patch)
                    yield Link(point, (x, y))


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
