"""Whether a body that has a heading is clear along a whole motion. All is in cell coordinates."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.obstacles import NO_VALUE, Obstacles, blocks, clearance
from astar_planner.core.geometry import contains, point, relative, row
from astar_planner.core.kernels import inlined, kernel
from astar_planner.core.units import Floats, Point, Pose
from astar_planner.core.watch import must_stop
from astar_planner.robot.body import Body
from astar_planner.robot.primitive_table import SAFETY_GAP

_LOOK_AHEAD = 3.0
_HALF_DIAGONAL = 0.7072


class FootprintChecker(NamedTuple):
    """A body among obstacles. `clearances` has each centre's, padded; 0 where not known."""

    body: Body
    obstacles: Obstacles
    clearances: NDArray[np.float32]


@kernel
def sweep_is_clear(checker: FootprintChecker, poses: Floats) -> bool:
    """Whether the body is clear all along (N, 3) poses, moving and turning evenly between them."""
    return sweep_keeps(checker, poses, SAFETY_GAP)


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
        x, y, yaw = row(poses, index - 1)
        to_x, to_y, to_yaw = row(poses, index)
        dx = to_x - x
        dy = to_y - y
        turn = to_yaw - yaw
        travel = math.sqrt(dx * dx + dy * dy) + abs(turn) * (
            checker.body.circumscribed_radius - checker.body.padding
        )
        # Half of the least gap is never spent, which keeps the steps from shrinking to nothing.
        done = gap - least / 2
        while done < travel:
            share = done / travel
            gap = gap_at(checker, (x + share * dx, y + share * dy, yaw + share * turn))
            if gap < least:
                return False
            done += gap - least / 2
        gap = done - travel + least / 2
    return not must_stop(checker.obstacles.watch, 10 * len(poses))


@inlined
def _corner(body: Body, index: int, pose: Pose, cos: float, sin: float) -> Point:
    along, across = point(body.corners, index)
    return pose[0] + cos * along - sin * across, pose[1] + sin * along + cos * across


@inlined
def _gap_around_circle(checker: FootprintChecker, pose: Pose) -> float:
    rows, columns = checker.obstacles.values.shape
    if not (0 <= pose[0] < columns and 0 <= pose[1] < rows):
        return -1.0
    centre_clearance = checker.clearances[int(pose[1]) + 1, int(pose[0]) + 1]
    return float(centre_clearance - _HALF_DIAGONAL - checker.body.circumscribed_radius)


@kernel
def gap_at(checker: FootprintChecker, pose: Pose) -> float:
    """Return a distance that the body's outline is at least from every obstacle.

    Its centre is at least as far from a costmap's inscribed cells.
    """
    body = checker.body
    gap = _gap_around_circle(checker, pose)
    if gap >= 1:
        return gap
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    values, watch, lowest, highest, inscribed, _ = checker.obstacles
    solid = Obstacles(values, watch, lowest, highest, NO_VALUE, 0.0)
    least = body.padding + _LOOK_AHEAD
    before = _corner(body, -1, pose, cos, sin)
    for index in range(len(body.corners)):
        corner = _corner(body, index, pose, cos, sin)
        least = clearance(solid, before, corner, least, body.padding)
        before = corner
    gap = least - body.padding
    centre = (pose[0], pose[1])
    if inscribed != NO_VALUE and gap > 0:
        with_inscribed = Obstacles(values, watch, lowest, highest, inscribed, 0.0)
        gap = clearance(with_inscribed, centre, centre, gap, 0.0)
    return gap


@kernel
def encloses_an_obstacle(checker: FootprintChecker, pose: Pose) -> bool:
    """Whether an obstacle lies inside the outline. A later one would have to cross it first."""
    if _gap_around_circle(checker, pose) > 0:
        return False
    rows, columns = checker.obstacles.values.shape
    reach = checker.body.circumscribed_radius
    for y in range(max(int(pose[1] - reach), 0), min(int(pose[1] + reach) + 1, rows)):
        for x in range(max(int(pose[0] - reach), 0), min(int(pose[0] + reach) + 1, columns)):
            if blocks(checker.obstacles, checker.obstacles.values[np.uint64(y), np.uint64(x)]):
                if must_stop(checker.obstacles.watch, 4 * len(checker.body.corners)):
                    return True
                if contains(checker.body.corners, relative((x + 0.5, y + 0.5), pose)):
                    return True
    return False
