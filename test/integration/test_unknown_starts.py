"""Unknown cells under the robot, which are ordinary while it maps."""

import gc
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
from scenes import refusal, room
from shapely.geometry import Point, box

from astar_planner import GridMap, Planner, PlannerConfig, PlanningError

CART = [(0.5, 0.25), (-0.5, 0.25), (-0.5, -0.25), (0.5, -0.25)]


def with_unknown(grid, rows, columns):
    cells = grid.occupancy.copy()
    cells[rows, columns] = -1
    return GridMap(cells, grid.resolution)


@pytest.mark.parametrize("footprint", ["", CART])
def test_refused_requests_leave_no_memory_behind(footprint):
    grid = with_unknown(room(50, 50, (25, 0, 25.05, 50)), slice(90, 110), slice(103, 112))
    planner = Planner(grid, PlannerConfig(footprint=footprint, max_planning_time=60))
    assert refusal(planner.plan, (5, 5), (45, 45)).code == "NO_VALID_PATH"
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(3):
            with suppress(PlanningError):
                planner.plan((5, 5), (45, 45))
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert kept < grid.occupancy.size


def test_a_prepared_planner_keeps_its_speed_and_shows_its_search():
    known = room(30, 30, (10, 0, 10.2, 27), (20, 3, 20.2, 30))
    usual, planner = Planner(known), Planner(with_unknown(known, 100, 100))
    usual.prepare()
    planner.prepare()
    expected, plan = usual.plan((5, 5), (25, 25)), planner.plan((5, 5), (25, 25))
    assert plan.cost == pytest.approx(expected.cost, rel=1e-5)
    assert plan.expanded < 2 * expected.expanded
    assert planner.explored().any()


@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_the_cost_is_that_on_a_map_where_those_cells_are_free_and_nothing_stays(seed, prepared):
    rng = np.random.default_rng(seed)
    cells = room(8, 6, (4, 0, 4.1, 5)).occupancy.copy()
    cells[rng.random(cells.shape) < 0.001] = -1
    cells[50:52, :80] = -1  # a curtain, which only a robot that stands on it can pass
    grid = GridMap(cells, 0.05)
    planner, costs = Planner(grid), Planner(grid).costs()
    if prepared:
        planner.prepare()

    def outcome(planner, start, goal):
        try:
            return round(planner.plan(start, goal).cost, 2)
        except PlanningError as error:
            return error.code

    outcomes = []
    for start, goal in rng.uniform([(0.5, 2.3), (0.5, 0.5)], [(3.5, 2.8), (7.5, 5.5)], (12, 2, 2)):
        freed = cells.copy()
        for y, x in np.argwhere(cells < 0):
            square = box(x / 20, y / 20, (x + 1) / 20, (y + 1) / 20)
            freed[y, x] = 0 if square.distance(Point(start)) <= 0.22 else -1
        outcomes.append(outcome(planner, start, goal))
        assert outcomes[-1] == outcome(Planner(GridMap(freed, 0.05)), start, goal)
        assert outcome(planner, (6, 1), goal) == outcome(Planner(grid), (6, 1), goal)
    assert any(isinstance(cost, float) for cost in outcomes)
    assert np.array_equal(planner.costs(), costs)
    assert np.array_equal(planner.grid.occupancy, cells)
