"""Awkward starts and goals."""

import math

import numpy as np
import pytest
from oracles import (
    assert_clear,
    blocked_cells,
    cheapest_costs,
    distance_to,
    in_metres,
    obstacle_shape,
)
from scenes import cluttered, refusal, room

from astar_planner import GridMap, Planner, PlannerConfig, PlanningError

POINT = PlannerConfig(robot_radius=0, cost_weight=0)


def test_start_equal_to_goal_gives_two_poses():
    planner = Planner(room(2, 2))
    plan = planner.plan((1.01, 1.02, 0.5), (1.01, 1.02, -1))
    assert plan.poses.tolist() == [[1.01, 1.02, 0.5], [1.01, 1.02, -1]]
    assert plan.length == 0
    assert planner.plan((1, 1), (1, 1, 2)).poses.tolist() == [[1, 1, 2], [1, 1, 2]]


@pytest.mark.parametrize("goal", [(1.04, 1.01), (1.06, 1.01), (0.99, 0.99), (1.01, 1.0100001)])
def test_ends_in_one_cell_or_its_neighbours_are_joined_directly(goal):
    plan = Planner(room(2, 2)).plan((1.01, 1.01), goal)
    assert plan.length == pytest.approx(math.dist((1.01, 1.01), goal))


def test_a_robot_that_only_just_fits_can_still_turn_on_the_spot():
    assert (
        len(
            Planner(room(0.5, 0.5), PlannerConfig(robot_radius=0.24))
            .plan((0.25, 0.25), (0.25, 0.25, 1))
            .poses
        )
        == 2
    )


@pytest.mark.parametrize("size", [1, 2, 63, 64, 65, 128])
def test_the_rim_of_the_map(size):
    grid = GridMap(np.zeros((size, size), int), 1)
    for start, goal in [
        ((0.01, 0.01), (size - 0.01, size - 0.01)),
        ((size - 0.01, 0.5), (0.01, 0.5)),
    ]:
        assert Planner(grid, POINT).plan(start, goal).length == pytest.approx(
            math.dist(start, goal)
        )


@pytest.mark.parametrize("wall", [np.eye(9, dtype=int), np.eye(9, dtype=int)[[4] * 9]])
def test_nothing_slips_through_a_thin_wall_or_wraps_round_an_edge(wall):
    planner = Planner(GridMap(100 * wall, 1), POINT)
    assert refusal(planner.plan, (8.5, 0.5), (0.5, 1.5)).cause == "SOLID_WALL"
    assert refusal(planner.plan, (5.01, 4.99), (3.99, 5.01)).cause == "SOLID_WALL"


@pytest.mark.parametrize("seed", range(15))
def test_an_escape_is_flagged_bounded_and_never_deepens(seed):
    rng = np.random.default_rng(seed)
    grid = cluttered(rng)
    grid = GridMap(np.where(blocked_cells(grid), 100, 0), grid.resolution, grid.origin)
    radius = grid.resolution * rng.uniform(1, 4)
    config = PlannerConfig(robot_radius=radius, tolerance=1000, path_spacing=grid.resolution / 5)
    planner, obstacles, outcomes = Planner(grid, config), obstacle_shape(grid), []
    while len(outcomes) < 15:
        start, goal = in_metres(grid, rng.random((2, 2)) * grid.occupancy.shape[::-1])
        if not 0 < distance_to(obstacles, start) < radius:
            continue
        try:
            plan = planner.plan(start, goal)
        except PlanningError as error:
            outcomes.append(error.code)
            continue
        outcomes.append("escaped")
        room_left = np.array([distance_to(obstacles, pose) for pose in plan.poses[:40]])
        out = np.argmax(room_left >= radius)
        assert plan.escaped
        assert tuple(plan.poses[0, :2]) == tuple(start)
        assert (np.diff(room_left[: out + 1]) > -1e-3 * grid.resolution).all()
        assert math.dist(start, plan.poses[out - 1, :2]) <= radius + grid.resolution
        assert_clear(obstacles, plan.poses[out:], radius)
    assert set(outcomes) <= {"escaped", "START_OCCUPIED"}
    assert outcomes.count("escaped") >= 7


@pytest.mark.parametrize("gap", [0.001, 0.05, 0.2])
def test_a_robot_against_a_wall_backs_away_on_its_own_side(gap):
    plan = Planner(room(4, 4, (2, 0, 2.05, 3))).plan((2 - gap, 1.01), (3, 1))
    assert plan.escaped
    assert plan.poses[1, 0] < plan.poses[0, 0]
    assert plan.poses[:, 1].max() > 3.2


def test_no_escape_from_inside_an_obstacle_or_a_slot():
    planner = Planner(room(4, 4, (0, 0, 2, 1), (0, 1.3, 2, 2)))
    assert refusal(planner.plan, (1.99, 0.5), (3, 3)).code == "START_OCCUPIED"
    assert refusal(planner.plan, (1, 1.15), (3, 3)).code == "START_OCCUPIED"


def test_unknown_cells_under_the_robot_count_as_free_for_that_request_only():
    planner = Planner(room(4, 4, (0.9, 0.9, 1.1, 1.1), value=-1))
    plan = planner.plan((1, 1), (3, 3))
    assert not plan.escaped
    assert plan.length == pytest.approx(8**0.5)
    assert refusal(planner.plan, (3, 3), (1, 1)).code == "GOAL_OCCUPIED"


def test_a_blocked_goal_moves_only_with_enough_tolerance():
    planner = Planner(room(6, 4, (4, 0, 6, 4)))
    for tolerance in (0, 0.31):
        assert refusal(planner.plan, (1, 1), (4.1, 2), tolerance=tolerance).code == "GOAL_OCCUPIED"
    for tolerance in (0.33, 5000):
        plan = planner.plan((1, 1), (4.1, 2, 0.7), tolerance=tolerance)
        assert plan.goal_offset == pytest.approx(0.32, abs=0.002)
        assert plan.goal_offset == pytest.approx(math.dist(plan.poses[-1, :2], (4.1, 2)))
        assert plan.poses[-1, 2] == 0.7
    assert planner.plan((1, 1), (3, 2), tolerance=1).goal_offset == 0


@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize("goal_x", [3.9, 4.5])
def test_a_nearer_point_that_cannot_be_reached_is_never_chosen(goal_x, prepared):
    planner = Planner(room(6, 4, (3, 0, 4, 4)), PlannerConfig(tolerance=2))
    if prepared:
        planner.prepare()
    assert planner.plan((1, 1), (goal_x, 2)).poses[-1, :2] == pytest.approx((2.78, 2), abs=0.03)


@pytest.mark.parametrize("seed", range(15))
def test_a_moved_goal_is_as_near_as_any_reachable_cell(seed):
    rng = np.random.default_rng(seed)
    grid = cluttered(rng)
    radius = grid.resolution * rng.uniform(1, 5)
    planner = Planner(grid, PlannerConfig(robot_radius=radius, tolerance=1000))
    costs, obstacles = planner.costs(), obstacle_shape(grid)
    start = rng.choice(np.argwhere(costs < np.inf))[::-1]
    reachable = in_metres(grid, np.argwhere(cheapest_costs(costs, start) < np.inf)[:, ::-1] + 0.5)
    for goal in in_metres(grid, rng.random((15, 2)) * costs.shape[::-1]):
        plan = planner.plan(in_metres(grid, start + 0.5), goal)
        assert_clear(obstacles, plan.poses, radius)
        assert plan.goal_offset <= np.hypot(*(reachable - goal).T).min() + 1e-9


def test_an_escape_that_ends_at_the_goal_repeats_no_pose():
    plan = Planner(room(5, 5, (0, 0, 1, 5))).plan((1.2, 2.525), (1.225, 2.525), tolerance=0.3)
    assert plan.poses == pytest.approx(np.array([(1.2, 2.525, 0), (1.225, 2.525, 0)]), abs=1e-6)
