"""The guarantees that every path keeps."""

import math

import numpy as np
import pytest
from oracles import (
    assert_clear,
    cheapest_costs,
    distance_to,
    in_metres,
    line_integral,
    obstacle_shape,
    open_trips,
    shared,
)
from scenes import cluttered, refusal, room

from astar_planner import GridMap, Planner, PlannerConfig, PlanningError, load_map

REAL_MAPS = [
    "levinelobby_ascii/levinelobby",
    "linorobot_thresh025/map",
    "nav2/depot",
    "nav2/depot_keepout",
    "nav2/depot_speed",
    "nav2/tb3_sandbox",
    "nav2/warehouse",
    "pupper_cartographer/map",
    "stata_rotated/stata_basement",
    "willow/willow-2010-02-18-0.10",
]


def assert_drivable(plan, start, goal, spacing=0.05):
    poses = plan.poses
    steps = np.diff(poses[:, :2], axis=0)
    lengths, directions = np.hypot(*steps.T), np.arctan2(steps[:, 1], steps[:, 0])
    assert tuple(poses[0, : len(start)]) == tuple(start)
    assert tuple(poses[-1, : len(goal)]) == tuple(goal)
    assert plan.length == pytest.approx(lengths.sum())
    assert 1e-6 < lengths.min() <= lengths.max() <= spacing * (1 + 1e-9)
    assert (np.cos(poses[1:-1, 2] - directions[1:]) > 0.99).all()
    assert (np.cos(np.diff(directions)) > -1e-6).all(), "the path doubles back"


@pytest.mark.parametrize("name", REAL_MAPS)
def test_open_trips_on_real_maps_are_found_and_clear(name):
    grid = load_map(shared(f"maps/{name}.yaml"))
    planner, obstacles = Planner(grid), obstacle_shape(grid)
    raw = Planner(grid, PlannerConfig(smooth=False))
    costs = planner.costs()
    for start, goal in open_trips(grid, 0.22, 40, seed=0):
        plan = planner.plan(start, goal)
        assert_clear(obstacles, plan.poses, 0.22)
        assert_drivable(plan, start, goal)
        before = line_integral(grid, costs, raw.plan(start, goal).poses)
        assert line_integral(grid, costs, plan.poses) <= 1.01 * before


@pytest.mark.parametrize("seed", range(60))
def test_random_maps_and_robots(seed):
    rng = np.random.default_rng(seed)
    grid = cluttered(rng)
    radius = grid.resolution * rng.choice([0, 0.5, 1.5, *rng.uniform(0, 4, 3)])
    settings = {
        "robot_radius": radius * 0.75,
        "footprint_padding": radius * 0.25,
        "inflation_radius": grid.resolution * rng.uniform(0, 14),
        "cost_weight": rng.choice([0, 2, 2, 20]),
        "connectivity": rng.choice([4, 8, 8, 8]),
        "path_spacing": grid.resolution * rng.choice([0.3, 1, 1, 2.5, 30]),
    }
    smooth, raw = (Planner(grid, PlannerConfig(smooth=on, **settings)) for on in (True, False))
    obstacles, found = obstacle_shape(grid), 0
    while found < 12:
        start, goal = in_metres(grid, rng.random((2, 2)) * grid.occupancy.shape[::-1])
        if min(distance_to(obstacles, end) for end in (start, goal)) < radius + 1e-3:
            continue
        start, goal = (*start, rng.uniform(-3, 3)), (*goal, rng.uniform(-3, 3))
        try:
            plans = [planner.plan(start, goal) for planner in (smooth, raw)]
        except PlanningError as error:
            if error.code != "NO_VALID_PATH":
                raise
            # A refusal is right only if a robot two cells wider cannot pass either.
            floor = obstacles.convex_hull.difference(obstacles.buffer(radius + grid.resolution))
            for part in getattr(floor, "geoms", [floor]):
                assert distance_to(part, start) > 0 or distance_to(part, goal) > 0
            continue
        found += 1
        for plan in plans:
            assert_clear(obstacles, plan.poses, radius)
            assert_drivable(plan, start, goal, settings["path_spacing"])
            assert not plan.escaped
            assert plan.goal_offset == 0
            assert plan.bound == 1
        after, before = (line_integral(grid, raw.costs(), plan.poses) for plan in plans)
        assert after <= 1.01 * before


@pytest.mark.parametrize("seed", range(6))
def test_costs_follow_the_exact_distance_to_obstacle_squares(seed):
    rng = np.random.default_rng(seed)
    grid = cluttered(rng, (60, 140))
    radius, reach = grid.resolution * rng.uniform(0, 4), grid.resolution * rng.uniform(5, 90) ** 0.9
    costs = Planner(grid, PlannerConfig(robot_radius=radius, inflation_radius=reach)).costs()
    obstacles = obstacle_shape(grid)
    for x, y in rng.integers(0, costs.shape[::-1], (400, 2)):
        distance = distance_to(obstacles, in_metres(grid, (x + 0.5, y + 0.5)))
        expected = 1 + 2 * (max(reach - distance, 0) / (reach - radius)) ** 2
        expected += 16 * max(1 - (distance - radius) / min(0.2, reach - radius), 0) ** 2
        assert costs[y, x] == pytest.approx(expected if distance > radius else np.inf, abs=5e-3)


@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize("connectivity", [4, 8])
def test_the_route_is_optimal_while_the_map_is_inflated_on_demand(connectivity, prepared):
    rng = np.random.default_rng(5)
    grid = GridMap(cluttered(rng, (200, 300)).occupancy, 1.0)
    config = PlannerConfig(robot_radius=1.2, inflation_radius=4, connectivity=connectivity)
    costs = Planner(grid, config).costs()
    start = np.argwhere(costs == 1)[0, ::-1]
    best = cheapest_costs(costs, start, connectivity)
    for y, x in rng.permutation(np.argwhere(best < np.inf))[:10]:
        planner = Planner(grid, config)
        if prepared:
            planner.prepare()
        assert planner.plan(start + 0.5, (x + 0.5, y + 0.5)).cost == pytest.approx(best[y, x], 1e-5)


@pytest.mark.parametrize("radius", [0, 0.105, 0.22, 0.225])
def test_a_lane_two_cells_wider_than_the_robot_is_found_at_every_angle(radius):
    y, x = (np.mgrid[:90, :90] + 0.5) * 0.05
    rng = np.random.default_rng(0)
    for angle in np.radians(np.arange(0, 180, 1.5)):
        middle, along = 2.25 + rng.random(2) * 0.05, np.array([math.cos(angle), math.sin(angle)])
        from_axis = abs((x - middle[0]) * along[1] - (y - middle[1]) * along[0])
        lane = from_axis - 0.025 * abs(along).sum() < radius + 0.05
        grid = GridMap(np.where(lane, 0, 100), 0.05)
        planner = Planner(grid, PlannerConfig(robot_radius=radius))
        plan = planner.plan(middle - 1.8 * along, middle + 1.8 * along)
        assert_clear(obstacle_shape(grid), plan.poses, radius)


def test_four_connected_paths_keep_to_the_axes():
    planner = Planner(room(6, 4, (2, 0, 3, 2.5)), PlannerConfig(connectivity=4))
    steps = abs(np.diff(planner.plan((0.81, 0.63), (5.17, 1.09)).poses[:, :2], axis=0))
    assert steps[2:-2].min(axis=1).max() < 1e-9


def test_the_same_request_gives_the_same_poses_whatever_came_before():
    grid = GridMap(cluttered(np.random.default_rng(3), (250, 300)).occupancy, 0.25)
    used = Planner(grid)
    for start, goal in open_trips(grid, 0.22, 15, seed=1):
        assert np.array_equal(used.plan(start, goal).poses, Planner(grid).plan(start, goal).poses)


def test_a_short_trip_inflates_only_its_surroundings():
    planner = Planner(room(200, 200))
    planner.plan((100, 100), (103, 102))
    assert planner._scene.space.field.ready.sum() <= 9


def test_unknown_space_is_crossed_only_if_allowed_and_known_floor_is_preferred():
    config = PlannerConfig(allow_unknown=True)
    curtain, patch = room(6, 6, (2, 0, 4, 6), value=-1), room(6, 6, (2, 2, 4, 4), value=-1)
    assert refusal(Planner(curtain).plan, (1, 3), (5, 3)).code == "NO_VALID_PATH"
    assert Planner(curtain, config).plan((1, 3), (5, 3)).length == pytest.approx(4, abs=0.01)
    middle = Planner(patch, config).plan((1, 3), (5, 3)).poses[:, :2] - 3
    assert abs(middle).max(axis=1).min() > 0.95


@pytest.mark.parametrize("pose", [(1,), (1, 2, 3, 4), (1, math.nan), (1, 1, math.inf), "12", None])
def test_a_bad_pose_is_named(pose):
    with pytest.raises(ValueError, match="goal must be"):
        Planner(room(2, 2)).plan((1, 1), pose)


def test_a_path_of_too_many_poses_is_refused():
    planner = Planner(GridMap(np.zeros((3, 300), int), 10), PlannerConfig(path_spacing=0.001))
    with pytest.raises(ValueError, match="path_spacing"):
        planner.plan((15, 15), (2900, 15))


def test_a_number_too_large_for_a_float_is_a_bad_value():
    with pytest.raises(ValueError, match="start must be"):
        Planner(room(4, 4)).plan((10**400, 1), (2, 2))
