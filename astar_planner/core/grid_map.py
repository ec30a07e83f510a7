"""The occupancy grid, and the conversion between the map frame and its cell coordinates."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.core.checks import finite_numbers, is_finite
from astar_planner.core.units import Floats, MapPose, Point

UNKNOWN = -1
FREE = 0
OCCUPIED = 100
MAX_CELLS = 160_000_000

_Coordinate = TypeVar("_Coordinate", float, Floats)


def check_size(name: str, shape: tuple[int, ...]) -> None:
    """Raise `ValueError` unless `shape` is (rows, columns) with 1 to `MAX_CELLS` cells."""
    if len(shape) != 2 or min(shape) < 1:
        raise ValueError(f"{name} must have two dimensions and some cells, not the shape {shape}")
    if shape[0] * shape[1] > MAX_CELLS:
        raise ValueError(f"{name} has {shape[1]} x {shape[0]} cells; the limit is {MAX_CELLS:,}")


class GridMap:
    """An immutable occupancy grid, laid out as `nav_msgs/OccupancyGrid`.

    Args:
        occupancy: [row, column], row 0 at the origin; -1 is unknown, 0 to 100 free to occupied.
        resolution: The side of a cell, in metres.
        origin: The (x, y, yaw) of the outer corner of cell (0, 0) in the map frame.
    """

    def __init__(
        self, occupancy: ArrayLike, resolution: float, origin: Sequence[float] = (0.0, 0.0, 0.0)
    ) -> None:
        if not (is_finite(resolution) and resolution > 0):
            raise ValueError(f"resolution must be a positive number of metres, not {resolution!r}")
        x, y, yaw = finite_numbers("origin", origin, (3,), "(x, y, yaw)")
        self._resolution = float(resolution)
        self._origin = (x, y, yaw)
        self._cos = math.cos(yaw)
        self._sin = math.sin(yaw)
        self._occupancy = _frozen_occupancy(np.asarray(occupancy))

    @property
    def occupancy(self) -> NDArray[np.int8]:
        """The read-only cells, [row, column]."""
        return self._occupancy

    @property
    def resolution(self) -> float:
        """The side of a cell, in metres."""
        return self._resolution

    @property
    def origin(self) -> MapPose:
        """The (x, y, yaw) of the outer corner of cell (0, 0), in metres and radians."""
        return self._origin

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """The (least x, least y, greatest x, greatest y) of the corners, in the map frame."""
        rows, columns = self._occupancy.shape
        xs, ys = zip(*(self.to_metres(x, y) for x in (0, columns) for y in (0, rows)), strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def to_cells(self, x: _Coordinate, y: _Coordinate) -> tuple[_Coordinate, _Coordinate]:
        """Convert one point, or arrays of them, from the map frame to cell coordinates."""
        dx = (x - self._origin[0]) / self._resolution
        dy = (y - self._origin[1]) / self._resolution
        return self._cos * dx + self._sin * dy, self._cos * dy - self._sin * dx

    def to_metres(self, x: _Coordinate, y: _Coordinate) -> tuple[_Coordinate, _Coordinate]:
        """Convert one point, or arrays of them, from cell coordinates to the map frame."""
        cos = self._cos * self._resolution
        sin = self._sin * self._resolution
        return self._origin[0] + cos * x - sin * y, self._origin[1] + sin * x + cos * y

    def contains(self, point: Point) -> bool:
        """Whether a point in cell coordinates lies on the map."""
        rows, columns = self._occupancy.shape
        return 0 <= point[0] < columns and 0 <= point[1] < rows

    def cells_outside(self, point: Point) -> float:
        """Return how far a point in cell coordinates is from the map; 0 if it is on it."""
        rows, columns = self._occupancy.shape
        x, y = point
        return math.hypot(max(-x, x - columns, 0), max(-y, y - rows, 0))

    def same_geometry(self, other: "GridMap") -> bool:
        """Whether two maps have the same size, resolution and origin."""
        if not isinstance(other, GridMap):
            return False
        same_place = (self._resolution, self._origin) == (other.resolution, other.origin)
        return same_place and self._occupancy.shape == other.occupancy.shape

    def same_as(self, other: "GridMap") -> bool:
        """Whether two maps have the same geometry and cells."""
        return self.same_geometry(other) and np.array_equal(self._occupancy, other.occupancy)

    @property
    def description(self) -> str:
        """Its size and place, in words."""
        rows, columns = self._occupancy.shape
        return f"{columns} x {rows} cells of {self._resolution:g} m at {self._origin}"

    def __repr__(self) -> str:
        return f"GridMap({self.description})"


def _frozen_occupancy(values: NDArray[Any]) -> NDArray[np.int8]:
    check_size("occupancy", values.shape)
    rule = f"occupancy must hold whole numbers from {UNKNOWN} to {OCCUPIED}"
    if values.dtype.kind not in "iuf":
        raise ValueError(f"{rule}, not {values.dtype} values")
    for extreme in (values.min(), values.max()):
        if not UNKNOWN <= float(extreme) <= OCCUPIED:
            raise ValueError(f"{rule}, not {extreme}")
    cells = values.astype(np.int8, order="C")
    if values.dtype.kind == "f" and (cells != values).any():
        raise ValueError(f"{rule}, not {values[cells != values][0]}")
    cells.flags.writeable = False
    return cells
