"""Whole plans for a rectangular cart, under each motion model."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from astar_planner import GridMap, Planner, PlannerConfig, PlanningError
from astar_planner.planners.warm_up import warm_up_fully
from benchmarks.contestants import w9
from benchmarks.maps import MAPS, TRIPS, in_metres, nav2_costs, random_trips
from benchmarks.measure import each, in_fresh_process, table, watch_memory

CART = [(0.5, 0.25), (-0.5, 0.25), (-0.5, -0.25), (0.5, -0.25)]
_MODELS = (("differential", False), ("omni", False), ("ackermann", False), ("ackermann", True))


def cart(model: str, reverse: bool, **settings: Any) -> PlannerConfig:
    """Return the cart's settings."""
    return PlannerConfig(
        footprint=CART,
        motion_model=model,
        allow_reverse=reverse,
        minimum_turning_radius=0.6,
        **settings,
    )


def shape_tables(names: list[str]) -> list[str]:
    """Return the table for those of `names` that the cart is timed on."""
    header = [
        "Map",
        "Model",
        "mean",
        "median",
        "worst",
        "mean / w9's 2-D mean",
        "refusals",
        "peak MB",
    ]
    chosen = [name for name in ("warehouse", "blobs 2000", "blobs 4000") if name in names]
    return [table("Whole plans for the cart (ms)", header, _rows(chosen))]


def _rows(names: list[str]) -> Iterator[Any]:
    for name in names:
        grid = MAPS[name]()
        trips = random_trips(Planner(grid, PlannerConfig(robot_radius=0.56)).costs(), TRIPS)
        peer = each(w9(nav2_costs(grid), 8), trips).mean()
        yaws = np.random.default_rng(0).uniform(-np.pi, np.pi, (TRIPS, 2, 1))
        ends = np.concatenate([in_metres(grid, trips), yaws], axis=2).tolist()
        for model, reverse in _MODELS:
            times, codes, memory = in_fresh_process(_run, grid, cart(model, reverse), ends)
            refusals = ", ".join(f"{codes.count(code)} {code}" for code in set(codes)) or "none"
            spread = times.mean(), np.median(times), times.max()
            yield (
                name,
                model + " with reverse" * reverse,
                *spread,
                times.mean() / peer,
                refusals,
                memory,
            )


def _run(
    grid: GridMap, config: PlannerConfig, ends: list[Any]
) -> tuple[np.ndarray, list[str], float]:
    warm_up_fully()
    memory, codes = watch_memory(), []
    planner = Planner(GridMap(grid.occupancy, grid.resolution, grid.origin), config)

    def plan(start: Any, goal: Any) -> None:
        try:
            planner.plan(start, goal)
        except PlanningError as error:
            codes.append(str(error.code))

    return each(plan, ends), codes, memory() / 1e6
