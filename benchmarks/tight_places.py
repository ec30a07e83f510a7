"""Trips that are possible by construction, for this planner and for OMPL.

`python -m benchmarks.tight_places` lists those that this planner refuses or gets wrong.
"""

import argparse
import logging
import math
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from scipy import ndimage
from shapely.geometry import Polygon

from astar_planner import Planner, PlanningError
from astar_planner.planners.warm_up import warm_up_fully
from benchmarks.measure import table

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))

import oracles
from constructed import Trip, aisle_trip, constructed_trip, corners_of

SETS: dict[str, tuple[Callable[[int], Trip], int]] = {
    "two-cells": (partial(constructed_trip, margin_cells=2), 1000),
    "one-cell": (partial(constructed_trip, margin_cells=1), 1000),
    "aisles": (aisle_trip, 100),
    "halls": (partial(aisle_trip, halls=True), 100),
}
"""What makes a trip from a seed, and how many there are."""
OMPL_SHARE = 0.05
"""OMPL gets the first trips of each set, since each that it misses takes the whole deadline."""
_OMPL_STEP = 0.02
"""Metres that a point of the body may move between two of OMPL's checks."""


class Attempt(NamedTuple):
    """How a planner did on one trip."""

    milliseconds: float
    refusal: str = ""
    fault: str = ""
    """What an oracle found."""


def attempt(trip: Trip) -> Attempt:
    """Ask a new planner, and have the oracles check its path."""
    began = time.perf_counter()
    try:
        poses = Planner(trip.grid, trip.config).plan(trip.start, trip.goal).poses
    except PlanningError as error:
        return Attempt((time.perf_counter() - began) * 1e3, f"{error.code}: {error.message}")
    return Attempt((time.perf_counter() - began) * 1e3, fault=fault_of(trip, poses))


def fault_of(trip: Trip, poses: np.ndarray) -> str:
    """Return which promise a path breaks, if any."""
    config = trip.config
    misses = poses[[0, -1]] - (trip.start, trip.goal)
    if abs(misses[:, :2]).max() > 1e-6 or abs(np.sin(misses[:, 2] / 2)).max() > 1e-6:
        return "ends"
    obstacles = oracles.obstacle_shape(trip.grid)
    try:
        if config.footprint:
            oracles.assert_polygon_clear(obstacles, poses, corners_of(config))
        else:
            oracles.assert_clear(obstacles, poses, config.robot_radius)
    except AssertionError:
        return "collision"
    try:
        if config.heading_matters:
            oracles.assert_keeps_its_limits(poses, config)
    except AssertionError:
        return "kinematics"
    return ""


def ompl_attempt(trip: Trip) -> Attempt:
    """Run RRT-Connect until its first solution, or the planner's deadline."""
    from ompl import base, geometric, util

    util.setLogLevel(util.LOG_NONE)
    grid, config, start, goal = trip
    turning_radius = config.minimum_turning_radius / grid.resolution
    corners = corners_of(config) / grid.resolution
    lever = np.hypot(*corners.T).max()
    step = _OMPL_STEP / grid.resolution
    if config.motion_model == "ackermann":
        curves = base.ReedsSheppStateSpace if config.allow_reverse else base.DubinsStateSpace
        space = curves(turning_radius)
        step /= 1 + lever / turning_radius
    else:
        space = base.SE2StateSpace()
        space.setSubspaceWeight(1, max(lever, 1.0))
    bounds = base.RealVectorBounds(2)
    bounds.setLow(0.0)
    for axis, cells in enumerate(grid.occupancy.shape[::-1]):
        bounds.setHigh(axis, float(cells))
    space.setBounds(bounds)
    setup = geometric.SimpleSetup(space)
    information = setup.getSpaceInformation()
    fits = _validity_check(trip)
    setup.setStateValidityChecker(lambda state: fits(state.getX(), state.getY(), state.getYaw()))
    information.setStateValidityCheckingResolution(step / space.getMaximumExtent())
    ends = [space.allocState(), space.allocState()]
    for state, (x, y, yaw) in zip(ends, (start, goal), strict=True):
        state.setXY(*grid.to_cells(x, y))
        state.setYaw(math.remainder(yaw - grid.origin[2], math.tau))
    setup.setStartAndGoalStates(*ends)
    setup.setPlanner(geometric.RRTConnect(information))
    began = time.perf_counter()
    setup.solve(config.max_planning_time)
    refusal = "" if setup.haveExactSolutionPath() else "TIMEOUT"
    return Attempt((time.perf_counter() - began) * 1e3, refusal)


def _validity_check(trip: Trip) -> Callable[[float, float, float], bool]:
    """Return whether the body is clear at a pose in cell coordinates, by points of its outline."""
    grid, config = trip[:2]
    if config.footprint:
        outline = Polygon(corners_of(config) / grid.resolution).exterior
        between = [outline.interpolate(d).coords[0] for d in np.arange(0, outline.length, 0.4)]
        points = np.array([*outline.coords, *between])
    else:
        radius = config.robot_radius / grid.resolution
        angles = np.arange(0, math.tau, 0.4 / radius)
        points = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    free = ~oracles.blocked_cells(grid)
    distances = ndimage.distance_transform_edt(free)
    reach = np.hypot(*points.T).max()
    fits = partial(_fits, distances, points, reach + math.sqrt(2))
    fits(0.0, 0.0, 0.0)  # compiling is not timed
    return fits


@numba.njit
def _fits(
    distances: np.ndarray, points: np.ndarray, roomy: float, x: float, y: float, yaw: float
) -> bool:
    rows, columns = distances.shape
    if 0 <= x < columns and 0 <= y < rows and distances[int(y), int(x)] > roomy:
        return True
    cos = math.cos(yaw)
    sin = math.sin(yaw)
    for index in range(len(points)):
        column = x + cos * points[index, 0] - sin * points[index, 1]
        row = y + sin * points[index, 0] + cos * points[index, 1]
        if not (0 <= column < columns and 0 <= row < rows and distances[int(row), int(column)]):
            return False
    return True


def tight_tables() -> list[str]:
    """Return the table of all the sets."""
    header = ["Set", "Planner", "trips", "refused", "oracles' faults", "median", "mean", "worst"]
    return [table("Tight places (ms)", header, _rows())]


def _rows() -> Iterator[Any]:
    for name, (make, count) in SETS.items():
        trips = [make(seed) for seed in range(count)]
        ours = [attempt(trip) for trip in trips]
        sample = max(round(count * OMPL_SHARE), 10)
        yield _row(name, "ours", ours)
        yield _row(name, "ours, on OMPL's trips", ours[:sample])
        yield _row(name, "OMPL", [ompl_attempt(trip) for trip in trips[:sample]], is_checked=False)


def _row(name: str, planner: str, attempts: list[Attempt], *, is_checked: bool = True) -> Any:
    times = np.array([attempt.milliseconds for attempt in attempts])
    refused = sum(bool(attempt.refusal) for attempt in attempts)
    faults = sum(bool(attempt.fault) for attempt in attempts) if is_checked else "not checked"
    share = f"{refused} ({refused / len(attempts):.1%})"
    return name, planner, len(attempts), share, faults, np.median(times), times.mean(), times.max()


def main() -> None:
    """Print the seed of each trip that is refused or gets a faulty path, and each set's figures."""
    parser = argparse.ArgumentParser("python -m benchmarks.tight_places", description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--trips", type=int, help="of each set (default: all)")
    parser.add_argument("--ompl", action="store_true", help="ask OMPL instead")
    options = parser.parse_args()
    warm_up_fully()
    logging.disable()
    for name in options.sets:
        make, count = SETS[name]
        attempts = []
        for seed in range(options.trips or count):
            trip = make(seed)
            attempts.append(result := ompl_attempt(trip) if options.ompl else attempt(trip))
            if problem := result.refusal or result.fault:
                reverse = " with reverse" if trip.config.allow_reverse else ""
                print(f"  seed {seed}, {trip.config.motion_model}{reverse}: {problem}", flush=True)
        _, _, trips, refused, faults, _, mean, _ = _row(name, "", attempts)
        print(f"{name}: of {trips}, {refused} refused and {faults} faulty; mean {mean:.0f} ms")


if __name__ == "__main__":
    main()
