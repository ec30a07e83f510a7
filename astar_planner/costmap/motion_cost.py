"""Whether a body that has a heading can make a motion, and at what cost. All is in cells."""

from typing import NamedTuple

import numpy as np

from astar_planner.collision.footprint_checker import (
    FootprintChecker,
    centre_clearance,
    centre_gap,
    outline_gap,
)
from astar_planner.core.geometry import distance, put, row
from astar_planner.core.kernels import allocating_kernel, inlined, kernel, subkernel
from astar_planner.core.units import Floats, Pose
from astar_planner.costmap.proximity import Proximity, outline_surcharge
from astar_planner.costmap.terrain import Terrain, line_cost
from astar_planner.costmap.traffic import SAMPLES_PER_CELL, Traffic, opposition
from astar_planner.robot.body import SAFETY_GAP, travel_of
from astar_planner.robot.motion import (
    LARGEST_TURN,
    Motion,
    MotionModel,
    gear_of,
    heading_of_travel,
    motion_at,
    moved,
    pace,
)


class SteeringContext(NamedTuple):
    """A robot on a map. Its arcs will become chords of at most `spacing`."""

    model: MotionModel
    checker: FootprintChecker
    proximity: Proximity
    spacing: float
    traffic: Traffic


def widened(steering: SteeringContext) -> SteeringContext:
    """Return the robot padded by half the band of proximity. What blocks it is a near miss."""
    margin = steering.proximity.band / 2
    body = steering.checker.body
    body = body._replace(
        padding=body.padding + margin,
        inscribed_radius=body.inscribed_radius + margin,
        circumscribed_radius=body.circumscribed_radius + margin,
    )
    return steering._replace(checker=steering.checker._replace(body=body))


@kernel
def cost_of(
    steering: SteeringContext, terrain: Terrain, start: Pose, motions: Floats, budget: float
) -> float:
    """Return the cost of the floor and of nearness to obstacles, along motions from a clear pose.

    It is infinite if they are not clear or not allowed, or as soon as it passes `budget`.
    """
    total = 0.0
    pose = start
    for index in range(len(motions)):
        total += floor_cost(terrain, pose, motion_at(motions, index))
        if total > budget or total == np.inf:
            return np.inf
        pose = moved(pose, motion_at(motions, index), 1.0)
    return total + nearness_cost(steering, start, motions, budget - total)


@allocating_kernel
def tally(
    steering: SteeringContext, terrain: Terrain, start: Pose, motions: Floats
) -> tuple[Floats, Floats]:
    """Return the poses between clear motions, and the cost of the motion that ends at each."""
    poses = np.empty((len(motions) + 1, 3))
    costs = np.zeros(len(motions) + 1)
    put(poses, 0, start)
    for index in range(len(motions)):
        here = row(poses, index)
        motion = motion_at(motions, index)
        nearness = _sweep_cost(steering, here, motions[index : index + 1], np.inf)
        if nearness == np.inf:  # it was found clear, by a hair, in other steps than these
            travel = travel_of(steering.checker.body, motion.length, motion.turn)
            nearness = travel * steering.proximity.touching
        costs[index + 1] = floor_cost(terrain, here, motion) + nearness
        put(poses, index + 1, moved(here, motion, 1.0))
    return poses, costs


@subkernel
def floor_cost(terrain: Terrain, start: Pose, motion: Motion) -> float:
    """Integrate the cells' costs along a motion, at its pace; infinite if it leaves the map."""
    rows, columns = terrain.obstacles.values.shape
    chords = int(abs(motion.turn) / LARGEST_TURN) + 1 if motion.length else 0
    total = 0.0
    a = start[:2]
    for chord in range(chords):
        b = moved(start, motion, (chord + 1) / chords)[:2]
        if min(min(a), min(b)) < 0 or max(a[0], b[0]) >= columns or max(a[1], b[1]) >= rows:
            return np.inf
        total += line_cost(terrain, a, b, np.inf)
        a = b
    return total * pace(motion)


@kernel
def nearness_cost(steering: SteeringContext, start: Pose, motions: Floats, budget: float) -> float:
    """Like `cost_of`, without the floor."""
    pose = start
    for index in range(len(motions) if len(steering.traffic.rule_of) else 0):
        if goes_the_wrong_way(steering.traffic, pose, motion_at(motions, index)):
            return np.inf
        pose = moved(pose, motion_at(motions, index), 1.0)
    return _sweep_cost(steering, start, motions, budget)


@subkernel
def _sweep_cost(steering: SteeringContext, start: Pose, motions: Floats, budget: float) -> float:
    """Return the cost of nearness alone. It checks the sweep by conservative advancement."""
    checker = steering.checker
    gap, rate = _measure(steering, start)
    total = 0.0
    for index in range(len(motions)):
        motion = motion_at(motions, index)
        travel = travel_of(checker.body, motion.length, motion.turn)
        least = least_gap_for(steering, motion)
        done = 0.0
        while done < travel:
            if gap < least:
                return np.inf
            step = min(gap - least / 2, travel - done)
            done = done + step if step < travel - done else travel
            gap, next_rate = _measure(steering, moved(start, motion, done / travel))
            total += step * (rate + next_rate) / 2
            rate = next_rate
            if total > budget:
                return np.inf
        start = moved(start, motion, 1.0)
    return total if gap >= SAFETY_GAP else np.inf


@subkernel
def goes_the_wrong_way(traffic: Traffic, start: Pose, motion: Motion) -> bool:
    """Whether the robot's centre travels against a one-way zone anywhere in a motion."""
    if not gear_of(motion):
        return False
    samples = int(abs(motion.length) * SAMPLES_PER_CELL + abs(motion.turn)) + 1
    for sample in range(samples + 1):
        x, y, yaw = moved(start, motion, sample / samples)
        if opposition(traffic, x, y, heading_of_travel(motion, yaw)):
            return True
    return False


@inlined
def least_gap_for(steering: SteeringContext, motion: Motion) -> float:
    """Return the gap that a motion must be seen to keep, which allows for chords in its place."""
    if motion.length == 0:
        return SAFETY_GAP
    turn = min(LARGEST_TURN, abs(motion.turn) * min(1.0, steering.spacing / abs(motion.length)))
    return SAFETY_GAP + min(steering.spacing, abs(motion.length)) * turn / 4


@inlined
def _measure(steering: SteeringContext, pose: Pose) -> tuple[float, float]:
    """Return how far the body can safely move from a pose, and the cost of nearness there."""
    checker = steering.checker
    gap = outline_gap(checker, pose)
    rate = 0.0
    if gap < steering.proximity.band:
        circle_gap = centre_clearance(checker, pose[:2]) - checker.body.inscribed_radius
        rate = outline_surcharge(steering.proximity, gap, circle_gap)
    return centre_gap(checker, pose, gap), rate


@kernel
def nearness_along(steering: SteeringContext, poses: Floats) -> float:
    """Return the cost of nearness to obstacles along (N, 3) poses."""
    total = 0.0
    for index in range(1, len(poses)):
        a = row(poses, index - 1)
        b = row(poses, index)
        travel = travel_of(steering.checker.body, distance(a[:2], b[:2]), b[2] - a[2])
        total += travel * _measure(steering, b)[1]
    return total
