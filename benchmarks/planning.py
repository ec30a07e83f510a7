"""Whole plans from Python: inflation, search and smoothing."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import ndimage

from astar_planner import GridMap, GridSearch, Planner, PlanningError
from benchmarks.contestants import w9
from benchmarks.maps import (
    GROUPS,
    MAPS,
    TRIPS,
    blobs,
    centre_distances,
    in_metres,
    nav2_costs,
    random_trips,
    shared_trips,
)
from benchmarks.measure import each, figure, geometric_mean, median_of, milliseconds, table

_WEIGHTS = (1.05, 1.5, 3.0)


def planning_tables(names: list[str]) -> list[str]:
    """Return the tables for the large maps among `names`."""
    large = [name for name in GROUPS["large"] if name in names]
    plan_header = [
        "w9's search",
        "prepared plan",
        "times w9",
        "plan from nothing",
        "OpenCV's distance transform",
        "plan / transform",
    ]
    return [
        table("Whole plans with smoothing (mean ms)", ["Map", *plan_header], _plan_rows(large)),
        table(
            "Weights: mean time (and expansions) as a share of weight 1's",
            ["Map", *map(str, _WEIGHTS)],
            _weight_rows(large),
        ),
        table(
            "A 4 m trip (median ms)",
            ["Planner", "400 x 400", "4000 x 4000", "ratio"],
            _short_rows(),
        ),
        table("A cut-off goal on 2000 x 2000 blobs", ["Work", "ms"], _refusal_rows()),
    ]


def _plan_rows(names: list[str]) -> Iterator[Any]:
    ratios = []
    for name in names:
        grid = MAPS[name]()
        trips = shared_trips(grid)
        peer = each(w9(nav2_costs(grid), 8), trips).mean()
        cold = each(lambda *trip, g=grid: Planner(g).plan(*trip), in_metres(grid, trips)).mean()
        transform = median_of(5, centre_distances, (grid.occupancy == 0).astype(np.uint8))
        planner = Planner(grid)
        planner.prepare()
        ours = each(planner.plan, in_metres(grid, trips)).mean()
        ratios.append(peer / ours)
        yield name, peer, ours, peer / ours, cold, transform, cold / transform
    yield "**geometric mean**", "", "", f"**{figure(geometric_mean(ratios))}**"


def _weight_rows(names: list[str]) -> Iterator[Any]:
    for name in names:
        costs = nav2_costs(MAPS[name]())
        search, trips = GridSearch(costs), random_trips(costs, TRIPS)
        for state in ("unprepared", "prepared"):
            calls = [[(*trip, weight) for trip in trips] for weight in (1.0, *_WEIGHTS)]
            work = [sum(search.find(*call).expanded for call in batch) for batch in calls]
            times = np.median(
                [[each(search.find, batch).mean() for batch in calls] for _ in range(5)], axis=0
            )
            shares = zip(times[1:] / times[0], np.divide(work[1:], work[0]), strict=True)
            yield f"{name}, {state}", *(f"{time:.2f} ({share:.2f})" for time, share in shares)
            search.prepare()


def _short_rows() -> Iterator[Any]:
    small = blobs(400, 6)
    large = GridMap(np.tile(small.occupancy, (10, 10)), small.resolution)
    trips = np.array(in_metres(small, shared_trips(small, 3000)))
    trips = trips[abs(np.hypot(*(trips[:, 1] - trips[:, 0]).T) - 4) < 0.2][:TRIPS]
    # The same trips, each in another of the large map's copies of the small one.
    moved = trips + 20.0 * np.random.default_rng(0).integers(0, 10, (len(trips), 1, 2))
    cases = (small, trips.tolist()), (large, moved.tolist())

    def new(grid: GridMap, calls: list[Any]) -> np.ndarray:
        return each(lambda *trip: Planner(grid).plan(*trip), calls)

    def used(grid: GridMap, calls: list[Any]) -> np.ndarray:
        planner = Planner(grid)
        each(planner.plan, calls)
        return each(planner.plan, calls)

    def prepared(grid: GridMap, calls: list[Any]) -> np.ndarray:
        planner = Planner(grid)
        planner.prepare()
        return each(planner.plan, calls)

    for label, run in (
        ("made for the trip", new),
        ("that has been there before", used),
        ("prepared", prepared),
    ):
        on_small, on_large = (float(np.median(run(*case))) for case in cases)
        yield label, on_small, on_large, on_large / on_small


def _refusal_rows() -> Iterator[Any]:
    occupancy = blobs(2000, 7).occupancy.copy()
    occupancy[1700:, 1700:] = 0
    occupancy[1800:1900, 1800:1900] = 100
    occupancy[1805:1895, 1805:1895] = occupancy[1847:1853, 1800:1805] = 0
    grid = GridMap(occupancy, 0.05)
    planner, errors = Planner(grid), []
    start, goal = in_metres(grid, shared_trips(grid, 1))[0][0], (92.5, 92.5)

    def refuse() -> None:
        try:
            planner.plan(start, goal)
        except PlanningError as error:
            errors.append(error)

    yield "refusal, unprepared", milliseconds(refuse)
    yield "`prepare()`", milliseconds(planner.prepare)
    yield "refusal, prepared", median_of(5, refuse)
    yield "its explanation", float(np.median(each(str, zip(errors))))
    assert {(error.cause, round(error.available, 2)) for error in errors} == {("NARROW_GAP", 0.3)}
    yield (
        "scipy's labelling of the free cells",
        median_of(5, ndimage.label, planner.costs() < np.inf),
    )
    yield (
        "w9's one sweep of the map before it gives up",
        milliseconds(w9(planner.costs(), 8), tuple(map(int, grid.to_cells(*start))), (1850, 1850)),
    )
