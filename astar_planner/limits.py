"""Limits on settings that can be checked only against a map or a route."""

import math

from astar_planner.config import PlannerConfig
from astar_planner.errors import InvalidInputError
from astar_planner.footprint import footprint_points

MAX_RADIUS_CELLS = 1000
MAX_SHAPE_CELLS = 250
MAX_POSES = 1_000_000


def check_reach(config: PlannerConfig, resolution: float) -> None:
    """Raise `ValueError` if a length is past its limit on cells of `resolution` metres."""
    corners = footprint_points(config.footprint) if config.footprint else [(config.robot_radius, 0)]
    body = max(math.hypot(*corner) for corner in corners) + config.footprint_padding
    turning = config.minimum_turning_radius if config.motion_model == "ackermann" else 0.0
    body_limit = MAX_SHAPE_CELLS if config.heading_matters else MAX_RADIUS_CELLS
    for name, metres, limit in (
        ("the robot's radius with its padding", body, body_limit),
        ("inflation_radius", config.inflation_radius, MAX_RADIUS_CELLS),
        ("minimum_turning_radius", turning, MAX_SHAPE_CELLS),
    ):
        if metres > limit * resolution:
            raise InvalidInputError(
                f"{name}, {metres:g} m, is over the limit of {limit} cells "
                f"at a resolution of {resolution:g} m"
            )


def check_pose_count(config: PlannerConfig, metres: float) -> None:
    """Raise `ValueError` if a path of that length would have too many poses."""
    if metres / config.path_spacing > MAX_POSES:
        raise InvalidInputError(
            f"path_spacing {config.path_spacing:g} m is too fine for a route of about "
            f"{metres:.0f} m; the limit is {MAX_POSES:,} poses"
        )
