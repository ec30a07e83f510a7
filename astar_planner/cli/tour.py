"""Where the demo's robot starts and goes, and where an obstacle waits for it."""

import math

import numpy as np
from scipy import ndimage

from astar_planner.config import PlannerConfig
from astar_planner.grid import UNKNOWN, GridMap, Pose
from astar_planner.planner import Planner
from astar_planner.robot.body import body_of
from astar_planner.simulation.truth import BOX_METRES, SIGHT_METRES

# In cells. Centres overstate clearance by up to 0.71, and the planner promises passages 2 wider.
_SLACK = 1.75


def draw_stops(grid: GridMap, config: PlannerConfig, count: int, seed: int) -> list[Pose]:
    """Return poses from all over the largest floor that the robot's bounding circle can roam.

    The planner is not asked, so that the demo can show it failing.
    """
    free = (grid.occupancy != UNKNOWN) & (grid.occupancy < config.occupied_threshold)
    room = ndimage.distance_transform_edt(np.pad(free, 1))[1:-1, 1:-1]
    regions = ndimage.label(room > body_of(config, grid.resolution).outer + _SLACK)[0]
    if not regions.any():
        raise ValueError("the robot fits nowhere on this map")
    floor = np.argwhere(regions == np.bincount(regions.ravel())[1:].argmax() + 1)
    rng = np.random.default_rng(seed)
    cells = floor[rng.integers(len(floor), size=count)].tolist()
    return [(*grid.to_metres(x + 0.5, y + 0.5), rng.uniform(-math.pi, math.pi)) for y, x in cells]


def ambush(grid: GridMap, config: PlannerConfig, start: Pose, goal: Pose) -> list[float]:
    """Return the roomiest place on the first route that is out of sight of its start."""
    poses = Planner(grid, config).plan(start, goal).poses[:, :2]
    cells = np.column_stack(grid.to_cells(*poses.T)).astype(int)
    wide = PlannerConfig(robot_radius=0, inflation_radius=3.0)
    cramped = Planner(grid, wide).costs()[cells[:, 1], cells[:, 0]]
    cramped[np.hypot(*(poses - start[:2]).T) < SIGHT_METRES + 0.3] = np.inf
    cramped[np.hypot(*(poses - goal[:2]).T) < BOX_METRES + 1.2] = np.inf
    if cramped.min() == np.inf:
        raise ValueError("the first route is too short to hide an obstacle on; try another --seed")
    return [float(value) for value in poses[cramped.argmin()]]
