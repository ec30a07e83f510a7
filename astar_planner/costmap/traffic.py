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
# Routes across a slanted zone back by up to a cell, so the lines that shorten them may too.
_LONGEST_DRIFT = 1.0
# A line that backs by more than this share of its length is not crossing.
_STEEPEST_DRIFT = 0.45


class Traffic(NamedTuple):
    """Which directions hold in each cell."""

    rule_of: NDArray[np.uint16]
    """[row, column]: an index into `directions`, or 0 for none. Empty without one-way zones."""
    directions: Floats
    """[rule, k, (x, y)]: unit vectors that no travel may oppose, filled up with zeros."""
    may_drift: NDArray[np.bool_]
    """[rule]: whether a line that crosses may back a little, as it must if all are slanted."""


NO_TRAFFIC = Traffic(np.zeros((0, 0), np.uint16), np.zeros((1, 1, 2)), np.zeros(1, np.bool_))


@inlined
def _rule_at(traffic: Traffic, x: float, y: float) -> int:
    rows, columns = traffic.rule_of.shape
    return int(traffic.rule_of[int(y), int(x)]) if 0 <= x < columns and 0 <= y < rows else 0


@inlined
def opposition(traffic: Traffic, x: float, y: float, heading: Point) -> float:
    """Return the share of travel along a unit vector that goes against a rule at a point, or 0."""
    rule = _rule_at(traffic, x, y)
    most = 0.0
    for k in range(traffic.directions.shape[1] if rule else 0):
        along = traffic.directions[rule, k, 0] * heading[0]
        most = max(most, -along - traffic.directions[rule, k, 1] * heading[1])
    return most if most > SLACK else 0.0


@kernel
def backing(traffic: Traffic, a: Point, b: Point) -> tuple[float, bool]:
    """Return how far the line from a to b backs against the rules, and whether it only drifts."""
    length = distance(a, b) if len(traffic.rule_of) else 0.0
    samples = math.ceil(length * SAMPLES_PER_CELL) if length > 1e-9 else 0
    dx = b[0] - a[0]
    dy = b[1] - a[1]
    total = 0.0
    only_drifts = True
    for sample in range(samples):
        share = (sample + 0.5) / samples
        x = a[0] + share * dx
        y = a[1] + share * dy
        against = opposition(traffic, x, y, (dx / length, dy / length))
        total += against * length / samples
        if against > (_STEEPEST_DRIFT if traffic.may_drift[_rule_at(traffic, x, y)] else 0.0):
            only_drifts = False
    return total, only_drifts


@kernel
def is_allowed(traffic: Traffic, a: Point, b: Point) -> bool:
    """Whether the line from a to b keeps to the rules."""
    backed, only_drifts = backing(traffic, a, b)
    return only_drifts and backed <= _LONGEST_DRIFT


def is_a_slip(traffic: Traffic, start: Point, goal: Point) -> bool:
    """Whether a robot has overshot its goal, but by too little to be sent all the way round."""
    is_near = math.dist(start, goal) <= LONGEST_SLIP
    return is_near and backing(traffic, start, goal)[0] > 0


def wrong_steps(traffic: Traffic, path: Floats) -> NDArray[np.bool_]:
    """Return, for each step of a path, whether it has by then backed more than a slip."""
    is_wrong = np.zeros(max(len(path) - 1, 0), np.bool_)
    if len(traffic.rule_of):
        # One line may drift into a zone, and the next one out of it.
        longest = LONGEST_SLIP + 2 * _LONGEST_DRIFT * bool(traffic.may_drift.any())
        _mark_wrong_steps(traffic, path, longest, is_wrong)
    return is_wrong


@kernel
def _mark_wrong_steps(
    traffic: Traffic, path: Floats, longest: float, is_wrong: NDArray[np.bool_]
) -> None:
    slipped = 0.0
    first = 0
    for step in range(len(is_wrong)):
        a = point(path, step)
        b = point(path, step + 1)
        backed = backing(traffic, a, b)[0]
        is_a_spin = distance(a, b) < 1e-6
        slipped += backed
        if not (backed or is_a_spin):
            slipped = 0.0
            first = step + 1
        elif step > first and is_wrong[step - 1]:
            is_wrong[step] = True
        elif slipped > longest:
            # A staircase across opposite zones backs against each in turn, but makes it up again.
            is_wrong[step] = backing(traffic, point(path, first), b)[0] > longest
