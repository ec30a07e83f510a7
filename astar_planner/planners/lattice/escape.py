"""The way out for a polygon or a car that overlaps an obstacle. All is in cell coordinates.

It is a best-first search over short motions, which goes where there is most room. A body that
overlaps only with its padding keeps at least half of its real gap.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np

from astar_planner.collision.footprint_checker import (
    FootprintChecker,
    encloses_an_obstacle,
    gap_at,
    pose_is_clear,
    sweep_keeps,
)
from astar_planner.collision.obstacles import NO_VALUE, clearance_at, known_only, polyline_clearance
from astar_planner.collision.penetration import goes_no_deeper
from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import pose_of
from astar_planner.core.units import Floats, Pose
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.motion_cost import SteeringContext
from astar_planner.robot.body import SAFETY_GAP
from astar_planner.robot.motion import Motion, MotionModel, moved, sample

FARTHEST = 4
"""How far it may go in all, in circumscribed radii with a cell added to each."""
_STEPS = 8
_MOST_EXPANSIONS = 400
# In cells: a gap under this counts as touching.
_TOUCHING = 1e-3
# In cells of room: what a cell of travel costs, and one that a corner turns through.
_TRAVEL_PRICE = 0.02
_TURN_PRICE = 0.02
_BIN = 0.1
# In cells: once free, it goes on if it can until it has this gap, which leaves room to steer.
_COMFORTABLE_GAP = 2.0


class _State(NamedTuple):
    poses: Floats
    """All the way from the start."""
    travelled: float
    price: float
    is_free: bool = False


def escape(
    space: ConfigurationSpace, steering: SteeringContext, start: Pose, deadline: Deadline
) -> Floats | None:
    """Return (N, 3) poses that free the body within its radius and a cell, never going deeper."""
    bare = _bare(space, steering.checker)
    reach = space.body.circumscribed_radius
    motions = _short_motions(steering.model, (reach + 1) / _STEPS, reach)
    waiting = [(0.0, 0, _State(np.array([start]), 0.0, 0.0))]
    least_gap = _real_gap(bare, start) / 2
    seen: set[tuple[int, ...]] = set()
    first_free = None
    for _ in range(_MOST_EXPANSIONS):
        if not waiting:
            break
        state = heapq.heappop(waiting)[2]
        here = pose_of(state.poses[-1])
        if state.is_free and gap_at(steering.checker, here) >= _COMFORTABLE_GAP:
            return state.poses
        for motion in motions:
            deadline.check()
            poses = sample(here, np.array([motion]), steering.spacing, evenly=False)
            x, y, yaw = end = pose_of(poses[-1])
            place = round(x / _BIN), round(y / _BIN), round(yaw * reach / _BIN)
            travelled = state.travelled + abs(motion.length)
            if place in seen or travelled > FARTHEST * (reach + 1):
                continue
            if state.is_free:
                is_allowed = sweep_keeps(steering.checker, poses, SAFETY_GAP)
            else:
                is_short = travelled <= reach + 1 + 1e-9
                is_allowed = is_short and _is_safe(bare, poses, least_gap)
            if is_allowed:
                seen.add(place)
                gap = _real_gap(bare, end)
                price = _TRAVEL_PRICE * abs(motion.length) + _TURN_PRICE * abs(motion.turn) * reach
                reached = _State(
                    poses=np.concatenate([state.poses, poses[1:]]),
                    travelled=travelled,
                    price=state.price + price,
                    is_free=pose_is_clear(steering.checker, end),
                )
                # A look ahead shows what a turn is good for before it has gained any room.
                ahead = moved(
                    end, Motion(math.copysign(reach / 2, motion.length), 0.0, motion.slide), 1.0
                )
                room = gap + clearance_at(bare.obstacles, (x, y), 2 * reach)
                room += clearance_at(bare.obstacles, ahead[:2], 2 * reach)
                rank = reached.price - room
                if reached.is_free:
                    first_free = first_free or reached
                heapq.heappush(waiting, (rank, len(seen), reached))
    return first_free.poses if first_free else None


def stays_as_shallow(space: ConfigurationSpace, checker: FootprintChecker, poses: Floats) -> bool:
    """Whether (N, 3) poses are still an escape from the known obstacles."""
    return _is_safe(
        _bare(space, checker._replace(obstacles=known_only(checker.obstacles))), poses, 0
    )


def _bare(space: ConfigurationSpace, checker: FootprintChecker) -> FootprintChecker:
    """Return the body without its padding, among the obstacles that it can really touch."""
    solid = checker.obstacles._replace(inscribed=NO_VALUE)
    return checker._replace(body=space.bare_body, obstacles=solid)


def _is_safe(bare: FootprintChecker, poses: Floats, least_gap: float) -> bool:
    """Whether a body that is clear keeps `least_gap`, and one that is not goes no deeper."""
    if polyline_clearance(bare.obstacles, poses, 1.0, 0.0) == 0:
        return False
    for index in range(len(poses) - 1):
        before = pose_of(poses[index])
        if _real_gap(bare, before) > 0:
            return sweep_keeps(bare, poses[index:], max(least_gap, _TOUCHING / 2))
        if not goes_no_deeper(bare.body, bare.obstacles, before, pose_of(poses[index + 1])):
            return False
    return True


def _real_gap(bare: FootprintChecker, pose: Pose) -> float:
    gap = gap_at(bare, pose)
    return 0.0 if gap < _TOUCHING or encloses_an_obstacle(bare, pose) else gap


def _short_motions(model: MotionModel, length: float, reach: float) -> list[Motion]:
    gears = (1, -1) if model.reverses else (1,)
    tightest = min(length / model.radius, math.pi / 8)
    turns = [0.0, *(side * tightest * share for share in (1, 0.3, 0.1) for side in (1, -1))]
    motions = [Motion(gear * length, turn, 0.0) for turn in turns for gear in gears]
    if model.slides:
        eighths = (1, 2, 3) if model.reverses else (1, 2)
        motions += [
            Motion(length, 0.0, side * n * math.pi / 4) for n in eighths for side in (1, -1)
        ]
    if model.turns_on_the_spot:
        motions += [
            Motion(0.0, side * share * length / reach, 0.0)
            for share in (1, 0.2)
            for side in (1, -1)
        ]
    return motions
