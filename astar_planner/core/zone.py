"""A site's traffic rules, as polygons."""

import math
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from astar_planner.core.checks import is_finite
from astar_planner.core.units import MapPoint
from astar_planner.errors import InvalidInputError

MAX_ZONES = 2000
MAX_CORNERS = 10_000
MAX_COST = 10_000
_FARTHEST_METRES = 1e9
_LONGEST_NAME = 200
# Enough for 6.3, as people round a whole turn.
_LARGEST_YAW = math.tau + 0.02


@dataclass(frozen=True)
class Zone:
    """A polygon in the map frame with at least one rule. A bad value raises `ValueError`."""

    corners: Sequence[Sequence[float]]
    """Each (x, y) in metres."""
    name: str = ""
    _: KW_ONLY
    keepout: bool = False
    """Whether the robot's whole body stays out."""
    cost: float | None = None
    """A factor of 1 or more on the cost of the cells whose centres it holds."""
    direction: float | None = None
    """A yaw in radians. Inside, the robot may cross it but never travel against it."""
    holes: Sequence[Sequence[Sequence[float]]] = ()
    """The corners of any parts that are left out."""

    def __post_init__(self) -> None:
        self._check_rules()
        object.__setattr__(self, "corners", _ring("corners", self.corners))
        object.__setattr__(self, "holes", tuple(_ring("a hole", hole) for hole in self.holes))
        if sum(map(len, (self.corners, *self.holes))) > MAX_CORNERS:
            raise InvalidInputError(f"a zone may have at most {MAX_CORNERS:,} corners")
        from shapely.validation import explain_validity  # it is slow to import

        if not (polygon := self.polygon()).is_valid:
            fault = explain_validity(polygon)
            raise InvalidInputError(f"the outline must enclose an area, not cross itself ({fault})")

    def _check_rules(self) -> None:
        if not isinstance(self.name, str) or len(self.name) > _LONGEST_NAME:
            raise _wrong("name", f"text of at most {_LONGEST_NAME} characters", self.name)
        if not isinstance(self.keepout, (bool, np.bool_)):
            raise _wrong("keepout", "true or false", self.keepout)
        if self.cost is not None and not (is_finite(self.cost) and 1 <= self.cost <= MAX_COST):
            raise _wrong("cost", f"a number from 1 to {MAX_COST:,}", self.cost)
        yaw = self.direction
        if yaw is not None and not (is_finite(yaw) and abs(yaw) <= _LARGEST_YAW):
            raise _wrong("direction", "a yaw in radians (not degrees), from -6.28 to 6.28", yaw)
        if not self.keepout and self.cost is None and yaw is None:
            raise InvalidInputError("a zone needs a rule: keepout, cost or direction")

    def polygon(self) -> Any:
        """Return it as a shapely polygon."""
        from shapely.geometry import Polygon

        return Polygon(self.corners, self.holes)

    @property
    def label_place(self) -> MapPoint:
        """A point well inside it."""
        point = self.polygon().representative_point()
        return point.x, point.y

    @property
    def label(self) -> str:
        """Its name and its cost, to show on it."""
        name = " ".join(self.name.split())
        return name if self.cost is None else f"{name} (cost {self.cost:g})".strip()

    def arrows(self) -> list[tuple[MapPoint, MapPoint]]:
        """Return the tails and heads of a few arrows inside it that show its direction, if any."""
        if self.direction is None:
            return []
        from shapely.geometry import Point

        polygon = self.polygon()
        half_width = polygon.area / polygon.length
        step = max(4 * half_width, polygon.length / 16)
        along = np.array([math.cos(self.direction), math.sin(self.direction)])
        middles = (self.label_place + n * step * along for n in np.arange(-8, 8) + 0.5)
        inside = [middle for middle in middles if polygon.contains(Point(middle))]
        half = max(half_width, step / 6) * along
        return [(_pair(m - half), _pair(m + half)) for m in inside or [np.array(self.label_place)]]


def checked_zones(zones: Iterable[Zone] | None) -> tuple[Zone, ...]:
    """Return some zones, or raise `ValueError` if they are not that, or are too many."""
    given = tuple(zones) if isinstance(zones, Iterable) else () if zones is None else None
    if given is None or not all(isinstance(zone, Zone) for zone in given):
        raise _wrong("zones", "a list of Zone objects", zones)
    if len(given) > MAX_ZONES:
        raise InvalidInputError(f"there are {len(given):,} zones; the limit is {MAX_ZONES:,}")
    return given


def _ring(name: str, corners: Any) -> tuple[MapPoint, ...]:
    try:
        points = np.array(corners, np.float64)
    except (TypeError, ValueError, OverflowError):
        points = np.empty(0)
    if points.shape[1:] != (2,) or len(points) < 3 or not abs(points).max() < _FARTHEST_METRES:
        raise _wrong(name, "three or more (x, y) in metres", corners)
    return tuple(map(_pair, points))


def _pair(point: Any) -> MapPoint:
    return float(point[0]), float(point[1])


def _wrong(name: str, form: str, value: object) -> InvalidInputError:
    return InvalidInputError(f"{name} must be {form}, not {reprlib.repr(value)}")
