"""Whether a body that already overlaps obstacles goes deeper. All is in cell coordinates."""

import math

import numpy as np

from astar_planner.collision.obstacles import Obstacles, blocks
from astar_planner.core.geometry import between, contains, distance, placed, point, relative
from astar_planner.core.kernels import inlined, kernel, subkernel
from astar_planner.core.units import Point, Pose
from astar_planner.core.watch import must_stop
from astar_planner.robot.body import Body

_OUTLINE_SPACING = 1 / 8
_STEP = 1 / 4
_ROUNDING = 1e-6


@kernel
def goes_no_deeper(body: Body, obstacles: Obstacles, before: Pose, after: Pose) -> bool:
    """Whether an even motion of an unpadded body makes no overlap deeper.

    No part of its outline may go deeper into an obstacle, except over ground that the body covered
    before. And no obstacle under a polygon may go deeper into it.
    """
    travel = distance(before[:2], after[:2]) + abs(after[2] - before[2]) * body.circumscribed_radius
    steps = int(travel / _STEP) + 1
    sides = len(body.corners)
    for side in range(sides):
        a = point(body.corners, side - 1)
        b = point(body.corners, side)
        length = distance(a, b) if sides > 1 else 2 * np.pi * body.padding
        count = int(length / _OUTLINE_SPACING) + 1
        for index in range(count):
            share = index / count
            part = a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])
            if sides == 1:
                angle = 2 * np.pi * share
                part = body.padding * math.cos(angle), body.padding * math.sin(angle)
            if _part_goes_deeper(body, obstacles, part, (before, after), steps):
                return False
    return sides == 1 or not _obstacle_goes_deeper(body, obstacles, (before, after), steps)


@subkernel
def _part_goes_deeper(
    body: Body, obstacles: Obstacles, part: Point, motion: tuple[Pose, Pose], steps: int
) -> bool:
    allowed = -1.0
    for step in range(1, steps + 1):
        if must_stop(obstacles.watch, 40):
            return True
        place = placed(part, between(motion[0], motion[1], step / steps))
        if _is_free(obstacles, math.floor(place[0]), math.floor(place[1])):
            continue
        if _depth_in_body(body, obstacles, relative(place, motion[0])) > -_ROUNDING:
            continue
        if allowed < 0:
            allowed = _depth_in_obstacles(obstacles, placed(part, motion[0])) + _ROUNDING
        if _depth_in_obstacles(obstacles, place) > allowed:
            return True
    return False


@subkernel
def _obstacle_goes_deeper(
    body: Body, obstacles: Obstacles, motion: tuple[Pose, Pose], steps: int
) -> bool:
    start = motion[0]
    deepest_before = deepest_after = 0.0
    for y in range(
        int(start[1] - body.circumscribed_radius), int(start[1] + body.circumscribed_radius) + 1
    ):
        for x in range(
            int(start[0] - body.circumscribed_radius), int(start[0] + body.circumscribed_radius) + 1
        ):
            if _is_free(obstacles, x, y):
                continue
            if must_stop(obstacles.watch, 0):
                return True
            centre = x + 0.5, y + 0.5
            depth = _depth_in_body(body, obstacles, relative(centre, start))
            deepest_before = max(deepest_before, depth)
            for step in range(1, steps + 1 if depth > 0 else 0):
                seen = relative(centre, between(motion[0], motion[1], step / steps))
                deepest_after = max(deepest_after, _depth_in_body(body, obstacles, seen))
    return deepest_after > deepest_before + _ROUNDING


@inlined
def _is_free(obstacles: Obstacles, x: int, y: int) -> bool:
    rows, columns = obstacles.values.shape
    return 0 <= x < columns and 0 <= y < rows and not blocks(obstacles, obstacles.values[y, x])


@subkernel
def _depth_in_obstacles(obstacles: Obstacles, place: Point) -> float:
    """Return the distance from a point to the nearest free cell, looking a ring at a time."""
    column = math.floor(place[0])
    row = math.floor(place[1])
    least = np.inf
    ring = 0
    while ring - 1 < least and not must_stop(obstacles.watch, 30 * ring):
        for y in range(row - ring, row + ring + 1):
            for x in range(
                column - ring, column + ring + 1, 2 * ring if abs(y - row) < ring else 1
            ):
                if _is_free(obstacles, x, y):
                    dx = max(abs(place[0] - x - 0.5) - 0.5, 0.0)
                    dy = max(abs(place[1] - y - 0.5) - 0.5, 0.0)
                    least = min(least, math.sqrt(dx * dx + dy * dy))
        ring += 1
    return least


@subkernel
def _depth_in_body(body: Body, obstacles: Obstacles, place: Point) -> float:
    """Return how far a point in the body's frame is inside its outline; negative outside."""
    must_stop(obstacles.watch, 10 * len(body.corners))
    least = np.inf
    for side in range(len(body.corners)):
        ax, ay = point(body.corners, side - 1)
        bx, by = point(body.corners, side)
        along = (place[0] - ax) * (bx - ax) + (place[1] - ay) * (by - ay)
        share = min(max(along / max((bx - ax) ** 2 + (by - ay) ** 2, 1e-30), 0.0), 1.0)
        least = min(least, distance(place, (ax + share * (bx - ax), ay + share * (by - ay))))
    return body.padding + (least if contains(body.corners, place) else -least)
