"""Analytic expansion: steering straight from one pose to another. All is in cell coordinates."""

import numpy as np

from astar_planner.core.kernels import allocating_kernel
from astar_planner.core.units import Floats, Pose
from astar_planner.costmap.motion_cost import SteeringContext, cost_of
from astar_planner.costmap.terrain import Terrain
from astar_planner.robot.motion import surcharge
from astar_planner.robot.steering import connections, take_cheapest

_WAYS_TRIED = 3


@allocating_kernel
def best_way(
    steering: SteeringContext,
    terrain: Terrain,
    ends: tuple[Pose, Pose],
    gears: tuple[int, int],
    budget: float,
    thorough: bool,
    dearest: float,
) -> tuple[Floats, float]:
    """Return a clear way between two clear poses and its cost; infinite if none is in budget.

    `gears` are those of the motions before and after it. No way is tried whose price on open
    floor is over `dearest`.
    """
    ways, prices = connections(steering.model, ends[0], ends[1], thorough)
    for _ in range(_WAYS_TRIED):
        way, price = take_cheapest(prices)
        if price > min(budget, dearest) or price == np.inf:
            break
        cost = surcharge(steering.model, ways[way], gears[0], gears[1])
        cost += cost_of(steering, terrain, ends[0], ways[way], budget - cost)
        if cost <= budget and cost < np.inf:
            return ways[way], cost
    return ways[0], np.inf
