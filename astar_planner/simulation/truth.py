"""The simulator's true map, and as much of it as the robot has seen. Poses are in the map frame."""

import math
from collections.abc import Sequence

import numpy as np

from astar_planner.collision.obstacles import Obstacles, blocked_cells, clearance
from astar_planner.config import PlannerConfig
from astar_planner.core.boxes import box_around, cells_in
from astar_planner.core.grid_map import OCCUPIED, UNKNOWN, GridMap
from astar_planner.core.units import Floats, MapPose
from astar_planner.core.watch import new_watch
from astar_planner.robot.body import corners_at
from astar_planner.robot.outlines import body_in_metres

BOX_METRES = 0.6
SIGHT_METRES = 2.5
# A path may take a disc right up to a wall, and rounding must not make that a collision.
_GRAZE_METRES = 1e-4


class Truth:
    """A map with boxes on it that are `known` only once the robot has come near.

    With a `sensor_range` in metres, so is the map itself, which then grows as in SLAM.
    The obstacles are its occupied cells and its edge. The robot has no padding here.
    """

    def __init__(
        self,
        grid: GridMap,
        hidden: Sequence[Sequence[float]],
        config: PlannerConfig,
        sensor_range: float = 0.0,
    ) -> None:
        self._with_seen_boxes = grid
        self._sensor_range = sensor_range
        self._seen = np.zeros(grid.occupancy.shape, np.bool_)
        self._last_scan = math.inf, math.inf
        self._hidden = list(hidden)
        self._grid = with_boxes(grid, hidden) if hidden else grid
        lowest = OCCUPIED if config.map_type == "costmap" else config.occupied_threshold
        values = self._grid.occupancy.view(np.uint8)
        self._obstacles = Obstacles(values, new_watch(), lowest, OCCUPIED)
        self._body = body_in_metres(config)
        self._radius = 0.0 if config.footprint else max(config.robot_radius - _GRAZE_METRES, 0.0)

    @property
    def known(self) -> GridMap:
        """The map that the robot has."""
        grid = self._with_seen_boxes
        if not self._sensor_range:
            return grid
        box = box_around(self._seen)
        cells = np.where(self._seen, grid.occupancy, np.int8(UNKNOWN))[cells_in(box)]
        return GridMap(cells, grid.resolution, (*grid.to_metres(box[0], box[1]), grid.origin[2]))

    def reveal_near(self, pose: MapPose) -> bool:
        """Add what is in sight to `known`, and return whether any of that is new."""
        near = [box for box in self._hidden if math.dist(box, pose[:2]) < SIGHT_METRES]
        if near:
            self._hidden = [box for box in self._hidden if box not in near]
            self._with_seen_boxes = with_boxes(self._with_seen_boxes, near)
        return self._scan(pose) or bool(near)

    def _scan(self, pose: MapPose) -> bool:
        """See all within range, through walls too, each time that a third of it has been driven."""
        if not self._sensor_range or math.dist(pose[:2], self._last_scan) < self._sensor_range / 3:
            return False
        self._last_scan = pose[:2]
        x, y = self._grid.to_cells(pose[0], pose[1])
        rows, columns = np.indices(self._grid.occupancy.shape)
        cells = np.hypot(columns + 0.5 - x, rows + 0.5 - y)
        is_new = (
            cells <= max(self._sensor_range / self._grid.resolution, cells.min())
        ) > self._seen
        self._seen |= is_new
        return bool(is_new.any())

    def collides(self, pose: MapPose) -> bool:
        """Whether the robot overlaps an obstacle."""
        return self.gap(pose, enough=self._grid.resolution) == 0

    def gap(self, pose: MapPose, enough: float) -> float:
        """Return the metres from the robot to the nearest obstacle, from 0 up to `enough`."""
        resolution = self._grid.resolution
        x, y = corners_at(self._body, np.array([pose], float))[0].T
        corners = np.column_stack(self._grid.to_cells(x, y))
        points = [(x, y) for x, y in corners.tolist()]
        least = (enough + self._radius) / resolution
        for a, b in zip(points, points[1:] + points[:1], strict=True):
            least = clearance(self._obstacles, a, b, least, 0.0)
        if least == 0 or self._encloses_an_obstacle(corners):
            return 0.0
        return max(least * resolution - self._radius, 0.0)

    def _encloses_an_obstacle(self, corners: Floats) -> bool:
        """By the even-odd rule, for a polygon on the map in cell coordinates."""
        left, bottom = corners.min(axis=0).astype(int)
        right, top = corners.max(axis=0).astype(int)
        window = self._obstacles.values[bottom:top, left:right]
        rows, columns = np.nonzero(blocked_cells(self._obstacles, window))
        if not len(rows):
            return False
        ax, ay = corners.T[:, :, None]
        bx, by = np.roll(corners, 1, axis=0).T[:, :, None]
        x = columns + left + 0.5
        y = rows + bottom + 0.5
        is_left_of_edge = (bx - ax) * (y - ay) > (by - ay) * (x - ax)
        crosses = ((ay > y) != (by > y)) & (is_left_of_edge == (by > ay))
        return bool((crosses.sum(axis=0) % 2).any())


def with_boxes(grid: GridMap, centres: Sequence[Sequence[float]]) -> GridMap:
    """Return a map with a box added at each (x, y)."""
    cells = grid.occupancy.copy()
    half = BOX_METRES / 2 / grid.resolution

    def span(middle: float) -> slice:
        return slice(max(round(middle - half), 0), max(round(middle + half), 0))

    for centre in centres:
        x, y = grid.to_cells(centre[0], centre[1])
        cells[span(y), span(x)] = OCCUPIED
    return GridMap(cells, grid.resolution, grid.origin)
