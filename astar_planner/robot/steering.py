"""Steering functions: ways from one pose to another on empty floor, each of three motions.

For a car these are Dubins' curves and, with reverse, Reeds and Shepp's curves of three pieces.
"""

import math

import numpy as np

from astar_planner.core.geometry import put, wrapped
from astar_planner.core.kernels import allocating_kernel, inlined, kernel
from astar_planner.core.units import Floats, Point, Pose
from astar_planner.robot.motion import Motion, MotionModel, motion_at, pace, surcharge

_MOST_WAYS = 16
_STILL = Motion(0.0, 0.0, 0.0)


@allocating_kernel
def connections(model: MotionModel, a: Pose, b: Pose, with_arcs: bool) -> tuple[Floats, Floats]:
    """Return [way, motion, field] and each way's price, in no order.

    A robot that turns on the spot is offered arcs only `with_arcs`.
    """
    ways = np.empty((_MOST_WAYS, 3, 3))
    count = _add_spins(model, a, b, ways) if model.turns_on_the_spot else 0
    if with_arcs or not model.turns_on_the_spot:
        count += _add_curves(model, a, b, ways[count:])
    prices = np.empty(count)
    for way in range(count):
        prices[way] = surcharge(model, ways[way], 0, 0)
        for index in range(3):
            prices[way] += abs(ways[way, index, 0]) * pace(motion_at(ways[way], index))
    return ways[:count], prices


@kernel
def take_cheapest(prices: Floats) -> tuple[int, float]:
    """Return the cheapest way and its price, which is made infinite for the next call."""
    best = 0
    for way in range(len(prices)):
        if prices[way] < prices[best]:
            best = way
    price = prices[best]
    prices[best] = np.inf
    return best, price


@kernel
def _add(ways: Floats, count: int, motions: tuple[Motion, Motion, Motion]) -> int:
    for index in range(3):
        put(ways[count], index, motions[index])
    return count + 1


@inlined
def _spin(start: float, end: float) -> Motion:
    return Motion(0.0, wrapped(end - start), 0.0)


@kernel
def _add_spins(model: MotionModel, a: Pose, b: Pose, ways: Floats) -> int:
    length = math.hypot(b[0] - a[0], b[1] - a[1])
    bearing = math.atan2(b[1] - a[1], b[0] - a[0])
    if length < 1e-7:
        return _add(ways, 0, (_spin(a[2], b[2]), _STILL, _STILL))
    count = _add(ways, 0, (_spin(a[2], bearing), Motion(length, 0.0, 0.0), _spin(bearing, b[2])))
    if model.reverses:
        away = bearing + np.pi
        count = _add(ways, count, (_spin(a[2], away), Motion(-length, 0.0, 0.0), _spin(away, b[2])))
    for yaw in (a[2], b[2]):
        if model.slides and (model.reverses or math.cos(bearing - yaw) > -1e-9):
            slide = Motion(length, 0.0, wrapped(bearing - yaw))
            count = _add(ways, count, (_spin(a[2], yaw), slide, _spin(yaw, b[2])))
    return count


@inlined
def _centre(pose: Pose, offset: float) -> Point:
    return pose[0] - offset * math.sin(pose[2]), pose[1] + offset * math.cos(pose[2])


@kernel
def _arc(model: MotionModel, side: float, start: float, end: float) -> Motion:
    """Return the arc between two headings round a centre on the left (1) or the right (-1)."""
    turn = wrapped(end - start)
    if abs(turn) < 1e-9:
        return _STILL
    if side * turn < 0 and not model.reverses:
        turn += side * 2 * np.pi
    return Motion(side * turn * model.radius, turn, 0.0)


@kernel
def _add_curves(model: MotionModel, a: Pose, b: Pose, ways: Floats) -> int:
    """Join a circle beside `a` to one beside `b`, by a common tangent or by a third circle."""
    count = 0
    for first, last in ((1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)):
        ax, ay = _centre(a, first * model.radius)
        bx, by = _centre(b, last * model.radius)
        apart = math.hypot(bx - ax, by - ay)
        across = (last - first) * model.radius
        bearing = math.atan2(by - ay, bx - ax) if apart > 1e-7 else a[2]
        for sign in (1.0, -1.0):
            if apart >= abs(across) and (sign > 0 or model.reverses):
                line = sign * math.sqrt(apart**2 - across**2)
                yaw = bearing - math.atan2(across, line)
                out = _arc(model, first, a[2], yaw)
                back = _arc(model, last, yaw, b[2])
                count = _add(ways, count, (out, Motion(line, 0.0, 0.0), back))
            if first == last and apart < 4 * model.radius:
                spread = sign * math.acos(apart / (4 * model.radius))
                enter = bearing + spread + first * np.pi / 2
                leave = bearing - spread - first * np.pi / 2
                out = _arc(model, first, a[2], enter)
                back = _arc(model, last, leave, b[2])
                count = _add(ways, count, (out, _arc(model, -first, enter, leave), back))
    return count
