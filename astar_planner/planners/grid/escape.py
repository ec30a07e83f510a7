"""The straight way out for a round robot that overlaps an obstacle. All is in cell coordinates."""

import math
from collections.abc import Iterator

from astar_planner.collision.obstacles import Obstacles, clearance, is_clear
from astar_planner.collision.penetration import goes_no_deeper
from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import kernel
from astar_planner.core.units import Cell, Point, centre
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.planners.grid.endpoints import Link, first_links

_SAMPLES_PER_CELL = 8


def escape_links(space: ConfigurationSpace, point: Point, deadline: Deadline) -> Iterator[Link]:
    """Yield the ways out for a robot that overlaps an obstacle, shortest first."""
    obstacles = space.obstacles
    body = space.bare_body
    really_overlaps = space.clearance(point, point) <= body.circumscribed_radius

    def is_way_out(cell: Cell) -> bool:
        if not _is_escape(obstacles, point, centre(cell), space.radius):
            return False
        # Its gap only grows, but it may still brush a second obstacle as it leaves the first.
        motion = (*point, 0.0), (*centre(cell), 0.0)
        return not really_overlaps or goes_no_deeper(body, obstacles, *motion)

    return first_links(space, point, is_way_out, deadline)


@kernel
def _is_escape(obstacles: Obstacles, start: Point, end: Point, radius: float) -> bool:
    """Whether the overlap only shrinks on the way, ends within `radius` + 1, and stays away."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    length = math.hypot(dx, dy)
    samples = int(length * _SAMPLES_PER_CELL) + 1
    before = start
    gap = clearance(obstacles, start, start, radius, 0.0)
    for sample in range(1, samples + 1):
        share = sample / samples
        point = start[0] + share * dx, start[1] + share * dy
        if share * length > radius + 1 or gap == 0:
            return False
        if clearance(obstacles, before, point, radius, 0.0) < gap - 1e-9:
            return False
        before = point
        gap = clearance(obstacles, point, point, radius, 0.0)
        if gap >= radius:
            return is_clear(obstacles, point, end, radius)
    return False
