"""Polygons and cars where there is little room."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from constructed import aisle_trip, constructed_trip, corners_of
from oracles import assert_clear, assert_keeps_its_limits, assert_polygon_clear, obstacle_shape
from scenes import refusal, room

from astar_planner import GridMap, Planner, PlannerConfig
from astar_planner.service.settings_file import read_parameter_file


def preset(name, **settings):
    values = read_parameter_file(Path(__file__).parents[2] / f"config/{name}.yaml")
    return PlannerConfig(**values | {"max_planning_time": 60} | settings)


def rectangle(back, front, half_width):
    return [(front, half_width), (-back, half_width), (-back, -half_width), (front, -half_width)]


def walled(rows, columns, *walls, openings=()):
    cells = np.zeros((rows, columns), np.int8)
    for wall in walls:
        cells[wall] = 100
    for opening in openings:
        cells[opening] = 0
    return GridMap(cells, 0.05)


def checked(grid, config, plan):
    obstacles = obstacle_shape(grid)
    if config.footprint:
        assert_polygon_clear(obstacles, plan.poses, corners_of(config), config.footprint_padding)
    else:
        assert_clear(obstacles, plan.poses, config.robot_radius + config.footprint_padding)
    assert_keeps_its_limits(plan.poses, config)
    return plan


def drive(grid, config, start, goal, **options):
    plan = Planner(grid, config).plan(start, goal, **options)
    assert tuple(plan.poses[0]) == tuple(start)
    assert plan.goal_offset or tuple(plan.poses[-1]) == tuple(goal)
    return checked(grid, config, plan)


def aisle(degrees, width, length, hall=0.0):
    """An aisle through the origin, between two halls if they have a size."""
    along = np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
    side = round((length / 2 + hall + 1) / 0.05) + 20
    centres = (np.mgrid[-side:side, -side:side].T + 0.5) * 0.05
    ahead, aside = abs(centres @ along), abs(centres @ (along[::-1] * (-1, 1)))
    is_free = (aside < width / 2) & (ahead < length / 2 + 1)
    if hall:
        is_free |= (length / 2 < ahead) & (ahead < length / 2 + hall) & (aside < hall / 2)
    return GridMap(np.where(is_free, 0, 100), 0.05, (-side * 0.05, -side * 0.05, 0)), along


CART, CAR = preset("cart"), preset("car")
OUTLINES = {
    "cart": CART.footprint,
    "MiR100": rectangle(0.454, 0.506, 0.32),
    "Husky": rectangle(0.5, 0.5, 0.33),
    "Jackal": rectangle(0.21, 0.21, 0.165),
}


@pytest.mark.parametrize("margin", [1, 2])
@pytest.mark.parametrize("seed", [*range(15), 271, 326, 358, 593, 596, 642])
def test_a_trip_that_is_possible_by_construction_is_found(seed, margin):
    grid, config, start, goal = constructed_trip(seed, margin)
    config = replace(config, max_planning_time=60)
    planner = Planner(grid, config)
    plan = planner.plan(start, goal)
    assert not planner.is_blocked(plan)
    if config.heading_matters:
        checked(grid, config, plan)
    assert np.array_equal(planner.plan(start, goal).poses, plan.poses)


@pytest.mark.parametrize("halls", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_any_robot_drives_a_straight_aisle_with_two_cells_to_spare(seed, halls):
    grid, config, start, goal = aisle_trip(seed, halls=halls)
    drive(grid, replace(config, max_planning_time=60), start, goal)


def test_a_cart_drives_straight_down_an_aisle():
    grid = walled(80, 140, np.s_[:], openings=[np.s_[30:48, 1:-1]])
    assert drive(grid, CART, (1, 1.95, 0), (6, 1.95, 0)).length == pytest.approx(5)


@pytest.mark.parametrize("width", [0.8, 0.9, 1.0])
def test_a_cart_drives_down_an_aisle_at_any_angle(width):
    for degrees in np.random.default_rng(0).uniform(-180, 180, 30):
        grid, along = aisle(degrees, width, 5)
        yaw = math.radians(degrees)
        plan = Planner(grid, CART).plan((*-2.5 * along, yaw), (*2.5 * along, yaw))
        assert plan.length < 5.1
        assert_keeps_its_limits(plan.poses, CART)


@pytest.mark.parametrize("parks", [False, True])
@pytest.mark.parametrize("name", OUTLINES)
def test_leaving_a_wall_and_parking_beside_it_is_a_shallow_s(name, parks):
    config = replace(CART, footprint=OUTLINES[name])
    near = 0.5 + 0.2 + corners_of(config)[:, 1].max()
    ys = (1.95, near) if parks else (near, 1.95)
    plan = drive(walled(100, 200, np.s_[:10]), config, (2, ys[0], 0), (7, ys[1], 0))
    assert plan.length < 5.4
    assert abs(plan.poses[:, 2]).max() < math.radians(50)


def test_a_long_robot_passes_an_askew_aisle_between_two_halls():
    grid, along = aisle(20, 1.1, 4, hall=4)
    config = PlannerConfig(footprint=rectangle(0.75, 0.75, 0.31), max_planning_time=60)
    assert drive(grid, config, (*-4 * along, 2), (*4 * along, -1)).length < 10


def test_a_car_turns_round_in_a_corridor():
    config = replace(CAR, footprint=rectangle(0.2, 0.8, 0.3), minimum_turning_radius=0.8)
    config = replace(config, footprint_padding=0)
    poses = drive(room(8, 1.4), config, (4, 0.7, 0), (4, 0.7, math.pi)).poses
    steps = np.diff(poses[:, :2], axis=0)
    gears = np.sign(np.cos(np.arctan2(steps[:, 1], steps[:, 0]) - poses[:-1, 2]))
    assert np.count_nonzero(np.diff(gears)) <= 12


@pytest.mark.parametrize("first_row", [999, 1000, 1001])
def test_a_tight_door_on_a_large_map_costs_no_flood(first_row):
    door = np.s_[first_row : first_row + 9, 1000:1003]
    planner = Planner(walled(2000, 2000, np.s_[:, 1000:1003], openings=[door]), CAR)
    y = (first_row + 4.5) * 0.05
    straight = planner.plan((47, y, 0), (53, y, 0))
    assert straight.length == pytest.approx(6, abs=0.01)
    assert straight.expanded < 400_000
    askew = planner.plan((45, y - 5, 2), (56, y + 3, -1))
    assert checked(planner.grid, CAR, askew).length < 18
    assert askew.expanded < 800_000


def test_a_goal_behind_a_wall_moves_to_the_near_side():
    plan = drive(walled(300, 400, np.s_[:, 200:203]), CART, (2, 7, 0), (12, 7, 0), tolerance=3)
    assert plan.poses[-1, :2] == pytest.approx((9.4, 7), abs=0.1)


def test_an_impassable_door_is_pointed_at_and_a_tolerance_stops_short_of_it():
    walls = np.s_[:, 400:402], np.s_[740:, 414:416]
    grid = walled(800, 800, *walls, openings=[np.s_[766:778, 400:402]])
    ends = (17, 2, 0), (20.6, 2, 1.57)
    error = refusal(Planner(grid, CART).plan, *ends)
    assert error.code == "NO_VALID_PATH"
    assert error.place == pytest.approx((20.05, 38.6), abs=0.4)
    assert 19.1 <= drive(grid, CART, *ends, tolerance=1.5).poses[-1, 0] < 20


ROUND_CAR = PlannerConfig(motion_model="ackermann", minimum_turning_radius=0.7)


def test_a_car_does_not_loop_to_mend_an_error_within_its_tolerance():
    planner, ends = Planner(room(12, 12), ROUND_CAR), ((6, 6, 0), (6.3, 6.05, 0))
    near = planner.plan(*ends, tolerance=0.25)
    assert near.length == pytest.approx(0.3, abs=0.02)
    assert 0 < near.goal_offset <= 0.05
    assert near.poses[-1, 2] == 0
    assert tuple(planner.plan(*ends).poses[-1]) == ends[1]


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("goal", [(8, 7, 1.5), (8, 6, -2), (9, 6.4, 0), (5, 8, 3)])
def test_a_car_just_off_its_path_near_the_goal_carries_on(goal, reverse):
    planner = Planner(room(12, 12), replace(ROUND_CAR, tolerance=0.25, allow_reverse=reverse))
    plan = planner.plan((3, 6, 0), goal)
    x, y, yaw = plan.poses[-21]
    for aside in (0.02, -0.02):
        start = x - aside * math.sin(yaw), y + aside * math.cos(yaw), yaw
        again = planner.replan(plan, start)
        assert again.length == pytest.approx(1, abs=0.1)
        assert_keeps_its_limits(again.poses, planner.config)


def test_a_yaw_tolerance_spares_a_loop_and_is_not_spent_otherwise():
    planner = Planner(room(12, 12), replace(ROUND_CAR, yaw_tolerance=0.3))
    near = planner.plan((6, 6, 0), (6.3, 6.05, 0.1))
    assert near.length < 0.35
    assert near.goal_offset == 0
    assert 0 < abs(near.poses[-1, 2] - 0.1) <= 0.3
    assert planner.plan((2, 6, 0), (8, 7, 0.1)).poses[-1, 2] == 0.1


def test_a_free_yaw_at_a_waypoint_is_chosen_for_the_next_leg_too():
    grid, config = room(6, 6, (0, 1.2, 4.8, 6)), replace(CAR, allow_reverse=False)
    plan = Planner(grid, config).plan_through((1, 0.6, 0), [(5.4, 0.6), (5.4, 5, math.pi / 2)])
    assert np.hypot(*(checked(grid, config, plan).poses[:, :2] - (5.4, 0.6)).T).min() == 0


@pytest.mark.parametrize("config", [CART, CAR], ids=["cart", "car"])
def test_replanning_just_off_the_path_in_an_aisle_gives_the_rest_of_it(config):
    grid, along = aisle(17, 0.8, 6)
    planner, rng, yaw = Planner(grid, config), np.random.default_rng(0), math.radians(17)
    plan = planner.plan((*-3 * along, yaw), (*3 * along, yaw))
    for index in range(5, len(plan.poses) - 20, 5):
        start = plan.poses[index] + rng.uniform(-1, 1, 3) * (0.014, 0.014, 0.02)
        left = math.dist(start[:2], 3 * along)
        assert planner.replan(plan, start).length == pytest.approx(left, abs=0.05)


@pytest.mark.parametrize("config", [PlannerConfig(), CART, CAR], ids=["round", "cart", "car"])
def test_replanning_keeps_the_waypoints_that_are_not_yet_passed(config):
    planner, waypoints = Planner(room(12, 12), config), [(9, 2), (9, 9), (9, 4), (2, 9)]
    plan, passed = planner.plan_through((2, 2, 0), waypoints), []
    while len(plan.poses) > 12:
        passed.append(plan.poses[:11, :2])
        plan = planner.replan(plan, plan.poses[10])
        assert len(passed) < 100
    driven = np.concatenate([*passed, plan.poses[:, :2]])
    for waypoint in waypoints:
        there = np.flatnonzero(np.hypot(*(driven - waypoint).T) < 1e-6)
        assert len(there), waypoint
        driven = driven[there[0] :]


@pytest.mark.parametrize("name", ["cart", "car"])
def test_a_robot_beside_a_wall_that_is_at_its_goal_stays_there(name):
    parked = (2, 0.83, 0) if name == "cart" else (2, 0.73, 0)
    assert len(drive(walled(100, 100, np.s_[:10]), preset(name), parked, parked).poses) == 2
