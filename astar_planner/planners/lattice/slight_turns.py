"""Steering through a slight turn, where a route would stop and make it on the spot. In cells."""

import math

import numpy as np

from astar_planner.core.units import Floats, Pose
from astar_planner.costmap.motion_cost import SteeringContext, cost_of
from astar_planner.costmap.terrain import Terrain
from astar_planner.planners.lattice.routes import merged
from astar_planner.robot.motion import Motion, MotionSequence, moved
from astar_planner.robot.steering import connections

_SLIGHT = math.radians(50)
_NEVER_WORTH_A_STOP = math.radians(25)
# What being spared a stop is worth, in cells of open floor, and as a share of the stretch's cost.
_ALLOWANCE = 2.0
_ALLOWED_SHARE = 0.03
_SHORTEST_LEG = 0.4


def steered_through(
    steering: SteeringContext, terrain: Terrain, sequence: MotionSequence
) -> MotionSequence:
    """Return a sequence with arcs in place of as many of its slight turns on the spot as can be."""
    ahead = [Motion(*motion) for motion in merged(sequence.motions).tolist()[::-1]]
    behind: list[Motion] = []
    pose = sequence.start
    while ahead:
        motion = ahead.pop()
        is_slight = not motion.length and abs(motion.turn) < _SLIGHT
        if is_slight and (rounded := _rounded(steering, terrain, pose, behind, motion, ahead)):
            pose, behind, ahead = rounded
        else:
            behind.append(motion)
            pose = moved(pose, motion, 1.0)
    return MotionSequence(sequence.start, np.array(behind, np.float64).reshape(-1, 3))


def _rounded(
    steering: SteeringContext,
    terrain: Terrain,
    pose: Pose,
    behind: list[Motion],
    spin: Motion,
    ahead: list[Motion],
) -> tuple[Pose, list[Motion], list[Motion]] | None:
    """Return the pose, the motions behind and those ahead, after the widest arcs that will do.

    Both lists end with the motion that is next to the spin.
    """
    neighbours = [side[-1] for side in (ahead, behind) if side]
    for like in dict.fromkeys(Motion(math.copysign(1, m.length), 0, m.slide) for m in neighbours):
        if math.cos(like.slide) < 0.1 and not steering.model.reverses:
            continue  # the chords of arcs that go straight sideways would lead slightly backwards
        leg = 2 * steering.model.radius
        while (leg := leg / 2) >= _SHORTEST_LEG:
            earlier, before = _split_off(behind, leg, like)
            later, after = _split_off(ahead, leg, like)
            start = pose
            for motion in before:
                start = moved(start, motion, -1.0)
            stretch = np.array([*before[::-1], spin, *after])
            is_last_resort = leg < 4 * _SHORTEST_LEG and abs(spin.turn) < _NEVER_WORTH_A_STOP
            budget = math.inf
            if not is_last_resort:
                budget = _ALLOWANCE + steering.model.spin_price * abs(spin.turn)
                budget += (1 + _ALLOWED_SHARE) * cost_of(
                    steering, terrain, start, stretch, math.inf
                )
            end, arcs = _arcs_for(steering, start, stretch, like)
            if len(arcs) and cost_of(steering, terrain, start, arcs, budget) < math.inf:
                return end, [*earlier, *(Motion(*arc) for arc in arcs.tolist())], later
    return None


def _split_off(
    motions: list[Motion], length: float, like: Motion
) -> tuple[list[Motion], list[Motion]]:
    """Return the rest of a list, and up to a length from its end that goes the way of `like`."""
    rest = motions.copy()
    taken = []
    while rest and length > 0:
        motion = rest[-1]
        goes_on = motion.length * like.length > 0 and motion.slide == like.slide
        if not (goes_on or (not motion.length and abs(motion.turn) < _NEVER_WORTH_A_STOP)):
            break
        rest.pop()
        if abs(motion.length) > length + 1e-3:
            share = length / abs(motion.length)
            left = 1 - share
            rest.append(Motion(motion.length * left, motion.turn * left, motion.slide))
            motion = Motion(motion.length * share, motion.turn * share, motion.slide)
        taken.append(motion)
        length -= abs(motion.length) + 1e-9
    return rest, taken


def _arcs_for(
    steering: SteeringContext, start: Pose, stretch: Floats, like: Motion
) -> tuple[Pose, Floats]:
    """Return where a stretch ends, and a Dubins curve to there, unless that would make a loop."""
    end = start
    for motion in stretch.tolist():
        end = moved(end, Motion(*motion), 1.0)
    length, turn, _ = abs(stretch).sum(axis=0).tolist()
    if not length:
        return end, stretch[:0]
    # A robot that reverses or slides is a car that points another way.
    askew = like.slide if like.length > 0 else math.pi
    radius = length / (2.6 * max(turn, 0.02))
    car = steering.model._replace(turns_on_the_spot=False, reverses=False, radius=radius)
    a = start[0], start[1], start[2] + askew
    b = end[0], end[1], end[2] + askew
    ways, prices = connections(car, a, b, thorough=False)
    arcs = merged(ways[prices.argmin()]) * (like.length, 1, 0) + (0, 0, like.slide)
    return end, arcs if prices.min() < 1.2 * length else arcs[:0]
