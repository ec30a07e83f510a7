"""The processor time that the node takes: for an action, and with nothing to do."""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.action import ActionClient

from astar_planner import GridMap, Planner
from astar_planner.simulation.client import Client, stamped
from astar_planner.simulation.sandbox import planner_sandbox
from benchmarks.maps import MAPS, in_metres, shared_trips
from benchmarks.measure import table

BARE_NODE = sys.executable, "-m", "benchmarks.bare_node"
_POSES = 600
_IDLE_SECONDS = 10
_SECONDS_BETWEEN_ACTIONS = 0.03


@contextmanager
def prepared_node(grid: GridMap) -> Iterator[Client]:
    """Yield the client of a node that serves actions, once that has prepared a map."""
    with (
        tempfile.NamedTemporaryFile() as log,
        planner_sandbox(parameters={"serve_actions": True}, log=log) as client,
    ):
        client.publish_first_map(grid)
        client.wait(lambda: "Prepared" in Path(log.name).read_text())
        yield client


def load_table(names: list[str]) -> str:
    """Return the table for those of `names` that it is measured on."""
    header = ["Map", "plan", "bare server", "node", "node / (plan + bare)", "idle, % of a core"]
    rows = (_row(name) for name in ("warehouse", "factory 2000") if name in names)
    return table(f"Processor time for an action of about {_POSES} poses (mean ms)", header, rows)


def _row(name: str) -> tuple[Any, ...]:
    grid = MAPS[name]()
    planner = Planner(grid)
    planner.prepare()
    trips = [
        (*trip, len(planner.plan(*trip).poses)) for trip in in_metres(grid, shared_trips(grid, 600))
    ]
    trips = sorted(trips, key=lambda trip: abs(trip[2] - _POSES))[:60]
    began = time.process_time()
    for start, goal, _ in trips:
        planner.plan(start, goal)
        time.sleep(_SECONDS_BETWEEN_ACTIONS)
    own = (time.process_time() - began) * 1e3 / len(trips)
    with prepared_node(grid) as client:
        before = _processor_seconds(client)
        time.sleep(_IDLE_SECONDS)
        idle = (_processor_seconds(client) - before) / _IDLE_SECONDS
        served = _milliseconds_an_action(client, trips)
    with planner_sandbox(["--log-level", "error"], BARE_NODE) as client:
        bare = _milliseconds_an_action(client, trips)
    return name, own, bare, served, served / (own + bare), 100 * idle


def _milliseconds_an_action(client: Client, trips: list[Any]) -> float:
    from nav2_msgs.action import ComputePathToPose

    action = ActionClient(client.node, ComputePathToPose, "compute_path_to_pose")
    client.wait(action.server_is_ready)
    client.plan(*trips[0][:2])  # by its answer, the node has discovered the action's client too
    rounds = []
    for _ in range(4):
        before = _processor_seconds(client)
        for start, goal, poses in trips:
            ends = {"start": stamped(start), "goal": stamped(goal), "use_start": True}
            sent = action.send_goal_async(ComputePathToPose.Goal(planner_id=str(poses), **ends))
            client.wait(sent.done)
            reply = sent.result().get_result_async()
            client.wait(reply.done)
            assert abs(len(reply.result().result.path.poses) - poses) < 0.05 * poses
            time.sleep(_SECONDS_BETWEEN_ACTIONS)
        rounds.append((_processor_seconds(client) - before) * 1e3 / len(trips))
    return float(np.median(rounds[1:]))  # in the first, the bare server makes its paths


def _processor_seconds(client: Client) -> float:
    """Return what all the threads of a client's node have used. Linux only."""
    files = Path(f"/proc/{client.process.pid}/task").glob("*/schedstat")
    return sum(int(file.read_text().split()[0]) for file in files) / 1e9
