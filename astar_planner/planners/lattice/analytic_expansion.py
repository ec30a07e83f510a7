"""Analytic expansion: steering straight from one pose to another. All is in cell coordinates."""

from typing import NamedTuple

import numpy as np

from astar_planner.collision.footprint_checker import FootprintChecker, sweep_is_clear
from astar_planner.core.geometry import point, row
from astar_planner.core.kernels import allocating_kernel
from astar_planner.core.units import Floats, Pose
from astar_planner.costmap.terrain import Terrain, line_cost
from astar_planner.robot.motion import MotionModel, motion_at, pace, sample, surcharge
from astar_planner.robot.steering import connections, take_cheapest

_WAYS_TRIED = 3


class SteeringContext(NamedTuple):
    """A robot on a map. Motions are checked at the poses that a path with `spacing` would have."""

    model: MotionModel
    checker: FootprintChecker
    spacing: float


@allocating_kernel
def floor_cost(terrain: Terrain, start: Pose, motions: Floats) -> float:
    """Integrate the cells' costs along motions, at their pace; infinite if they leave the map."""
    total = 0.0
    rows, columns = terrain.obstacles.values.shape
    for index in range(len(motions)):
        poses = sample(start, motions[index : index + 1], np.inf, evenly=False)
        for step in range(1, len(poses)):
            a = point(poses, step - 1)
            b = point(poses, step)
            if min(min(a), min(b)) < 0 or max(a[0], b[0]) >= columns or max(a[1], b[1]) >= rows:
                return np.inf
            total += pace(motion_at(motions, index)) * line_cost(terrain, a, b, np.inf)
        start = row(poses, -1)
    return total


@allocating_kernel
def best_way(
    steering: SteeringContext,
    terrain: Terrain,
    ends: tuple[Pose, Pose],
    gears: tuple[int, int],
    budget: float,
    with_arcs: bool,
) -> tuple[Floats, float]:
    """Return a clear way between two poses and its cost, which is infinite if none is in budget.

    `gears` are those of the motions before and after it.
    """
    ways, prices = connections(steering.model, ends[0], ends[1], with_arcs)
    for _ in range(_WAYS_TRIED):
        way, price = take_cheapest(prices)
        if price > budget or price == np.inf:
            break
        cost = floor_cost(terrain, ends[0], ways[way])
        cost += surcharge(steering.model, ways[way], gears[0], gears[1])
        if cost <= budget and cost < np.inf and can_drive(steering, ends[0], ways[way]):
            return ways[way], cost
    return ways[0], np.inf


@allocating_kernel
def can_drive(steering: SteeringContext, start: Pose, motions: Floats) -> bool:
    """Whether the body is clear all along motions."""
    for index in range(len(motions)):
        spacing = steering.spacing if motions[index, 1] else np.inf  # a line needs only its ends
        poses = sample(start, motions[index : index + 1], spacing, evenly=False)
        is_a_motion = len(poses) > 1 or index == 0
        if is_a_motion and not sweep_is_clear(steering.checker, poses):
            return False
        start = row(poses, -1)
    return True
