"""Leaving a start that overlaps an obstacle, really or only with its padding."""

import math

import numpy as np
import pytest
from oracles import assert_keeps_its_limits, assert_polygon_clear, obstacle_shape, placed
from scenes import room
from shapely.geometry import Point

from astar_planner import GridMap, Planner, PlannerConfig, PlanningError

MODELS = ["differential", "omni", "ackermann"]


def rectangle(back, front, half_width):
    return [(front, half_width), (-back, half_width), (-back, -half_width), (front, -half_width)]


def jagged_corner(rng):
    """Two thick walls at random angles, and a pole."""
    y, x = (np.mgrid[:140, :140] + 0.5) * 0.05
    tilts = rng.uniform(-0.3, 0.3, 2) * rng.integers(0, 2)
    blocked = (y < 1 + tilts[0] * (x - 2)) | (x < 1 + tilts[1] * (y - 2))
    blocked |= np.hypot(x - 3, y - 2.2) < 0.15
    return GridMap(100 * blocked, 0.05)


def plan_or_none(planner, start, goal):
    try:
        return planner.plan(start, goal)
    except PlanningError as error:
        if error.code not in ("START_OCCUPIED", "NO_VALID_PATH"):
            raise
    return None


def test_a_cart_beside_a_wall_leaves_it_without_its_rear_corner_touching():
    grid, body = room(8, 5, (0, 0, 8, 0.5)), rectangle(0.4, 0.5, 0.3)
    planner = Planner(grid, PlannerConfig(footprint=body, footprint_padding=0.1))
    plan = planner.plan((3, 0.85, 0), (6, 3, 0))
    assert plan.escaped
    assert_polygon_clear(obstacle_shape(grid), plan.poses, body, 0.01)
    assert_polygon_clear(obstacle_shape(grid), plan.poses[plan.clear_from :], body, 0.1)
    assert not planner.is_blocked(plan)


@pytest.mark.parametrize("seed", range(24))
def test_a_body_that_is_really_clear_never_touches(seed):
    rng = np.random.default_rng(seed)
    grid, body = jagged_corner(rng), rectangle(*rng.uniform((0.1, 0.2, 0.15), (0.6, 0.9, 0.4)))
    padding = rng.uniform(0.02, 0.2)
    config = PlannerConfig(
        footprint=body,
        footprint_padding=padding,
        motion_model=MODELS[seed % 3],
        allow_reverse=seed % 4 > 0,
        max_planning_time=60,
    )
    planner, obstacles, plans = Planner(grid, config), obstacle_shape(grid), []
    while len(plans) < 12:
        start = rng.uniform((1, 1, -math.pi), (4, 3, math.pi))
        if 1e-4 < obstacles.distance(placed(body, start)) < padding:
            plans.append(plan_or_none(planner, start, (5, 5)))
    assert any(plans)
    for plan in filter(None, plans):
        way_out = plan.poses[: plan.clear_from + 1]
        assert plan.escaped
        assert_polygon_clear(obstacles, way_out, body)
        assert_polygon_clear(obstacles, plan.poses[plan.clear_from :], body, padding)
        assert_keeps_its_limits(plan.poses, config)
        longest = np.hypot(*np.transpose(body)).max() + padding + 0.05
        assert np.hypot(*np.diff(way_out[:, :2], axis=0).T).sum() <= longest + 1e-6
        assert not planner.is_blocked(plan)


@pytest.mark.parametrize("seed", range(12))
def test_no_corner_of_a_body_that_overlaps_goes_deeper(seed):
    rng = np.random.default_rng(seed)
    grid = room(7, 7, (0, 0, 7, 1), (0, 0, 1, 7))
    body = rectangle(*rng.uniform((0.1, 0.2, 0.15), (0.6, 0.9, 0.4)))
    config = PlannerConfig(
        footprint=body, motion_model=MODELS[seed % 3], allow_reverse=True, max_planning_time=60
    )
    planner, plans = Planner(grid, config), []

    def depths(pose):
        corners = np.array(placed(body, pose).exterior.coords)
        return np.maximum(1 - corners, 0)

    while len(plans) < 10:
        start = rng.uniform((1.1, 1.1, -math.pi), (2.5, 2, math.pi))
        if 0.005 < depths(start).max() < 0.1:
            plans.append(plan_or_none(planner, start, (5, 5)))
    assert any(plans)
    for plan in filter(None, plans):
        along = np.array([np.hypot(*depths(pose).T) for pose in plan.poses])
        assert np.diff(along, axis=0).max() < 1e-6
        assert not planner.is_blocked(plan)


@pytest.mark.parametrize("seed", range(8))
def test_a_round_body_that_is_really_clear_never_touches(seed):
    rng = np.random.default_rng(seed)
    grid, radius, padding = jagged_corner(rng), rng.uniform(0.1, 0.5), rng.uniform(0.02, 0.2)
    config = PlannerConfig(
        robot_radius=radius,
        footprint_padding=padding,
        motion_model=("differential", "ackermann")[seed % 2],
        allow_reverse=True,
        path_spacing=0.01,
        max_planning_time=60,
    )
    planner, obstacles, plans = Planner(grid, config), obstacle_shape(grid), []
    while len(plans) < 10:
        start = rng.uniform((1, 1, -math.pi), (4, 3, math.pi))
        if 1e-4 < obstacles.distance(Point(start[:2])) - radius < padding:
            plans.append(plan_or_none(planner, start, (5, 5)))
    assert any(plans)
    for plan in filter(None, plans):
        assert min(obstacles.distance(Point(pose[:2])) for pose in plan.poses[:200]) > radius


def test_a_round_body_does_not_brush_a_pole_as_it_leaves_a_wall():
    pole = 2.25, 1.25, 2.3, 1.3
    planner = Planner(room(4, 4, (0, 0, 4, 1), pole))
    starts = [(x, 1.05) for x in np.arange(1.9, 2.14, 0.01)]
    plans = [plan_or_none(planner, start, (2, 3)) for start in starts]
    pole = obstacle_shape(room(4, 4, pole))
    assert any(plans)
    for plan in filter(None, plans):
        assert min(pole.distance(Point(pose[:2])) for pose in plan.poses) > 0.215
