"""Where the demo's robot starts and goes, where an obstacle waits for it, and what it saw."""

import contextlib
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from astar_planner.cell_config import in_cells
from astar_planner.config import PlannerConfig
from astar_planner.core.geometry import distances_along
from astar_planner.core.grid_map import OCCUPIED, UNKNOWN, GridMap
from astar_planner.core.units import Floats, MapPose
from astar_planner.core.zone import Zone
from astar_planner.costmap.site import Rules
from astar_planner.costmap.working_map import WorkingMap
from astar_planner.errors import PlanningError
from astar_planner.planner import Planner
from astar_planner.robot.body import body_of
from astar_planner.simulation.truth import BOX_METRES, SIGHT_METRES, with_boxes

# In cells. Centres overstate clearance by up to 0.71, and the planner promises passages 2 wider.
_SLACK = 1.75
_SPARE_GOALS = 20


class Moment(NamedTuple):
    """The robot's pose, its path and the map that it knew."""

    pose: Floats
    path: Floats
    grid: GridMap


def with_keepouts(grid: GridMap, zones: Sequence[Zone]) -> GridMap:
    """Return a map on which the keepout zones are obstacles."""
    cells = WorkingMap(grid, Rules(tuple(zones)), OCCUPIED).values
    return GridMap(cells, grid.resolution, grid.origin)


def draw_stops(grid: GridMap, config: PlannerConfig, count: int, seed: int) -> list[MapPose]:
    """Return poses from all over the largest floor, where the robot fits at any yaw.

    The planner is not asked, so that the demo can show it failing.
    """
    free = (grid.occupancy != UNKNOWN) & (grid.occupancy < config.occupied_threshold)
    clearance = ndimage.distance_transform_edt(np.pad(free, 1))[1:-1, 1:-1]
    body = body_of(in_cells(config, grid.resolution))
    roomy = clearance > body.circumscribed_radius + _SLACK
    if not roomy.any():
        raise ValueError("the robot fits nowhere on this map")
    floor = _most_joined(roomy, roomy)
    if 2 * floor.sum() < roomy.sum():
        # Its bounding circle fits too few doors, so take those that it can pass lengthways.
        half_width = abs(body.corners[:, 1]).max() + body.padding
        floor = _most_joined(roomy, clearance > half_width + _SLACK)
    rng = np.random.default_rng(seed)
    cells = np.argwhere(floor)[rng.integers(floor.sum(), size=count)].tolist()
    return [(*grid.to_metres(x + 0.5, y + 0.5), rng.uniform(-math.pi, math.pi)) for y, x in cells]


def _most_joined(places: NDArray[np.bool_], passable: NDArray[np.bool_]) -> NDArray[np.bool_]:
    regions: NDArray[np.int32] = ndimage.label(passable)[0]
    largest = int(np.bincount(regions[places]).argmax())
    return places & np.equal(regions, largest)


def tour_with_a_box(
    grid: GridMap, config: PlannerConfig, stops: list[MapPose]
) -> tuple[list[MapPose], list[float]]:
    """Return the goals after the first stop in an order, and a place to hide a box on the way.

    The first goal is the farthest whose route has such a place. If none has, another is drawn.
    """
    start, *goals = stops
    farthest_first = sorted(goals, key=lambda goal: -math.dist(goal[:2], start[:2]))
    for first in (*farthest_first, *draw_stops(grid, config, _SPARE_GOALS, seed=0)):
        replaced = first if first in goals else farthest_first[0]
        tour = [first, *(goal for goal in goals if goal is not replaced)]
        if place := _hiding_place(grid, config, [start, *tour]):
            return tour, place
    raise ValueError("no route on this map has room for a box with a way round it")


def _hiding_place(grid: GridMap, config: PlannerConfig, stops: list[MapPose]) -> list[float] | None:
    """Return the roomiest place on the first route, out of sight of its start and off all goals."""
    start, *goals = stops
    poses = Planner(grid, config).plan(start, goals[0]).poses[:, :2]
    cells = np.column_stack(grid.to_cells(*poses.T)).astype(int)
    wide = PlannerConfig(robot_radius=0, inflation_radius=3.0)
    cramped = Planner(grid, wide).costs()[cells[:, 1], cells[:, 0]]
    cramped[np.hypot(*(poses - start[:2]).T) < SIGHT_METRES + 0.3] = np.inf
    cramped[np.hypot(*(poses - goals[0][:2]).T) < BOX_METRES + 1.2] = np.inf
    for goal in goals[1:]:
        cramped[
            np.hypot(*(poses - goal[:2]).T)
            < BOX_METRES + body_of(in_cells(config, 1.0)).circumscribed_radius
        ] = np.inf
    spaced = np.unique(distances_along(poses) // (BOX_METRES / 2), return_index=True)[1]
    for index in sorted(spaced[cramped[spaced] < np.inf], key=cramped.__getitem__):
        place = [float(value) for value in poses[index]]
        with contextlib.suppress(PlanningError):  # the box must leave a way round it
            Planner(with_boxes(grid, [place]), config).plan(start, goals[0])
            return place
    return None
