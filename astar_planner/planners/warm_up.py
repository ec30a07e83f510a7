"""Compiling or loading the kernels ahead of need, so that no deadline counts that."""

import functools
import gc
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace

import numpy as np

from astar_planner.config import PlannerConfig
from astar_planner.core.deadline import NEVER
from astar_planner.core.grid_map import OCCUPIED, UNKNOWN, GridMap
from astar_planner.core.zone import Zone
from astar_planner.costmap.nav2_scale import costmap_of
from astar_planner.costmap.site import Rules, Site
from astar_planner.costmap.traffic import is_allowed, wrong_steps
from astar_planner.costmap.working_map import WorkingMap
from astar_planner.errors import PlanningError
from astar_planner.plan import Request
from astar_planner.planners.diagnosis.passages import warm_up_explanations
from astar_planner.planners.grid.planner import GridPlanner
from astar_planner.planners.replanning import replan
from astar_planner.planners.scene import PlanningScene
from astar_planner.search.grid.sweep import Sweep, Targets

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def _once(work: Callable[[], None]) -> Callable[[], None]:
    @functools.cache
    @functools.wraps(work)
    def run() -> None:
        # The compiler makes so many objects that looking for cycles is an eighth of its time.
        thresholds = gc.get_threshold()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        try:
            work()
        finally:
            gc.set_threshold(*thresholds)

    return run


def warm_up(config: PlannerConfig) -> None:
    """Make ready the kernels of one robot's plans."""
    _round_plans()
    if config.heading_matters:
        _lattice_plans()


def warm_up_fully(config: PlannerConfig | None = None) -> None:
    """Make ready all that a node may call for one robot or, by default, for any."""
    _round_plans()
    if config is None or config.heading_matters:
        _lattice_plans()
    _around_the_plans()


@_once
def warm_up_sweeps() -> None:
    """Make ready the kernels of a search for many goals."""
    field = _tiny_scene(PlannerConfig(robot_radius=1.0)).space.field
    Sweep(Targets(field, np.array([(2, 4)]), diagonal=True)).to_all((2, 2), NEVER)


@_once
def warm_up_rules() -> None:
    """Make ready the kernels that only zones and masks call."""
    grid = _tiny_scene(PlannerConfig()).space.grid
    corners = [(0, 0), (3, 0), (0, 3)]
    zones = Zone(corners, keepout=True), Zone(corners, direction=0.0)
    wrong_steps(Site(grid, Rules(zones, grid), OCCUPIED).traffic, np.zeros((2, 3)))
    warm_up_sweeps()


def _tiny_scene(config: PlannerConfig) -> PlanningScene:
    occupancy = np.zeros((12, 12), np.int8)
    occupancy[:7, 6] = OCCUPIED
    occupancy[9, 2] = UNKNOWN
    return PlanningScene(WorkingMap(GridMap(occupancy, 1.0), Rules(), OCCUPIED), config)


@_once
def _round_plans() -> None:
    config = PlannerConfig(robot_radius=1.0)
    _tiny_scene(replace(config, allow_unknown=True)).space.field.whole()
    scene = _tiny_scene(config)
    # One start is on an unknown cell, the other needs an escape, and the goal must move.
    scene.plan(Request((2.5, 10.5), (11.9, 2.5), 2.0, config), NEVER)
    plan = scene.plan(Request((0.5, 2.5), (11.9, 2.5), 2.0, config), NEVER)
    assert isinstance(scene.backend, GridPlanner)
    scene.backend.search.warm_up()
    scene.is_blocked(plan)
    is_allowed(scene.space.traffic, (0.0, 0.0), (1.0, 1.0))  # as a replan does
    scene.clearance(plan)


@_once
def _lattice_plans() -> None:
    config = PlannerConfig(footprint=[(-1, -1), (1, -1), (0, 1)], path_spacing=1)
    scene = _tiny_scene(config)
    start = (2.5, 2.5)
    far = (9.5, 2.5)
    near = (2.5, 4.5)
    for goal in (far, near):
        plan = scene.plan(Request(start, goal, 0.0, config), NEVER)
        replan(scene, plan, plan.request, lambda _, plan=plan: plan, NEVER)  # type: ignore[misc]
    for x in (0.9, 1.01):  # this start overlaps, and this one only nearly
        scene.plan(Request((x, 2.5, 0.0), far, 0.0, config), NEVER)
    _tight_places()
    scene.clearance(plan)


@_once
def _around_the_plans() -> None:
    config = PlannerConfig(robot_radius=1.0)
    scene = _tiny_scene(config)
    scene.prepare(NEVER, nullcontext())
    costmap_of(scene.space, config.cost_weight)
    warm_up_explanations()


def _tight_places() -> None:
    """Ask for what takes Hybrid A* to find, and for what takes it long to refuse."""
    footprint = [(-2, -1), (2, -1), (2, 1), (-2, 1)]
    corridor = GridMap(np.zeros((4, 16), np.int8), 1.0)
    config = PlannerConfig(footprint=footprint, allow_reverse=True, path_spacing=1)
    scene = PlanningScene(WorkingMap(corridor, Rules(), OCCUPIED), config)
    for yaw in (0.05, 3.14):
        with suppress(PlanningError):
            scene.plan(Request((3.0, 1.2, 0.0), (13.0, 2.7, yaw), 0.0, config), NEVER)
