"""What the scene asks of the planner for one kind of robot. All is in cell coordinates."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from astar_planner.cell_config import CellConfig
from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Box, Endpoint, Floats, Pose
from astar_planner.robot.sweep import Stencil
from astar_planner.search.grid.search import JumpPointSearch


class CellQuery(NamedTuple):
    """A request."""

    start: Endpoint
    goal: Endpoint
    tolerance: float
    config: CellConfig
    deadline: Deadline


class StartCandidate(NamedTuple):
    """A start, and any unknown cells that block the robot there."""

    start: Endpoint
    unknown: Stencil | None


class CellPath(NamedTuple):
    """The answer to a query."""

    poses: Floats
    """(N, 3)."""
    cost: float
    expanded: int
    bound: float
    reached: Endpoint
    """The goal, or what it was changed to."""
    escaped: bool


class MapCache(Protocol):
    """What a planner has worked out from the map, and must keep true."""

    def refresh(self, changes: list[Box]) -> None:
        """Follow the space to its new obstacles, which differ only within `changes`."""

    def for_now(self, change: Box, deadline: Deadline) -> AbstractContextManager[None]:
        """Follow a change to the space that is undone when the block ends."""

    def prepare(self, deadline: Deadline, lock: AbstractContextManager[None]) -> None:
        """Spend time now so that later plans are faster. `lock` keeps other users out."""


class PlannerBackend(Protocol):
    """Plans in a `ConfigurationSpace`. Paths are (N, 3) poses."""

    caches: Sequence[MapCache]
    search: JumpPointSearch
    """That of the inscribed circle."""

    def start_candidates(self, start: Endpoint, deadline: Deadline) -> list[StartCandidate]:
        """Return the start as it is or, if what is under it depends on a free yaw, at each yaw."""

    def find_path(self, query: CellQuery) -> CellPath:
        """Return the path to the goal, or to the nearest place within tolerance; else refuse."""

    def rejoin(
        self, start: Pose, rest: Floats, config: CellConfig, deadline: Deadline
    ) -> Floats | None:
        """Return a path from `start` directly onto the poses `rest`, if the robot can drive one."""

    def cost_of(self, path: Floats, config: CellConfig, deadline: Deadline) -> float:
        """Return what the floor and any nearness to obstacles cost along a clear path."""

    def is_clear(self, path: Floats) -> bool:
        """Whether the robot is clear all along a path, which may be empty."""

    def can_leave(self, path: Floats, *, escapes: bool) -> bool:
        """Whether a path clears the known obstacles or, if it `escapes`, goes no deeper in them."""

    def explored(self) -> NDArray[np.bool_]:
        """Return, [row, column], the cells that the last search stopped on."""
