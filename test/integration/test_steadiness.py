"""Replanning while the edge of an obstacle flickers, and checking any path."""

import math

import numpy as np
import pytest
from oracles import assert_keeps_its_limits, assert_polygon_clear, obstacle_shape
from scenes import FLICKER_GOAL, FLICKER_START, cluttered, flickering, inflated, room
from shapely.geometry import LineString

from astar_planner import Planner, PlannerConfig

BOX = [(0.4, 0.22), (-0.2, 0.22), (-0.2, -0.22), (0.4, -0.22)]
ROBOTS = {
    "round": {},
    "cart": {"footprint": BOX},
    "car": {"footprint": BOX, "motion_model": "ackermann", "minimum_turning_radius": 0.7},
}


def goes_over(plan):
    return plan.poses[abs(plan.poses[:, 0] - 4).argmin(), 1] > 2


@pytest.mark.parametrize("onwards", [[], [(7.3, 2.025, 0)]], ids=["one goal", "a waypoint"])
@pytest.mark.parametrize("inflation", [0.0, 0.55, 0.7])
@pytest.mark.parametrize("robot", ROBOTS)
def test_a_flickering_row_on_a_costmap_does_not_swap_the_side(robot, inflation, onwards):
    config = PlannerConfig(map_type="costmap", max_planning_time=60, **ROBOTS[robot])
    planner = Planner(inflated(flickering(0), inflation_radius=inflation), config)
    first = plan = planner.plan_through(FLICKER_START, [FLICKER_GOAL, *onwards])
    fresh_sides = {goes_over(first)}
    for turn in range(1, 4):
        planner.update(inflated(flickering(turn), inflation_radius=inflation))
        fresh_sides.add(goes_over(planner.plan(FLICKER_START, FLICKER_GOAL)))
        plan = planner.replan(plan, FLICKER_START)
        assert goes_over(plan) == goes_over(first)
        assert [waypoint.goal for waypoint in plan.waypoints] == [FLICKER_GOAL] * len(onwards)
        assert plan.poses[-1] == pytest.approx(first.poses[-1])
        if config.footprint:
            assert_polygon_clear(obstacle_shape(flickering(turn)), plan.poses, BOX)
            assert_keeps_its_limits(plan.poses, config)
    # The lattice is too coarse for one row always to matter to it.
    assert len(fresh_sides) == 2 or config.footprint


def test_a_side_that_is_now_clearly_longer_is_left():
    planner = Planner(flickering(0))
    plan = planner.plan(FLICKER_START, FLICKER_GOAL)
    assert goes_over(plan)
    planner.update(room(8, 4, (3.5, 1.9, 4.5, 2.7)))
    assert not goes_over(planner.replan(plan, FLICKER_START))


@pytest.mark.parametrize("seed", range(10))
def test_the_blocked_poses_of_any_path_are_those_that_shapely_finds(seed):
    rng = np.random.default_rng(seed)
    grid = cluttered(rng)
    rows, columns = grid.occupancy.shape
    cells = rng.normal(0, 3, (60, 2)).cumsum(axis=0) + np.array([columns, rows]) / 2
    places = np.column_stack(grid.to_metres(*cells.T))
    radius = 1.5 * grid.resolution
    planner = Planner(grid, PlannerConfig(robot_radius=radius))
    blocked = planner.blocked_poses(np.column_stack([places, np.zeros(60)]))
    obstacles = obstacle_shape(grid)
    for index in range(1, 60):
        gap = obstacles.distance(LineString(places[index - 1 : index + 1]))
        is_on_the_map = (cells[index] > 0).all() and (cells[index] < (columns, rows)).all()
        if not math.isclose(gap, radius, rel_tol=1e-3):
            assert (index in blocked) == (gap < radius or not is_on_the_map)
