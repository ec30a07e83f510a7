"""The node in a changing world."""

import math

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid, Path
from nav_msgs.srv import GetPlan
from node_session import DIVIDED, GOAL, START, Robot, message_of
from oracles import assert_clear, obstacle_shape
from rclpy.qos import QoSProfile
from scenes import room

from astar_planner import GridMap
from astar_planner.ros.messages import poses_from
from astar_planner.ros.topics import LATCHED
from astar_planner.simulation.client import stamped

CLOSED = room(6, 4, (3, 0, 3.2, 4))


def test_a_growing_map_brings_a_goal_into_reach(ros):
    robot = Robot(ros, goal=(8, 1, 0))
    ros.wait(lambda: ros.reports and "GOAL_OUTSIDE_MAP" in ros.reports[-1].status[0].message)
    grown = GridMap(np.pad(DIVIDED.occupancy, ((20, 0), (20, 80))), 0.05, (-1, -1, 0))
    ros.client.publish_map(grown)
    poses = robot.path(len)
    assert poses[[0, -1]] == pytest.approx(np.array([START, (8, 1, 0)]))
    assert_clear(obstacle_shape(grown), poses, 0.22)


def test_patches_reroute_close_and_reopen_the_way(ros, send_patch):
    send_patch.connect()
    robot = Robot(ros)
    assert robot.path(len)[:, 1].max() > 2.7
    send_patch(60, 50, np.full((30, 4), 100))
    robot.path(lambda poses: not len(poses))
    send_patch(60, 5, np.zeros((30, 4), int))
    assert_clear(
        obstacle_shape(room(6, 4, (3, 0, 3.2, 0.25), (3, 1.75, 3.2, 4))), robot.path(len), 0.22
    )


def test_a_keepout_zone_moves_the_path_and_outlasts_a_new_map(ros):
    robot = Robot(ros)
    assert robot.path(len)[:, 1].max() < 3.3
    mask = GridMap([[100]], 0.7, (2.8, 2.5, 0))
    masks = ros.publisher(OccupancyGrid, "keepout", LATCHED)
    masks.publish(message_of(mask))
    assert_clear(
        obstacle_shape(room(6, 4, (2.8, 2.5, 3.5, 3.2))),
        robot.path(lambda p: p[:, 1].max() > 3.4),
        0.22,
    )
    ros.client.publish_map(room(7, 4, (3, 0, 3.2, 2.5), (3, 3.2, 3.2, 4)))
    robot.path(lambda poses: not len(poses))


def test_straying_replans_a_service_call_leaves_the_goal_alone_and_arrival_ends_it(ros):
    robot = Robot(ros)
    robot.path(len)
    ros.ask((1, 3), (2, 3))
    robot.pose = (0.5, 3.5, 0.0)
    assert robot.path(lambda poses: poses[0, 1] > 3.4)[-1] == pytest.approx(GOAL)
    robot.pose = GOAL
    ros.wait(lambda: "Arrived" in ros.log())
    robot.pose = START
    ros.ask((1, 3), (5, 3))
    ros.client.publish_map(CLOSED)
    robot.path(lambda poses: not len(poses))
    assert "blocks the last path" in ros.log()
    assert "NO_VALID_PATH" not in ros.log()


def test_no_patch_is_lost_to_a_burst_a_duplicate_or_a_slow_map(bare, send_patch):
    costmaps = bare.client.listen(OccupancyGrid, "astar_planner/costmap")
    maps = bare.publisher(OccupancyGrid, "map", LATCHED, 3)

    def send_map(second, marked):
        message = message_of(room(40, 40, (0, marked, 0.05, marked + 0.05)))
        message.header.stamp.sec = second
        maps.publish(message)

    def shows(marked, patched):
        expected = [*range(patched.start, patched.stop), marked * 20 * 800]
        bare.wait(
            lambda: (
                costmaps and np.flatnonzero(np.array(costmaps[-1].data) == 100).tolist() == expected
            )
        )

    send_map(1, 1)
    send_patch.connect()
    for second in range(2, 12):
        send_map(second, second)
    for x in range(100):
        send_patch(x, 0, np.full((1, 1), 100), 12)
    shows(11, range(100))
    send_map(11, 11)
    send_patch(100, 0, np.full((1, 1), 100))
    shows(11, range(101))
    send_patch(200, 0, np.full((1, 1), 100), 21)
    send_patch(101, 0, np.full((1, 1), 100), 19)
    send_map(20, 20)
    shows(20, range(200, 201))
    send_map(3, 3)
    shows(3, range(0))


def test_the_active_goal_is_not_carried_into_a_map_of_another_frame(ros):
    robot = Robot(ros)
    robot.path(len)
    robot.frame = "upstairs"
    ros.publisher(OccupancyGrid, "map", LATCHED, 3).publish(message_of(DIVIDED, "upstairs"))
    ros.wait(lambda: "the goal is in the frame 'map'" in ros.log())
    robot.path(lambda poses: not len(poses))
    assert not any(path.poses for path in robot.paths if path.header.frame_id == "upstairs")


def test_a_refused_goal_is_tried_again_once_the_pose_or_the_settings_are_mended(ros):
    robot = Robot(ros, goal=(2.9, 1, 0), pose=(math.nan, 1, 0))
    ros.wait(lambda: "TF_ERROR" in ros.log())
    robot.pose = START
    ros.wait(lambda: "GOAL_OCCUPIED" in ros.log())
    assert ros.set("tolerance", 1).successful
    assert robot.path(len)[-1, 0] == pytest.approx(2.78, abs=0.01)


@pytest.mark.parametrize("parameters", [{"inflation_radius": 70}])
def test_a_map_refused_for_a_setting_is_taken_once_that_is_mended(bare):
    bare.client.publish_map(DIVIDED)
    bare.wait(lambda: "Refused a map" in bare.log())
    assert "inflation_radius, 70 m" in bare.ask()[1]["message"]
    assert bare.set("inflation_radius", 0.7).successful
    assert bare.ask()[1]["code"] == "OK"


def test_answers_reach_plan_in_the_order_of_their_requests(bare):
    bare.client.publish_first_map(room(12, 12))
    ends, deep = [], QoSProfile(depth=1000)
    bare.node.create_subscription(Path, "plan", lambda p: ends.append(poses_from(p)[-1, 0]), deep)
    caller = bare.node.create_client(GetPlan, "get_plan", qos_profile=deep)
    first = GetPlan.Request(start=stamped((1, 1)), goal=stamped((1.01, 1)))
    bare.repeat(lambda: bare.client.call(caller, first) and None, lambda: ends)
    for burst in 1.1 + np.arange(2400).reshape(-1, 30) / 1e4:
        for x in burst:
            caller.call_async(GetPlan.Request(start=first.start, goal=stamped((x, 1))))
        bare.wait(lambda last=burst[-1]: last in ends)
    assert ends == sorted(ends)
