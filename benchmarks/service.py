"""The node, over real DDS on loopback."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rcl_interfaces.srv import GetParameters
from rclpy.action import ActionClient
from rclpy.serialization import deserialize_message
from std_msgs.msg import Header

from astar_planner import GridMap, Planner
from astar_planner.maps.office import office
from astar_planner.ros.messages import grid_from
from astar_planner.ros.serialised import grid_bytes, path_bytes
from astar_planner.simulation.client import stamped
from astar_planner.simulation.sandbox import planner_sandbox
from benchmarks.maps import MAPS, SHARED, blobs, in_metres, shared_trips
from benchmarks.measure import each, in_fresh_process, median_of, milliseconds, table
from benchmarks.node_load import BARE_NODE, load_table, prepared_node

_SERVED = ("blobs 100", "depot", "warehouse", "stata", "blobs 2000", "blobs 4000", "blobs 10000")
_QUIET = ["--log-level", "error"]


def service_tables(names: list[str]) -> list[str]:
    """Return the tables for those of `names` that the service is timed on."""
    header = ["Map", "poses", "plan", "bare service", "`get_plan`", "`get_plan` / (plan + bare)"]
    rows = (_round_trips(name) for name in _SERVED if name in names)
    return [
        load_table(names),
        table("`get_plan` round trips, prepared (mean ms)", header, rows),
        table(
            "Replies during long searches, while 2000 x 2000 maps arrive (ms)",
            ["Reply", "count", "median", "99th percentile", "worst"],
            _replies(),
        ),
        table("Around the search", ["Work", "ms"], _overheads()),
    ]


def _round_trips(name: str) -> tuple[Any, ...]:
    grid = MAPS[name]()
    planner, trips = Planner(grid), in_metres(grid, shared_trips(grid))
    planner.prepare()
    own = each(planner.plan, trips).mean()
    del planner
    with prepared_node(grid) as client:
        sized = [(*trip, float(len(client.plan(*trip).poses))) for trip in trips]
        served = np.median([each(client.plan, trips) for _ in range(3)], axis=0).mean()
    with planner_sandbox(_QUIET, BARE_NODE) as client:
        each(client.plan, sized)
        bare = np.median([each(client.plan, sized) for _ in range(3)], axis=0).mean()
    return name, np.mean([call[2] for call in sized]), own, bare, served, served / (own + bare)


def _replies() -> Iterator[Any]:
    from nav2_msgs.action import ComputePathToPose

    grids = [blobs(2000, 7), blobs(2000, 8)]
    grids.append(GridMap(np.zeros((2000, 2000), np.int8), 0.05, (200, 0, 0)))
    goal = ComputePathToPose.Goal(start=stamped((0.5, 0.5)), goal=stamped((99, 99)), use_start=True)
    settings = {"serve_actions": True, "heuristic_weight": 0.0, "tolerance": 10.0}
    with tempfile.TemporaryFile() as log, planner_sandbox(parameters=settings, log=log) as client:
        client.publish_first_map(grids[0])
        action = ActionClient(client.node, ComputePathToPose, "compute_path_to_pose")
        parameters = client.node.create_client(GetParameters, "astar_planner/get_parameters")
        client.wait(action.server_is_ready)
        asks = {
            "goal acknowledgement": lambda: client.wait(action.send_goal_async(goal).done),
            "parameter": lambda: client.call(parameters, GetParameters.Request(names=["smooth"])),
        }
        asks["parameter"]()
        times: dict[str, list[float]] = {name: [] for name in asks}
        for turn in range(500):
            if turn % 5 == 0:
                client.publish_map(grids[turn // 5 % 2])
            for name, ask in asks.items():
                times[name].append(milliseconds(ask))
                time.sleep(0.01)
        client.publish_map(grids[2])  # only this map holds the trip that is waited for
        client.wait(lambda: client.plan((250, 50), (251, 50)).poses, 10)
    for name, values in times.items():
        yield name, len(values), *np.percentile(values, (50, 99, 100))


def _first_answer() -> float:
    began = time.perf_counter()
    with tempfile.TemporaryFile() as log, planner_sandbox(_QUIET, log=log) as client:
        client.publish_first_map(office())
        assert client.plan((1.2, 1.2), (14.6, 8.8)).poses
        return (time.perf_counter() - began) * 1e3


def _command_line() -> Iterator[Any]:
    def run(code: str, *arguments: Any) -> None:
        subprocess.run([sys.executable, "-c", code, *arguments], check=True, capture_output=True)

    libraries = "import numba, numpy, PIL.Image, scipy.ndimage, shapely, yaml"
    command = "from astar_planner.cli.main import main; main()"
    trip = "plan", SHARED / "maps/nav2/depot.yaml", "--start", "2", "2", "--goal", "28", "13"
    with tempfile.TemporaryDirectory() as folder:
        cases = {
            "a bare import of its libraries": (libraries,),
            "`astar_planner plan` on depot": (command, *trip),
            "the bare import with matplotlib": (
                f"{libraries}, matplotlib.figure, matplotlib.backends.backend_agg",
            ),
            "`plan` with `--picture`": (command, *trip, "--picture", f"{folder}/path.png"),
        }
        for name, call in cases.items() if "depot" in MAPS else ():
            yield name, median_of(7, run, *call)


def _overheads() -> Iterator[Any]:
    yield from _command_line()
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        yield (
            "from starting a round robot's node to its first path, compiling",
            in_fresh_process(_first_answer),
        )
        yield (
            "the same with a warm cache",
            float(np.median([in_fresh_process(_first_answer) for _ in range(5)])),
        )
    grid, header = blobs(2000, 7), Header(frame_id="map")
    message = deserialize_message(grid_bytes(header, grid, grid.occupancy), OccupancyGrid)
    yield "a 2000 x 2000 map from its message", median_of(9, lambda: Planner(grid_from(message)))
    yield (
        "all of it inflated and into a costmap message, in the background",
        median_of(5, lambda: grid_bytes(header, grid, Planner(grid).costmap())),
    )
    yield "1000 poses into a path message", median_of(9, path_bytes, header, np.ones((1000, 3)))
