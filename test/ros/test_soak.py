"""The node under concurrent callers, parameter changes, and good and bad maps and requests."""

import array
import math
import os
import re
from pathlib import Path

import numpy as np
from nav_msgs.msg import OccupancyGrid
from nav_msgs.srv import GetPlan
from node_session import message_of
from oracles import assert_clear, distance_to, obstacle_shape
from rclpy.qos import QoSProfile
from scenes import room

from astar_planner.ros.messages import poses_from
from astar_planner.ros.topics import LATCHED
from astar_planner.simulation.client import stamped

REQUESTS = int(os.environ.get("SOAK_REQUESTS", "3000"))
CALLERS, ROUND = 4, 100
CHANGES = [
    ("heuristic_weight", 2),
    ("connectivity", 4),
    ("robot_radius", -1.0),
    ("smooth", False),
    ("footprint", "[[0.3, 0.25], [-0.3, 0.25], [-0.3, -0.25], [0.3, -0.25]]"),
    ("connectivity", 8),
    ("footprint", "["),
    ("smooth", True),
    ("footprint", ""),
    ("heuristic_weight", 1),
]


def resident_megabytes(process):
    return (
        int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0])
        / 1024
    )


def test_every_request_is_answered_safely_and_memory_stays_level(bare):
    rng, memory, paths = np.random.default_rng(0), [], 0
    maps = bare.publisher(OccupancyGrid, "map", LATCHED, 3)
    costmaps = bare.client.listen(OccupancyGrid, "astar_planner/costmap")
    # Every client is sent all replies and picks out its own, so each needs room for them all.
    callers = [
        bare.node.create_client(GetPlan, "get_plan", qos_profile=QoSProfile(depth=ROUND))
        for _ in range(CALLERS)
    ]
    for caller in callers:
        bare.client.call(caller, GetPlan.Request())
    assert bare.set("path_spacing", 0.3).successful
    older = None
    for turn in range(REQUESTS // ROUND):
        x, y = rng.uniform((1.5, 1), (4, 3))
        grid = room(6 + turn % 3 // 2, 4, (x, 0, x + 0.2, y))
        message = message_of(grid)
        # Requests race with this map, and then a bad one follows it.
        maps.publish(message)
        ends = rng.uniform((0.4, 0.4, -3), (1, 3.6, 3), (ROUND, 2, 3))
        ends[:, 1, 0] += 4.4
        ends[::10, 1, 0] = rng.choice([math.nan, -5, x + 0.1, 1e300], ROUND // 10)
        requests = [
            GetPlan.Request(start=stamped(a), goal=stamped(b, "map" if n % 33 else "x"))
            for n, (a, b) in enumerate(ends)
        ]
        obstacles, replies = obstacle_shape(grid), []
        for first in range(0, ROUND, 5 * CALLERS):
            futures = [
                callers[n % CALLERS].call_async(requests[n])
                for n in range(first, first + 5 * CALLERS)
            ]
            if first == 5 * CALLERS:
                bare.set(*CHANGES[turn % len(CHANGES)])
            bare.wait(lambda futures=futures: all(future.done() for future in futures))
            replies += [poses_from(future.result().plan) for future in futures]
        for poses in filter(len, replies):
            assert_clear(
                obstacles
                if older is None
                else max(obstacles, older, key=lambda o, p=poses: distance_to(o, p)),
                poses,
                0.22,
            )
            paths += 1
        expected = np.flatnonzero(grid.occupancy).tolist()
        bare.wait(
            lambda e=expected: (
                costmaps and np.flatnonzero(np.array(costmaps[-1].data) == 100).tolist() == e
            )
        )
        message.data = array.array("b", [0] * 7)
        maps.publish(message)
        older = obstacles
        del costmaps[:-1], bare.reports[:]
        memory.append(resident_megabytes(bare.client.process))
    print(
        f"{paths} paths; resident MB by tenths: {[round(m) for m in memory[:: len(memory) // 10]]}"
    )
    assert paths > 0.6 * REQUESTS
    assert max(memory[len(memory) // 2 :]) < max(memory[: len(memory) // 2]) + 10
