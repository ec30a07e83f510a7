"""The way out for a polygon or a car that overlaps an obstacle. All is in cell coordinates."""

import math
from collections.abc import Callable

import numpy as np

from astar_planner.cspace.areas import obstacles_around
from astar_planner.cspace.body_check import sweep_is_clear
from astar_planner.cspace.obstacles import Obstacles, known_only, polyline_clearance
from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.geometry import distances_along
from astar_planner.grid import Floats, Pose
from astar_planner.refine.manoeuvres import Driver
from astar_planner.robot.motion import Drive, moved
from astar_planner.robot.move_table import SAFETY_GAP
from astar_planner.robot.sweep import outline

_STEP = 0.25


def escape(space: Space, driver: Driver, start: Pose, deadline: Deadline) -> Floats | None:
    """Return the shortest single motion that frees the body while its overlap only shrinks."""
    longest = space.body.outer + 1
    overlap = _overlap_near(space, start, space.obstacles, longest)
    motions = _single_motions(driver.drive, longest)
    overlaps = dict.fromkeys(motions, overlap(start))
    steps = math.ceil(longest / _STEP)
    for step in range(steps + 1):
        for motion, before in list(overlaps.items()):
            deadline.check()
            pose = moved(start, motion, step / steps)
            overlaps[motion] = now = overlap(pose)
            last = moved(start, motion, max(step - 1, 0) / steps)
            if now > before + 1e-9 or space.clearance(last[:2], pose[:2]) == 0:
                del overlaps[motion]
            elif now == 0 and sweep_is_clear(driver.around, np.array([pose])):
                return np.array([(motion[0] * step / steps, motion[1] * step / steps, motion[2])])
    return None


def stays_as_shallow(space: Space, poses: Floats) -> bool:
    """Whether (N, 3) poses keep the centre out of known obstacles, and the first overlaps most."""
    known, (first, *later) = known_only(space.obstacles), map(tuple, poses.tolist())
    overlap = _overlap_near(space, first, known, float(distances_along(poses)[-1]))
    deepens = max(map(overlap, later), default=0.0) > overlap(first) + 1e-6
    return not deepens and polyline_clearance(known, poses, 1.0, 0.0) > 0


def _overlap_near(
    space: Space, start: Pose, obstacles: Obstacles, travel: float
) -> Callable[[Pose], float]:
    """Return the area that the body overlaps, as a function of poses within `travel` of `start`."""
    area = obstacles_around(space, obstacles, start[:2], travel + space.body.outer + 2)

    def overlap(pose: Pose) -> float:
        return float(outline(space.body, np.array(pose), SAFETY_GAP).intersection(area).area)

    return overlap


def _single_motions(drive: Drive, length: float) -> list[Pose]:
    gears = (1, -1) if drive.reverses else (1,)
    turn = min(length / drive.radius, math.pi / 2)
    motions = [(gear * length, side * turn, 0.0) for side in (0, 1, -1) for gear in gears]
    if drive.slides:
        eighths = (1, 2, 3) if drive.reverses else (1, 2)
        motions += [(length, 0.0, side * n * math.pi / 4) for n in eighths for side in (1, -1)]
    return motions + [(0.0, 1.0, 0.0), (0.0, -1.0, 0.0)] * drive.turns_on_the_spot
