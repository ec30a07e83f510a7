"""Even spacing along a path, with its corners kept."""

import math

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import distance, point, put, turn_at
from astar_planner.core.kernels import allocating_kernel, inlined, subkernel
from astar_planner.core.units import Floats, Point
from astar_planner.core.watch import must_stop
from astar_planner.costmap.terrain import Terrain, can_drive

# In cells: how far a step may pass from a bend that it cuts.
_LARGEST_CUT = 0.1


@allocating_kernel
def space_evenly(terrain: Terrain, path: Floats, spacing: float, corner_turn: float) -> Floats:
    """Return points at most `spacing` apart along a clear path, evenly spread between corners.

    A corner is a point that turns by more than `corner_turn` radians, or a bend that a step could
    not cut safely.
    """
    along = np.empty(len(path))
    along[0] = 0.0
    is_corner = np.ones(len(path), np.bool_)
    for index in range(1, len(path)):
        if must_stop(terrain.obstacles.watch, 30):
            return path[:1].copy()
        before = point(path, index - 1)
        here = point(path, index)
        along[index] = along[index - 1] + distance(before, here)
        if index < len(path) - 1:
            is_corner[index] = abs(turn_at(before, here, point(path, index + 1))) > corner_turn
    spaced = np.empty((int(along[-1] / spacing) + len(path) + 1, 2))
    put(spaced, 0, point(path, 0))
    count = 0
    first = 0
    while first < len(path) - 1:
        last = first + 1
        while not is_corner[last]:
            last += 1
        steps = max(1, math.ceil((along[last] - along[first]) / spacing * (1 - 1e-10)))
        if must_stop(terrain.obstacles.watch, 10 * (last - first + steps)):
            break
        run = slice(first, last + 1)
        bend = _spread(terrain, path[run], along[run], spaced[count : count + steps + 1])
        if bend:
            is_corner[first + bend] = True
        else:
            count = count + steps
            first = last
    return spaced[: count + 1]


@subkernel
def _spread(terrain: Terrain, run: Floats, along: NDArray[np.float64], out: Floats) -> int:
    """Fill `out[1:]` evenly along `run`. Return a bend that must not be cut, or else 0."""
    steps = len(out) - 1
    ahead = 1
    for step in range(1, steps + 1):
        target = along[0] + (along[-1] - along[0]) * step / steps
        passed = ahead
        while ahead < len(run) - 1 and along[ahead] < target:
            ahead += 1
        short = (along[ahead] - target) / max(along[ahead] - along[ahead - 1], 1e-300)
        for axis in range(2):
            out[step, axis] = run[ahead, axis] - short * (run[ahead, axis] - run[ahead - 1, axis])
        a = point(out, step - 1)
        b = point(out, step)
        worst = 0
        deepest = 0.0
        for bend in range(passed, ahead):
            depth = _distance_from_line(point(run, bend), a, b)
            if depth > deepest:
                worst = bend
                deepest = depth
        if deepest > _LARGEST_CUT:
            return worst
        if deepest > 1e-9 and not can_drive(terrain, a, b):
            return worst
    return 0


@inlined
def _distance_from_line(p: Point, a: Point, b: Point) -> float:
    twice_area = (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0])
    return abs(twice_area) / distance(a, b)


def with_lead_in(start: Point, path: Floats, spacing: float) -> Floats:
    """Return `path` after a straight line to it from `start`, with points `spacing` apart."""
    steps = math.ceil(math.dist(start, path[0]) / spacing - 1e-6)
    onward = path[:1] if steps and math.dist(path[0], path[-1]) < 1e-6 else path
    return np.concatenate([np.linspace(start, path[0], steps, endpoint=False), onward])


def facing_onwards(points: Floats, yaw: float, deadline: Deadline) -> Floats:
    """Return (N, 3) poses that each face the next, or have `yaw` if they go nowhere."""
    poses = np.empty((len(points), 3))
    poses[-1, :2] = points[-1]
    for part in deadline.slices(len(points) - 1):
        dx, dy = (points[1:][part] - points[part]).T
        poses[part, :2] = points[part]
        poses[part, 2] = np.arctan2(dy, dx)
    if len(points) == 2 and math.dist(*points.tolist()) == 0:
        poses[0, 2] = yaw
    poses[-1, 2] = poses[-2, 2]
    return poses
