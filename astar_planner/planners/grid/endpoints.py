"""How the exact start and goal join the grid. Everything is in cell coordinates."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.obstacles import Obstacles, is_clear
from astar_planner.collision.regions import label_passable
from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import kernel
from astar_planner.core.units import Cell, Point, centre
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.free_cells import free_cells_outwards
from astar_planner.costmap.traffic import backing

_SLIDES = 8
LINK_SLACK = 2.0
"""A clear point is seldom farther than this from a free centre."""


class Link(NamedTuple):
    """An end of the path, and the free cell whose centre it reaches in a straight line."""

    point: Point
    cell: Cell


def clear_links(space: ConfigurationSpace, point: Point, deadline: Deadline) -> Iterator[Link]:
    """Yield the links of a point where the robot is clear: its own cell, then others near it."""
    own = int(point[0]), int(point[1])
    if space.field.at(*own) < math.inf and space.is_clear(point, centre(own)):
        yield Link(point, own)
    yield from first_links(space, point, lambda cell: space.is_clear(point, centre(cell)), deadline)


def nearest_link(
    space: ConfigurationSpace, goal: Point, tolerance: float, rings: Iterable[NDArray[np.int64]]
) -> Link | None:
    """Return the clear point nearest to `goal` that the first cells of some rings lead to."""
    cells: list[Cell] = []
    for ring in rings:
        cells += [(x, y) for x, y in ring[: _SLIDES - len(cells)].tolist()]
        if cells and (len(cells) == _SLIDES or not len(ring)):
            break
    links = (Link(_nearest_from(space, centre(cell), goal), cell) for cell in cells)
    best = min(links, key=lambda link: math.dist(link.point, goal), default=None)
    return best if best and math.dist(best.point, goal) <= tolerance else None


def _nearest_from(space: ConfigurationSpace, origin: Point, goal: Point) -> Point:
    reached = _slide(space.obstacles, origin, goal, space.radius)
    return origin if backing(space.traffic, origin, reached)[0] else reached


def first_links(
    space: ConfigurationSpace, point: Point, is_linked: Callable[[Cell], bool], deadline: Deadline
) -> Iterator[Link]:
    """Yield one link to each patch of free cells near `point`: a second would lead nowhere new."""
    reach = space.radius + LINK_SLACK
    left, bottom, _, _ = box = space.field.around(point, reach)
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
