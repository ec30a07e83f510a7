"""A car's last approach: within its tolerances, it does not loop or shunt to mend a small error."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from astar_planner.collision.footprint_checker import pose_is_clear
from astar_planner.core.geometry import pose_of
from astar_planner.core.units import Endpoint, Floats, Pose
from astar_planner.planners.lattice.routes import MotionRoute, Situation, in_pieces, merged
from astar_planner.robot.motion import REVERSE_FACTOR, Motion, MotionSequence, moved

# In turning radii: what an approach must save, which a single reversal does, and where it begins.
_LEAST_SAVING = 0.9
_FARTHEST_DEPARTURE = 4.0
_SHARES_TOWARDS_THE_GOAL = (0.75, 0.5, 0.25, 0.0)


class _Approach(NamedTuple):
    error: float
    kept: int
    """How many motions of the exact route come before it."""
    route: MotionRoute
    end: Pose


def easier_approach(
    situation: Situation, exact: MotionRoute, goal: Endpoint, tolerance: float
) -> tuple[MotionRoute, Endpoint] | None:
    """Return a route that ends near the goal and is much cheaper than the exact one, if any is.

    `exact` may have no motions and an infinite cost.
    """
    radius = situation.steering.model.radius
    start, motions = exact.sequence
    motions = in_pieces(merged(motions), radius)
    poses, costs = situation.milestones(MotionSequence(start, motions))
    total = costs[-1] if exact.cost < math.inf else math.inf
    distances = np.hypot(*(poses[:, :2] - goal.point).T)
    may_save = total - costs - (distances - tolerance) > _LEAST_SAVING * radius
    is_near = distances < _FARTHEST_DEPARTURE * radius + tolerance
    found = []
    for kept in np.flatnonzero(may_save & is_near).tolist():
        here = pose_of(poses[kept])
        for gear in (1, -1) if situation.steering.model.reverses else (1,):
            pace = 1.0 if gear > 0 else REVERSE_FACTOR
            for end, length in _ends_near(situation, here, gear, goal, tolerance):
                if not pose_is_clear(situation.steering.checker, end):
                    continue
                route = situation.direct([here], [end], thorough=False)
                if route is None or abs(route.sequence.motions[:, 0]).sum() > length + radius / 2:
                    continue
                is_a_cusp = kept > 0 and gear * motions[kept - 1, 0] < 0
                cost = costs[kept] + route.cost + (radius if is_a_cusp else 0.0)
                if total - cost > _LEAST_SAVING * radius + pace * math.dist(end[:2], goal.point):
                    turn = 0.0 if goal.yaw is None else abs(end[2] - goal.yaw)
                    error = math.dist(end[:2], goal.point) + radius * turn
                    found.append(_Approach(error, kept, replace(route, cost=cost), end))
    if not found:
        return None
    least = min(approach.route.cost for approach in found)
    easy = (one for one in found if one.route.cost < least + _LEAST_SAVING * radius + tolerance)
    _, kept, route, end = min(easy, key=lambda approach: approach.error)
    sequence = MotionSequence(start, np.concatenate([motions[:kept], route.sequence.motions]))
    cheaper = replace(exact, sequence=sequence, cost=float(route.cost))
    return cheaper, Endpoint(end[:2], None if goal.yaw is None else end[2])


def _ends_near(
    situation: Situation, here: Pose, gear: int, goal: Endpoint, tolerance: float
) -> Iterator[tuple[Pose, float]]:
    """Yield ends in tolerance that a line, an arc and a line come near, with their length."""
    radius = situation.steering.model.radius
    allowed = situation.config.settings.yaw_tolerance
    dx, dy = np.subtract(goal.point, here[:2]).tolist()
    # The one arc that leads to the goal's place turns by twice the bearing.
    by_one_arc = 2 * math.remainder(math.atan2(gear * dy, gear * dx) - here[2], math.tau)
    yaws = [here[2] + by_one_arc, here[2]]
    if goal.yaw is not None:
        errors = (math.remainder(yaw - goal.yaw, math.tau) for yaw in yaws)
        yaws = [goal.yaw, *(goal.yaw + min(max(error, -allowed), allowed) for error in errors)]
    for yaw in dict.fromkeys(yaws):
        turn = math.remainder(yaw - here[2], math.tau)
        x, y, _ = moved(here, Motion(gear * radius * abs(turn), turn, 0.0), 1.0)
        lines = gear * np.array([np.cos([here[2], yaw]), np.sin([here[2], yaw])])
        lengths = _nearest_mix(lines, np.subtract(goal.point, (x, y)))
        error = np.add((x, y), lines @ lengths) - goal.point
        for share in _SHARES_TOWARDS_THE_GOAL:
            if np.hypot(*error) * (1 - share) <= tolerance + 1e-9:
                left = error * (1 - share) if np.hypot(*error) > 1e-9 else (0.0, 0.0)
                end_x, end_y = np.add(goal.point, left).tolist()
                yield (end_x, end_y, yaw), radius * abs(turn) + float(lengths.sum())


def _nearest_mix(directions: Floats, target: Floats) -> Floats:
    """Return how far to go along each of two unit columns, never backwards, to come nearest."""
    mixes = list(np.diag(np.maximum(target @ directions, 0.0)))
    if abs(np.linalg.det(directions)) > 1e-6:
        mixes.append(np.maximum(np.linalg.solve(directions, target), 0.0))
    return np.array(min(mixes, key=lambda mix: float(np.hypot(*(directions @ mix - target)))))
