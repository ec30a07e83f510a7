"""The slowest inputs within the limits: how late the answer is, and how slow a cancel."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from astar_planner import GridMap, Planner, PlannerConfig, PlanningError
from astar_planner.planners.warm_up import warm_up_fully
from benchmarks.measure import in_fresh_process, table

_DEADLINES = (0.25, 2.0)
_LONGEST_WATCH = 12.0
_LARGEST_SIDE = 12_649


class Case(NamedTuple):
    """A request on a map of 0.05 m cells."""

    cells: np.ndarray
    config: PlannerConfig
    start: tuple[float, ...]
    goal: tuple[float, ...]


def _floor(rows: int, columns: int, *boxes: tuple[slice, slice]) -> np.ndarray:
    cells = np.zeros((rows, columns), np.int8)
    for box in boxes:
        cells[box] = 100
    return cells


def _largest_map(*, speckle: bool = False, **settings: Any) -> Case:
    cells = _floor(_LARGEST_SIDE, _LARGEST_SIDE, np.s_[:, 6000:6004])
    if speckle:
        cells[3000:][np.random.default_rng(0).random(cells[3000:].shape, np.float32) < 0.1] = -1
        cells[100, 100] = -1
    return Case(cells, PlannerConfig(**settings), (5, 5, 0), (600, 100, 0))


def _maze() -> Case:
    cells = _floor(4000, 4000, np.s_[1:, 1::4], np.s_[:-1, 3::4])
    return Case(cells, PlannerConfig(robot_radius=0, path_spacing=1), (0.02, 0.02), (199.92, 1))


def _largest_circle(start: tuple[float, float], under: int = 0) -> Case:
    cells = _floor(5000, 7000, np.s_[:2500, 3500:3510])
    cells[900:1300, 900:1300] = under
    config = PlannerConfig(robot_radius=49.9, inflation_radius=50, tolerance=100)
    return Case(cells, config, start, (340, 20))


def _largest_star(model: str, start: tuple[float, ...], under: int = 0) -> Case:
    angles = np.arange(256) * math.tau / 256
    radii = np.where(np.arange(256) % 2, 6, 12.4)
    config = PlannerConfig(
        footprint=np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]),
        motion_model=model,
        minimum_turning_radius=12.5,
        allow_reverse=True,
        tolerance=30,
    )
    cells = _floor(2000, 2400, np.s_[:1400, 1200:1204])
    cells[300:500, 300:500] = under
    return Case(cells, config, start, (110, 10, 2))


def _million_poses(**settings: Any) -> Case:
    cells = _floor(100, 19_000, np.s_[:50, 4000:4004], np.s_[50:, 9000:9004])
    return Case(cells, PlannerConfig(path_spacing=0.001, **settings), (1, 1, 0), (948, 4, 0))


def _rectangle(back: float, front: float, half_width: float) -> list[tuple[float, float]]:
    return [(front, half_width), (-back, half_width), (-back, -half_width), (front, -half_width)]


def _car_in_a_lane() -> Case:
    config = PlannerConfig(
        footprint=_rectangle(1, 3.6, 0.9),
        motion_model="ackermann",
        minimum_turning_radius=5.5,
        allow_reverse=True,
    )
    return Case(_floor(60, 400), config, (5, 1.5, 0), (15, 1.5, math.pi))


def _screened_door() -> Case:
    cells = _floor(4000, 4000, np.s_[:, 2000:2002], np.s_[3940:, 2014:2016])
    cells[3966:3978, 2000:2002] = 0
    config = PlannerConfig(footprint=_CART, allow_reverse=True)
    return Case(cells, config, (50, 2, 0), (150, 2, 1.57))


_CART = _rectangle(0.5, 0.5, 0.25)
CASES: dict[str, Callable[[], Case]] = {
    "160 million cells, a wall across": _largest_map,
    "the same, with a tolerance of 100 km": lambda: _largest_map(tolerance=100_000),
    "the same, a cart": lambda: _largest_map(tolerance=100_000, footprint=_CART),
    "the same, speckled, an unknown cell under the start": lambda: _largest_map(speckle=True),
    "a maze with a route of 8 million cells": _maze,
    "a radius of 1000 cells": lambda: _largest_circle((55, 55)),
    "the same, escaping": lambda: _largest_circle((20, 55)),
    "the same, on unknown cells": lambda: _largest_circle((55, 55), under=-1),
    "256 corners 250 cells out, omni": lambda: _largest_star("omni", (20, 20, 0)),
    "the same, a car that turns on 250 cells": lambda: _largest_star("ackermann", (20, 20, 0)),
    "the same, escaping an overlap": lambda: _largest_star("ackermann", (10, 40, 0)),
    "the same, on unknown cells, any yaw": lambda: _largest_star("omni", (20, 20), under=-1),
    "950,000 poses": _million_poses,
    "950,000 poses for a cart": lambda: _million_poses(footprint=_CART),
    "a 4.6 m car turning round in a lane": _car_in_a_lane,
    "a cart and an impassable door, 4000 x 4000": _screened_door,
}


def deadline_tables() -> list[str]:
    """Return the table of the slowest inputs."""
    header = ["Input", *(f"answer / {seconds:g} s" for seconds in _DEADLINES)]
    header += [f"outcome in {_DEADLINES[-1]:g} s", "slowest cancel (ms)"]
    return [table("The slowest inputs", header, _rows())]


def _rows() -> Iterator[Any]:
    for name in CASES:
        runs = [in_fresh_process(_answer, name, seconds) for seconds in _DEADLINES]
        shares = [took / seconds for (took, _), seconds in zip(runs, _DEADLINES, strict=True)]
        yield name, *shares, runs[-1][1], in_fresh_process(_slowest_cancel, name)
    yield "`prepare()` on 160 million cells", "", "", "", in_fresh_process(_slowest_cancel, None)


def _planner(name: str, seconds: float) -> tuple[Planner, Case]:
    warm_up_fully()
    case = CASES[name]()
    return Planner(GridMap(case.cells, 0.05), replace(case.config, max_planning_time=seconds)), case


def _outcome(planner: Planner, case: Case, cancelled: Callable[[], bool] | None = None) -> str:
    try:
        plan = planner.plan(case.start, case.goal, cancelled=cancelled)
    except PlanningError as error:
        return f"{error.code} {error.cause or ''}".strip()  # its explanation is part of the answer
    return "a path" if plan.bound == 1 else f"a path within {plan.bound:.2f}"


def _answer(name: str, seconds: float) -> tuple[float, str]:
    planner, case = _planner(name, seconds)
    began = time.perf_counter()
    outcome = _outcome(planner, case)
    return time.perf_counter() - began, outcome


def _slowest_cancel(name: str | None) -> float:
    """Return the longest that a cancel, at any moment, could have gone unanswered, in ms."""
    planner, case = _planner(name or next(iter(CASES)), 1000)
    looks = [time.perf_counter()]

    def cancelled() -> bool:
        looks.append(time.perf_counter())
        return looks[-1] - looks[0] > _LONGEST_WATCH

    if name:
        _outcome(planner, case, cancelled)
    else:
        with contextlib.suppress(PlanningError):
            planner.prepare(cancelled=cancelled)
    return float(np.diff([*looks, time.perf_counter()]).max() * 1e3)
