"""Joining the two sides of a Hybrid A* search by analytic expansion. All is in cell coordinates."""

import math

import numpy as np

from astar_planner.core.geometry import distance, put
from astar_planner.core.kernels import allocating_kernel, subkernel
from astar_planner.core.units import Floats, Pose
from astar_planner.costmap.motion_cost import SteeringContext, nearness_cost
from astar_planner.robot.motion import Motion, motion_at, moved
from astar_planner.robot.steering import PIECES, connections, take_cheapest
from astar_planner.search.hybrid.tree import (
    NO_STATE,
    Bins,
    PoseTree,
    bin_size,
    key_of,
    pose_at,
    state_in,
)

_WAYS_TRIED = 2
_END_LEVERS = 4.0
_END_TRIED_EVERY = 8


@subkernel
def meet(
    steering: SteeringContext,
    bins: Bins,
    time: float,
    trees: tuple[PoseTree, PoseTree],
    state_and_level: tuple[int, int],
    link: Floats,
) -> int:
    """Return a state of the second tree that one of the first can be joined to, or NO_STATE.

    It tries those that simple motions come near, and now and then the other end itself.
    """
    state, level = state_and_level
    here = pose_at(trees[0], state)
    model = steering.model
    size = bin_size(bins, level)
    # In this distance an S of two arcs can mend an error of about a bin.
    reach = 3 * max(math.sqrt(model.radius * size), size)
    for length in (reach, -reach):
        for bend in (0.0, 0.8, -0.8):
            if length > 0 or model.reverses:
                aim = moved(here, Motion(length, bend * reach / model.radius, 0.0), time)
                other = state_in(trees[1], key_of(bins, level, aim))
                if other != NO_STATE:
                    there = pose_at(trees[1], other)
                    if _join(steering, time, (here, there), 3 * reach + bins.lever, link):
                        return other
    other = state_in(trees[1], key_of(bins, level, here))
    can_shunt = other != NO_STATE and (model.turns_on_the_spot or model.reverses)
    if can_shunt and _join(steering, time, (here, pose_at(trees[1], other)), np.inf, link):
        return other
    end = pose_at(trees[1], 0)
    is_near = distance(here[:2], end[:2]) < _END_LEVERS * bins.lever
    if (
        is_near
        and state % _END_TRIED_EVERY == 0
        and _join(steering, time, (here, end), np.inf, link)
    ):
        return 0
    return NO_STATE


@allocating_kernel
def _join(
    steering: SteeringContext, time: float, poses: tuple[Pose, Pose], budget: float, link: Floats
) -> bool:
    start, end = poses if time > 0 else (poses[1], poses[0])
    ways, prices = connections(steering.model, start, end, thorough=True)
    for _ in range(_WAYS_TRIED):
        way, price = take_cheapest(prices)
        if price >= budget:
            break
        if nearness_cost(steering, start, ways[way], np.inf) < np.inf:
            for piece in range(PIECES):
                put(link, piece, motion_at(ways[way], piece))
            return True
    return False
