"""The compiled loop of one side of a Hybrid A* search. All is in cell coordinates.

The nearer a pose is to an obstacle, the shorter its motions and the finer the bins that it may
take. A pose that is new only to a fine bin waits longer, so the search refines where it is stopped.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.footprint_checker import gap_at
from astar_planner.core.geometry import distance, point, put, relative, wrapped
from astar_planner.core.kernels import inlined, kernel, subkernel
from astar_planner.core.units import TILE_SHIFT, Floats, Pose
from astar_planner.costmap.motion_cost import SteeringContext, least_gap_for, nearness_cost
from astar_planner.robot.body import SAFETY_GAP, travel_of
from astar_planner.robot.motion import Motion, motion_at, moved, pace
from astar_planner.robot.steering import PIECES
from astar_planner.search import queue
from astar_planner.search.hybrid.meeting import meet
from astar_planner.search.hybrid.tree import (
    NO_STATE,
    Bins,
    PoseTree,
    bin_size,
    claim,
    is_full,
    key_of,
    level_for_gap,
    pose_at,
    state_in,
)
from astar_planner.search.queue import EMPTY, Queue
from astar_planner.search.slices import FINISHED, NEEDS_ROOM, NEEDS_TILE, PAUSED

PROGRESS = np.dtype(
    [
        ("expanded", "i8"),
        ("pending", "i8"),  # after NEEDS_TILE, the state around which tiles must be filled
        ("meeting", "i8"),  # a state that has been joined to one of the other side
        ("met", "i8"),  # that one
        ("farthest", "i8"),  # along the guide
        ("nearest", "f8"),  # the least distance of any pose from the other side's first
    ]
)

_WEIGHT = 3.0
_SIDESTEP = 2.5
_LONGEST_RUN = 4
_ADDED, _TAKEN, _BLOCKED = range(3)
_STEP_PER_BIN = 1.5
# In levers: how much farther from the goal each finer level makes a pose seem.
_LEVEL_DELAY = 1.0


class Side(NamedTuple):
    """The search from the start, or that from the goal."""

    time: float
    """1 from the start, and -1 from the goal, where motions are undone."""
    guide: Floats
    """Rows of (x, y, distance still to go): a route of the centre from this end to the other."""
    target: Pose
    tree: PoseTree
    queue: Queue
    progress: NDArray[Any]


@kernel
def plant(steering: SteeringContext, bins: Bins, side: Side, pose: Pose) -> None:
    """Add a clear pose to start from."""
    gap = gap_at(steering.checker, pose)
    _add(bins, side, NO_STATE, Motion(0.0, 0.0, 0.0), pose, (gap, 0.0), 0)


@kernel
def advance(
    steering: SteeringContext,
    bins: Bins,
    side: Side,
    other: PoseTree,
    ready: NDArray[np.bool_],
    scratch: Floats,
    removals: int,
) -> int:
    """Run a slice. If it finishes with a `meeting`, the first rows of `scratch` join the sides."""
    progress = side.progress[0]
    link = scratch[:PIECES]
    motions = scratch[PIECES:]
    for _ in range(removals):
        if is_full(side.tree, bins) or queue.is_full(side.queue):
            return NEEDS_ROOM
        state = progress["pending"]
        if state == NO_STATE:
            state = queue.pop(side.queue, np.inf)
        if state == EMPTY:
            return FINISHED
        progress["pending"] = state
        if not _is_ready(ready, pose_at(side.tree, state), tile_reach(steering, bins)):
            return NEEDS_TILE
        progress["pending"] = NO_STATE
        progress["expanded"] += 1
        level = level_for_gap(bins, side.tree.states[state]["gap"])
        met = meet(steering, bins, side.time, (side.tree, other), (state, level), link)
        if met != NO_STATE:
            progress["meeting"] = state
            progress["met"] = met
            return FINISHED
        count = _motions(steering, side, state, _STEP_PER_BIN * bin_size(bins, level), motions)
        for index in range(count):
            length, turn, _ = motion_at(motions, index)
            # Without reverse, the pose that was first in a bin may be a dead end where another is
            # not. So a motion carries on through bins that are taken.
            for times in range(1, 2 if steering.model.reverses else _LONGEST_RUN + 1):
                motions[index, 0] = times * length
                motions[index, 1] = times * turn
                if _try(steering, bins, side, state, motions[index : index + 1]) != _TAKEN:
                    break
    return PAUSED


@kernel
def tile_reach(steering: SteeringContext, bins: Bins) -> float:
    """Return how far from a pose the clearances must be known for its expansion."""
    return steering.checker.body.circumscribed_radius + _STEP_PER_BIN * bins.largest + 2


@inlined
def _is_ready(ready: NDArray[np.bool_], pose: Pose, reach: float) -> bool:
    top = min(int(pose[1] + reach) >> TILE_SHIFT, ready.shape[0] - 1)
    right = min(int(pose[0] + reach) >> TILE_SHIFT, ready.shape[1] - 1)
    for row in range(max(int(pose[1] - reach), 0) >> TILE_SHIFT, top + 1):
        for column in range(max(int(pose[0] - reach), 0) >> TILE_SHIFT, right + 1):
            if not ready[row, column]:
                return False
    return True


@subkernel
def _motions(steering: SteeringContext, side: Side, state: int, step: float, out: Floats) -> int:
    """Write the robot's motions of about `step` to or from a state, and return how many."""
    model = steering.model
    reach = max(travel_of(steering.checker.body, 0.0, 1.0), 1.0)
    tightest = min(step / model.radius, np.pi / 4)
    # The arc that pursues the guide comes first, so that it takes any bin that it shares.
    ahead = min(side.tree.states[state]["along"] + int(model.radius + step), len(side.guide) - 1)
    x, y = relative(point(side.guide, ahead), pose_at(side.tree, state))
    curvature = 2 * y / max(x * x + y * y, 1e-9)
    count = 0
    for length in (step, -step):
        if length > 0 or model.reverses:
            pursuit = min(max(length * curvature, -tightest), tightest)
            for turn in (pursuit, 0.0, tightest, -tightest):
                put(out, count, Motion(length, turn, 0.0))
                count += 1
    for sign in (1.0, -1.0):
        if model.turns_on_the_spot:
            put(out, count, Motion(0.0, sign * min(step / reach, np.pi / 4), 0.0))
            count += 1
        for eighths in range(1, (4 if model.reverses else 3) if model.slides else 1):
            put(out, count, Motion(step, 0.0, sign * eighths * np.pi / 4))
            count += 1
    return count


@subkernel
def _try(steering: SteeringContext, bins: Bins, side: Side, state: int, as_array: Floats) -> int:
    """Add the pose at the other end of a motion, if it is clear and new, and say how that went."""
    motion = motion_at(as_array, 0)
    parent = side.tree.states[state]
    here = pose_at(side.tree, state)
    there = moved(here, motion, side.time)
    level = 0
    while level < bins.levels and state_in(side.tree, key_of(bins, level, there)) != NO_STATE:
        level += 1
    travel = travel_of(steering.checker.body, motion.length, motion.turn)
    if level > level_for_gap(bins, parent["gap"] - travel):
        return _TAKEN
    gap = gap_at(steering.checker, there)
    if gap < SAFETY_GAP:
        return _BLOCKED
    if level > level_for_gap(bins, gap):
        return _TAKEN
    is_fine = bin_size(bins, level) < bins.size_per_gap * _SIDESTEP
    if (
        is_fine
        and not _is_near_an_end(bins, side, there)
        and _has_room_beside(steering, there, gap)
    ):
        return _TAKEN
    start = here if side.time > 0 else there
    is_tight = gap + parent["gap"] < travel + 2 * least_gap_for(steering, motion)
    needs_a_check = is_tight or len(steering.traffic.rule_of) > 0
    if needs_a_check and nearness_cost(steering, start, as_array, np.inf) == np.inf:
        return _BLOCKED
    price = abs(motion.length) * pace(motion)
    if not motion.length:
        price = steering.model.spin_price * abs(motion.turn)
    price += travel / (2 + 2 * gap)
    if motion.length * parent["length"] < 0:
        price += bins.lever / 2
    _add(bins, side, state, motion, there, (gap, parent["cost"] + price), level)
    return _ADDED


@inlined
def _is_near_an_end(bins: Bins, side: Side, pose: Pose) -> bool:
    here = pose[:2]
    return min(distance(here, point(side.guide, 0)), distance(here, side.target[:2])) < bins.lever


@subkernel
def _has_room_beside(steering: SteeringContext, pose: Pose, gap: float) -> bool:
    """Whether a pose is tight only by choice, since a small step aside would mend it."""
    for side in range(4):
        beside = moved(pose, Motion(_SIDESTEP, 0.0, (side + 1) * np.pi / 2), 1.0)
        if gap_at(steering.checker, beside) > gap + 0.8 * _SIDESTEP:
            return True
    return False


@subkernel
def _add(
    bins: Bins,
    side: Side,
    parent: int,
    motion: Motion,
    pose: Pose,
    gap_and_cost: tuple[float, float],
    level: int,
) -> None:
    tree = side.tree
    state = tree.counts[0]
    tree.counts[0] += 1
    along = 0 if parent == NO_STATE else tree.states[parent]["along"]
    along = _nearest_along(side.guide, along, pose)
    record = tree.states[state]
    record["x"], record["y"], record["yaw"] = pose
    record["length"], record["turn"], record["slide"] = motion
    record["gap"], record["cost"] = gap_and_cost
    record["parent"] = parent
    record["along"] = along
    for finer in range(level, level_for_gap(bins, record["gap"]) + 1):
        claim(tree, key_of(bins, finer, pose), state)

    to_go = side.guide[along, 2] + distance(pose[:2], point(side.guide, along))
    to_turn = bins.lever * abs(wrapped(side.target[2] - pose[2]))
    progress = side.progress[0]
    progress["farthest"] = max(progress["farthest"], along)
    progress["nearest"] = min(progress["nearest"], distance(pose[:2], side.target[:2]) + to_turn)
    # The heading counts only near the target, since the way there may turn the robot anyhow.
    estimate = math.hypot(to_go, to_turn * max(1 - to_go / (6 * bins.lever), 0.0))
    key = record["cost"] + _WEIGHT * (estimate + level * _LEVEL_DELAY * bins.lever)
    queue.push(side.queue, state, key, exact=True)


@inlined
def _nearest_along(guide: Floats, along: int, pose: Pose) -> int:
    """Move along the guide while that gets nearer, so as never to jump across a wall."""
    least = distance(pose[:2], point(guide, along))
    for direction in (1, -1):
        index = along + direction
        while 0 <= index < len(guide) and abs(index - along) <= 3:
            gap = distance(pose[:2], point(guide, index))
            if gap < least:
                least = gap
                along = index
            index += direction
    return along
