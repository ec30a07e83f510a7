"""Limits on how many cells the robot's settings may span."""

import math

from astar_planner.config import PlannerConfig
from astar_planner.footprint import footprint_points

MAX_RADIUS_CELLS = 1000
MAX_SHAPE_CELLS = 250


def check_reach(config: PlannerConfig, resolution: float) -> None:
    """Raise `ValueError` if a length is past its limit on cells of `resolution` metres."""
    corners = footprint_points(config.footprint) if config.footprint else [(config.robot_radius, 0)]
    body = max(math.hypot(*corner) for corner in corners) + config.footprint_padding
    turning = config.minimum_turning_radius * (config.motion_model == "ackermann")
    for name, metres, limit in (
        (
            "the robot's radius with its padding",
            body,
            MAX_SHAPE_CELLS if config.heading_matters else MAX_RADIUS_CELLS,
        ),
        ("inflation_radius", config.inflation_radius, MAX_RADIUS_CELLS),
        ("minimum_turning_radius", turning, MAX_SHAPE_CELLS),
    ):
        if metres > limit * resolution:
            raise ValueError(
                f"{name}, {metres:g} m, is over the limit of {limit} cells "
                f"at a resolution of {resolution:g} m"
            )
