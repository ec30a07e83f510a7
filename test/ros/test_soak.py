"""Both nodes under concurrent callers, changing settings and zones, and good and bad input."""

import array
import math
import os
import re
from pathlib import Path

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid
from nav_msgs.srv import GetPlan
from node_session import message_of
from oracles import assert_clear, distance_to, obstacle_shape
from rclpy.qos import QoSProfile
from scenes import room
from shapely.geometry import Polygon
from zoned import assert_obeys, cells_touching, rectangle

from astar_planner import Planner
from astar_planner.maps.geojson import write_zones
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


def resident_megabytes(pid):
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


@pytest.fixture(params=["planner_node", "planner_server"])
def either_node(request, tmp_path):
    if request.param == "planner_node":
        yield request.getfixturevalue("bare")
        return
    pytest.importorskip("nav2_msgs.srv", reason="nav2_msgs is not generated")
    from nav2_peers import Manager, running_server

    with running_server(tmp_path, "/**: {ros__parameters: {bond_heartbeat_period: 0.0}}") as server:
        Manager(server).start_up()
        yield server


def zones_across(rng):
    """They span the room or stand in it, and leave the ends of trips free."""
    x, y = rng.uniform((1.8, 0.5), (3.8, 3))
    rules = [{"direction": rng.uniform(-1, 1)}, {"cost": rng.uniform(1, 5)}]
    post = rectangle(x, y, x + 0.2, y + 0.2, keepout=True)
    return [post, *(rectangle(x - 0.3, -1, x + 0.6, 5, **rule) for rule in rules)]


def assert_level(memory):
    print(f"resident MB by tenths: {[round(m) for m in memory[:: len(memory) // 10]]}")
    assert max(memory[len(memory) // 2 :]) < max(memory[: len(memory) // 2]) + 10


def test_many_goals_on_changing_maps_and_zones_stay_right_and_level():
    rng, memory = np.random.default_rng(0), []
    planner = Planner(room(6, 4))
    for turn in range(REQUESTS // ROUND):
        x, y = rng.uniform((1.5, 1), (4, 3))
        grid, zones = room(6 + turn % 3 // 2, 4, (x, 0, x + 0.2, y)), zones_across(rng)
        planner.update(grid)
        planner.set_zones(zones)
        if turn % 4 == 0:
            planner.prepare()
        starts, goals = rng.uniform((0.4, 0.4), (1, 3.6), (2, 10, 2)) + np.array(
            [[(0, 0)], [(4.4, 0)]]
        )
        obstacles = obstacle_shape(grid).union(Polygon(zones[0].corners))
        for start, costs in zip(starts, planner.matrix(starts, goals).cost, strict=True):
            if costs.min() < math.inf:
                plan = planner.plan_to_nearest(start, goals)
                assert plan.cost == pytest.approx(costs.min(), rel=1e-5)
                assert_clear(obstacles, plan.poses, 0.22)
                assert_obeys(grid, zones, plan.poses)
        memory.append(resident_megabytes(os.getpid()))
    assert_level(memory)


def test_every_request_is_answered_safely_and_memory_stays_level(either_node, tmp_path):
    bare = either_node
    rng, memory, paths = np.random.default_rng(0), [], 0
    maps = bare.publisher(OccupancyGrid, "map", LATCHED, 3)
    costmaps = bare.client.listen(OccupancyGrid, f"{bare.name}/costmap")
    # Every client is sent all replies and picks out its own, so each needs room for them all.
    callers = [
        bare.node.create_client(GetPlan, "get_plan", qos_profile=QoSProfile(depth=ROUND))
        for _ in range(CALLERS)
    ]
    for caller in callers:
        bare.client.call(caller, GetPlan.Request())
    assert bare.set("path_spacing", 0.3).successful
    assert bare.set("record_refusals", str(tmp_path / "records")).successful
    older = None
    for turn in range(REQUESTS // ROUND):
        x, y = rng.uniform((1.5, 1), (4, 3))
        grid = room(6 + turn % 3 // 2, 4, (x, 0, x + 0.2, y))
        message = message_of(grid)
        zones = zones_across(rng) if turn % 2 else []
        write_zones(tmp_path / "zones.geojson", zones)
        assert bare.set("zones", str(tmp_path / "zones.geojson")).successful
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
            if zones:
                assert_clear(Polygon(zones[0].corners), poses, 0.22)
                assert_obeys(grid, zones, poses)
            paths += 1
        kept_out = cells_touching(grid, zones[0]) if zones else False
        expected = np.flatnonzero((grid.occupancy > 0) | kept_out).tolist()
        bare.wait(
            lambda e=expected: (
                costmaps and np.flatnonzero(np.array(costmaps[-1].data) == 100).tolist() == e
            )
        )
        message.data = array.array("b", [0] * 7)
        maps.publish(message)
        older = obstacles
        del costmaps[:-1], bare.reports[:]
        memory.append(resident_megabytes(bare.client.process.pid))
    print(f"{paths} paths")
    assert paths > 0.6 * REQUESTS
    assert 0 < len(list((tmp_path / "records").iterdir())) <= 101  # one may be under way
    assert_level(memory)
