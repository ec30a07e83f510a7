"""The least gap between a body and the obstacles along a path. All is in cell coordinates."""

import math

import numpy as np

from astar_planner.collision.obstacles import (
    NO_VALUE,
    Obstacles,
    clearance,
    clearance_at,
    polyline_clearance,
)
from astar_planner.core.geometry import between, placed, point, row
from astar_planner.core.kernels import kernel
from astar_planner.core.units import Floats
from astar_planner.robot.body import Body

# In cells: how far a corner's track may stray from its arc.
_ACCURACY = 0.005
_FIRST_LOOKS = 16
_NO_TURN = 1e-10


def least_gap(body: Body, obstacles: Obstacles, path: Floats) -> float:
    """Return the least gap of the outline along (N, 3) poses; 0 if it touches an obstacle."""
    if not len(path):
        return math.inf
    solid = obstacles._replace(inscribed=NO_VALUE)
    # Each look reads as far as the least gap so far, so a few poses go first to make that small.
    least = math.inf
    for x, y, _ in path[:: len(path) // _FIRST_LOOKS + 1].tolist():
        least = clearance_at(solid, (x, y), least)
    least = polyline_clearance(solid, _corners_of(path), least, 0.0)
    if len(body.corners) > 1:
        least = _of_polygon(body, solid, path, least - body.inscribed_radius + body.padding)
    return max(least - body.padding, 0.0)


def _corners_of(path: Floats) -> Floats:
    """Return a path without the poses that lie straight on. One long line is quicker to measure."""
    steps = np.diff(path[:, 0] + 1j * path[:, 1])
    turns = steps[1:] * steps[:-1].conj()
    is_kept = np.ones(len(path), np.bool_)
    is_kept[1:-1] = abs(turns.imag) >= _NO_TURN * turns.real
    return path[is_kept]


@kernel
def _of_polygon(body: Body, obstacles: Obstacles, path: Floats, least: float) -> float:
    """Over a short step, the gap is least at one of its ends or along a corner's track."""
    largest_turn = math.sqrt(8 * _ACCURACY / body.circumscribed_radius)
    for index in range(len(path)):
        a = row(path, max(index - 1, 0))
        b = row(path, index)
        steps = int(abs(b[2] - a[2]) / largest_turn) + 1
        for step in range(steps):
            before = between(a, b, step / steps)
            after = between(a, b, (step + 1) / steps)
            for side in range(len(body.corners)):
                corner = placed(point(body.corners, side), after)
                track = placed(point(body.corners, side), before)
                neighbour = placed(point(body.corners, side - 1), after)
                least = clearance(obstacles, neighbour, corner, least, 0.0)
                least = clearance(obstacles, track, corner, least, 0.0)
    return least
