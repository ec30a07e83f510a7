"""Each planner as a function from costs to a function from two (x, y) cells to a route."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyastar2d
import tcod.path
from w9_pathfinding import pf
from w9_pathfinding.envs import DiagonalMovement, Grid

from astar_planner import GridSearch

Finder = Callable[[Any, Any], Any]


def ours(costs: np.ndarray, connectivity: int, prepare: bool = False) -> Finder:
    """Return our search."""
    search = GridSearch(costs, connectivity)
    if prepare:
        search.prepare()
    return lambda start, goal: search.find(start, goal).cells


def prepared(costs: np.ndarray, connectivity: int) -> Finder:
    """Return our search after `prepare()`."""
    return ours(costs, connectivity, prepare=True)


def w9(costs: np.ndarray, connectivity: int) -> Finder:
    """Return w9-pathfinding's A*, which has just our rules."""
    diagonals = (
        DiagonalMovement.only_when_no_obstacle if connectivity == 8 else DiagonalMovement.never
    )
    grid = Grid(
        np.where(costs < np.inf, costs, -1).tolist(),
        diagonal_movement=diagonals,
        diagonal_movement_cost_multiplier=2**0.5,
    )
    return pf.AStar(grid).find_path


def tcod_astar(costs: np.ndarray, connectivity: int) -> Finder:
    """Return tcod's A*, which cuts corners."""
    search = tcod.path.AStar(np.where(costs < np.inf, costs, 0).T, 2**0.5 * (connectivity == 8))
    return lambda start, goal: search.get_path(*start, *goal)


def pyastar(costs: np.ndarray, connectivity: int) -> Finder:
    """Return pyastar2d, to which a diagonal is no longer than a straight step."""
    return lambda start, goal: pyastar2d.astar_path(
        costs, start[::-1], goal[::-1], connectivity == 8
    )


OURS = {"prepared": prepared, "unprepared": ours}
PEERS = {"w9": w9, "tcod": tcod_astar, "pyastar2d": pyastar}
