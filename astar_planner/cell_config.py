"""The settings in cells, for everything below the scene, and their limits on a map."""

import functools
import math
from dataclasses import dataclass

from astar_planner.config import PlannerConfig
from astar_planner.core.footprint_text import footprint_points
from astar_planner.core.units import Point
from astar_planner.errors import InvalidInputError

MAX_RADIUS_CELLS = 1000
MAX_SHAPE_CELLS = 250
MAX_POSES = 1_000_000


@dataclass(frozen=True)
class CellConfig:
    """Every length that planning needs, in cells. The rest is in `settings`."""

    settings: PlannerConfig
    corners: tuple[Point, ...]
    """Of the footprint; none for a round robot."""
    robot_radius: float
    padding: float
    turning_radius: float
    inflation_radius: float
    path_spacing: float
    proximity_band: float
    """The gap within which travel costs steeply more."""
    widest_corner: float
    """The greatest radius to which a round robot's corners are rounded."""
    least_arc: float
    """The least radius of the arcs with which a robot that could spin rounds its corners."""
    lattice_pitch: float
    """The greatest distance between the nodes of the coarse lattice."""
    rejoin_distances: tuple[float, ...]
    """How far along an earlier path to try rejoining it, past the pose nearest to the robot."""

    def check_path_length(self, length: float) -> None:
        """Raise `ValueError` if a path of so many cells would have too many poses."""
        check_pose_count(self.settings, length / self.path_spacing * self.settings.path_spacing)


@functools.lru_cache(maxsize=16)
def in_cells(config: PlannerConfig, resolution: float) -> CellConfig:
    """Return the settings for a map whose cells are `resolution` metres wide."""
    corners = footprint_points(config.footprint)
    return CellConfig(
        settings=config,
        corners=tuple((x / resolution, y / resolution) for x, y in corners),
        robot_radius=config.robot_radius / resolution,
        padding=config.footprint_padding / resolution,
        turning_radius=config.minimum_turning_radius / resolution,
        inflation_radius=config.inflation_radius / resolution,
        path_spacing=config.path_spacing / resolution,
        proximity_band=0.2 / resolution,
        widest_corner=1.0 / resolution,
        least_arc=0.6 / resolution,
        lattice_pitch=0.14 / resolution,
        rejoin_distances=tuple(metres / resolution for metres in (0.4, 1.0, 2.0, 0.0)),
    )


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
