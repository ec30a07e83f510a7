"""`matrix` and `plan_to_nearest`, against scipy and against a plan for each pair."""

import math
import threading
from dataclasses import replace

import numpy as np
import pytest
from oracles import cheapest_costs, in_metres
from scenes import cluttered, refusal, room
from test_grid_search import KINDS
from test_zones import ROBOTS, ROUND, random_map
from zoned import one_way_cells, random_zones, rectangle

from astar_planner import GridMap, Planner, PlannerConfig, PlanningError
from astar_planner.core.deadline import NEVER
from astar_planner.costmap.cost_field import CostField
from astar_planner.search.grid.sweep import Sweep, Targets


def cost_of(planner, start, goal):
    try:
        return planner.plan(start, goal).cost
    except PlanningError:
        return math.inf


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("kind", KINDS)
def test_sweeps_match_dijkstra(kind, connectivity, backwards):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        costs = KINDS[kind](rng, tuple(rng.integers(45, 200, 2))).astype(np.float32)
        source, *cells = rng.choice(np.argwhere(costs < np.inf)[:, ::-1], 5).tolist()
        field = CostField.of(costs, float(costs.min()))
        targets = Targets(field, np.array(cells), diagonal=connectivity == 8, backwards=backwards)
        trips = [(cell, source) if backwards else (source, cell) for cell in cells]
        expected = [cheapest_costs(costs, start, connectivity)[y, x] for start, (x, y) in trips]
        np.testing.assert_allclose(Sweep(targets).to_all(source, NEVER)[0], expected, rtol=1e-6)


@pytest.mark.parametrize("shape", [(4, 12), (12, 4)])
@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("seed", range(4))
def test_a_matrix_with_zones_matches_dijkstra(seed, connectivity, shape):
    rng = np.random.default_rng(seed)
    grid = random_map(rng)
    zones = random_zones(rng, grid, 7)
    planner = Planner(grid, replace(ROUND, connectivity=connectivity))
    planner.set_zones(zones)
    costs = planner.costs()
    starts, goals = (rng.choice(np.argwhere(costs < np.inf)[:, ::-1], count) for count in shape)
    matrix = planner.matrix(in_metres(grid, starts + 0.5), in_metres(grid, goals + 0.5))
    one_way = one_way_cells(grid, zones)
    expected = [
        cheapest_costs(costs, s, connectivity, one_way)[goals[:, 1], goals[:, 0]] for s in starts
    ]
    np.testing.assert_allclose(matrix.cost, expected, rtol=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_every_entry_is_that_pairs_plan_wherever_the_ends_lie(seed):
    rng = np.random.default_rng(seed)
    grid = cluttered(rng)
    grid = GridMap(grid.occupancy.clip(0), grid.resolution, grid.origin)
    planner = Planner(grid, PlannerConfig(robot_radius=grid.resolution * rng.uniform(0, 3)))
    size = np.array(grid.occupancy.shape[::-1])
    starts, goals = (
        in_metres(grid, rng.uniform(-0.02, 1.02, (count, 2)) * size) for count in (15, 9 + seed)
    )
    goals[:3] = starts[:3] + rng.uniform(-1, 1, (3, 2)) * grid.resolution
    expected = np.array([[cost_of(planner, start, goal) for goal in goals] for start in starts])
    np.testing.assert_allclose(planner.matrix(starts, goals).cost, expected, rtol=1e-5)
    for start, row in zip(starts, expected, strict=True):
        if row.min() < math.inf:
            plan = planner.plan_to_nearest(start, goals)
            assert plan.cost == pytest.approx(row.min(), rel=1e-5) == row[plan.goal_index]
            assert plan.poses[-1, :2].tolist() == goals[plan.goal_index].tolist()


def test_lengths_are_metres_and_a_bad_end_spoils_only_its_own_entries():
    planner = Planner(room(10, 4, (7, 0, 7.2, 4)), PlannerConfig(cost_weight=0))
    ends = [(1.01, 1.01), (5.01, 2.01), (7.1, 1), (9, 1), (-1, 1)]
    matrix = planner.matrix(ends[:1], ends)
    assert matrix.length[0] == pytest.approx([0, 3 + math.sqrt(2), *[math.inf] * 3])
    assert planner.matrix(ends, ends[:1]).length[:, 0] == pytest.approx(matrix.length[0])
    assert planner.matrix([], ends).cost.shape == (0, 5)


def test_progress_cancelling_and_limits():
    planner = Planner(room(30, 30))
    ends = [(x, 5) for x in range(2, 28)]
    reports = []
    threads = threading.active_count()
    planner.matrix(ends, ends[:3], progress=lambda *report: reports.append(report))
    assert reports == [(1, 3), (2, 3), (3, 3)]
    with pytest.raises(PlanningError, match="CANCELLED"):
        planner.matrix(
            ends, ends, progress=lambda *_: reports.clear(), cancelled=lambda: not reports
        )
    assert threading.active_count() == threads
    with pytest.raises(PlanningError, match="CANCELLED"):
        planner.plan_to_nearest((1, 1), ends, cancelled=lambda: True)
    for starts, goals in (([(1, 1)] * 10_001, ends), ([(1, 1)] * 4000, [(1, 1)] * 4000)):
        with pytest.raises(ValueError, match="10,000"):
            planner.matrix(starts, goals)
    with pytest.raises(ValueError, match="at least one goal"):
        planner.plan_to_nearest((1, 1), [])


@pytest.mark.parametrize("robot", ["differential", "car"])
def test_the_nearest_goal_of_a_robot_with_a_heading_is_the_cheapest_of_its_plans(robot):
    rng = np.random.default_rng(0)
    planner = Planner(room(8, 6, (3, 1, 3.2, 5)), replace(ROBOTS[robot], allow_reverse=False))
    for _ in range(4):
        start, *goals = rng.uniform((1, 1, -3), (2.4, 5, 3), (9, 3))
        costs = [cost_of(planner, start, goal) for goal in goals]
        plan = planner.plan_to_nearest(start, goals)
        assert (plan.cost, plan.goal_index) == (pytest.approx(min(costs)), np.argmin(costs))


def test_the_nearest_goal_from_an_unknown_cell_or_out_of_a_keepout():
    cells = room(10, 4, (2, 0, 2.2, 3.2)).occupancy.copy()
    cells[18:22, 28:32] = -1
    planner = Planner(GridMap(cells, 0.05), PlannerConfig(keepout_escape=True))
    goals = [(2.8, 1), (1, 3)]
    assert planner.plan_to_nearest((1.5, 1), goals).goal_index == 1
    planner.set_zones([rectangle(6, 0, 9, 4, keepout=True)])
    assert planner.plan_to_nearest((7, 2), goals).goal_index == 0
    planner.configure(PlannerConfig(keepout_escape=True, tolerance=1))
    assert planner.plan_to_nearest((7, 2), [(2.1, 2), (1, 3)]).goal_index == 1


def test_no_tile_is_filled_beside_one_that_another_thread_may_be_searching(monkeypatch):
    field = Planner(room(20, 20))._scene.space.field
    targets = Targets(field, np.array([(380, 380)]), diagonal=True)
    fill = field.fill

    def checked_fill(x, y):
        around = targets.graph.surveyed[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2]
        assert field.ready[y, x] or not around.any()
        fill(x, y)

    monkeypatch.setattr(field, "fill", checked_fill)
    assert Sweep(targets).to_all((20, 20), NEVER)[0] == pytest.approx(360 * math.sqrt(2))


def test_a_tolerance_applies_only_when_no_goal_is_in_reach():
    planner = Planner(room(10, 4, (3, 0, 3.2, 4)))
    error = refusal(planner.plan_to_nearest, (1, 1), [(9, 1), (4, 1), (50, 0)])
    assert (error.code, error.cause) == ("NO_VALID_PATH", "SOLID_WALL")
    assert "none of the 3 goals can be reached. For goal 1, a solid wall" in error.message
    planner.configure(PlannerConfig(tolerance=1.5))
    assert planner.plan_to_nearest((1, 1), [(9, 1), (4, 1)]).goal_offset > 1
    assert planner.plan_to_nearest((2.5, 1), [(3.1, 1), (1, 3)]).goal_index == 1
