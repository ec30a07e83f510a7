"""The robot's shape, in cells, with x forwards."""

from typing import NamedTuple

import numpy as np

from astar_planner.config import PlannerConfig
from astar_planner.footprint import footprint_points
from astar_planner.grid import Floats


class Body(NamedTuple):
    """All points within `padding` of a polygon. A round robot's polygon is a single point."""

    corners: Floats
    padding: float
    inner: float
    """The radius of the largest circle about the origin that is inside the body."""
    outer: float
    """The radius of the smallest one that contains it."""


POINT_BODY = Body(np.zeros((1, 2)), 0.0, 0.0, 0.0)


def body_of(config: PlannerConfig, resolution: float, *, padded: bool = True) -> Body:
    """Return the body on a map whose cells are `resolution` metres wide."""
    padding = config.footprint_padding / resolution if padded else 0.0
    if not config.footprint:
        radius = config.robot_radius / resolution + padding
        return Body(np.zeros((1, 2)), radius, radius, radius)
    corners = np.array(footprint_points(config.footprint)) / resolution
    edges = np.roll(corners, -1, axis=0) - corners
    along = np.clip(-(corners * edges).sum(axis=1) / (edges**2).sum(axis=1), 0, 1)
    inner, outer = np.hypot(*(corners + along[:, None] * edges).T).min(), np.hypot(*corners.T).max()
    return Body(corners, padding, float(inner + padding), float(outer + padding))


def corners_at(body: Body, poses: Floats) -> Floats:
    """Return [pose, corner, axis]: the polygon placed at each of (N, 3) poses."""
    x, y, yaw = poses.T[:, :, None]
    (along, across), cos, sin = body.corners.T, np.cos(yaw), np.sin(yaw)
    return np.stack([x + cos * along - sin * across, y + sin * along + cos * across], axis=-1)
