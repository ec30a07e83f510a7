import math

import numpy as np
import pytest
from oracles import distance_to, obstacle_shape
from scenes import room

from astar_planner import GridMap, Planner, PlannerConfig


def turns(poses):
    return abs(np.diff(np.unwrap(poses[:, 2])))


def test_open_floor_is_crossed_in_one_straight_line():
    planner, rng = Planner(room(12, 8)), np.random.default_rng(0)
    for start, goal in [((0.5, 0.5), (11.5, 7.5)), *rng.uniform(0.7, (11.3, 7.3), (200, 2, 2))]:
        assert planner.plan(start, goal).length == pytest.approx(math.dist(start, goal), abs=1e-3)


@pytest.mark.parametrize("degrees", [0, 7, 22.5, 45, 60, 90])
@pytest.mark.parametrize("offsets", [(0, 0), (0.3, 0.3), (-0.3, 0.2), (0.08, 0.08)])
def test_a_corridor_is_followed_along_its_centre(degrees, offsets):
    along = np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
    across = along[::-1] * (-1, 1)
    centres = (np.mgrid[:280, :280].T + 0.5) * 0.05 - 7
    planner = Planner(GridMap(np.where(abs(centres @ across) < 0.6, 0, 100), 0.05, (-7, -7, 0)))
    points = planner.plan(-6 * along + offsets[0] * across, 6 * along + offsets[1] * across).poses[
        :, :2
    ]
    assert abs(points[abs(points @ along) < 4] @ across).max() <= 0.05


def test_a_turn_is_round_evenly_spaced_and_keeps_its_clearance():
    grid = room(8, 8, (0, 2, 6, 8))
    raw = Planner(grid, PlannerConfig(smooth=False)).plan((1, 1), (7, 7))
    plan = Planner(grid).plan((1, 1), (7, 7))
    steps = np.hypot(*np.diff(plan.poses[:, :2], axis=0).T)
    assert turns(raw.poses).max() > math.radians(44)
    assert turns(plan.poses).max() < math.radians(12)
    assert steps.min() > 0.99 * steps.max()
    assert plan.length < raw.length
    obstacles = obstacle_shape(grid)
    assert distance_to(obstacles, plan.poses) > distance_to(obstacles, raw.poses) - 0.05


def test_without_costs_the_path_is_pulled_taut():
    plan = Planner(room(12, 8, (5, 0, 6, 5)), PlannerConfig(cost_weight=0)).plan((1, 3), (10, 3))
    reach = math.hypot(4, 2)
    arc = math.atan2(2, 4) + math.asin(0.22 / reach)
    shortest = 1 + 2 * (math.sqrt(reach**2 - 0.22**2) + 0.22 * arc)
    assert shortest <= plan.length < shortest * 1.005


def test_an_unsmoothed_path_keeps_its_corners_at_any_spacing():
    config = PlannerConfig(smooth=False, path_spacing=100, robot_radius=0, cost_weight=0)
    plan = Planner(GridMap([[0, 0, 0], [100, 100, 0], [0, 0, 0]], 1), config).plan(
        (0.5, 0.5), (0.5, 2.5)
    )
    assert plan.poses[:, :2].tolist() == [[0.5, 0.5], [2.5, 0.5], [2.5, 2.5], [0.5, 2.5]]
