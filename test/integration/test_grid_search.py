import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from oracles import cheapest_costs, open_trips, shared, walk
from scenes import refusal
from scipy import ndimage

import astar_planner
from astar_planner import GridSearch, Planner, PlannerConfig, load_map
from astar_planner.search.grid import landmarks

PAGES = "python", "troubleshooting", "parameters", "zones"


def patches(rng, shape, values):
    costs = np.ones(shape)
    for _ in range(25):
        (y, x), (h, w) = rng.integers(0, shape), rng.integers(1, 40, 2)
        costs[y : y + h, x : x + w] = rng.choice(values)
    return costs


def bands(rng, shape):
    distance = ndimage.distance_transform_edt(
        patches(rng, shape, [1, 1, 0]) * (rng.random(shape) > 1e-3)
    )
    return np.where(distance < 1, np.inf, 1 + 2 * np.exp(-distance / 4) * (distance < 7))


KINDS = {
    "noise": lambda rng, shape: 10 ** rng.uniform(-2, 4, shape),
    "faint noise": lambda rng, shape: 1 + rng.random(shape) * 10 ** rng.uniform(-6, -2),
    "specks": lambda rng, shape: np.where(
        rng.random(shape) < rng.uniform(0, 0.6) ** 2, np.inf, 1.0
    ),
    "ties": lambda rng, shape: rng.choice([1, 1, 1, 2, 2**0.5, np.inf], shape),
    "patches": lambda rng, shape: patches(rng, shape, [0.01, 0.5, 1.1, 2, 3, 1e4, np.inf, np.inf]),
    "extremes": lambda rng, shape: patches(rng, shape, [1e-20, 1e-9, 1e9, 1e25, np.inf]),
    "bands": bands,
}


def check_against_dijkstra(search, costs, connectivity, start, goals, weights=(1,)):
    best = cheapest_costs(costs, start, connectivity)
    for x, y in goals:
        for weight in weights:
            if best[y, x] == np.inf:
                assert refusal(search.find, start, (x, y), weight).code == "NO_VALID_PATH"
                continue
            route = search.find(start, (x, y), weight)
            assert route.cells[[0, -1]].tolist() == [list(start), [x, y]]
            assert route.cost == pytest.approx(walk(costs, route.cells, connectivity), 1e-6, 0)
            assert route.expanded <= 3 * costs.size
            assert 1 <= route.bound <= max(1, weight)
            assert best[y, x] * (1 - 1e-6) <= route.cost <= best[y, x] * route.bound * (1 + 1e-5)


@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("kind", KINDS)
def test_costs_match_dijkstra_and_weights_keep_their_bound(kind, connectivity, prepared):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        costs = KINDS[kind](rng, tuple(rng.integers(45, 200, 2)))
        search = GridSearch(costs, connectivity)
        if prepared:
            search.prepare()
        free = np.argwhere(costs < np.inf)[:, ::-1]
        start, *goals = free[rng.integers(len(free), size=8)].tolist()
        check_against_dijkstra(search, costs, connectivity, start, goals, (0, 0.5, 1, 1.05, 1.5, 3))


@pytest.mark.parametrize("name", ["warehouse", "depot"])
def test_a_greater_weight_expands_fewer_cells_without_landmarks(name):
    grid = load_map(shared(f"maps/nav2/{name}.yaml"))
    trips, totals = list(open_trips(grid, 0.22, 20, seed=0)), []
    for weight in (0, 1, 2):
        planner = Planner(grid, PlannerConfig(heuristic_weight=weight))
        totals.append(sum(planner.plan(*trip).expanded for trip in trips))
    assert totals[0] > totals[1] > totals[2]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, max_side=9),
        elements=st.sampled_from([1, 2, 3, 0.25, np.inf]),
    ),
    st.sampled_from([4, 8]),
)
def test_every_goal_of_tiny_grids(costs, connectivity):
    costs[0, 0] = 1
    goals = np.argwhere(costs < np.inf)[:, ::-1].tolist()
    check_against_dijkstra(GridSearch(costs, connectivity), costs, connectivity, (0, 0), goals)


@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize("name", ["8room_000", "Berlin_0_256", "maze512-1-0", "random512-35-0"])
def test_moving_ai_scenarios_give_their_published_lengths(name, prepared):
    search = GridSearch(np.where(load_map(shared(f"movingai/{name}.map")).occupancy, np.inf, 1))
    if prepared:
        search.prepare()
    scenarios = shared(f"movingai/{name}.map.scen").read_text().splitlines()[1:]
    assert len(scenarios) > 900
    for line in scenarios[:: 1 if os.environ.get("ALL_SCENARIOS") else 20]:
        x0, y0, x1, y1, length = map(float, line.split()[4:])
        assert search.find((x0, y0), (x1, y1)).cost == pytest.approx(length, rel=1e-5)


def test_faint_noise_expands_no_cell_more_than_twice():
    costs = 1 + np.random.default_rng(0).random((300, 300)) * 1e-4
    assert GridSearch(costs).find((0, 0), (299, 150)).expanded <= 2 * costs.size


def test_open_floor_is_crossed_in_jumps():
    costs = np.ones((1000, 1000))
    costs[100:900, 500] = np.inf
    assert GridSearch(costs).find((10, 500), (990, 500)).expanded < costs.size / 50


def test_answers_survive_the_stamps_wrapping_round():
    search = GridSearch(np.ones((3, 9)))
    assert search.find((0, 0), (8, 2)).cost == pytest.approx(6 + 8**0.5)
    for _ in range(2**16 - 2):
        search.find((0, 2), (0, 2))
    for _ in range(3):
        assert search.find((8, 2), (0, 0)).cost == pytest.approx(6 + 8**0.5)


@pytest.mark.parametrize("budget", [0, 100_000])
def test_prepare_scales_back_to_its_memory_budget(monkeypatch, budget):
    monkeypatch.setattr(landmarks, "MEMORY_BUDGET", budget)
    costs = bands(np.random.default_rng(1), (100, 100))
    search = GridSearch(costs)
    search.prepare()
    assert budget / 2 <= search._search.prepared.graph.landmarks.nbytes <= budget
    start, *goals = np.argwhere(costs < np.inf)[::300, ::-1].tolist()
    check_against_dijkstra(search, costs, 8, start, goals)


def test_threads_may_search_while_another_prepares():
    costs = bands(np.random.default_rng(2), (400, 400))
    search, (start, *goals) = GridSearch(costs), np.argwhere(costs < np.inf)[::3000, ::-1].tolist()
    with ThreadPoolExecutor(4) as pool:
        jobs = [
            pool.submit(check_against_dijkstra, search, costs, 8, start, goals) for _ in range(3)
        ]
        for job in [pool.submit(search.prepare), *jobs]:
            job.result()


def test_later_changes_to_the_callers_array_do_not_count():
    costs = np.ones((3, 3), np.float32)
    search = GridSearch(costs, 4)
    costs[:] = np.inf
    assert search.find((0, 0), (2, 2)).cost == 4


@pytest.mark.parametrize("cost", [0, -1, np.nan, -np.inf, 1e300])
def test_bad_costs_are_named(cost):
    with pytest.raises(ValueError, match=f"costs must be positive.* not {cost}".replace("+", ".")):
        GridSearch([[1.0, cost]])


@pytest.mark.parametrize(
    ("arguments", "named"),
    [(((0.5, 0), (1, 1)), "start"), (((0, 0), (1,)), "goal"), (((0, 0), (1, 1), -1), "weight")],
)
def test_bad_arguments_are_named(arguments, named):
    with pytest.raises(ValueError, match=named):
        GridSearch(np.ones((3, 3))).find(*arguments)


@pytest.mark.parametrize("name", [name for name in astar_planner.__all__ if name[0].isupper()])
def test_exported_classes_offer_only_what_the_manual_describes(name):
    docs = Path(__file__).parents[2] / "docs"
    manual = "".join((docs / f"{page}.md").read_text() for page in PAGES)
    offered = [member for member in vars(getattr(astar_planner, name)) if member[0] != "_"]
    assert re.search(rf"`{name}\b", manual)
    assert [member for member in offered if not re.search(rf"[`.]{member}\b", manual)] == []


@pytest.mark.parametrize("cell", [(-1, 0), (3, 0), (0, 10**9)])
def test_a_cell_off_the_grid_is_refused(cell):
    assert refusal(GridSearch(np.ones((3, 3))).find, (0, 0), cell).code == "GOAL_OUTSIDE_MAP"
