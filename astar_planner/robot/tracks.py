"""Marks along a primitive, where one-way zones are checked. All is in cell coordinates.

A mark is a row of x, y and the unit vector of travel there.
"""

from collections.abc import Sequence

import numpy as np

from astar_planner.core.units import Cell, Floats, Pose
from astar_planner.robot.motion import Motion, heading_of_travel, moved


def track_marks(start: Pose, motions: Floats) -> Floats:
    """Return marks at most a cell apart along the centre's track."""
    marks = []
    for motion in (Motion(*row) for row in motions.tolist()):
        steps = int(abs(motion.length)) + 1
        for step in range(steps + 1 if motion.length else 0):
            x, y, yaw = moved(start, motion, step / steps)
            marks.append((x, y, *heading_of_travel(motion, yaw)))
        start = moved(start, motion, 1.0)
    return np.array(marks, np.float64).reshape(-1, 4)


def chain_marks(chain: Sequence[Cell], pitch: int) -> Floats:
    """Return a mark midway along each step between nodes.

    The guide has only these. A primitive obeys its own too, so the guide stays a lower bound.
    """
    nodes = np.array(chain, np.float64) * pitch + 0.5
    steps = np.diff(nodes, axis=0)
    return np.hstack([nodes[:-1] + steps / 2, steps / np.hypot(*steps.T)[:, None]])
