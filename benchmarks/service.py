"""The node, over real DDS on loopback."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header

from astar_planner import Planner
from astar_planner.maps.office import office
from astar_planner.ros.messages import PathMessages, grid_from, grid_message
from astar_planner.ros.sandbox import planner_sandbox
from benchmarks.maps import MAPS, blobs, in_metres, shared_trips
from benchmarks.measure import each, median_of, milliseconds, table

_SERVED = ("blobs 100", "depot", "warehouse", "stata", "blobs 2000", "blobs 4000", "blobs 10000")
_QUIET = ["--log-level", "error"]


def service_tables(names: list[str]) -> list[str]:
    """Return the tables for those of `names` that the service is timed on."""
    header = ["Map", "poses", "plan", "bare service", "`get_plan`", "`get_plan` / (plan + bare)"]
    rows = (_round_trips(name) for name in _SERVED if name in names)
    return [
        table("`get_plan` round trips, prepared (mean ms)", header, rows),
        table("Around the search", ["Work", "ms"], _overheads()),
    ]


def _round_trips(name: str) -> tuple[Any, ...]:
    grid = MAPS[name]()
    planner, trips = Planner(grid), in_metres(grid, shared_trips(grid))
    planner.prepare()
    own = each(planner.plan, trips).mean()
    del planner
    with tempfile.NamedTemporaryFile() as log, planner_sandbox(log=log) as client:
        client.publish_first_map(grid)
        client.wait(lambda: "Prepared" in Path(log.name).read_text())
        sized = [(*trip, float(len(client.plan(*trip).poses))) for trip in trips]
        served = np.median([each(client.plan, trips) for _ in range(3)], axis=0).mean()
    with planner_sandbox(_QUIET, [sys.executable, "-m", "benchmarks.bare_service"]) as client:
        each(client.plan, sized)
        bare = np.median([each(client.plan, sized) for _ in range(3)], axis=0).mean()
    return name, np.mean([call[2] for call in sized]), own, bare, served, served / (own + bare)


def _first_answer() -> float:
    began = time.perf_counter()
    with tempfile.TemporaryFile() as log, planner_sandbox(_QUIET, log=log) as client:
        client.publish_first_map(office())
        assert client.plan((1.2, 1.2), (14.6, 8.8)).poses
        return (time.perf_counter() - began) * 1e3


def _overheads() -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        yield "from starting the node to its first path, compiling", _first_answer()
        yield "the same with a warm cache", float(np.median([_first_answer() for _ in range(5)]))
    grid, header = blobs(2000, 7), Header(frame_id="map")
    message: OccupancyGrid = grid_message(header, grid, grid.occupancy)
    yield "a 2000 x 2000 map from its message", median_of(9, lambda: Planner(grid_from(message)))
    yield (
        "all of it inflated and into a costmap message, in the background",
        median_of(5, lambda: grid_message(header, grid, Planner(grid).costmap())),
    )
    paths, poses = PathMessages(), np.ones((1000, 3))
    yield "1000 poses into a path message, the first time", milliseconds(paths.build, header, poses)
    yield "the same later", median_of(9, paths.build, header, poses)
