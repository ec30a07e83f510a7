"""Starts at which a body that has a heading is not clear. All is in cell coordinates."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from shapely.geometry import box
from shapely.ops import unary_union

from astar_planner.cspace.body_check import sweep_is_clear
from astar_planner.cspace.obstacles import UNKNOWN_BYTE, blocked_cells
from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.grid import Floats
from astar_planner.refine.manoeuvres import Driver
from astar_planner.robot.motion import Drive, Pose, moved
from astar_planner.robot.move_table import SAFETY_GAP
from astar_planner.robot.sweep import outline

_STEP = 0.25


def unknown_under(space: Space, pose: Pose) -> NDArray[np.int64]:
    """Return the (x, y) of the unknown cells that block the body at a pose."""
    if space.obstacles.highest < UNKNOWN_BYTE:
        return np.empty((0, 2), np.int64)
    shape = outline(space.body, np.array(pose), 1e-6)
    left, bottom, right, top = space.around(pose[:2], space.body.outer + 1)
    cells = np.argwhere(space.obstacles.values[bottom:top, left:right].T == UNKNOWN_BYTE)
    cells += (left, bottom)
    return cells[[shape.intersects(box(x, y, x + 1, y + 1)) for x, y in cells.tolist()]]


def escape(space: Space, driver: Driver, start: Pose, deadline: Deadline) -> Floats | None:
    """Return the shortest single motion that frees the body while its overlap only shrinks."""
    longest = space.body.outer + 1
    obstacles = obstacles_around(space, start, 2 * longest + 1)
    motions = _single_motions(driver.drive, longest)

    def overlap(pose: Pose) -> float:
        return float(outline(space.body, np.array(pose), SAFETY_GAP).intersection(obstacles).area)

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
            elif now == 0 and sweep_is_clear(driver.world, np.array([pose])):
                return np.array([(motion[0] * step / steps, motion[1] * step / steps, motion[2])])
    return None


def _single_motions(drive: Drive, length: float) -> list[Pose]:
    gears = (1, -1) if drive.reverses else (1,)
    turn = min(length / drive.radius, math.pi / 2)
    motions = [(gear * length, side * turn, 0.0) for side in (0, 1, -1) for gear in gears]
    if drive.slides:
        eighths = (1, 2, 3) if drive.reverses else (1, 2)
        motions += [(length, 0.0, side * n * math.pi / 4) for n in eighths for side in (1, -1)]
    return motions + [(0.0, 1.0, 0.0), (0.0, -1.0, 0.0)] * drive.turns_on_the_spot


def obstacles_around(space: Space, pose: Pose, reach: float) -> Any:
    """Return, as one shape, the obstacles within `reach` of a pose along both axes."""
    left, bottom, right, top = space.around(pose[:2], reach)
    values = space.obstacles.values[bottom:top, left:right]
    blocked = blocked_cells(space.obstacles, values)
    y, x = np.nonzero(np.diff(blocked, axis=1, prepend=False, append=False))
    runs = zip(y[::2] + bottom, x[::2] + left, x[1::2] + left, strict=True)
    window = box(pose[0] - reach, pose[1] - reach, pose[0] + reach, pose[1] + reach)
    off_the_map = window.difference(box(0, 0, space.field.columns, space.field.rows))
    return unary_union(
        [off_the_map, *(box(first, row, last, row + 1) for row, first, last in runs)]
    )
