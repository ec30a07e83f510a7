"""Where the demo's robot starts and goes, drawn without asking the planner."""

import math

import numpy as np
from scipy import ndimage

from astar_planner.config import PlannerConfig
from astar_planner.grid import UNKNOWN, GridMap, Pose
from astar_planner.robot.body import body_of

# In cells. Centres overstate clearance by up to 0.71, and the planner promises passages 2 wider.
_SLACK = 1.75


def draw_stops(grid: GridMap, config: PlannerConfig, count: int, seed: int) -> list[Pose]:
    """Return poses from all over the largest floor that the robot's bounding circle can roam."""
    free = (grid.occupancy != UNKNOWN) & (grid.occupancy < config.occupied_threshold)
    room = ndimage.distance_transform_edt(np.pad(free, 1))[1:-1, 1:-1]
    regions = ndimage.label(room > body_of(config, grid.resolution).outer + _SLACK)[0]
    if not regions.any():
        raise ValueError("the robot fits nowhere on this map")
    floor = np.argwhere(regions == np.bincount(regions.ravel())[1:].argmax() + 1)
    rng = np.random.default_rng(seed)
    cells = floor[rng.integers(len(floor), size=count)].tolist()
    return [(*grid.to_metres(x + 0.5, y + 0.5), rng.uniform(-math.pi, math.pi)) for y, x in cells]
