"""Compiling or loading the kernels ahead of need, so that no deadline counts that."""

import functools

import numpy as np

from astar_planner.config import PlannerConfig
from astar_planner.cspace.bottleneck import find_bottleneck
from astar_planner.cspace.costmap import costmap_of
from astar_planner.cspace.keepout import kept_out
from astar_planner.deadline import NEVER
from astar_planner.grid import OCCUPIED, GridMap
from astar_planner.plan import Request
from astar_planner.trips.steady import kept_or_fresh
from astar_planner.trips.world import World


def warm_up(everything: bool = False, /) -> None:
    """Make ready the kernels of a round robot's plan, or all of them."""
    _round_plans()
    if everything:
        _the_rest()


def _tiny_world(config: PlannerConfig) -> World:
    occupancy = np.zeros((12, 12), np.int8)
    occupancy[:7, 6] = OCCUPIED
    grid = GridMap(occupancy, 1.0)
    return World(grid, grid.occupancy, config)


@functools.cache
def _round_plans() -> None:
    config = PlannerConfig(robot_radius=1.0)
    # This start needs an escape, and this goal must move.
    _tiny_world(config).plan(Request((0.5, 2.5), (11.9, 2.5), 2.0, config), NEVER)


@functools.cache
def _the_rest() -> None:
    config = PlannerConfig(footprint=[(-1, -1), (1, -1), (0, 1)], path_spacing=1)
    world, start, far, near = _tiny_world(config), (2.5, 2.5), (9.5, 2.5), (2.5, 4.5)
    for goal in (far, near):
        plan = world.plan(Request(start, goal, 0.0, config), NEVER)
        kept_or_fresh(world, plan, plan)
    world.pilot.prepare(NEVER)
    kept_out(world.space.grid, world.space.grid, OCCUPIED)
    costmap_of(world.space, config.cost_weight)
    find_bottleneck(world.space.obstacles, start, far, 6.0)
