"""The planner's settings. Each is defined here once, for Python and for ROS."""

import functools
import logging
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np

from astar_planner.core.checks import is_finite
from astar_planner.core.footprint_text import FOOTPRINT_FORM, footprint_text
from astar_planner.errors import InvalidInputError


class Setting(NamedTuple):
    """What a setting means and which values it takes. Its type is that of its default."""

    default: Any
    description: str
    least: float = 0
    most: float = 1000
    step: int = 0
    """For a whole number, the distance between its valid values."""
    choices: tuple[str, ...] = ()
    """For a word, its valid values."""
    is_footprint: bool = False
    is_fixed: bool = False
    """Whether a node reads it only when it starts."""

    def check(self, name: str, value: Any) -> Any:
        """Return `value` in the setting's type, or raise `ValueError` that calls it `name`."""
        if self.choices:
            valid = isinstance(value, str) and value in self.choices
        elif self.is_footprint:
            return footprint_text(value)
        elif isinstance(self.default, str):
            valid = isinstance(value, str)
        elif isinstance(self.default, bool):
            valid = isinstance(value, (bool, np.bool_))
        else:
            valid = is_finite(value) and self.least <= value <= self.most
            valid = valid and not (self.step and (value - self.least) % self.step)
        if not valid:
            raise InvalidInputError(
                f"{name} must be {self.valid_values}, not {reprlib.repr(value)}"
            )
        return type(self.default)(value)

    @property
    def valid_values(self) -> str:
        """The values that it takes, in words."""
        if isinstance(self.default, str):
            return FOOTPRINT_FORM if self.is_footprint else ", ".join(self.choices) or "text"
        if isinstance(self.default, bool):
            return "true or false"
        if self.step == self.most - self.least:
            return f"{self.least} or {self.most}"
        return f"a {'whole ' if self.step else ''}number from {self.least:g} to {self.most:g}"


def _setting(description: str, *, default: Any, **limits: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(default, description, **limits)})


@dataclass(frozen=True, kw_only=True)
class PlannerConfig:
    """Settings in metres and seconds. A bad value raises `ValueError` naming it."""

    connectivity: int = _setting(
        "4 (Manhattan metric) or 8 (octile metric)", default=8, least=4, most=8, step=4
    )
    heuristic_weight: float = _setting(
        "0 is Dijkstra; up to 1 is optimal; w > 1 costs at most w times the optimum", default=1.0
    )
    robot_radius: float = _setting(
        "Radius of the robot in metres, if footprint is empty", default=0.22
    )
    footprint: str | Sequence[Sequence[float]] = _setting(
        "The robot's outline in metres, with x forwards from the point that it turns about",
        default="",
        is_footprint=True,
    )
    footprint_padding: float = _setting("Safety margin around the robot, in metres", default=0.0)
    motion_model: str = _setting(
        "Whether it turns on the spot, also slides, or steers like a car",
        default="differential",
        choices=("differential", "omni", "ackermann"),
    )
    minimum_turning_radius: float = _setting("Metres, for ackermann", default=0.4, least=0.001)
    allow_reverse: bool = _setting("Whether the robot may drive backwards", default=False)
    inflation_radius: float = _setting(
        "Metres from an obstacle within which travel costs more", default=0.7
    )
    cost_weight: float = _setting(
        "Extra cost when touching an obstacle; 0 gives the shortest path", default=2.0, most=100_000
    )
    map_type: str = _setting(
        "A SLAM or saved map, or Nav2's published costmap",
        default="occupancy",
        choices=("occupancy", "costmap"),
    )
    occupied_threshold: int = _setting(
        "On an occupancy map or a keepout mask, values from here up are obstacles",
        default=65,
        least=1,
        most=100,
        step=1,
    )
    allow_unknown: bool = _setting("Whether unknown cells are passable, at a cost", default=False)
    tolerance: float = _setting(
        "Metres that a goal may move, to the nearest reachable point", default=0.0, most=100_000
    )
    yaw_tolerance: float = _setting(
        "Radians by which a car's last yaw may differ, where that spares it a loop or a reversal",
        default=0.0,
        most=3.2,
    )
    keepout_escape: bool = _setting(
        "Whether a robot inside a keepout is led out by the shortest way", default=False
    )
    smooth: bool = _setting("Whether to shorten and round the searched route", default=True)
    path_spacing: float = _setting(
        "Largest distance between consecutive poses, in metres", default=0.05, least=0.001
    )
    max_planning_time: float = _setting(
        "Seconds that one request may take", default=2.0, least=1e-9, most=100_000
    )

    def __post_init__(self) -> None:
        for name in SETTINGS:
            object.__setattr__(self, name, checked(name, getattr(self, name)))
        if self.motion_model == "ackermann" and self.connectivity == 4:
            raise InvalidInputError("connectivity must be 8, not 4, when motion_model is ackermann")

    @property
    def heading_matters(self) -> bool:
        """Whether the robot needs a search over its heading as well as its position."""
        return bool(self.footprint) or self.motion_model == "ackermann"

    def same_graph(self, other: "PlannerConfig") -> bool:
        """Whether two configurations give a map the same costs and moves."""
        shared = SETTINGS.keys() - _OF_ONE_REQUEST
        return all(getattr(self, name) == getattr(other, name) for name in shared)


_OF_ONE_REQUEST = {
    "heuristic_weight",
    "tolerance",
    "yaw_tolerance",
    "keepout_escape",
    "smooth",
    "path_spacing",
    "max_planning_time",
}
SETTINGS: dict[str, Setting] = {f.name: f.metadata["setting"] for f in fields(PlannerConfig)}


def checked(name: str, value: Any) -> Any:
    """Return `value` in the type of the planner's setting `name`, or raise `ValueError`."""
    return SETTINGS[name].check(name, value)


def warn_of_unused(config: PlannerConfig) -> None:
    """Log a setting that was given but has no effect."""
    if config.footprint and config.robot_radius != SETTINGS["robot_radius"].default:
        _warn_of_radius(config.robot_radius)


@functools.cache  # once for each radius
def _warn_of_radius(metres: float) -> None:
    logging.getLogger(__name__).warning(
        "robot_radius (%g m) is not used, because a footprint is set. "
        "For a margin around the footprint, set footprint_padding.",
        metres,
    )
