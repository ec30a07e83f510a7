"""Motions that a robot can drive, and their prices. Lengths are in cells and angles in radians.

A motion is a row (length, turn, slide): the robot travels `length`, negative in reverse, in a
direction `slide` to the left of its heading, while that heading changes evenly by `turn`. So it is
a line, an arc, a slide or a turn on the spot.
"""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.config import PlannerConfig
from astar_planner.geometry import put, row
from astar_planner.grid import Floats, Pose
from astar_planner.kernels import allocating_kernel, inlined, kernel
from astar_planner.robot.body import Body

LARGEST_TURN = 0.09
"""The most that the heading changes from one pose of a path to the next."""
REVERSE_FACTOR = 2.0
SIDEWAYS_EXTRA = 0.5
_NO_LENGTH = 1e-7
# An arc that needs more poses than this to a spacing does not set the step of its neighbours.
_MOST_CROWDING = 4
_LEAST_ARC_METRES = 0.6


class Drive(NamedTuple):
    """What a robot can do, and what it would rather not."""

    turns_on_the_spot: bool
    slides: bool
    reverses: bool
    radius: float
    """Of a car's tightest arc, or of the arcs with which others round their corners."""
    spin_price: float
    """For each radian of turning on the spot."""
    cusp_price: float
    """For each change between forwards and reverse."""


def drive_of(config: PlannerConfig, body: Body, resolution: float) -> Drive:
    """Return the drive on a map whose cells are `resolution` metres wide."""
    if config.motion_model == "ackermann":
        radius = config.minimum_turning_radius / resolution
        return Drive(False, False, config.allow_reverse, radius, 0.0, radius)
    radius = max(body.outer, _LEAST_ARC_METRES / resolution)
    slides = config.motion_model == "omni"
    return Drive(True, slides, config.allow_reverse, radius, max(body.outer / 2, 0.5), 0.0)


@inlined
def gear_of(motion: Pose) -> int:
    """Return 1 forwards, -1 in reverse and 0 on the spot."""
    return int(motion[0] > _NO_LENGTH) - int(motion[0] < -_NO_LENGTH)


@kernel
def moved(pose: Pose, motion: Pose, share: float) -> Pose:
    """Return the pose after a share of a motion."""
    length, turn = motion[0] * share, motion[1] * share
    chord = length * math.sin(turn / 2) / (turn / 2) if abs(turn) > 1e-9 else length
    direction = pose[2] + motion[2] + turn / 2
    x, y = pose[0] + chord * math.cos(direction), pose[1] + chord * math.sin(direction)
    return x, y, pose[2] + turn


@kernel
def pace(motion: Pose) -> float:
    """Return the factor on the cost of the floor that a motion crosses."""
    backwards = motion[0] * math.cos(motion[2]) < -_NO_LENGTH
    return (REVERSE_FACTOR if backwards else 1.0) + SIDEWAYS_EXTRA * abs(math.sin(motion[2]))


@kernel
def surcharge(drive: Drive, motions: Floats, gear_before: int, gear_after: int) -> float:
    """Return the price of spins and of cusps, those at the two ends included."""
    total, gear = 0.0, gear_before
    for index in range(len(motions)):
        next_gear = gear_of(row(motions, index))
        if next_gear == 0:
            total += drive.spin_price * abs(motions[index, 1])
        else:
            total += drive.cusp_price * (gear * next_gear < 0)
            gear = next_gear
    return total + drive.cusp_price * (gear * gear_after < 0)


@allocating_kernel
def sample(start: Pose, motions: Floats, spacing: float, evenly: bool) -> Floats:
    """Return (N, 3) poses along motions, at most `spacing` and `LARGEST_TURN` apart.

    Every cusp and corner is a pose. So is the end of every motion, unless spreading `evenly`.
    """
    by_length = np.abs(motions[:, 0]).sum() / spacing * (_MOST_CROWDING if evenly else 1)
    by_turn = np.abs(motions[:, 1]).sum() / LARGEST_TURN
    poses = np.empty((int(by_length + by_turn) + 2 * len(motions) + 2, 3))
    put(poses, 0, start)
    count, first = 1, 0
    while first < len(motions):
        last = first + 1
        while evenly and last < len(motions):
            if not _flows(row(motions, first), row(motions, last), spacing):
                break
            last += 1
        count += _sample_run(motions[first:last], spacing, poses[count - 1 :])
        first = last
    return poses[:count]


@inlined
def _longest_step(motion: Pose) -> float:
    is_arc = gear_of(motion) != 0 and abs(motion[1]) > 1e-9
    return LARGEST_TURN * abs(motion[0] / motion[1]) if is_arc else np.inf


@inlined
def _flows(first: Pose, later: Pose, spacing: float) -> bool:
    """Whether a motion carries on the way that an earlier one went, or does nothing."""
    if min(_longest_step(first), _longest_step(later)) * _MOST_CROWDING < spacing:
        return False
    if gear_of(later) == 0:
        return abs(later[1]) < 1e-9
    return gear_of(first) == gear_of(later) and abs(first[2] - later[2]) < 1e-9


@kernel
def _sample_run(run: Floats, spacing: float, poses: Floats) -> int:
    """Write even steps after `poses[0]`, and return how many."""
    measure = 1 if gear_of(row(run, 0)) == 0 else 0  # a spin is measured by its angle
    total, step = 0.0, LARGEST_TURN if measure else spacing
    for index in range(len(run)):
        total += abs(run[index, measure])
        step = min(step, _longest_step(row(run, index)))
    steps = max(1, math.ceil(total / step)) if total > 1e-9 else 0
    pose, index, behind = row(poses, 0), 0, 0.0
    for count in range(1, steps + 1):
        target = total * count / steps
        while index < len(run) - 1 and behind + abs(run[index, measure]) < target:
            pose = moved(pose, row(run, index), 1.0)
            behind, index = behind + abs(run[index, measure]), index + 1
        share = min(1.0, (target - behind) / max(abs(run[index, measure]), 1e-300))
        put(poses, count, moved(pose, row(run, index), share))
    return steps
