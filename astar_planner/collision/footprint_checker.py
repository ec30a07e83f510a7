"""Whether a body that has a heading is clear along a whole motion. All is in cell coordinates."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.obstacles import NO_VALUE, Obstacles, blocks, clearance, solid_only
from astar_planner.core.geometry import between, contains, distance, point, relative, row
from astar_planner.core.kernels import inlined, kernel, subkernel
from astar_planner.core.units import TILE_SHIFT, Floats, Point, Pose
from astar_planner.core.watch import must_stop
from astar_planner.robot.body import SAFETY_GAP, Body, travel_of

_PROBE_SPACING = 1.5
# Interpolation may understate a smaller gap by much of it, so that is measured exactly.
_LEAST_INTERPOLATED_GAP = 0.7
_ROUNDING = 1e-4
_UNKNOWN = -1.0


class FootprintChecker(NamedTuple):
    """A body among obstacles."""

    body: Body
    obstacles: Obstacles
    clearances: NDArray[np.float32]
    """Each centre's distance from the obstacles, padded and capped; 0 where it is not known."""
    wanted: NDArray[np.bool_]
    """Kernels mark here the tiles of `clearances` that they had to do without."""
    far: float
    """Gaps are measured up to this."""


@kernel
def sweep_is_clear(checker: FootprintChecker, poses: Floats) -> bool:
    """Whether the body is clear all along (N, 3) poses, moving and turning evenly between them."""
    # This is what a motion that was seen to keep the whole of `SAFETY_GAP` is sure to keep.
    return sweep_keeps(checker, poses, SAFETY_GAP / 2)


@kernel
def pose_is_clear(checker: FootprintChecker, pose: Pose) -> bool:
    """Whether a motion may begin or end at a pose."""
    return gap_at(checker, pose) >= SAFETY_GAP and not encloses_an_obstacle(checker, pose)


@kernel
def sweep_keeps(checker: FootprintChecker, poses: Floats, least: float) -> bool:
    """Like `sweep_is_clear`: false if the gap is seen to fall under `least`, or may to half that.

    This is conservative advancement. No point of the body can reach an obstacle before moving as
    far as the gap that was last measured, so each measurement covers the motion up to the next.
    """
    gap = gap_at(checker, row(poses, 0))
    if gap < least or encloses_an_obstacle(checker, row(poses, 0)):
        return False
    for index in range(1, len(poses)):
        a = row(poses, index - 1)
        b = row(poses, index)
        travel = travel_of(checker.body, distance(a[:2], b[:2]), b[2] - a[2])
        # Half of the least gap is never spent, which keeps the steps from shrinking to nothing.
        done = gap - least / 2
        while done < travel:
            gap = gap_at(checker, between(a, b, done / travel))
            if gap < least:
                return False
            done += gap - least / 2
        gap = done - travel + least / 2
    return not must_stop(checker.obstacles.watch, 10 * len(poses))


@kernel
def gap_at(checker: FootprintChecker, pose: Pose) -> float:
    """Return how far the body can move before it may touch anything that blocks it."""
    return centre_gap(checker, pose, outline_gap(checker, pose))


@inlined
def centre_gap(checker: FootprintChecker, pose: Pose, enough: float) -> float:
    """Return the distance from the centre to a costmap's inscribed cells, capped at `enough`."""
    values, watch, _, _, inscribed, _ = checker.obstacles
    if inscribed == NO_VALUE or enough <= 0:
        return enough
    only_those = Obstacles(values, watch, inscribed, inscribed, NO_VALUE, 0.0)
    return clearance(only_those, pose[:2], pose[:2], enough, 0.0)


@subkernel
def outline_gap(checker: FootprintChecker, pose: Pose) -> float:
    """Return a distance, near the truth up to `far`, that the outline is at least from obstacles.

    Each edge is probed at points that are closer together the nearer they are to an obstacle.
    """
    body = checker.body
    if must_stop(checker.obstacles.watch, 60 * len(body.corners)):
        return -1.0
    around_circle = centre_clearance(checker, pose[:2]) - body.circumscribed_radius
    if around_circle >= checker.far:
        return around_circle
    least = body.padding + checker.far
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    here = _corner(body, -1, pose, cos, sin)
    squared = _squared_clearance(checker, here)
    for index in range(len(body.corners)):
        corner = _corner(body, index, pose, cos, sin)
        left = distance(here, corner)
        dx = (corner[0] - here[0]) / max(left, 1e-30)
        dy = (corner[1] - here[1]) / max(left, 1e-30)
        while True:
            spare = math.sqrt(max(squared, 0.0)) - least
            step = min(max(spare, _PROBE_SPACING), left)
            there = here[0] + step * dx, here[1] + step * dy
            next_squared = _squared_clearance(checker, there)
            if step > spare:
                least = _least_along(checker, here, there, min(squared, next_squared), least)
                if least <= body.padding:
                    return least - body.padding
            here = there
            squared = next_squared
            left -= step
            if left <= 0:
                break
    return least - body.padding


@inlined
def _corner(body: Body, index: int, pose: Pose, cos: float, sin: float) -> Point:
    along, across = point(body.corners, index)
    return pose[0] + cos * along - sin * across, pose[1] + sin * along + cos * across


@inlined
def _least_along(
    checker: FootprintChecker, a: Point, b: Point, squared_at_ends: float, enough: float
) -> float:
    """Return a lower bound on the clearance of a short segment, capped at `enough`."""
    padding = checker.body.padding
    squared = squared_at_ends - ((b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2) / 4
    if squared > (padding + _LEAST_INTERPOLATED_GAP) ** 2:
        return min(enough, math.sqrt(squared) - _ROUNDING)
    if squared_at_ends != _UNKNOWN:
        enough = min(enough, padding + 2 * _LEAST_INTERPOLATED_GAP)
    return clearance(solid_only(checker.obstacles), a, b, enough, padding)


@inlined
def centre_clearance(checker: FootprintChecker, place: Point) -> float:
    """Return a lower bound on a point's distance from the obstacles, which is 0 if not known."""
    return math.sqrt(max(_squared_clearance(checker, place), 0.0))


@inlined
def _squared_clearance(checker: FootprintChecker, place: Point) -> float:
    """Return a lower bound on the square of a point's distance from the obstacles.

    For any obstacles, that square less the square of the distance from a fixed point is concave. So
    interpolating between four centres, less the interpolation's error for a parabola, is a bound.
    """
    rows, columns = checker.obstacles.values.shape
    if not (0 <= place[0] < columns and 0 <= place[1] < rows):
        return 0.0
    x = np.uint64(place[0] + 0.5)
    y = np.uint64(place[1] + 0.5)
    one = np.uint64(1)
    a = np.float64(checker.clearances[y, x])
    b = np.float64(checker.clearances[y, x + one])
    c = np.float64(checker.clearances[y + one, x])
    d = np.float64(checker.clearances[y + one, x + one])
    if min(a, b, c, d) == 0:
        checker.wanted[int(place[1]) >> TILE_SHIFT, int(place[0]) >> TILE_SHIFT] = True
        return _UNKNOWN
    u = place[0] + 0.5 - x
    v = place[1] + 0.5 - y
    mixed = (1 - v) * ((1 - u) * a * a + u * b * b) + v * ((1 - u) * c * c + u * d * d)
    return float(mixed - u * (1 - u) - v * (1 - v))


@kernel
def encloses_an_obstacle(checker: FootprintChecker, pose: Pose) -> bool:
    """Whether an obstacle lies inside the outline. A later one would have to cross it first."""
    reach = checker.body.circumscribed_radius
    if centre_clearance(checker, pose[:2]) > reach:
        return False
    rows, columns = checker.obstacles.values.shape
    for y in range(max(int(pose[1] - reach), 0), min(int(pose[1] + reach) + 1, rows)):
        for x in range(max(int(pose[0] - reach), 0), min(int(pose[0] + reach) + 1, columns)):
            if blocks(checker.obstacles, checker.obstacles.values[np.uint64(y), np.uint64(x)]):
                if must_stop(checker.obstacles.watch, 4 * len(checker.body.corners)):
                    return True
                if contains(checker.body.corners, relative((x + 0.5, y + 0.5), pose)):
                    return True
    return False
