"""One-way zones, the table of costs, and the nearest of many goals."""

import math
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse.csgraph import dijkstra

from astar_planner import GridMap, Planner, Zone
from benchmarks.maps import MAPS, in_metres, shared_trips
from benchmarks.measure import each, in_fresh_process, median_of, table, watch_memory

sys.path.append(str(Path(__file__).parents[1] / "test"))
from oracles import grid_graph

_STARTS = 30
_GOALS = 200
# In metres: (left, bottom, right, top) and a yaw, for three of the six aisles.
_WAREHOUSE_AISLES = [
    (-8, -22, -3, -4, math.pi / 2),
    (7, -22, 15, -4, -math.pi / 2),
    (-5.5, 10.1, 7.7, 17.1, 0.0),
]


def fleet_tables(names: list[str]) -> list[str]:
    """Return the tables for those of `names` that they are measured on."""
    chosen = [name for name in ("warehouse", "factory 2000", "offices 2000") if name in names]
    matrix = ["Map", "ours", "transposed", "scipy", "times scipy", "MB", "MB for 300 x 200"]
    nearest = ["Map", "Planner", "nearest", "a plan to each", "ratio"]
    tables = [
        table(f"A {_STARTS} x {_GOALS} matrix, unprepared (ms)", matrix, map(_matrix_row, chosen)),
        table(f"The nearest of {_GOALS} goals (mean ms)", nearest, _nearest_rows(chosen)),
    ]
    if "warehouse" in names:
        title = "Plans with half of warehouse's aisles one-way (mean ms)"
        tables.append(table(title, ["Planner", "without", "with", "ratio"], _one_way_rows()))
    return tables


def _ends(grid: GridMap) -> tuple[list[Any], list[Any]]:
    starts, goals = zip(*shared_trips(grid, 300), strict=True)
    return list(starts), list(goals[:_GOALS])


def _timed_matrix(grid: GridMap, starts: Any, goals: Any) -> tuple[float, np.ndarray, float]:
    Planner(grid).matrix(starts[:1], starts[:1])  # this loads the kernels
    memory = watch_memory()
    began = time.perf_counter()
    costs = Planner(grid).matrix(starts, goals).cost
    return (time.perf_counter() - began) * 1e3, costs, memory() / 1e6


def _matrix_row(name: str) -> tuple[Any, ...]:
    grid = MAPS[name]()
    start_cells, goal_cells = _ends(grid)
    starts, goals = in_metres(grid, [start_cells, goal_cells])
    ours, costs, memory = in_fresh_process(_timed_matrix, grid, starts[:_STARTS], goals)
    transposed, _, _ = in_fresh_process(_timed_matrix, grid, goals, starts[:_STARTS])
    _, _, more_memory = in_fresh_process(_timed_matrix, grid, starts, goals)
    planner = Planner(grid)
    graph = grid_graph(planner.costs())
    nodes = [np.array(cells) @ (1, grid.occupancy.shape[1]) for cells in (start_cells, goal_cells)]
    began = time.perf_counter()
    theirs = dijkstra(graph, indices=nodes[0][:_STARTS])[:, nodes[1]]
    peer = (time.perf_counter() - began) * 1e3
    np.testing.assert_allclose(costs, theirs, rtol=1e-5)
    planner.prepare()
    planned = [[planner.plan(start, goal).cost for goal in goals] for start in starts[:_STARTS]]
    np.testing.assert_allclose(costs, planned, rtol=1e-5)
    return name, ours, transposed, peer, peer / ours, memory, more_memory


def _nearest_rows(names: list[str]) -> Iterator[Any]:
    for name in names:
        grid = MAPS[name]()
        starts, goals = in_metres(grid, list(_ends(grid)))
        planner = Planner(grid)
        for kind in ("unprepared", "prepared"):
            to_each = each(planner.plan, [(start, goal) for start in starts[:3] for goal in goals])
            nearest = each(planner.plan_to_nearest, [(start, goals) for start in starts[:20]])
            yield name, kind, nearest.mean(), to_each.sum() / 3, to_each.sum() / 3 / nearest.mean()
            planner.prepare()


def _one_way_rows() -> Iterator[Any]:
    grid = MAPS["warehouse"]()
    trips = in_metres(grid, shared_trips(grid))
    zones = [
        Zone([(left, bottom), (right, bottom), (right, top), (left, top)], direction=yaw)
        for left, bottom, right, top, yaw in _WAREHOUSE_AISLES
    ]
    planners = Planner(grid), Planner(grid)
    planners[1].set_zones(zones)
    for kind in ("unprepared", "prepared"):
        plain, zoned = (median_of(3, each, p.plan, trips) / len(trips) for p in planners)
        yield kind, plain, zoned, zoned / plain
        for planner in planners:
            planner.prepare()
