"""Goals beyond the edge of a map that is still growing."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scenes import refusal, room
from test_zones import ROBOTS, assert_sound

from astar_planner import GridMap, Planner, PlannerConfig
from astar_planner.maps.office import office
from astar_planner.simulation.tour import draw_stops, tour_with_a_box
from astar_planner.simulation.truth import with_boxes


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("goal", [(16, 2), (-10, 1), (3, 4.01), (-3, -4), (9, 8), (-1e-9, 2)])
def test_a_tolerance_moves_a_goal_onto_the_map(robot, goal):
    grid = room(6, 4)
    outside = math.hypot(max(-goal[0], goal[0] - 6, 0), max(-goal[1], goal[1] - 4, 0))
    planner = Planner(grid, ROBOTS[robot])
    for too_little in (0, outside + 0.05):
        error = refusal(planner.plan, (3, 2, 0), goal, tolerance=too_little)
        assert (error.code, error.place) == ("GOAL_OUTSIDE_MAP", pytest.approx(goal))
    plan = planner.plan((3, 2, 0), goal, tolerance=outside + 1)
    assert plan.goal_offset == pytest.approx(math.dist(plan.poses[-1, :2], goal))
    assert outside + 0.1 < plan.goal_offset < outside + 0.4
    assert_sound(grid, [], plan.poses, planner.config)


def test_a_goal_far_away_takes_no_search_of_the_space_between():
    plan = Planner(room(6, 4)).plan((3, 2), (900, 2), tolerance=1000)
    assert plan.poses[-1, :2] == pytest.approx((5.78, 2), abs=0.05)


def test_a_wall_that_runs_to_the_maps_edge_is_no_fault_of_the_map():
    cells = room(6, 4, (3, 0, 3.2, 4)).occupancy.copy()
    exploring = PlannerConfig(allow_unknown=True)
    error = refusal(Planner(GridMap(cells, 0.05), exploring).plan, (1, 2), (5, 2))
    assert error.cause == "UNKNOWN_SPACE"
    assert "the map ends" in error.message
    assert "correct the map" not in error.message
    cells[[0, -1], 60:] = cells[:, -1] = 100
    error = refusal(Planner(GridMap(cells, 0.05), exploring).plan, (1, 2), (5, 2))
    assert error.cause == "SOLID_WALL"


@pytest.mark.parametrize("goals", [1, 5])
def test_the_demo_finds_a_place_for_its_box_with_any_seed(goals):
    grid = office()
    config = replace(PlannerConfig(), footprint_padding=0.03)
    for seed in range(20):
        start, *drawn = draw_stops(grid, config, goals + 1, seed)
        tour, place = tour_with_a_box(grid, config, [start, *drawn])
        assert len(tour) == goals
        first = Planner(grid, config).plan(start, tour[0])
        assert np.hypot(*(first.poses[:, :2] - place).T).min() < 1e-9
        assert Planner(with_boxes(grid, [place]), config).plan_through(start, tour)
