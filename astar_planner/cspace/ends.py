"""How the exact start and goal join the grid. Everything is in cell coordinates."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from astar_planner.cspace.free_cells import free_patches, rings
from astar_planner.cspace.obstacles import Obstacles, clearance, is_clear
from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.grid import Cell, Point, centre
from astar_planner.kernels import kernel

_ESCAPE_SAMPLES_PER_CELL = 8
_SLIDES_PER_PATCH = 8
# A clear point is seldom farther than this from a free centre.
_LINK_SLACK = 2.0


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
    return _first_links(
        space,
        point,
        lambda cell: _is_escape(space.obstacles, point, centre(cell), space.radius),
        deadline,
    )


def nearby_links(space: Space, goal: Point, tolerance: float, deadline: Deadline) -> Iterator[Link]:
    """Yield the nearest clear point of each patch of free cells around `goal`, nearest first."""
    for tried, circle in rings(space, tolerance):
        links = []
        for patch in free_patches(space, goal, circle + _LINK_SLACK, deadline):
            slides = (
                Link(_slide(space.obstacles, centre(cell), goal, space.radius), cell)
                for cell in islice(patch, _SLIDES_PER_PATCH)
            )
            links.append(min((math.dist(link.point, goal), link) for link in slides))
        yield from (link for offset, link in sorted(links) if tried < offset <= circle)


def _first_links(
    space: Space, point: Point, is_linked: Callable[[Cell], bool], deadline: Deadline
) -> Iterator[Link]:
    """Yield one link to each patch near `point`: a second would lead nowhere new."""
    for patch in free_patches(space, point, space.radius + _LINK_SLACK, deadline):
        for cell in patch:
            deadline.check()
            if is_linked(cell):
                yield Link(point, cell)
                break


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
