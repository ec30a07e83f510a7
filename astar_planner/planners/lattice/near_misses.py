"""Roomier ways round the places where a route nearly touches something. All is in cells.

The lattice may have no such way, above all near an exact end, where it has few links.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from astar_planner.collision.footprint_checker import pose_is_clear
from astar_planner.core.geometry import pose_of
from astar_planner.core.units import Floats
from astar_planner.costmap.cost_field import CostField
from astar_planner.costmap.motion_cost import nearness_cost, widened
from astar_planner.planners.lattice.routes import MotionRoute, Situation, in_pieces, merged
from astar_planner.planners.lattice.smoothing import shortened
from astar_planner.robot.motion import MotionSequence, sample
from astar_planner.search.hybrid.search import HybridSearch

_PIECES_EITHER_SIDE = 4
_MOST_STRETCHES = 4
_EXPANSIONS = 1500


def roomier_routes(
    situation: Situation, clearances: CostField, route: MotionRoute
) -> Iterator[MotionRoute]:
    """Yield ever cheaper routes, each with one near miss fewer."""
    steering = situation.steering
    wide = situation._replace(steering=widened(steering))
    if not steering.proximity.touching or _is_clear(wide, route.sequence):
        return
    start, motions = route.sequence
    piece = (steering.model.radius + steering.checker.body.circumscribed_radius) / 2
    motions = in_pieces(merged(motions), max(piece, 1.0))
    if not len(motions):
        return  # the robot is at its goal already
    poses, costs = situation.milestones(MotionSequence(start, motions))
    cost = costs[-1]
    # These costs are measured more finely than the search's, so a saving could exceed them all.
    share = min(route.cost / cost, 1.0) if cost else 1.0
    # From the goal backwards, so that a replacement leaves the earlier numbers as they are.
    for first, last in _tight_stretches(wide, poses, motions)[::-1]:
        stretch = MotionSequence(pose_of(poses[first]), motions[first:last])
        detour = _detour(wide, clearances, stretch, poses[last])
        if detour is None:
            continue
        detour = shortened(situation, detour) or detour
        spliced = np.concatenate([motions[:first], detour.motions, motions[last:]])
        saving = cost - situation.milestones(MotionSequence(start, spliced))[1][-1]
        if saving > 0:
            motions = spliced
            cost -= saving
            sequence = MotionSequence(start, motions)
            route = replace(route, sequence=sequence, cost=float(route.cost - share * saving))
            yield route


def _is_clear(situation: Situation, sequence: MotionSequence) -> bool:
    cost = situation.on_terrain(lambda _: nearness_cost(situation.steering, *sequence, math.inf))
    return cost < math.inf


def _tight_stretches(wide: Situation, poses: Floats, motions: Floats) -> list[tuple[int, int]]:
    """Return the first and last pose of each. With many, the whole place is simply tight."""
    is_tight = [
        not _is_clear(wide, MotionSequence(pose_of(poses[index]), motions[index : index + 1]))
        for index in range(len(motions))
    ]
    tight_nearby = np.convolve(is_tight, np.ones(2 * _PIECES_EITHER_SIDE + 1))
    is_around = tight_nearby[_PIECES_EITHER_SIDE:-_PIECES_EITHER_SIDE] > 0
    edges = np.flatnonzero(np.diff(is_around, prepend=False, append=False))
    stretches = [(first, last) for first, last in edges.reshape(-1, 2).tolist()]
    return stretches if len(stretches) <= _MOST_STRETCHES else []


def _detour(
    wide: Situation, clearances: CostField, stretch: MotionSequence, end: Floats
) -> MotionSequence | None:
    """Return a way for the wide body between a stretch's ends, if one is found quickly."""
    ends = stretch.start, pose_of(end)
    if not wide.on_terrain(lambda _: all(pose_is_clear(wide.steering.checker, at) for at in ends)):
        return None
    guide = sample(*stretch, 1.0, evenly=True)[:, :2]
    search = HybridSearch(wide.steering, clearances, ([ends[0]], [ends[1]]), guide, wide.deadline)
    search.run(_EXPANSIONS, wide.deadline)
    return search.route
