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
from oracles import assert_clear, obstacle_shape
from scenes import room

from astar_planner import GridMap
from astar_planner.ros.messages import planar
from astar_planner.ros.topics import LATCHED
from astar_planner.simulation.client import Client, stamped
from astar_planner.simulation.sandbox import stay_on_loopback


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


def test_a_keepout_mask_in_another_frame_is_placed_by_tf_and_follows_it(bare):
    pytest.importorskip("tf2_ros")
    tf = bare.publisher(pytest.importorskip("tf2_msgs.msg").TFMessage, "tf", 100)
    bare.client.publish_first_map(room(6, 4))
    assert bare.set("transform_tolerance", 1000).successful

    def put_site_at(x, tilt=0.0):
        link = TransformStamped(child_frame_id="site")
        link.header.frame_id = "map"
        link.header.stamp = bare.node.get_clock().now().to_msg()
        link.transform.translation = Vector3(x=x)
        link.transform.rotation = stamped((0, 0, math.pi / 2)).pose.orientation
        link.transform.rotation.x = tilt
        tf.publish(tf.msg_type(transforms=[link]))

    def is_answered(code):
        return lambda: bare.ask()[1]["code"] == code

    # A quarter turn makes this square cover x - 1 to x, and y 0.5 to 1.5.
    mask = GridMap([[100]], 1.0, (0.5, 0, 0))
    bare.publisher(OccupancyGrid, "keepout", LATCHED, 3).publish(message_of(mask, "site"))
    assert "'site'" in bare.answers_with("KEEPOUT_IN_DOUBT")["message"]
    bare.repeat(lambda: put_site_at(5.5), is_answered("GOAL_OCCUPIED"))
    bare.repeat(lambda: put_site_at(3.5), is_answered("OK"))
    assert_clear(obstacle_shape(room(6, 4, (2.5, 0.5, 3.5, 1.5))), bare.ask()[0], 0.22)
    bare.repeat(lambda: put_site_at(3.5, tilt=0.5), is_answered("KEEPOUT_IN_DOUBT"))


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
        assert len(path.poses) > 2
        assert path.header.stamp.sec == 0
        assert not client.plan((1, 1), (3.5, 3)).poses


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (None, "robot.yaml"),
        ("/**: {ros__parameters: {robot_raduis: 0.6}}", "the nearest is robot_radius"),
        ("amcl: {ros__parameters: {alpha1: 0.2}}", "/amcl"),
    ],
    ids=["absent", "misspelt", "another node's"],
)
def test_a_wrong_parameter_file_does_not_start_a_default_robot(tmp_path, text, named):
    pytest.importorskip("ros2launch")
    stay_on_loopback()
    file = tmp_path / "robot.yaml"
    if text:
        file.write_text(text)
    command = ["ros2", "launch", "astar_planner", "planner.launch.py", f"params_file:={file}"]
    output = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert named in output
    assert "Waiting for a map" not in output


def test_the_demos_launch_file():
    with launched("demo.launch.py", "", "rviz:=false", "y:=1.0") as client:
        poses, goals = [], client.node.create_publisher(PoseStamped, "goal_pose", 1)
        client.node.create_subscription(
            Odometry, "odom", lambda m: poses.append(planar(m.pose.pose)), 1
        )
        client.wait(lambda: len(poses) > 10, 30)
        goals.publish(stamped((1.8, 1.0)))
        client.wait(lambda: math.dist(poses[-1][:2], (1.8, 1.0)) < 0.03, 30)


def test_nav2s_launch_file_with_only_the_planner_and_the_costmap():
    pytest.importorskip("nav2_common")
    with launched("nav2.launch.py", "one", "start_nav2:=false", "namespace:=one") as client:

        def services():
            return {name for name, _ in client.node.get_service_names_and_types()}

        owed = "planner_server/change_state", "is_path_valid", "global_costmap/get_costmap"
        owed += ("global_costmap/clear_entirely_global_costmap",)
        client.wait(lambda: services() >= {f"/one/{name}" for name in owed}, 30)
