"""Compiling or loading the kernels ahead of need, so that no deadline counts that."""

import functools
from contextlib import nullcontext

import numpy as np

from astar_planner.config import PlannerConfig
from astar_planner.cspace.costmap import costmap_of
from astar_planner.cspace.keepout import kept_out
from astar_planner.cspace.working_map import WorkingMap
from astar_planner.deadline import NEVER
from astar_planner.grid import OCCUPIED, UNKNOWN, GridMap
from astar_planner.plan import Request
from astar_planner.refusals.passages import warm_up_explanations
from astar_planner.trips.round import RoundPilot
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
    occupancy[9, 2] = UNKNOWN
    return World(WorkingMap(GridMap(occupancy, 1.0), None, OCCUPIED), config)


@functools.cache
def _round_plans() -> None:
    config = PlannerConfig(robot_radius=1.0)
    world = _tiny_world(config)
    # One start is on an unknown cell, the other needs an escape, and the goal must move.
    world.plan(Request((2.5, 10.5), (11.9, 2.5), 2.0, config), NEVER)
    plan = world.plan(Request((0.5, 2.5), (11.9, 2.5), 2.0, config), NEVER)
    assert isinstance(world.pilot, RoundPilot)
    world.pilot.search.warm_up()
    world.is_blocked(plan)


@functools.cache
def _the_rest() -> None:
    config = PlannerConfig(footprint=[(-1, -1), (1, -1), (0, 1)], path_spacing=1)
    world, start, far, near = _tiny_world(config), (2.5, 2.5), (9.5, 2.5), (2.5, 4.5)
    for goal in (far, near):
        plan = world.plan(Request(start, goal, 0.0, config), NEVER)
        kept_or_fresh(world, plan, plan, NEVER)
    for x in (0.9, 1.01):  # this start overlaps, and this one only nearly
        world.plan(Request((x, 2.5, 0.0), far, 0.0, config), NEVER)
    world.pilot.prepare(NEVER, nullcontext())
    kept_out(world.space.grid, world.space.grid, OCCUPIED)
    costmap_of(world.space, config.cost_weight)
    warm_up_explanations()
