"""Steering functions: ways from one pose to another on empty floor, each of up to five motions.

For a car these are Dubins' curves or, with reverse, Reeds and Shepp's. Every one of those rolls
along a chain of touching circles of the turning radius, with at most one common tangent among them.
"""

import math

import numpy as np

from astar_planner.core.geometry import put, wrapped
from astar_planner.core.kernels import allocating_kernel, inlined, subkernel
from astar_planner.core.units import Floats, Point, Pose
from astar_planner.robot.motion import Motion, MotionModel, motion_at, pace, surcharge

PIECES = 5
_MOST_WAYS = 52
_STILL = Motion(0.0, 0.0, 0.0)
_QUARTER = math.pi / 2


@allocating_kernel
def connections(model: MotionModel, a: Pose, b: Pose, thorough: bool) -> tuple[Floats, Floats]:
    """Return [way, motion, field] and each way's price, in no order.

    Unless it is to be `thorough`, a robot that turns on the spot is offered no arcs, and a car no
    way of more than three pieces.
    """
    ways = np.empty((_MOST_WAYS, PIECES, 3))
    count = _add_spins(model, a, b, ways) if model.turns_on_the_spot else 0
    if thorough or not model.turns_on_the_spot:
        shunts = thorough and model.reverses and not model.turns_on_the_spot
        count += _add_curves(model, a, b, shunts, ways[count:])
    prices = np.empty(count)
    for way in range(count):
        prices[way] = surcharge(model, ways[way], 0, 0)
        for index in range(PIECES):
            prices[way] += abs(ways[way, index, 0]) * pace(motion_at(ways[way], index))
    return ways[:count], prices


@subkernel
def take_cheapest(prices: Floats) -> tuple[int, float]:
    """Return the cheapest way and its price, which is made infinite for the next call."""
    best = 0
    for way in range(len(prices)):
        if prices[way] < prices[best]:
            best = way
    price = prices[best]
    prices[best] = np.inf
    return best, price


@subkernel
def _add(ways: Floats, count: int, motions: tuple[Motion, Motion, Motion, Motion, Motion]) -> int:
    for index in range(PIECES):
        put(ways[count], index, motions[index])
    return count + 1


@inlined
def _spin(start: float, end: float) -> Motion:
    return Motion(0.0, wrapped(end - start), 0.0)


@subkernel
def _add_spins(model: MotionModel, a: Pose, b: Pose, ways: Floats) -> int:
    """Turn to a yaw, go straight and turn again."""
    length = math.hypot(b[0] - a[0], b[1] - a[1])
    if length < 1e-7:
        return _add(ways, 0, (_spin(a[2], b[2]), _STILL, _STILL, _STILL, _STILL))
    bearing = math.atan2(b[1] - a[1], b[0] - a[0])
    count = 0
    for option, yaw in enumerate((bearing, bearing + np.pi, a[2], b[2])):
        line = Motion(-length if option == 1 else length, 0.0, 0.0)
        if option > 1:
            line = Motion(length, 0.0, wrapped(bearing - yaw))
        is_backwards = math.cos(bearing - yaw) <= -1e-9
        if (model.slides or option < 2) and (model.reverses or not is_backwards):
            count = _add(ways, count, (_spin(a[2], yaw), line, _spin(yaw, b[2]), _STILL, _STILL))
    return count


@inlined
def _centre(pose: Pose, offset: float) -> Point:
    return pose[0] - offset * math.sin(pose[2]), pose[1] + offset * math.cos(pose[2])


@subkernel
def _arc(model: MotionModel, side: float, start: float, end: float) -> Motion:
    """Return the arc between two headings round a centre on the left (1) or the right (-1)."""
    turn = wrapped(end - start)
    if abs(turn) < 1e-9:
        return _STILL
    if side * turn < 0 and not model.reverses:
        turn += side * 2 * np.pi
    return Motion(side * turn * model.radius, turn, 0.0)


@subkernel
def _add_curves(model: MotionModel, a: Pose, b: Pose, shunts: bool, ways: Floats) -> int:
    """Join each circle beside `a` to each beside `b`. Only `shunts` have over three pieces."""
    count = 0
    yaws = a[2], b[2]
    for sides in ((1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)):
        ax, ay = _centre(a, sides[0] * model.radius)
        bx, by = _centre(b, sides[1] * model.radius)
        apart = math.hypot(bx - ax, by - ay)
        join = apart, math.atan2(by - ay, bx - ax) if apart > 1e-7 else a[2]
        for sign in (1.0, -1.0):
            for quarters in range(4 if shunts else 1):
                if sign > 0 or model.reverses:
                    count += _by_a_tangent(model, yaws, sides, join, sign, quarters, ways[count:])
            if sides[0] == sides[1]:
                count += _by_one_circle(model, yaws, sides[0], join, sign, ways[count:])
            elif shunts:
                count += _by_two_circles(model, yaws, sides[0], join, sign, ways[count:])
    return count


@subkernel
def _by_a_tangent(
    model: MotionModel,
    yaws: tuple[float, float],
    sides: tuple[float, float],
    join: tuple[float, float],
    sign: float,
    quarters: int,
    ways: Floats,
) -> int:
    """Add CSC, CCSC, CSCC or CCSCC. `join` is the distance and bearing between the end circles.

    The bits of `quarters` put a quarter of another circle before the line, and after it.
    """
    apart, bearing = join
    first = -sides[0] if quarters & 1 else sides[0]
    last = -sides[1] if quarters & 2 else sides[1]
    across = (last - first) * model.radius
    if apart < abs(across):
        return 0
    line = sign * math.sqrt(apart**2 - across**2)
    yaw = bearing - math.atan2(across, line)
    enter = leave = yaw
    if quarters & 1:
        enter += sign * sides[0] * _QUARTER
        line -= sign * 2 * model.radius
    if quarters & 2:
        leave -= sign * sides[1] * _QUARTER
        line -= sign * 2 * model.radius
    motions = (
        _arc(model, sides[0], yaws[0], enter),
        _arc(model, first, enter, yaw),
        Motion(line, 0.0, 0.0),
        _arc(model, last, yaw, leave),
        _arc(model, sides[1], leave, yaws[1]),
    )
    return _add(ways, 0, motions)


@subkernel
def _by_one_circle(
    model: MotionModel,
    yaws: tuple[float, float],
    side: float,
    join: tuple[float, float],
    sign: float,
    ways: Floats,
) -> int:
    """Add CCC."""
    apart, bearing = join
    if apart >= 4 * model.radius:
        return 0
    spread = sign * math.acos(apart / (4 * model.radius))
    enter = bearing + spread + side * _QUARTER
    leave = bearing - spread - side * _QUARTER
    out = _arc(model, side, yaws[0], enter)
    back = _arc(model, side, leave, yaws[1])
    return _add(ways, 0, (out, _arc(model, -side, enter, leave), back, _STILL, _STILL))


@subkernel
def _by_two_circles(
    model: MotionModel,
    yaws: tuple[float, float],
    side: float,
    join: tuple[float, float],
    sign: float,
    ways: Floats,
) -> int:
    """Add each CCCC whose middle arcs are equally long: two trapezia of centres, and a zigzag."""
    half = join[0] / (2 * model.radius)
    count = 0
    for shape in range(3):
        # The bearings from each centre to the next, relative to that from the first to the last.
        if shape < 2:
            middle = shape * np.pi
            cosine = (half - math.cos(middle)) / 2
        else:
            middle = 0.0
            cosine = (half * half + 3) / max(4 * half, 1e-9)
        if abs(cosine) > 1:
            continue
        out = sign * math.acos(cosine)
        back = -out
        if shape == 2:
            back = out
            middle = math.atan2(-2 * math.sin(out), half - 2 * cosine)
        first = join[1] + out + side * _QUARTER
        second = join[1] + middle - side * _QUARTER
        third = join[1] + back + side * _QUARTER
        motions = (
            _arc(model, side, yaws[0], first),
            _arc(model, -side, first, second),
            _arc(model, side, second, third),
            _arc(model, -side, third, yaws[1]),
            _STILL,
        )
        count = _add(ways, count, motions)
    return count
