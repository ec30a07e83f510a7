"""The robot's shape, in cells, with x forwards."""

from typing import NamedTuple

import numpy as np

from astar_planner.cell_config import CellConfig
from astar_planner.core.kernels import inlined
from astar_planner.core.units import Floats

SAFETY_GAP = 0.02
"""How far a body that has a heading keeps from obstacles, beyond its padding."""


class Body(NamedTuple):
    """All points within `padding` of a polygon. A round robot's polygon is a single point."""

    corners: Floats
    padding: float
    inscribed_radius: float
    """Of the largest circle about the origin that is inside the body."""
    circumscribed_radius: float
    """Of the smallest one that contains it."""


def disc(radius: float) -> Body:
    """Return a round body."""
    return Body(np.zeros((1, 2)), radius, radius, radius)


def body_of(config: CellConfig, *, padded: bool = True) -> Body:
    """Return the robot's body, with its safety margin or without."""
    padding = config.padding if padded else 0.0
    if not config.corners:
        return disc(config.robot_radius + padding)
    corners = np.array(config.corners)
    edges = np.roll(corners, -1, axis=0) - corners
    along = np.clip(-(corners * edges).sum(axis=1) / (edges**2).sum(axis=1), 0, 1)
    nearest = np.hypot(*(corners + along[:, None] * edges).T).min()
    farthest = np.hypot(*corners.T).max()
    return Body(corners, padding, float(nearest + padding), float(farthest + padding))


@inlined
def travel_of(body: Body, length: float, turn: float) -> float:
    """Return the farthest that any of the polygon goes in a motion of this length and turn."""
    return abs(length) + abs(turn) * (body.circumscribed_radius - body.padding)


def corners_at(body: Body, poses: Floats) -> Floats:
    """Return [pose, corner, axis]: the polygon placed at each of (N, 3) poses."""
    x, y, yaw = poses.T[:, :, None]
    along, across = body.corners.T
    cos, sin = np.cos(yaw), np.sin(yaw)
    return np.stack([x + cos * along - sin * across, y + sin * along + cos * across], axis=-1)
