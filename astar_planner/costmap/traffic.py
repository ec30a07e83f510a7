"""One-way zones, as kernels read them. All is in cell coordinates."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.geometry import distance, point
from astar_planner.core.kernels import inlined, kernel
from astar_planner.core.units import Floats, Point

SLACK = 0.005
"""Radians past a right angle that still count as crossing, since people write 1.57."""
SAMPLES_PER_CELL = 2
# A path's ends join the grid, and a zone's border cuts cells, so a sound path may back this far.
LONGEST_SLIP = 2.0


class Traffic(NamedTuple):
    """Which directions hold in each cell."""

    rule_of: NDArray[np.uint16]
    """[row, column]: an index into `directions`, or 0 for none. Empty without one-way zones."""
    directions: Floats
    """[rule, k, (x, y)]: unit vectors that no travel may oppose, filled up with zeros."""


NO_TRAFFIC = Traffic(np.zeros((0, 0), np.uint16), np.zeros((1, 1, 2)))


@inlined
def is_against(traffic: Traffic, x: float, y: float, heading: Point) -> bool:
    """Whether travel along a unit vector breaks a rule at a point."""
    rows, columns = traffic.rule_of.shape
    rule = traffic.rule_of[int(y), int(x)] if 0 <= x < columns and 0 <= y < rows else 0
    for k in range(traffic.directions.shape[1] if rule else 0):
        along = traffic.directions[rule, k, 0] * heading[0]
        if along + traffic.directions[rule, k, 1] * heading[1] < -SLACK:
            return True
    return False


@kernel
def wrong_way(traffic: Traffic, a: Point, b: Point) -> float:
    """Return for how much of its length the line from a to b breaks a rule."""
    length = distance(a, b) if len(traffic.rule_of) else 0.0
    samples = math.ceil(length * SAMPLES_PER_CELL) if length > 1e-9 else 0
    dx = b[0] - a[0]
    dy = b[1] - a[1]
    total = 0.0
    for sample in range(samples):
        share = (sample + 0.5) / samples
        if is_against(traffic, a[0] + share * dx, a[1] + share * dy, (dx / length, dy / length)):
            total += length / samples
    return total


def wrong_steps(traffic: Traffic, path: Floats) -> NDArray[np.bool_]:
    """Return, for each step of a path, whether it has by then backed more than a slip."""
    is_wrong = np.zeros(max(len(path) - 1, 0), np.bool_)
    _mark_wrong_steps(traffic, path, is_wrong)
    return is_wrong


@kernel
def _mark_wrong_steps(traffic: Traffic, path: Floats, is_wrong: NDArray[np.bool_]) -> None:
    slipped = 0.0
    for step in range(len(is_wrong) if len(traffic.rule_of) else 0):
        backed = wrong_way(traffic, point(path, step), point(path, step + 1))
        slipped = slipped + backed if backed else 0.0
        is_wrong[step] = slipped > LONGEST_SLIP
