"""What needs packages that only a ROS installation has: tf2_ros and `ros2 launch`."""

import math
import os
import signal
import subprocess
from contextlib import closing, contextmanager

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, TransformStamped, Vector3
from nav_msgs.msg import OccupancyGrid, Odometry
from node_session import message_of
from rclpy.action import ActionClient
from scenes import room

from astar_planner.ros.client import Client, stamped
from astar_planner.ros.messages import planar
from astar_planner.ros.qos import LATCHED
from astar_planner.ros.sandbox import stay_on_loopback


def test_tf_gives_the_robots_pose_and_transforms_a_goal(ros):
    pytest.importorskip("tf2_ros")
    tf = ros.publisher(pytest.importorskip("tf2_msgs.msg").TFMessage, "tf", 100)

    def send(age):
        transforms = []
        for parent, child, pose in (
            ("map", "odom", (1.0, 1.0, math.pi / 2)),
            ("odom", "base_link", (1.0, 0.0, 0)),
        ):
            link = TransformStamped(child_frame_id=child)
            link.header.frame_id, link.header.stamp = parent, ros.node.get_clock().now().to_msg()
            link.header.stamp.sec -= age
            link.transform.translation = Vector3(x=pose[0], y=pose[1])
            link.transform.rotation = stamped(pose).pose.orientation
            transforms.append(link)
        tf.publish(tf.msg_type(transforms=transforms))

    goal = stamped((1, -4, 0), "odom")
    ros.repeat(lambda: send(5), lambda: "s old" in ros.ask(PoseStamped(), goal)[1]["message"])
    ros.repeat(lambda: send(0), lambda: len(ros.ask(PoseStamped(), goal)[0]))
    assert ros.ask(PoseStamped(), goal)[0][[0, -1]] == pytest.approx(
        np.array([(1, 2, math.pi / 2), (5, 2, math.pi / 2)])
    )
    assert ros.ask(goal=stamped((1, 1), "nowhere"))[1]["code"] == "TF_ERROR"


@contextmanager
def launched(file, namespace, *arguments):
    pytest.importorskip("ros2launch")
    stay_on_loopback()
    command = ["ros2", "launch", "astar_planner", file, *arguments]
    with subprocess.Popen(command, start_new_session=True) as launch:
        try:
            with closing(Client(launch, namespace)) as client:
                client.wait(client.get_plan.service_is_ready)
                yield client
        finally:
            os.killpg(launch.pid, signal.SIGINT)


def test_the_planners_launch_file(tmp_path):
    file = tmp_path / "wide.yaml"
    file.write_text("/**:\n  ros__parameters:\n    robot_radius: 0.6\n")
    with launched(
        "planner.launch.py", "one", "namespace:=one", f"params_file:={file}", "use_sim_time:=true"
    ) as client:
        client.publish_first_map(room(4, 4))
        path = client.plan((1, 1), (3, 3))
        assert (len(path.poses) > 2, path.header.stamp.sec) == (True, 0)
        assert not client.plan((1, 1), (3.5, 3)).poses


def test_a_missing_parameter_file_does_not_start_a_default_robot():
    pytest.importorskip("ros2launch")
    stay_on_loopback()
    command = ["ros2", "launch", "astar_planner", "planner.launch.py", "params_file:=absent.yaml"]
    output = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert ("absent.yaml" in output, "Waiting for a map" in output) == (True, False)


def test_the_demos_launch_file():
    with launched("demo.launch.py", "", "rviz:=false", "y:=1.0") as client:
        poses, goals = [], client.node.create_publisher(PoseStamped, "goal_pose", 1)
        client.node.create_subscription(
            Odometry, "odom", lambda m: poses.append(planar(m.pose.pose)), 1
        )
        client.wait(lambda: len(poses) > 10, 30)
        goals.publish(stamped((1.8, 1.0)))
        client.wait(lambda: math.dist(poses[-1][:2], (1.8, 1.0)) < 0.01, 30)


def test_nav2s_launch_file_without_nav2():
    with launched("nav2.launch.py", "", "start_nav2:=false") as client:
        costmaps = client.listen(OccupancyGrid, "astar_planner/costmap")
        publisher = client.node.create_publisher(OccupancyGrid, "global_costmap/costmap", LATCHED)
        publisher.publish(message_of(room(4, 4)))
        client.wait(lambda: costmaps, 30)
        from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose

        for action, name in (
            (ComputePathToPose, "to_pose"),
            (ComputePathThroughPoses, "through_poses"),
        ):
            ours = ActionClient(client.node, action, f"astar_planner/compute_path_{name}")
            client.wait(ours.server_is_ready, 30)
            assert not ActionClient(client.node, action, f"compute_path_{name}").server_is_ready()
