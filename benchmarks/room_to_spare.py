"""Whether paths keep clear of things where that costs little, and a robot that errs gets through.

`python -m benchmarks.room_to_spare` lists the trips that fall short. Metres and radians.
"""

import argparse
import logging
import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree
from shapely.geometry import Point, Polygon, box
from shapely.ops import unary_union

from astar_planner import GridMap, Planner, PlannerConfig, PlanningError, load_map
from astar_planner.service.settings_file import read_parameter_file
from astar_planner.simulation.trial import drive_path
from benchmarks.measure import table

_ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(_ROOT / "test"))

from constructed import corners_of  # noqa: E402
from oracles import SHARED, blocked_cells, in_metres, placed  # noqa: E402

MAP_FILES = {
    "depot": "maps/nav2/depot.yaml",
    "warehouse": "maps/nav2/warehouse.yaml",
    "willow": "maps/willow/willow-2010-02-18-0.10.yaml",
    "stata": "maps/stata_rotated/stata_basement.yaml",
}
ROBOTS = {
    "round": PlannerConfig(footprint_padding=0.03),
    "cart": PlannerConfig(**read_parameter_file(_ROOT / "config/cart.yaml")),
    "forklift": PlannerConfig(**read_parameter_file(_ROOT / "config/forklift.yaml")),
}
TRIPS = 45
"""That qualify, for each robot on each map."""
WIDE_PADDING = 0.2
ENOUGH_GAP = 0.10
SLIGHT_TURN = math.radians(20)
_LONGER_RATIO = 1.05
_LONGER_METRES = 0.5
_NEAR_A_WALL = 0.3
_DRAWS_FOR_EACH_TRIP = 12
_PRECISION = 0.001

Pose = tuple[float, float, float]


class Outcome(NamedTuple):
    """How the default path did on a trip that qualifies."""

    number: int
    """Of the draw, which also seeds the pose error."""
    start: Pose
    goal: Pose
    gap: float
    """The least between the unpadded body and an obstacle along the path, up to 0.3 m."""
    hits: int
    driven_gap: float
    """The least that the erring robot really had."""
    slight_stops: int
    tracking_error: float

    @property
    def falls_short(self) -> bool:
        """Whether it came too close, hit something, or stopped for a slight turn."""
        return self.gap < ENOUGH_GAP or self.hits > 0 or self.slight_stops > 0


class Study(NamedTuple):
    """The trips of one robot on one map."""

    drawn: int
    outcomes: list[Outcome]
    refused: list[tuple[Pose, Pose]]
    """Trips that have a path with the wide padding, but none by default."""


def study(grid: GridMap, config: PlannerConfig, trips: int = TRIPS, seed: int = 0) -> Study:
    """Draw trips until enough qualify: the wide padding gives a path that is hardly longer."""
    walls = _Walls(grid, config)
    solid = GridMap(100 * blocked_cells(grid), grid.resolution, grid.origin)
    planner = Planner(grid, config)
    wide_planner = Planner(grid, replace(config, footprint_padding=WIDE_PADDING))
    planner.prepare()
    wide_planner.prepare()
    outcomes: list[Outcome] = []
    refused = []
    drawn = 0
    ends = islice(_random_trips(grid, config, walls, seed), trips * _DRAWS_FOR_EACH_TRIP)
    for drawn, (start, goal) in enumerate(ends, 1):
        try:
            wide = wide_planner.plan(start, goal)
        except PlanningError:
            continue
        try:
            plan = planner.plan(start, goal)
        except PlanningError:
            refused.append((start, goal))
            continue
        if wide.length > min(plan.length * _LONGER_RATIO, plan.length + _LONGER_METRES):
            continue
        trial = drive_path(solid, config, plan.poses, seed=drawn)
        outcome = Outcome(
            drawn,
            start,
            goal,
            gap=walls.least_gap(plan.poses),
            hits=trial.hits,
            driven_gap=trial.least_gap,
            slight_stops=slight_stops(plan.poses),
            tracking_error=tracking_error(config, plan.poses, trial.believed_poses),
        )
        outcomes.append(outcome)
        if len(outcomes) == trips:
            break
    return Study(drawn, outcomes, refused)


def slight_stops(poses: np.ndarray) -> int:
    """Count the turns on the spot of under 20 degrees, but for any at the two ends.

    The robot stands at its ends anyway. One at a cusp counts.
    """
    dx, dy, turns = _steps(poses).T
    steps = zip(np.hypot(dx, dy) < 1e-6, turns, strict=True)
    groups = [(spins, sum(s[1] for s in run)) for spins, run in groupby(steps, lambda s: s[0])]
    return sum(1 for spins, turn in groups[1:-1] if spins and abs(turn) < SLIGHT_TURN)


def tracking_error(config: PlannerConfig, path: np.ndarray, trail: np.ndarray) -> float:
    """Return the farthest that any corner strays, from the pose of the path that fits best."""
    corners = corners_of(config)

    def outlines(poses: np.ndarray) -> np.ndarray:
        turned = np.exp(1j * poses[:, 2:]) * (corners @ (1, 1j))
        return turned + poses[:, :2] @ [[1], [1j]]

    travel, along = _unrolled(path, np.hypot(*corners.T).max())
    samples = np.arange(0, travel[-1] + 0.004, 0.004)
    planned = outlines(np.column_stack([np.interp(samples, travel, column) for column in along.T]))
    driven = outlines(trail)
    nearest = cKDTree(planned.view(float)).query(driven.view(float))[1]
    return float(abs(planned[nearest] - driven).max())


def room_tables(names: Sequence[str]) -> list[str]:
    """Return the table for those of `names` that are in the study."""
    header = [
        "Map",
        "Robot",
        "drawn",
        "qualify",
        "refused",
        "under 0.10 m",
        "least gap (m)",
        "with a hit",
        "least driven gap (m)",
        "slight stops",
        "worst tracking error (m)",
    ]
    return [table("Room to spare", header, _rows(names))]


def _rows(names: Sequence[str]) -> Iterator[Any]:
    total = Study(0, [], [])
    for name, robot, result in _studies(names, list(ROBOTS), TRIPS):
        total = Study(*(a + b for a, b in zip(total, result, strict=True)))
        yield name, robot, *_figures(result)
    yield "all", "all", *_figures(total)


def _figures(result: Study) -> tuple[Any, ...]:
    outcomes = result.outcomes
    return (
        result.drawn,
        len(outcomes),
        len(result.refused),
        sum(outcome.gap < ENOUGH_GAP for outcome in outcomes),
        min((outcome.gap for outcome in outcomes), default="-"),
        sum(outcome.hits > 0 for outcome in outcomes),
        min((outcome.driven_gap for outcome in outcomes), default="-"),
        sum(outcome.slight_stops for outcome in outcomes),
        max((outcome.tracking_error for outcome in outcomes), default="-"),
    )


def _studies(
    names: Sequence[str], robots: Sequence[str], trips: int
) -> Iterator[tuple[str, str, Study]]:
    for name, file in MAP_FILES.items():
        if name in names and (SHARED / file).exists():
            grid = load_map(SHARED / file)
            for robot in robots:
                yield name, robot, study(grid, ROBOTS[robot], trips)


class _Walls:
    """Gaps between one robot and the squares of a map's blocked cells, by shapely."""

    _TILE = 32
    _FARTHEST = 0.6

    def __init__(self, grid: GridMap, config: PlannerConfig) -> None:
        self._grid = grid
        self._corners = corners_of(config)
        self._radius = 0.0 if config.footprint else config.robot_radius
        self._lever = float(np.hypot(*self._corners.T).max())
        self._rim = math.ceil((self._lever + self._radius + self._FARTHEST) / grid.resolution)
        self._blocked = np.pad(blocked_cells(grid), self._rim, constant_values=True)
        self._tiles: dict[tuple[int, int], Any] = {}

    def gap(self, pose: Sequence[float]) -> float:
        """Return the gap at a pose on the map, up to 0.6 m."""
        grid = self._grid
        x, y = grid.to_cells(pose[0], pose[1])
        obstacles = self._around(int(x) // self._TILE, int(y) // self._TILE)
        if obstacles.is_empty:
            return self._FARTHEST
        body: Point | Polygon = Point(x, y)
        if not self._radius:
            body = placed(self._corners / grid.resolution, (x, y, pose[2] - grid.origin[2]))
        return min(obstacles.distance(body) * grid.resolution - self._radius, self._FARTHEST)

    def least_gap(self, poses: np.ndarray) -> float:
        """Return the least along a path, up to 0.3 m, to a millimetre where it is under 0.12 m."""
        travel, along = _unrolled(poses, self._lever)
        least = min(_NEAR_A_WALL, self.gap(poses[-1]))
        done = 0.0
        while done < travel[-1]:
            gap = self.gap([np.interp(done, travel, column) for column in along.T])
            least = min(least, gap)
            done += max(gap - least, gap - 0.12, 0.0) + _PRECISION
        return least

    def _around(self, column: int, row: int) -> Any:
        """Return, in cell coordinates, all obstacles that matter to a robot in one tile."""
        if (column, row) not in self._tiles:
            left = column * self._TILE
            bottom = row * self._TILE
            side = self._TILE + 2 * self._rim
            window = self._blocked[bottom : bottom + side, left : left + side]
            edges = np.diff(np.pad(window, ((0, 0), (1, 1))).astype(int))
            corner = (bottom - self._rim, left - self._rim)
            firsts = np.argwhere(edges == 1) + corner
            lasts = np.argwhere(edges == -1) + corner
            runs = zip(firsts.tolist(), lasts.tolist(), strict=True)
            self._tiles[column, row] = unary_union([box(a, y, b, y + 1) for (y, a), (_, b) in runs])
        return self._tiles[column, row]


def _steps(poses: np.ndarray) -> np.ndarray:
    steps = np.diff(poses, axis=0)
    steps[:, 2] = (steps[:, 2] + math.pi) % math.tau - math.pi
    return steps


def _unrolled(poses: np.ndarray, lever: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the most that a corner has travelled by each pose, and poses with unwrapped yaws."""
    steps = np.vstack([np.zeros(3), _steps(poses)])
    travel = np.cumsum(np.hypot(steps[:, 0], steps[:, 1]) + lever * abs(steps[:, 2]))
    return travel, poses[0] + np.cumsum(steps, axis=0)


def _random_trips(
    grid: GridMap, config: PlannerConfig, walls: _Walls, seed: int
) -> Iterator[tuple[Pose, Pose]]:
    """Yield ends where the wide padding fits. Half of them are near a wall."""
    half_width = abs(corners_of(config)[:, 1]).max() if config.footprint else config.robot_radius
    centres = ndimage.distance_transform_edt(np.pad(~blocked_cells(grid), 1))[1:-1, 1:-1]
    regions = ndimage.label(centres * grid.resolution > half_width + WIDE_PADDING)[0]
    cells = np.argwhere(regions == np.bincount(regions.ravel())[1:].argmax() + 1)[:, ::-1]
    rng = np.random.default_rng(seed)

    def end() -> Pose:
        most = _NEAR_A_WALL if rng.random() < 0.5 else math.inf
        while True:
            x, y = in_metres(grid, cells[rng.integers(len(cells))] + rng.random(2)).tolist()
            pose = (round(x, 2), round(y, 2), round(rng.uniform(-math.pi, math.pi), 2))
            if WIDE_PADDING + _PRECISION < walls.gap(pose) < most:
                return pose

    while True:
        yield end(), end()


def main() -> None:
    """Print each trip that falls short, and the figures of each map and robot."""
    parser = argparse.ArgumentParser("python -m benchmarks.room_to_spare", description=__doc__)
    parser.add_argument("--maps", nargs="+", choices=MAP_FILES, default=list(MAP_FILES))
    parser.add_argument("--robots", nargs="+", choices=ROBOTS, default=list(ROBOTS))
    parser.add_argument("--trips", type=int, default=TRIPS, help="for each robot on each map")
    options = parser.parse_args()
    logging.disable()
    for name, robot, result in _studies(options.maps, options.robots, options.trips):
        for outcome in result.outcomes:
            if outcome.falls_short:
                print(
                    f"  {outcome.start} to {outcome.goal}: gap {outcome.gap:.3f} m, "
                    f"{outcome.hits} hits with seed {outcome.number}, "
                    f"{outcome.slight_stops} slight stops"
                )
        for start, goal in result.refused:
            print(f"  {start} to {goal}: refused")
        drawn, qualify, _, close, _, hit, _, stops, tracking = _figures(result)
        print(
            f"{name}, {robot}: {qualify} of {drawn} qualify; {close} under {ENOUGH_GAP} m, "
            f"{hit} with a hit, {stops} slight stops; tracking error {tracking:.3} m",
            flush=True,
        )


if __name__ == "__main__":
    main()
