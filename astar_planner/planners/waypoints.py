"""One plan by way of several goals."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from astar_planner.cell_config import check_pose_count
from astar_planner.plan import Plan


def plan_through(
    plan: Callable[[Sequence[float], Sequence[float]], Plan],
    start: Sequence[float],
    goals: Sequence[Sequence[float]],
) -> Plan:
    """Return a path through at least one goal. Each leg starts where the last really ended."""
    legs: list[Plan] = []
    for goal in goals:
        leg = plan(start, goal)
        if leg.length or not np.allclose(leg.poses[0], leg.poses[-1]):
            legs.append(leg)
            start = tuple(leg.poses[-1].tolist())
            check_pose_count(leg.request.config, sum(leg.length for leg in legs))
    legs = legs or [leg]
    return replace(
        legs[0],
        poses=np.concatenate([legs[0].poses, *(leg.poses[1:] for leg in legs[1:])]),
        request=legs[0].request._replace(goal=leg.request.goal),
        length=sum(leg.length for leg in legs),
        cost=sum(leg.cost for leg in legs),
        expanded=sum(leg.expanded for leg in legs),
        bound=max(leg.bound for leg in legs),
        goal_offset=max(leg.goal_offset for leg in legs),
    )
