"""Motions that a robot can drive, and their prices. Lengths are in cells and angles in radians.

Several motions are the rows of an (N, 3) array, with the fields of `Motion` as its columns.
"""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.cell_config import CellConfig
from astar_planner.core.geometry import put, row
from astar_planner.core.kernels import allocating_kernel, inlined, kernel, subkernel
from astar_planner.core.units import Floats, Point, Pose
from astar_planner.robot.body import Body

LARGEST_TURN = 0.09
"""The most that the heading changes from one pose of a path to the next, on the move."""
LARGEST_SPIN = 3.0
"""The same on the spot. The robot turns the short way, so it must be clearly under pi."""
REVERSE_FACTOR = 2.0
SIDEWAYS_EXTRA = 0.5
_NO_LENGTH = 1e-7
# An arc that needs more poses than this to a spacing does not set the step of its neighbours.
_MOST_CROWDING = 4


class Motion(NamedTuple):
    """A line, an arc, a slide or a turn on the spot."""

    length: float
    """Negative in reverse."""
    turn: float
    """The change of heading, which is even along the way."""
    slide: float
    """How far to the left of the heading the robot travels."""


class MotionSequence(NamedTuple):
    """A pose, and (N, 3) motions from it."""

    start: Pose
    motions: Floats


class MotionModel(NamedTuple):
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


def motion_model_of(config: CellConfig, body: Body) -> MotionModel:
    """Return the robot's motion model."""
    settings = config.settings
    is_a_car = settings.motion_model == "ackermann"
    reach = body.circumscribed_radius
    return MotionModel(
        turns_on_the_spot=not is_a_car,
        slides=settings.motion_model == "omni",
        reverses=settings.allow_reverse,
        radius=config.turning_radius if is_a_car else max(reach, config.least_arc),
        spin_price=0.0 if is_a_car else max(reach / 2, 0.5),
        cusp_price=config.turning_radius if is_a_car else 0.0,
    )


@inlined
def motion_at(motions: Floats, index: int) -> Motion:
    """Return one of an array's motions."""
    return Motion(motions[index, 0], motions[index, 1], motions[index, 2])


@inlined
def gear_of(motion: Motion) -> int:
    """Return 1 forwards, -1 in reverse and 0 on the spot."""
    return int(motion.length > _NO_LENGTH) - int(motion.length < -_NO_LENGTH)


@kernel
def moved(pose: Pose, motion: Motion, share: float) -> Pose:
    """Return the pose after a share of a motion."""
    length = motion.length * share
    turn = motion.turn * share
    chord = length * math.sin(turn / 2) / (turn / 2) if abs(turn) > 1e-9 else length
    direction = pose[2] + motion.slide + turn / 2
    x = pose[0] + chord * math.cos(direction)
    y = pose[1] + chord * math.sin(direction)
    return x, y, pose[2] + turn


@kernel
def heading_of_travel(motion: Motion, yaw: float) -> Point:
    """Return the unit vector along which a motion takes the centre, where the robot has a yaw."""
    gear = gear_of(motion)
    return gear * math.cos(yaw + motion.slide), gear * math.sin(yaw + motion.slide)


@kernel
def pace(motion: Motion) -> float:
    """Return the factor on the cost of the floor that a motion crosses."""
    backwards = motion.length * math.cos(motion.slide) < -_NO_LENGTH
    return (REVERSE_FACTOR if backwards else 1.0) + SIDEWAYS_EXTRA * abs(math.sin(motion.slide))


@kernel
def surcharge(model: MotionModel, motions: Floats, gear_before: int, gear_after: int) -> float:
    """Return the price of spins and of cusps, those at the two ends included."""
    total = 0.0
    gear = gear_before
    for index in range(len(motions)):
        next_gear = gear_of(motion_at(motions, index))
        if next_gear == 0:
            total += model.spin_price * abs(motions[index, 1])
        else:
            if gear * next_gear < 0:
                total += model.cusp_price
            gear = next_gear
    return total + model.cusp_price if gear * gear_after < 0 else total


@allocating_kernel
def sample(start: Pose, motions: Floats, spacing: float, evenly: bool) -> Floats:
    """Return (N, 3) poses along motions, at most `spacing` and the largest turn apart.

    Every cusp and corner is a pose. So is the end of every motion, unless spreading `evenly`.
    """
    by_length = np.abs(motions[:, 0]).sum() / spacing * (_MOST_CROWDING if evenly else 1)
    by_turn = np.abs(motions[:, 1]).sum() / LARGEST_TURN
    poses = np.empty((int(by_length + by_turn) + 2 * len(motions) + 2, 3))
    put(poses, 0, start)
    count = 1
    first = 0
    while first < len(motions):
        last = first + 1
        while evenly and last < len(motions):
            if not _flows(motion_at(motions, first), motion_at(motions, last), spacing):
                break
            last += 1
        count += _sample_run(motions[first:last], spacing, poses[count - 1 :])
        first = last
    return poses[:count]


@inlined
def _longest_step(motion: Motion) -> float:
    is_arc = gear_of(motion) != 0 and abs(motion.turn) > 1e-9
    return LARGEST_TURN * abs(motion.length / motion.turn) if is_arc else np.inf


@inlined
def _flows(first: Motion, later: Motion, spacing: float) -> bool:
    """Whether a motion carries on the way that an earlier one went, or does nothing."""
    if min(_longest_step(first), _longest_step(later)) * _MOST_CROWDING < spacing:
        return False
    if gear_of(later) == 0:
        return abs(later.turn) < 1e-9
    return gear_of(first) == gear_of(later) and abs(first.slide - later.slide) < 1e-9


@subkernel
def _sample_run(run: Floats, spacing: float, poses: Floats) -> int:
    """Write even steps after `poses[0]`, and return how many."""
    measure = 1 if gear_of(motion_at(run, 0)) == 0 else 0  # a spin is measured by its angle
    total = 0.0
    step = LARGEST_SPIN if measure else spacing
    for index in range(len(run)):
        total += abs(run[index, measure])
        step = min(step, _longest_step(motion_at(run, index)))
    steps = max(1, math.ceil(total / step)) if total > 1e-9 else 0
    pose = row(poses, 0)
    index = 0
    behind = 0.0
    for count in range(1, steps + 1):
        target = total * count / steps
        while index < len(run) - 1 and behind + abs(run[index, measure]) < target:
            pose = moved(pose, motion_at(run, index), 1.0)
            behind = behind + abs(run[index, measure])
            index = index + 1
        share = min(1.0, (target - behind) / max(abs(run[index, measure]), 1e-300))
        put(poses, count, moved(pose, motion_at(run, index), share))
    return steps
