"""The node in another process, over real DDS on loopback."""

import array
import json
import math
import signal

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from nav_msgs.srv import GetPlan
from node_session import CONFIG, DIVIDED, GOAL, START, message_of
from oracles import (
    assert_clear,
    assert_polygon_clear,
    distance_to,
    obstacle_shape,
    open_trips,
    shared,
)
from rcl_interfaces.srv import DescribeParameters, GetParameters
from rclpy.qos import DurabilityPolicy
from scenes import room
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from astar_planner import GridMap, load_map
from astar_planner.ros.messages import poses_from
from astar_planner.ros.topics import BEST_EFFORT, LATCHED, RELIABLE
from astar_planner.service.parameters import PARAMETERS
from astar_planner.simulation.client import stamped
from astar_planner.simulation.sandbox import simulator


def test_get_plan_answers_and_publishes(ros):
    path = ros.client.plan(START, GOAL)
    poses, report = poses_from(path), ros.report_on(path)
    assert_clear(obstacle_shape(DIVIDED), poses, 0.22)
    assert poses[[0, -1]] == pytest.approx(np.array([START, GOAL]))
    assert {path.header.frame_id, *(pose.header.frame_id for pose in path.poses)} == {"map"}
    assert path.header.stamp.sec > 0
    assert path.poses[-1].header.stamp.sec == 0
    assert report["code"] == "OK"
    assert int(report["expansions"]) > 0
    assert float(report["time"]) > 0
    gap = distance_to(obstacle_shape(DIVIDED), poses) - 0.22
    assert float(report["clearance"]) == pytest.approx(gap, abs=1e-4)
    late = ros.client.listen(Path, "plan")
    ros.wait(lambda: late)
    assert late == [path]


def test_the_costmap_is_in_nav2s_scale(bare):
    occupancy = np.zeros((60, 60), np.int8)
    occupancy[30, [0, 59]] = 100, -1
    costmaps = bare.client.listen(OccupancyGrid, "astar_planner/costmap")
    bare.client.publish_map(GridMap(occupancy, 0.05, (1, 2, 0.5)))
    bare.wait(lambda: costmaps)
    row, origin = list(costmaps[0].data[30 * 60 : 31 * 60]), costmaps[0].info.origin
    assert row[:5] == [100, 99, 99, 99, 99]
    assert row[15] == 0
    assert row[-1] == -1
    assert 98 >= row[5] > row[10] > row[14] >= 1
    assert origin.position.y == 2
    assert origin.orientation.z == pytest.approx(math.sin(0.25))


@pytest.mark.parametrize(
    ("qos", "matches"),
    [(LATCHED, 3), (RELIABLE, 2), (BEST_EFFORT, 1)],
    ids=["latched", "volatile", "best effort"],
)
def test_maps_arrive_from_any_kind_of_publisher(bare, qos, matches):
    publisher = bare.publisher(OccupancyGrid, "map", qos, matches)
    for grid, code in (
        (DIVIDED, "OK"),
        (room(6, 4, (3, 0, 3.2, 4)), "NO_VALID_PATH"),
        (DIVIDED, "OK"),
    ):
        bare.repeat(
            lambda g=grid: publisher.publish(message_of(g)),
            lambda c=code: bare.ask()[1]["code"] == c,
        )
    assert "incompatible" not in bare.log()


def test_the_last_of_a_burst_of_large_maps_is_the_one_planned_on(bare):
    costmaps = bare.client.listen(OccupancyGrid, "astar_planner/costmap")
    publisher = bare.publisher(OccupancyGrid, "map", LATCHED, 3)
    for width in range(50, 61):
        publisher.publish(message_of(room(width, 50)))
    bare.wait(lambda: costmaps and costmaps[-1].info.width == 1200)
    assert [bare.ask(goal=(59.5, 1))[1]["code"] for _ in range(5)] == ["OK"] * 5


def test_a_request_before_any_map_names_the_resolved_topic(bare):
    poses, report = bare.ask()
    assert len(poses) == 0
    assert report["code"] == "NO_MAP"
    assert f"no map has arrived on {bare.node.get_namespace()}/map" in report["message"]


def test_bad_requests_get_an_empty_plan_and_a_logged_reason(ros):
    plans = ros.client.listen(Path, "plan")
    for request, code, words in [
        ({"goal": stamped(GOAL, "odom")}, "TF_ERROR", "goal is in the frame 'odom'"),
        ({"start": stamped(START, "base_link")}, "TF_ERROR", "start is in the frame 'base_link'"),
        ({"goal": stamped(GOAL, "")}, "TF_ERROR", "goal is in the frame ''"),
        ({"start": PoseStamped()}, "TF_ERROR", "pose is unknown"),
        ({"goal": (math.nan, 1)}, "INVALID_REQUEST", "not (nan, 1.0"),
        ({"start": (1, 1, math.nan)}, "INVALID_REQUEST", "not (1.0, 1.0, nan)"),
        ({"tolerance": math.nan}, "INVALID_REQUEST", "tolerance must be"),
        ({"goal": (3.1, 1)}, "GOAL_OCCUPIED", "the robot needs 0.22 m"),
        ({"goal": (7, 1)}, "GOAL_OUTSIDE_MAP", "x 0.00 to 6.00"),
    ]:
        poses, report = ros.ask(**request)
        assert len(poses) == 0
        assert report["code"] == code
        assert words in report["message"]
        ros.wait(lambda words=words: words in ros.log())
    ros.wait(lambda: plans and not plans[-1].poses)
    assert ros.ask(goal=stamped(GOAL, "/map"))[1]["code"] == "OK"
    assert float(ros.ask(goal=(3.15, 1), tolerance=0.5)[1]["goal_offset"]) == pytest.approx(
        0.27, abs=0.005
    )


def test_a_malformed_map_without_obstacles_is_refused_and_the_last_good_one_kept(ros):
    publisher = ros.publisher(OccupancyGrid, "map", LATCHED, 3)
    short, flat, lost, tilted, empty = (message_of(room(6, 4)) for _ in range(5))
    empty.data, empty.info.width = array.array("b"), 0
    short.data = array.array("b", [0] * 7)
    flat.info.resolution = 0.0
    lost.info.origin.position.x = math.nan
    tilted.info.origin.orientation.x = 0.5
    faults = {
        "7 values": short,
        "resolution must": flat,
        "origin must": lost,
        "tilted": tilted,
        "some cells": empty,
    }
    for words, message in faults.items():
        publisher.publish(message)
        ros.wait(lambda words=words: words in ros.log())
        assert ros.ask()[0][:, 1].max() > 2.7


def test_goal_pose_starts_from_initialpose_until_odom_is_seen(ros):
    goals = ros.publisher(PoseStamped, "goal_pose")
    initial = ros.publisher(PoseWithCovarianceStamped, "initialpose")
    odom = ros.publisher(Odometry, "odom")

    def publish(publisher, place, frame="map", age=0):
        message = publisher.msg_type(
            header=Header(frame_id=frame, stamp=ros.node.get_clock().now().to_msg())
        )
        message.header.stamp.sec -= age
        message.pose.pose = stamped(place).pose
        publisher.publish(message)

    def reported(words):
        return ros.reports and words in ros.reports[-1].status[0].message

    def late_plan():
        plans = ros.client.listen(Path, "plan")
        ros.wait(lambda: plans)
        return poses_from(plans[-1])[[0, -1]]

    ros.repeat(
        lambda: publish(initial, START) or goals.publish(stamped(GOAL)), lambda: reported("OK")
    )
    assert late_plan() == pytest.approx(np.array([START, GOAL]))
    ros.repeat(
        lambda: publish(odom, (5, 3, 1)) or goals.publish(stamped(GOAL)), lambda: reported("2.00 m")
    )
    assert late_plan() == pytest.approx(np.array([(5, 3, 1), GOAL]))

    publish(initial, START)
    for options, words in (({"age": 5}, "s old"), ({"frame": "odom"}, "frame 'odom'")):
        ros.repeat(
            lambda o=options: publish(odom, (5, 3), **o),
            lambda w=words: w in ros.ask(PoseStamped())[1]["message"],
        )


def test_parameters_change_live_and_bad_values_change_nothing(ros):
    assert ros.set("connectivity", 4).successful
    for name, value in [
        ("connectivity", 6),
        ("robot_radius", -1.0),
        ("robot_radius", "wide"),
        ("robot_radius", math.nan),
        ("robot_radius", 900),
        ("smooth", 1),
    ]:
        assert not ros.set(name, value).successful
    kept = ros.parameters(
        GetParameters, "get_parameters", names=["connectivity", "robot_radius"]
    ).values
    assert kept[0].integer_value == 4
    assert kept[1].double_value == 0.22
    assert abs(np.diff(ros.ask()[0][2:-2, :2], axis=0)).min(axis=1).max() < 1e-6

    expansions = int(ros.ask()[1]["expansions"])
    assert ros.set("heuristic_weight", 0).successful
    assert int(ros.ask()[1]["expansions"]) > expansions
    assert ros.set("robot_radius", 0.8).successful
    assert ros.ask()[1]["code"] == "NO_VALID_PATH"


def test_parameters_have_descriptors(bare):
    found = bare.parameters(DescribeParameters, "describe_parameters", names=list(PARAMETERS))
    for descriptor, setting in zip(found.descriptors, PARAMETERS.values(), strict=True):
        ranges = [*descriptor.integer_range, *descriptor.floating_point_range]
        assert descriptor.description == setting.description
        assert [r.to_value for r in ranges] == [setting.most] * (
            type(setting.default) in (int, float)
        )


def test_a_refusal_is_shown_in_markers_and_diagnostics_until_the_next_path(bare):
    markers = []
    bare.node.create_subscription(MarkerArray, "astar_planner/markers", markers.append, 1)
    bare.client.publish_first_map(room(6, 4, (3, 0, 3.05, 2.5), (3, 2.8, 3.05, 4)))
    bare.wait(lambda: bare.ask() and markers)
    report, (_, sphere, _, label) = bare.ask()[1], markers[-1].markers
    assert [float(report[key]) for key in ("x", "y", "available")] == pytest.approx(
        [3.025, 2.65, 0.3]
    )
    assert (sphere.pose.position.x, sphere.pose.position.y) == pytest.approx((3.025, 2.65))
    assert "0.30 m" in " ".join(label.text.split())
    bare.ask(goal=(2, 2))
    bare.wait(lambda: [marker.ns for marker in markers[-1].markers] == ["", "footprint"])
    assert markers[-1].markers[0].action == Marker.DELETEALL


def test_a_car_is_set_up_live_and_shown_where_it_reverses(ros):
    markers, cart = [], [[0.5, 0.25], [-0.5, 0.25], [-0.5, -0.25], [0.5, -0.25]]
    ros.node.create_subscription(MarkerArray, "astar_planner/markers", markers.append, 1)
    assert "crosses itself" in ros.set("footprint", "[[1, 1], [-1, -1], [1, -1], [-1, 1]]").reason
    for change in {
        "footprint": str(cart),
        "motion_model": "ackermann",
        "allow_reverse": True,
    }.items():
        assert ros.set(*change).successful
    assert not ros.set("connectivity", 4).successful
    assert_polygon_clear(obstacle_shape(DIVIDED), ros.ask()[0], cart)
    ros.wait(
        lambda: (
            ros.ask((1.5, 2, 0), (1, 2, 0)) and markers and len(markers[-1].markers[1].points) == 16
        )
    )
    (cusp,) = markers[-1].markers[2].points
    assert (cusp.x, cusp.y) == (1.5, 2)


def test_on_warehouse_a_greater_weight_expands_fewer_cells(bare):
    grid = load_map(shared("maps/nav2/warehouse.yaml"))
    bare.client.publish_first_map(grid)
    bare.wait(lambda: "Prepared the map" in bare.log())  # so that every weight has landmarks
    trips, totals = list(open_trips(grid, 0.22, 20, seed=0)), []
    for weight in (0, 1, 2):
        assert bare.set("heuristic_weight", weight).successful
        totals.append(sum(int(bare.ask(*trip)[1]["expansions"]) for trip in trips))
    assert totals[0] > totals[1] > totals[2]


@pytest.fixture
def simulated(bare):
    with simulator(bare.client, {}):
        yield bare


def test_explored_cells_are_shown_to_a_subscriber(ros):
    grids = []
    ros.node.create_subscription(OccupancyGrid, "astar_planner/explored", grids.append, 1)
    ros.wait(lambda: "Prepared" in ros.log())
    ros.wait(lambda: ros.ask() and grids)
    cells = np.array(grids[-1].data).reshape(80, 120)
    assert cells[19:21, 19:21].any()
    assert not cells[:50, 60:64].any()


@pytest.mark.parametrize(
    "parameters", [{"zones": str(CONFIG.parent / "maps/office_zones.geojson")}]
)
def test_zones_are_obeyed_and_shown_and_a_faulty_file_changes_nothing(ros, tmp_path):
    shown = ros.client.listen(MarkerArray, "astar_planner/zones")

    def names():
        return [marker.text for marker in shown[-1].markers if marker.text] if shown else None

    ros.wait(lambda: names() == ["Corridor", "Kitchen (cost 4)", "Stairs"])
    assert any(marker.ns == "direction" for marker in shown[-1].markers)
    file = tmp_path / "site.geojson"
    for direction, is_taken, code in ((180, False, "OK"), (3.14, True, "NO_VALID_PATH")):
        door = {"type": "Polygon", "coordinates": [[[2.8, 2], [3.4, 2], [3.4, 5], [2.8, 5]]]}
        properties = {"name": "Door", "direction": direction}
        file.write_text(json.dumps({"type": "Feature", "properties": properties, "geometry": door}))
        result = ros.set("zones", str(file))
        assert result.successful == is_taken != ("feature 1 ('Door')" in result.reason)
        report = ros.ask()[1]
        assert report["code"] == code
    assert report["cause"] == "ONE_WAY"
    assert "'Door'" in report["message"]
    ros.wait(lambda: names() == ["Door"])
    assert ros.set("zones", "").successful
    assert ros.ask()[1]["code"] == "OK"
    ros.wait(lambda: names() == [])


def test_a_refusal_carries_its_request_and_is_recorded(ros, tmp_path):
    assert ros.set("record_refusals", str(tmp_path / "records")).successful
    report = ros.ask(START, (3.1, 1.0, 0.25), tolerance=0.125)[1]
    assert (report["start"], report["goal"]) == ("(1, 1, 0.5) in 'map'", "(3.1, 1, 0.25) in 'map'")
    assert (report["tolerance"], report["map"][:14]) == ("0.125", "120 x 80 cells")
    ros.wait(lambda: "astar_planner replay" in ros.log())
    assert f"The request was from {report['start']} to {report['goal']} within 0.125" in ros.log()
    (folder,) = (tmp_path / "records").iterdir()
    assert str(folder) in ros.log()
    assert ros.ask(START, stamped(GOAL, "lost"))[1]["goal"] == "(5, 1, -2) in 'lost'"


def test_the_rviz_configuration_matches_the_nodes(simulated):
    ros = simulated
    manager = yaml.safe_load((CONFIG / "planner.rviz").read_text())["Visualization Manager"]
    types = {
        "Map": "OccupancyGrid",
        "SetGoal": "PoseStamped",
        "SetInitialPose": "PoseWithCovarianceStamped",
    }
    for section, lookup in (
        ("Displays", ros.node.get_publishers_info_by_topic),
        ("Tools", ros.node.get_subscriptions_info_by_topic),
    ):
        for item in (item for item in manager[section] if "Topic" in item):
            kind, topic = (
                item["Class"].split("/")[1],
                f"{ros.node.get_namespace()}/{item['Topic']['Value']}",
            )
            ros.wait(lambda topic=topic, lookup=lookup: lookup(topic))
            for peer in lookup(topic):
                qos = peer.qos_profile
                latched = qos.durability == DurabilityPolicy.TRANSIENT_LOCAL
                assert peer.topic_type.endswith(f"/{types.get(kind, kind)}")
                assert qos.reliability.name == item["Topic"]["Reliability Policy"].upper()
                assert item["Topic"]["Durability Policy"] == (
                    "Transient Local" if latched else "Volatile"
                )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_work_ends_the_node_cleanly(bare, number):
    bare.client.publish_first_map(room(150, 150, (75, 0, 76, 148)))
    bare.client.get_plan.call_async(GetPlan.Request(start=stamped((1, 1)), goal=stamped((149, 1))))
    bare.client.process.send_signal(number)
    assert bare.client.process.wait(30) == 0
