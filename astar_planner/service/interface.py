"""What passes between the service and the node that hosts it.

Lengths are in metres, and stamps in nanoseconds on the host's clock. A stamp of zero is unknown.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.grid_map import GridMap
from astar_planner.core.units import Floats, MapEnd, MapPose
from astar_planner.core.zone import Zone
from astar_planner.errors import PlanningError
from astar_planner.plan import Plan
from astar_planner.planner import Planner

DEFAULT_FRAME = "map"


class FramedPose(NamedTuple):
    """A pose, and the name of the frame that it is in."""

    pose: MapEnd
    frame: str


class StampedGrid(NamedTuple):
    """A whole map or a keepout mask."""

    grid: GridMap
    frame: str = DEFAULT_FRAME
    stamp: int = 0


class Patch(NamedTuple):
    """Occupancy, [row, column], for the map's cells from column `x` and row `y` on."""

    x: int
    y: int
    cells: NDArray[np.int8]
    frame: str = ""
    """Empty means the map's."""
    stamp: int = 0


class Unreadable(NamedTuple):
    """A map, a mask or a patch that was malformed or lost, and why."""

    reason: str
    may_hold_obstacles: bool = True
    stamp: int = 0


@dataclass(frozen=True, kw_only=True)
class ActionRequest:
    """A question with waypoints that can be cancelled, as Nav2's actions ask."""

    goals: Sequence[FramedPose]
    """The waypoints in order, and then the goal."""
    start: FramedPose | None = None
    """None is the robot's pose."""
    cancelled: Callable[[], bool]


@dataclass(frozen=True, kw_only=True)
class ServiceRequest:
    """A question with one goal and no way to cancel it, as `get_plan` asks."""

    goal: FramedPose
    start: FramedPose | None = None
    """None is the robot's pose."""
    tolerance: float | None = None
    """None is the setting of that name."""


@dataclass(frozen=True, kw_only=True, eq=False)
class PathCheck:
    """A question whether (N, 3) poses are clear, from the one nearest the robot on."""

    poses: Floats
    frame: str = ""
    """Empty means the map's."""
    too_dear: int | None = None
    """A value of the map from which on a pose's own cell is forbidden too."""
    unknown_blocks: bool = False
    """Whether unknown cells are obstacles, whatever `allow_unknown` says."""
    footprint: str = ""
    """One to use in place of the robot's."""
    lookahead: float = math.inf
    stops_at_first: bool = True


Verdict = list[int] | PlanningError
"""The indices of a path's invalid poses, or why it could not be judged."""


class Question(NamedTuple):
    """Any request for a path: as it was sent or, once that has been done, in the map's frame."""

    start: FramedPose | None
    """None is the robot's pose."""
    goals: Sequence[FramedPose]
    tolerance: float | None = None

    @classmethod
    def of(cls, request: ServiceRequest | ActionRequest) -> "Question":
        """Return what a request asks."""
        if isinstance(request, ServiceRequest):
            return cls(request.start, [request.goal], request.tolerance)
        return cls(request.start, request.goals)

    def is_all_in(self, frame: str) -> bool:
        """Whether all its poses are known, and in one frame."""
        return all(end and end.frame == frame for end in (self.start, *self.goals))


@dataclass(frozen=True, eq=False)
class Answer:
    """A plan or a refusal, in the map's `frame`, and the seconds that it took."""

    outcome: Plan | PlanningError
    frame: str
    stamp: int
    seconds: float = 0.0
    clearance: float | None = None
    """The plan's, which is measured once its caller has been answered, if that is quick."""
    question: Question | None = None
    map: str = ""
    """The size and the place of the map that was planned on, in words."""

    @property
    def plan(self) -> Plan | None:
        """The plan, unless it was refused."""
        return self.outcome if isinstance(self.outcome, Plan) else None

    @property
    def poses(self) -> Floats:
        """The plan's poses, (N, 3), or none."""
        return self.outcome.poses if isinstance(self.outcome, Plan) else np.empty((0, 3))


class Channel(Enum):
    """Where an answer's path is shown."""

    PLAN = auto()
    """The robot drives it."""
    PREVIEW = auto()
    NOWHERE = auto()


class Log(Protocol):
    """A node's logger, or one from `logging`."""

    def info(self, message: str, /) -> object:
        """Log what is going on."""

    def warning(self, message: str, /) -> object:
        """Log what a user may want to change."""

    def error(self, message: str, /) -> object:
        """Log what went wrong."""


class Frames(Protocol):
    """Puts things into the map's frame, or raises `PlanningError` with TF_ERROR."""

    def robot_pose(self, map_frame: str) -> MapEnd:
        """Return where the robot is."""

    def transform_pose(self, name: str, pose: FramedPose, map_frame: str) -> MapEnd:
        """Return a pose, which an error calls `name`."""

    def grid_origin(self, name: str, grid: StampedGrid, map_frame: str) -> MapPose:
        """Return the origin of a grid, which an error calls `name`."""


class Outputs(Protocol):
    """What the service makes known. Any of its threads may call these."""

    def announce(self, answer: Answer, channel: Channel) -> None:
        """Report an answer and show its path. The order of calls must be kept."""

    def withdraw_path(self, frame: str) -> None:
        """Put an empty path on `Channel.PLAN`, in order with the answers."""

    def show_search(self, planner: Planner, answer: Answer) -> None:
        """Show what the search for an answer explored. The planner is idle during the call."""

    def show_costmap(self, grid: GridMap, frame: str, costmap: NDArray[np.int8]) -> None:
        """Show the costs of a map's cells, in Nav2's scale."""

    def show_zones(self, zones: tuple[Zone, ...], frame: str) -> None:
        """Show the zones that hold. They are often the same as at the last call."""


class Host(NamedTuple):
    """All that the service needs from a node."""

    frames: Frames
    outputs: Outputs
    log: Log
    now: Callable[[], int]
