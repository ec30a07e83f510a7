"""The search alone, beside its peers on the same costs and trips."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from astar_planner.planners.warm_up import warm_up_fully
from benchmarks.contestants import OURS, PEERS
from benchmarks.maps import GROUPS, MAPS, TRIPS, Trip, nav2_costs, random_trips
from benchmarks.measure import figure, geometric_mean, in_fresh_process, table, watch_memory

_MOST_CELLS_FOR_PEERS = 4000 * 4000


class Result(NamedTuple):
    """One planner on one map."""

    milliseconds: np.ndarray
    route_costs: np.ndarray
    set_up_seconds: float
    bytes_a_cell: float


Results = dict[str, dict[str, Result]]


def _run(planner: str, costs: np.ndarray, connectivity: int, trips: list[Trip]) -> Result:
    warm_up_fully()
    memory, began = watch_memory(), time.perf_counter()
    find = (OURS | PEERS)[planner](costs, connectivity)
    set_up, times, route_costs = time.perf_counter() - began, [], []
    for trip in trips:
        began = time.perf_counter()
        route = find(*trip)
        times.append((time.perf_counter() - began) * 1e3)
        cells = np.array(route, int).reshape(-1, 2)
        if planner in (*OURS, "w9"):
            lengths = np.hypot(*np.diff(cells, axis=0).T)
            route_costs.append(lengths @ costs[cells[1:, 1], cells[1:, 0]])
    return Result(np.array(times), np.array(route_costs), set_up, memory() / costs.size)


def race(name: str, connectivity: int, peers: list[str]) -> dict[str, Result]:
    """Run each planner on one map, and check that our costs are the optimal ones."""
    costs = nav2_costs(MAPS[name]())
    trips = random_trips(costs, TRIPS)
    planners = [*OURS, *(peers if costs.size <= _MOST_CELLS_FOR_PEERS else [])]
    results = {p: in_fresh_process(_run, p, costs, connectivity, trips) for p in planners}
    optimal = results.get("w9", results["unprepared"]).route_costs
    for planner in OURS:
        np.testing.assert_allclose(results[planner].route_costs, optimal, rtol=1e-5, err_msg=name)
    return results


def speed_up(results: dict[str, Result], planner: str) -> float:
    """Return w9's mean time over that of `planner`."""
    return float(results["w9"].milliseconds.mean() / results[planner].milliseconds.mean())


def search_tables(names: list[str], results: Results) -> list[str]:
    """Race on the maps in `names`, keep the 8-connected `results`, and return the tables."""
    large = [name for name in GROUPS["large"] if name in names]

    def time_rows(
        maps: list[str], connectivity: int, peers: list[str], kept: Results
    ) -> Iterator[Any]:
        for name in maps:
            kept[name] = found = race(name, connectivity, peers)
            ratios = [speed_up(found, p) if "w9" in found else "" for p in OURS]
            yield name, *ratios, *(_spread(found.get(p)) for p in (*OURS, *peers))
        if large:
            means = (geometric_mean([speed_up(kept[name], p) for name in large]) for p in OURS)
            yield f"**geometric mean: {', '.join(large)}**", *(f"**{figure(m)}**" for m in means)

    def memory_rows() -> Iterator[Any]:
        for name, found in results.items():
            sizes = (found[p].bytes_a_cell if p in found else "" for p in OURS | PEERS)
            yield name, found["prepared"].set_up_seconds, *sizes

    ratios = [f"times w9, {planner}" for planner in OURS]
    title, header = "Search, {}-connected (ms: mean / median / worst)", ["Map", *ratios, *OURS]
    tables = [table(title.format(8), [*header, *PEERS], time_rows(names, 8, list(PEERS), results))]
    if large:
        tables.append(table(title.format(4), [*header, "w9"], time_rows(large, 4, ["w9"], {})))
    header = ["Map", "seconds to build and prepare", *OURS, *PEERS]
    return [*tables, table("Preparation, and peak memory in bytes a cell", header, memory_rows())]


def _spread(result: Result | None) -> str:
    summaries = (np.mean, np.median, np.max) if result else ()
    return " / ".join(figure(summary(result.milliseconds)) for summary in summaries)
