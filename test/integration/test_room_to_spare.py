"""Paths keep the whole body away from obstacles, and are easy to follow."""

import math
from dataclasses import replace

import numpy as np
import pytest
from oracles import distance_to, obstacle_shape, open_trips, placed, shared
from scenes import cluttered, room

from astar_planner import Planner, PlannerConfig, load_map
from benchmarks.room_to_spare import MAP_FILES, ROBOTS, study

FORKS = [(1.5, 0.45), (-0.3, 0.45), (-0.3, -0.45), (1.5, -0.45)]
FORKLIFT = PlannerConfig(
    footprint=FORKS,
    motion_model="ackermann",
    minimum_turning_radius=1.2,
    allow_reverse=True,
    max_planning_time=60,
)
BOX = [(0.5, 0.3), (-0.5, 0.3), (-0.5, -0.3), (0.5, -0.3)]
CART = PlannerConfig(footprint=BOX, allow_reverse=True, max_planning_time=60)


def least_gap(obstacles, footprint, poses):
    path = np.column_stack([poses[:, :2], np.unwrap(poses[:, 2])])
    steps = [
        np.linspace(a, b, 4 + int(abs(b[2] - a[2]) * 100))
        for a, b in zip(path, path[1:], strict=False)
    ]
    return min(obstacles.distance(placed(footprint, pose)) for pose in np.concatenate(steps))


def spins(poses):
    """The angle of each turn on the spot, and its number of steps."""
    is_still = np.hypot(*np.diff(poses[:, :2], axis=0).T) < 1e-9
    turns, edges = np.diff(np.unwrap(poses[:, 2])), np.diff(is_still, prepend=False, append=False)
    return [(abs(turns[a:b].sum()), b - a) for a, b in np.flatnonzero(edges).reshape(-1, 2)]


def test_a_forklifts_nose_keeps_away_from_a_wall_and_its_gap_is_reported():
    grid = load_map(shared("maps/nav2/depot.yaml"))
    planner = Planner(grid, FORKLIFT)
    plan = planner.plan((19.28, 13.28, 0.83), (2.82, 13.08, 1.95))
    gap = least_gap(obstacle_shape(grid), FORKS, plan.poses)
    assert gap > 0.15
    assert planner.clearance(plan) == pytest.approx(gap, abs=0.002)


@pytest.mark.parametrize("seed", range(6))
def test_the_clearance_is_the_gap_of_the_unpadded_outline(seed):
    rng = np.random.default_rng(seed)
    grid = cluttered(rng, (50, 80))
    shape, radius = np.multiply(BOX, 5 * grid.resolution), 1.5 * grid.resolution
    config = PlannerConfig(robot_radius=radius, footprint_padding=grid.resolution / 2)
    config = replace(config, footprint=shape if seed % 2 else "", path_spacing=grid.resolution)
    planner, obstacles, found = Planner(grid, config), obstacle_shape(grid), 0
    for start, goal in open_trips(grid, 3.5 * grid.resolution, 4, seed):
        plan = planner.plan((*start, 1), (*goal, -2))
        gap = distance_to(obstacles, plan.poses) - radius
        gap = least_gap(obstacles, shape, plan.poses) if seed % 2 else gap
        assert planner.clearance(plan) == pytest.approx(gap, abs=0.05 * grid.resolution)
        found += 1
    assert found


@pytest.mark.parametrize(
    ("config", "width"),
    [(PlannerConfig(), 0.55), (CART, 0.7), (FORKLIFT, 1.0)],
    ids=["round", "cart", "forklift"],
)
def test_a_tight_door_is_used_only_if_a_roomy_one_is_much_farther(config, width):
    def crossing(*walls):
        poses = Planner(room(16, 30, *walls), config).plan((2, 3, 0), (13, 3, 0)).poses
        return poses[abs(poses[:, 0] - 8).argmin(), 1]

    below = 8, 0, 8.1, 3 - width / 2
    assert crossing(below, (8, 3 + width / 2, 8.1, 3.7), (8, 5.7, 8.1, 30)) > 3.7
    assert crossing(below, (8, 3 + width / 2, 8.1, 30)) == pytest.approx(3, abs=0.05)


@pytest.mark.parametrize("name", ["nav2/depot", "nav2/warehouse", "stata_rotated/stata_basement"])
def test_a_cart_steers_through_slight_turns_and_turns_on_the_spot_in_few_poses(name):
    grid, rng = load_map(shared(f"maps/{name}.yaml")), np.random.default_rng(0)
    planner, stops = Planner(grid, CART), []
    for start, goal in open_trips(grid, 0.6, 30, seed=0):
        stops += spins(
            planner.plan((*start, rng.uniform(-3, 3)), (*goal, rng.uniform(-3, 3))).poses
        )
    angles, steps = np.transpose(stops)
    assert angles.min() >= math.radians(20)
    assert (steps == np.ceil(angles / 3)).all()


@pytest.mark.parametrize(
    ("name", "start", "goal"),
    [
        ("depot", (20.45, 8.67, 1.65), (8.92, 9.2, -2.08)),  # it must first back off a post
        ("warehouse", (10.45, 6.44, 0.73), (-5.96, 6.28, 0.23)),  # a shortcut would brush a corner
        ("willow", (30.77, 15.24, 2.66), (31.57, 15.59, 2.71)),  # or reverse right up to a post
    ],
)
def test_a_forklift_does_not_brush_past_a_post(name, start, goal):
    grid = load_map(shared(MAP_FILES[name]))
    plan = Planner(grid, replace(FORKLIFT, footprint_padding=0.03)).plan(start, goal)
    assert least_gap(obstacle_shape(grid), FORKS, plan.poses) > 0.12


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("name", ["depot", "willow"])
def test_a_robot_that_errs_hits_nothing_where_a_roomy_way_is_nearly_as_short(name, robot):
    config = replace(ROBOTS[robot], max_planning_time=60)
    result = study(load_map(shared(MAP_FILES[name])), config, trips=4, seed=2)
    assert result.refused == []
    assert len(result.outcomes) == 4
    assert [outcome for outcome in result.outcomes if outcome.falls_short] == []
