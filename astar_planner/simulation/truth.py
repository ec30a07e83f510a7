"""The simulator's true map, and as much of it as the robot has seen. Poses are in the map frame."""

import math
from collections.abc import Sequence

import numpy as np

from astar_planner.cell_config import in_cells
from astar_planner.collision.obstacles import clearance_at
from astar_planner.config import PlannerConfig
from astar_planner.core.grid_map import OCCUPIED, GridMap
from astar_planner.core.units import MapPose
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.simulation.areas import obstacles_around, outline

BOX_METRES = 0.6
SIGHT_METRES = 2.5
# The outline is drawn a little outside a round robot; this takes that back.
_OUTLINE_EXCESS = 0.005


class Truth:
    """A map with boxes on it that are `known` only once the robot has come near."""

    def __init__(
        self, grid: GridMap, hidden: Sequence[Sequence[float]], config: PlannerConfig
    ) -> None:
        self.known = grid
        self._hidden = list(hidden)
        true_cells = with_boxes(grid, hidden).occupancy
        self._space = ConfigurationSpace(
            grid, np.maximum(true_cells, 0), in_cells(config, grid.resolution)
        )

    def reveal_near(self, pose: MapPose) -> bool:
        """Add the boxes in sight to `known`, and return whether there were any."""
        near = [box for box in self._hidden if math.dist(box, pose[:2]) < SIGHT_METRES]
        if near:
            self._hidden = [box for box in self._hidden if box not in near]
            self.known = with_boxes(self.known, near)
        return bool(near)

    def collides(self, pose: MapPose) -> bool:
        """Whether the robot overlaps an occupied cell, or the edge of the map."""
        space = self._space
        point = space.grid.to_cells(pose[0], pose[1])
        reach = space.body.circumscribed_radius + 1
        if not space.grid.contains(point):
            return True
        if clearance_at(space.obstacles, point, reach) >= reach:
            return False
        here = (*point, pose[2] - space.grid.origin[2])
        body = outline(space.body, np.array(here), -_OUTLINE_EXCESS * space.body.padding)
        return bool(body.intersects(obstacles_around(space, space.obstacles, point, reach)))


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
