"""What differs between a round robot and one whose heading matters. All is in cell coordinates."""

from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from astar_planner.config import PlannerConfig
from astar_planner.cspace.field import Box
from astar_planner.deadline import Deadline
from astar_planner.grid import Floats, Point
from astar_planner.plan import End
from astar_planner.robot.sweep import Stencil


class Trip(NamedTuple):
    """A request, with its ends in cell coordinates. Its tolerance is in metres."""

    start: End
    goal: End
    tolerance: float
    config: PlannerConfig
    deadline: Deadline


class Footing(NamedTuple):
    """A start, and any unknown cells that block the robot there."""

    start: End
    unknown: Stencil | None


class Journey(NamedTuple):
    """A trip's path, the search's figures, and the point where it ends."""

    path: Floats
    cost: float
    expanded: int
    bound: float
    reached: Point
    escaped: bool


class Pilot(Protocol):
    """Plans for one kind of robot on a `Space`. A path has rows of (x, y) or of (x, y, yaw)."""

    def journey(self, trip: Trip) -> Journey:
        """Return the way to the goal, or to the nearest place within tolerance; else refuse."""

    def footings(self, start: End, deadline: Deadline) -> list[Footing]:
        """Return the start as it is or, if what is under it depends on a free yaw, at each yaw."""

    def is_clear(self, path: Floats) -> bool:
        """Whether the robot is clear all along a path, which may be empty."""

    def can_leave(self, path: Floats, escapes: bool) -> bool:
        """Whether a path clears the known obstacles or, if it `escapes`, goes no deeper in them."""

    def join(
        self, start: End, rest: Floats, config: PlannerConfig, deadline: Deadline
    ) -> Floats | None:
        """Return a path from `start` directly onto the poses `rest`, if the robot can drive one."""

    def in_map_frame(
        self, path: Floats, start: End, goal: End, deadline: Deadline
    ) -> tuple[Floats, float]:
        """Return a path's (N, 3) poses and its length, given its exact ends in the map frame."""

    def refresh(self, changes: list[Box]) -> None:
        """Follow the space to its new obstacles, which differ only within `changes`."""

    def for_now(self, change: Box, deadline: Deadline) -> AbstractContextManager[None]:
        """Follow a change to the space that is undone when the block ends."""

    def prepare(self, deadline: Deadline, lock: AbstractContextManager[None]) -> None:
        """Spend time now so that later plans are faster. `lock` keeps other users out."""

    def explored(self) -> NDArray[np.bool_]:
        """Return, [row, column], the cells that the last search stopped on."""
