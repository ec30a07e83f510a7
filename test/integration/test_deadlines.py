"""Every stage of a request looks at its deadline. These tests count looks, and time nothing."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from scenes import refusal, room

from astar_planner import GridMap, Planner, PlannerConfig, PlanningError
from astar_planner.robot import primitive_table
from astar_planner.search.grid import expansion

LARGE_CAR = PlannerConfig(
    footprint=[(3.6, 0.9), (-1, 0.9), (-1, -0.9), (3.6, -0.9)],
    motion_model="ackermann",
    minimum_turning_radius=5.5,
    allow_reverse=True,
    max_planning_time=60,
)


def after(looks):
    """A `cancelled` that is true from that look on."""
    counter = itertools.count()
    return lambda: next(counter) >= looks


@pytest.fixture
def ticking(monkeypatch):
    """Each look at the clock takes a second, so that deadlines do not depend on this computer."""
    clock = type("Time", (), {"monotonic": itertools.count().__next__})
    monkeypatch.setattr("astar_planner.core.deadline.time", clock)


def test_move_tables_are_built_within_requests_which_keep_the_work_of_cancelled_ones(monkeypatch):
    Planner(room(4, 4), PlannerConfig(footprint=[(0.2, 0), (-0.1, 0.1), (-0.1, -0.1)])).plan(
        (1, 1), (3, 3)
    )
    sweeps, sweep = [], primitive_table.swept_cells
    monkeypatch.setattr(primitive_table, "swept_cells", lambda *a: sweeps.append(a) or sweep(*a))
    planner, ends = Planner(room(20, 3), LARGE_CAR), ((5, 1.5, 0), (15, 1.5, math.pi))
    assert not sweeps
    assert refusal(planner.plan, *ends, cancelled=after(400)).code == "CANCELLED"
    assert 0 < len(sweeps) < 400
    assert refusal(planner.plan, *ends).code == "NO_VALID_PATH"
    done = len(sweeps)
    assert done <= 2 * (16 + 2 * 256 + 2)  # of two lattices: each heading, and each move twice
    assert refusal(planner.plan, *ends).code == "NO_VALID_PATH"
    assert len(sweeps) == done


def speckled_with_a_room(wall_across=False):
    cells = np.zeros((2000, 2000), np.int8)
    cells[1000:][np.random.default_rng(0).random((1000, 2000)) < 0.1] = -1
    cells[:300, 300:305] = cells[300:305, :305] = 100
    if wall_across:
        cells[300:305, :300] = 0
        cells[:, 300:305] = 100
    cells[100:145, 300:305] = 0
    return GridMap(cells, 0.02)


@pytest.mark.parametrize("wall_across", [False, True])
def test_speckle_does_not_hold_up_an_explanation(wall_across):
    config = PlannerConfig(robot_radius=0.5, max_planning_time=60)
    planner, looks = Planner(speckled_with_a_room(wall_across), config), []
    error = refusal(planner.plan, (3, 3), (12, 3), cancelled=lambda: looks.append(0))
    looks.clear()
    assert error.available == pytest.approx(0.9)
    assert error.place == pytest.approx((6.05, 2.45), abs=0.05)
    assert 0 < len(looks) < (5000 if wall_across else 200)  # there is one every millisecond or so


def test_an_explanation_stops_when_it_is_cancelled():
    config, stop = PlannerConfig(robot_radius=0.5, max_planning_time=60), []
    planner = Planner(speckled_with_a_room(), config)
    error = refusal(planner.plan, (3, 3), (12, 3), cancelled=lambda: bool(stop))
    stop.append(True)
    assert "no time to find what parts them" in error.message
    assert error.code == "NO_VALID_PATH"


def maze():
    walls = ((x, 1.5 * (x % 4 == 0), x + 0.2, 40 - 1.5 * (x % 4 > 0)) for x in range(2, 40, 2))
    return room(40, 40, *walls)


@pytest.mark.parametrize("weight", [1, 1.2, 2])
@pytest.mark.usefixtures("ticking")
def test_no_search_is_run_twice(monkeypatch, weight):
    config = PlannerConfig(heuristic_weight=weight, max_planning_time=1e5, smooth=False)
    planner = Planner(maze(), config)
    best = Planner(maze(), replace(config, heuristic_weight=1)).plan((1, 1), (39, 1)).cost
    planner.costs()
    weights, begin, most = [], expansion.begin, 0
    monkeypatch.setattr(expansion, "begin", lambda *a: weights.append(a[1].weight) or begin(*a))
    # The first round spends looks on new tiles, and the second none.
    for seconds in (*range(10, 100, 4), *range(10, 60, 2)):
        weights.clear()
        planner.configure(replace(config, max_planning_time=seconds))
        try:
            plan = planner.plan((1, 1), (39, 1))
        except PlanningError:
            continue
        assert plan.cost <= plan.bound * best * (1 + 1e-5)
        assert len(weights) == len(set(weights))
        most = max(most, len(weights))
    assert most == 2


def test_a_wide_tolerance_is_scanned_in_steps_that_can_be_cancelled():
    planner = Planner(room(100, 100, (3, 0, 100, 100)), PlannerConfig(max_planning_time=60))
    planner.prepare()
    error = refusal(planner.plan, (1, 1), (99, 99), tolerance=200, cancelled=after(100))
    assert error.code == "CANCELLED"
    plan = planner.plan((1, 1), (99, 99), tolerance=200)
    assert plan.poses[-1, :2] == pytest.approx((2.78, 99), abs=0.03)


@pytest.mark.parametrize("footprint", ["", [(2, 2), (-2, 2), (-2, -2), (2, -2)]])
def test_a_route_is_returned_as_it_is_when_time_runs_out_in_smoothing(monkeypatch, footprint):
    config = PlannerConfig(robot_radius=4, footprint=footprint, cost_weight=0, max_planning_time=60)
    planner, ends = Planner(room(60, 60, (29, 0, 31, 40)), config), ((9, 7, 1), (50, 13, 0))
    smooth = planner.plan(*ends)
    monkeypatch.setattr("astar_planner.costmap.terrain._SHARE_FOR_SMOOTHING", 0)
    hurried = planner.plan(*ends)
    planner.configure(replace(config, smooth=False))
    assert np.array_equal(hurried.poses, planner.plan(*ends).poses)
    assert not np.array_equal(hurried.poses, smooth.poses)


def test_an_error_in_the_callers_cancelled_reaches_the_caller_from_inside_a_kernel():
    planner = Planner(room(100, 100, (0, 0, 1, 1)), PlannerConfig(robot_radius=40))
    with pytest.raises(ZeroDivisionError):
        planner.plan((50, 50), (51, 50), cancelled=lambda: 1 / 0)
    planner.configure(replace(planner.config, max_planning_time=60))
    assert planner.plan((50, 50), (51, 50)).length == pytest.approx(1)


@pytest.mark.parametrize("footprint", ["", [(0.2, 0.1), (-0.2, 0.1), (-0.2, -0.1), (0.2, -0.1)]])
def test_the_limit_on_poses_counts_those_of_the_path(footprint):
    config = PlannerConfig(path_spacing=0.001, footprint=footprint, max_planning_time=60)
    plan = Planner(room(752, 2), config).plan((1, 1), (751, 1))
    assert len(plan.poses) == 750_001
