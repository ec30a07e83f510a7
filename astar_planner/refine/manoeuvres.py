"""Price and shorten the motions of a robot that has a heading. All is in cell coordinates."""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.cspace.body_check import Surroundings, sweep_is_clear
from astar_planner.geometry import point, put, row
from astar_planner.grid import Floats, Pose
from astar_planner.kernels import allocating_kernel
from astar_planner.refine.terrain import Terrain, line_cost
from astar_planner.robot.motion import Drive, gear_of, moved, pace, sample, surcharge
from astar_planner.robot.steering import take_cheapest, ways_between
from astar_planner.watch import must_stop

_WAYS_TRIED = 3


class Driver(NamedTuple):
    """A robot on a map. Motions are checked at the poses that a path with `spacing` would have."""

    drive: Drive
    around: Surroundings
    spacing: float


class Way(NamedTuple):
    """A pose, and (N, 3) motions from it."""

    start: Pose
    motions: Floats


@allocating_kernel
def floor_cost(terrain: Terrain, start: Pose, motions: Floats) -> float:
    """Integrate the cells' costs along motions, at their pace; infinite if they leave the map."""
    total, (rows, columns) = 0.0, terrain.obstacles.values.shape
    for index in range(len(motions)):
        poses = sample(start, motions[index : index + 1], np.inf, False)
        for step in range(1, len(poses)):
            a, b = point(poses, step - 1), point(poses, step)
            if min(min(a), min(b)) < 0 or max(a[0], b[0]) >= columns or max(a[1], b[1]) >= rows:
                return np.inf
            total += pace(row(motions, index)) * line_cost(terrain, a, b, np.inf)
        start = row(poses, -1)
    return total


@allocating_kernel
def best_way(
    driver: Driver,
    terrain: Terrain,
    ends: tuple[Pose, Pose],
    gears: tuple[int, int],
    budget: float,
    with_arcs: bool,
) -> tuple[Floats, float]:
    """Return a clear way between two poses and its cost, which is infinite if none is in budget.

    `gears` are those of the motions before and after it.
    """
    ways, prices = ways_between(driver.drive, ends[0], ends[1], with_arcs)
    for _ in range(_WAYS_TRIED):
        way, price = take_cheapest(prices)
        if price > budget or price == np.inf:
            break
        cost = floor_cost(terrain, ends[0], ways[way])
        cost += surcharge(driver.drive, ways[way], gears[0], gears[1])
        if cost <= budget and cost < np.inf and can_drive(driver, ends[0], ways[way]):
            return ways[way], cost
    return ways[0], np.inf


@allocating_kernel
def can_drive(driver: Driver, start: Pose, motions: Floats) -> bool:
    """Whether the body is clear all along motions."""
    for index in range(len(motions)):
        spacing = driver.spacing if motions[index, 1] else np.inf  # a line needs only its ends
        poses = sample(start, motions[index : index + 1], spacing, False)
        is_a_motion = len(poses) > 1 or index == 0
        if is_a_motion and not sweep_is_clear(driver.around, poses):
            return False
        start = row(poses, -1)
    return True


@allocating_kernel
def shorten_way(
    driver: Driver, terrain: Terrain, start: Pose, motions: Floats, free_yaws: tuple[bool, bool]
) -> tuple[Pose, Floats]:
    """Replace stretches of motions by direct ways that are clear and no dearer.

    An end whose yaw is free may be turned to face along the way, so the start is returned too.
    """
    last = len(motions)
    poses, costs = np.empty((last + 1, 3)), np.zeros(last + 1)
    put(poses, 0, start)
    for index in range(last):
        here = row(poses, index)
        costs[index + 1] = costs[index] + floor_cost(terrain, here, motions[index : index + 1])
        put(poses, index + 1, moved(here, row(motions, index), 1.0))
    shorter, count, anchor = np.empty((3 * last, 3)), 0, 0
    while anchor < last:
        way, reached, span = motions[anchor : anchor + 1], anchor + 1, last - anchor
        while span > 1 and not must_stop(terrain.obstacles.watch, 2000 + 5 * span):
            far = anchor + span
            a, b = row(poses, anchor), row(poses, far)
            bearing = math.atan2(b[1] - a[1], b[0] - a[0])
            a = (a[0], a[1], bearing) if anchor == 0 and free_yaws[0] else a
            b = (b[0], b[1], bearing) if far == last and free_yaws[1] else b
            gears = (
                gear_of(row(shorter, count - 1)) if count else 0,
                gear_of(row(motions, far)) if far < last else 0,
            )
            budget = costs[far] - costs[anchor]
            budget += surcharge(driver.drive, motions[anchor:far], gears[0], gears[1])
            direct, cost = best_way(driver, terrain, (a, b), gears, budget * (1 + 1e-9), True)
            if cost < np.inf:
                way, reached, start = direct, far, a if anchor == 0 else start
                break
            span = span * 3 // 4
        for index in range(len(way)):
            if gear_of(row(way, index)) or abs(way[index, 1]) > 1e-9:
                put(shorter, count, row(way, index))
                count += 1
        anchor = reached
    return start, shorter[:count]
