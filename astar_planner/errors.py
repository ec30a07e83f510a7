"""Bad input, and refusals: a code for programs, and a reason with the numbers for people."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any


class InvalidInputError(ValueError):
    """A value that the caller must correct. The message names it."""


class _Name(str, Enum):
    def __str__(self) -> str:
        return str(self.value)


class ErrorCode(_Name):
    """Why a request has no answer, by Nav2's name where Nav2 has one."""

    START_OUTSIDE_MAP = "START_OUTSIDE_MAP"
    GOAL_OUTSIDE_MAP = "GOAL_OUTSIDE_MAP"
    START_OCCUPIED = "START_OCCUPIED"
    GOAL_OCCUPIED = "GOAL_OCCUPIED"
    NO_VALID_PATH = "NO_VALID_PATH"
    TIMEOUT = "TIMEOUT"
    MEMORY_LIMIT = "MEMORY_LIMIT"
    EXPANSION_LIMIT = "EXPANSION_LIMIT"
    CANCELLED = "CANCELLED"
    TF_ERROR = "TF_ERROR"
    BUSY = "BUSY"
    NO_MAP = "NO_MAP"
    MAP_IN_DOUBT = "MAP_IN_DOUBT"
    KEEPOUT_IN_DOUBT = "KEEPOUT_IN_DOUBT"
    INVALID_REQUEST = "INVALID_REQUEST"
    INTERNAL_ERROR = "INTERNAL_ERROR"


class Cause(_Name):
    """What stands in the robot's way."""

    OBSTACLE = "OBSTACLE"
    NARROW_GAP = "NARROW_GAP"
    SOLID_WALL = "SOLID_WALL"
    COARSE_GRID = "COARSE_GRID"
    UNKNOWN_SPACE = "UNKNOWN_SPACE"
    NO_ROOM_TO_TURN = "NO_ROOM_TO_TURN"
    KEEPOUT = "KEEPOUT"
    ONE_WAY = "ONE_WAY"


@dataclass(frozen=True)
class Reason:
    """The values behind a `PlanningError`, which documents them."""

    message: str
    cause: Cause | None = None
    place: tuple[float, float] | None = None
    available: float | None = None
    needed: float | None = None
    extent: tuple[float, float, float, float] | None = None


class PlanningError(Exception):
    """A request that has no answer. Lengths are in metres and places in the map's frame.

    A reason given as a function is worked out when first read, so a caller that looks only at
    `code` does not pay for it. A field that does not apply is None.
    """

    def __init__(self, code: ErrorCode, reason: str | Reason | Callable[[], Reason]) -> None:
        super().__init__(code)
        self.code = code
        self._given = Reason(reason) if isinstance(reason, str) else reason

    @cached_property
    def reason(self) -> Reason:
        """All the fields below, together."""
        return self._given() if callable(self._given) else self._given

    @property
    def message(self) -> str:
        """The place, the numbers and the remedy, in words."""
        return self.reason.message

    @property
    def cause(self) -> Cause | None:
        """What stands in the way."""
        return self.reason.cause

    @property
    def place(self) -> tuple[float, float] | None:
        """The (x, y) of the trouble."""
        return self.reason.place

    @property
    def available(self) -> float | None:
        """The clearance at an occupied end, or the width of a bottleneck."""
        return self.reason.available

    @property
    def needed(self) -> float | None:
        """What `available` would have to exceed."""
        return self.reason.needed

    @property
    def extent(self) -> tuple[float, float, float, float] | None:
        """The map's (least x, least y, greatest x, greatest y), for an end outside it."""
        return self.reason.extent

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.code, self.reason)
