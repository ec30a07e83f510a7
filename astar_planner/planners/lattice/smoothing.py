"""The steps from a lattice's motions to the path's poses, in cell coordinates."""

import math

import numpy as np

from astar_planner.collision.footprint_checker import pose_is_clear, sweep_is_clear
from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import put, row
from astar_planner.core.kernels import allocating_kernel
from astar_planner.core.units import Floats, Pose
from astar_planner.core.watch import must_stop
from astar_planner.costmap.motion_cost import SteeringContext, nearness_cost, tally, widened
from astar_planner.costmap.terrain import Terrain, smoothed_in_time
from astar_planner.planners.lattice.analytic_expansion import best_way
from astar_planner.planners.lattice.routes import Situation, merged
from astar_planner.planners.lattice.slight_turns import steered_through
from astar_planner.robot.motion import (
    MotionSequence,
    gear_of,
    motion_at,
    sample,
    surcharge,
)
from astar_planner.robot.steering import PIECES

_STANDING_STILL = 1e-7, 1e-7, 1e-5


def shortened(
    situation: Situation, sequence: MotionSequence, free_yaws: tuple[bool, bool] = (False, False)
) -> MotionSequence | None:
    """Return a clear sequence with shortcuts and without needless stops, if there is time.

    `free_yaws` says whether the start and the goal may be turned.
    """
    steering = situation.steering
    wide = widened(steering)

    def smooth(terrain: Terrain) -> MotionSequence:
        once = _shortcut(steering, wide, terrain, *sequence, free_yaws)
        twice = MotionSequence(*_shortcut(steering, wide, terrain, *once, free_yaws))
        return (
            steered_through(steering, terrain, twice) if steering.model.turns_on_the_spot else twice
        )

    return smoothed_in_time(situation.space, smooth, situation.deadline)


def sampled(situation: Situation, sequence: MotionSequence) -> Floats:
    """Return (N, 3) poses along a clear sequence, as evenly spaced as is safe."""
    _, steering, config, deadline = situation
    start = sequence.start
    motions = merged(sequence.motions)
    config.check_path_length(abs(motions[:, 0]).sum())
    # Even steps cut across the joints between motions, so they need a check of their own.
    even = sample(start, motions, steering.spacing, evenly=True)
    deadline.check()
    if sweep_is_clear(steering.checker, even):
        return even
    deadline.check()
    return sample(start, motions, steering.spacing, evenly=False)


@allocating_kernel
def _shortcut(
    steering: SteeringContext,
    wide: SteeringContext,
    terrain: Terrain,
    start: Pose,
    motions: Floats,
    free_yaws: tuple[bool, bool],
) -> tuple[Pose, Floats]:
    """Replace stretches of motions by direct ways that are clear, no dearer and no new near miss.

    An end whose yaw is free may be turned to face along the way, so the start is returned too.
    """
    last = len(motions)
    poses, costs = tally(steering, terrain, start, motions)
    for index in range(last):
        costs[index + 1] += costs[index]
    shorter = np.empty((PIECES * last, 3))
    count = 0
    anchor = 0
    while anchor < last:
        way = motions[anchor : anchor + 1]
        reached = anchor + 1
        span = last - anchor
        while span > 1 and not must_stop(terrain.obstacles.watch, 2000 + 5 * span):
            far = anchor + span
            a = row(poses, anchor)
            b = row(poses, far)
            bearing = math.atan2(b[1] - a[1], b[0] - a[0])
            if (
                anchor == 0
                and free_yaws[0]
                and pose_is_clear(steering.checker, (a[0], a[1], bearing))
            ):
                a = a[0], a[1], bearing
            if far == last and free_yaws[1]:
                b = b[0], b[1], bearing
            gears = (
                gear_of(motion_at(shorter, count - 1)) if count else 0,
                gear_of(motion_at(motions, far)) if far < last else 0,
            )
            budget = costs[far] - costs[anchor]
            budget += surcharge(steering.model, motions[anchor:far], gears[0], gears[1])
            budget *= 1 + 1e-9
            direct, cost = best_way(
                steering, terrain, (a, b), gears, budget, thorough=True, dearest=budget
            )
            if cost < np.inf and (
                nearness_cost(wide, a, direct, np.inf) < np.inf
                or nearness_cost(wide, row(poses, anchor), motions[anchor:far], np.inf) == np.inf
            ):
                way = direct
                reached = far
                start = a if anchor == 0 else start
                break
            span = span * 3 // 4
        for index in range(len(way)):
            if gear_of(motion_at(way, index)) or abs(way[index, 1]) > 1e-9:
                put(shorter, count, motion_at(way, index))
                count += 1
        anchor = reached
    return start, shorter[:count]


def without_repeats(poses: Floats, deadline: Deadline) -> Floats:
    """Return at least two poses, less those that rounding has left next to the one before."""
    kept = [poses[:1]]
    for part in deadline.slices(len(poses) - 1, 3):
        after = poses[1:][part]
        kept.append(after[(abs(after - poses[part]) > _STANDING_STILL).any(axis=1)])
    return np.concatenate(kept) if sum(map(len, kept)) > 1 else poses[[0, -1]]
