"""The simulator, the demo, and the planner on simulated time."""

import math
import re
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from node_session import CONFIG, GOAL, START
from oracles import shared
from PIL import Image
from rosgraph_msgs.msg import Clock
from scenes import room
from std_msgs.msg import Header, UInt32

from astar_planner import Planner, PlannerConfig
from astar_planner.maps.map_server import write_map_server
from astar_planner.ros.messages import grid_from, planar
from astar_planner.ros.serialised import path_bytes
from astar_planner.ros.topics import LATCHED
from astar_planner.service.settings_file import read_parameter_file
from astar_planner.simulation.client import stamped
from astar_planner.simulation.drivetrain import SPEED, TURN_RATE
from astar_planner.simulation.follower import Follower
from astar_planner.simulation.sandbox import planner_sandbox, simulator

CART = [(0.5, 0.25), (-0.5, 0.25), (-0.5, -0.25), (0.5, -0.25)]


@pytest.mark.parametrize("footprint", ["", CART], ids=["round", "cart"])
@pytest.mark.parametrize("model", ["differential", "omni", "ackermann"])
def test_the_follower_tracks_its_path_within_its_limits(model, footprint):
    config = PlannerConfig(footprint=footprint, motion_model=model, allow_reverse=True)
    path = Planner(room(8, 5, (4, 0, 4.2, 3)), config).plan((1, 1, -2), (7, 0.7, 1.5)).poses
    robot, trail = Follower(config, (1, 1, -2)), [(1, 1, -2)]
    assert not robot.follow(path[-30:])
    assert robot.follow(path)
    while robot.is_driving and len(trail) < 20_000:
        robot.advance(0.01)
        trail.append(robot.pose)
    dx, dy, turn = np.diff(trail, axis=0).T
    assert np.hypot(dx, dy).max() <= SPEED * 0.01 + 1e-9
    assert abs(turn).max() <= TURN_RATE * 0.01 + 1e-9
    assert max(np.hypot(*(np.array(trail)[:, :2] - pose[:2]).T).min() for pose in path) < 0.01
    assert math.cos(robot.pose[2] - 1.5) > math.cos(0.02)
    if model != "omni":
        assert abs(dy * np.cos(trail)[1:, 2] - dx * np.sin(trail)[1:, 2]).max() < 1e-4
    if model == "ackermann":
        assert abs(turn).max() <= 1.01 * SPEED * 0.01 / config.minimum_turning_radius


def watch(client):
    poses = []
    client.node.create_subscription(
        Odometry, "odom", lambda m: poses.append(planar(m.pose.pose)), 1
    )
    return poses


def test_the_simulator_reports_a_collision_and_stops_on_an_empty_path(bare):
    poses, collisions = watch(bare.client), bare.client.listen(UInt32, "simulator/collisions")
    paths = bare.node.create_publisher(Path, "plan", LATCHED)
    with simulator(bare.client, {"x": 1.0, "y": 2.3, "fast": True}):
        paths.publish(
            path_bytes(Header(frame_id="map"), np.linspace((1, 2.3, 0), (1000, 2.3, 0), 2))
        )
        bare.wait(lambda: poses and collisions and collisions[-1].data)
        paths.publish(Path())
        bare.wait(lambda: len(poses) > 5 and poses[-1] == poses[-5])
    assert 1.9 < poses[-1][0] < 999


@pytest.mark.parametrize("allow_unknown", [True, False])
def test_a_robot_on_a_growing_map_reaches_a_goal_that_began_outside_it(tmp_path, allow_unknown):
    world = room(20, 8, (6, 0, 6.2, 5), (11, 3, 11.2, 8))
    write_map_server(tmp_path / "world.yaml", world)
    settings = read_parameter_file(CONFIG / "exploring.yaml") | {"allow_unknown": allow_unknown}
    start = {"map": str(tmp_path / "world.yaml"), "x": 1.0, "y": 4.0, "sensor_range": 4.0}
    clock = {"use_sim_time": True, "transform_tolerance": 1000.0}
    goal = 15.5, 4
    with planner_sandbox(parameters=settings | clock) as client:
        maps = client.listen(OccupancyGrid, "map")
        costmaps = client.listen(OccupancyGrid, "astar_planner/costmap")
        collisions = client.listen(UInt32, "simulator/collisions")
        goals = client.node.create_publisher(PoseStamped, "goal_pose", LATCHED)
        poses = watch(client)
        with simulator(client, settings | start | {"fast": True}):
            client.wait(lambda: maps and costmaps and poses and collisions)
            assert goal[0] - grid_from(maps[-1]).extent[2] > 10
            paths = client.listen(Path, "plan")
            client.wait(lambda: paths or goals.publish(stamped(goal)))
            client.wait(lambda: math.dist(poses[-1][:2], goal) < 0.05, 60)
            assert len(maps) > 5
            assert collisions[-1].data == 0


def test_a_pose_estimate_moves_the_robot_unless_it_would_not_fit(bare):
    poses = watch(bare.client)
    estimates = bare.publisher(PoseWithCovarianceStamped, "initialpose")

    def estimate(pose):
        message = PoseWithCovarianceStamped(header=Header(frame_id="map"))
        message.pose.pose = stamped(pose).pose
        estimates.publish(message)

    with simulator(bare.client, {}):
        bare.repeat(lambda: estimate((6, 5, 1)), lambda: poses and poses[-1][0] == 6)
        estimate((3, 2.3, 0))  # on a desk
        poses.clear()
        bare.wait(lambda: len(poses) > 10)
    assert poses[-1] == pytest.approx((6, 5, 1))


def test_two_robots_in_two_namespaces_do_not_cross():
    with ExitStack() as stack:
        robots = []
        for start, goal in (((1.2, 1.2), (4.0, 1.2)), ((6.0, 5.0), (2.0, 5.0))):
            client = stack.enter_context(planner_sandbox(parameters={"use_sim_time": True}))
            stack.enter_context(simulator(client, {"x": start[0], "y": start[1], "fast": True}))
            goals = client.node.create_publisher(PoseStamped, "goal_pose", 1)
            robots.append((client, goals, watch(client), client.listen(Path, "plan"), goal))
        for client, goals, poses, plans, goal in robots:
            client.wait(lambda g=goals, p=poses: p and g.get_subscription_count())
            assert not plans
            goals.publish(stamped(goal))
            client.wait(lambda p=poses, g=goal: math.dist(p[-1][:2], g) < 0.01, 60)
        client, _, poses, _, goal = robots[0]
        seen = len(poses)
        client.wait(lambda: len(poses) > seen + 2)
        assert poses[-1][:2] == pytest.approx(goal, abs=0.01)


@pytest.mark.parametrize("parameters", [{"use_sim_time": True}])
def test_a_paused_clock_and_one_that_jumps_back(ros):
    clock, odom = ros.publisher(Clock, "clock"), ros.publisher(Odometry, "odom")

    def answers(now, seen, code):
        message = Odometry(header=Header(frame_id="map"))
        message.header.stamp.sec, message.pose.pose = seen, stamped(START).pose
        time = Clock()
        time.clock.sec = now

        def is_answered():
            report = ros.ask(PoseStamped(), GOAL)[1]
            return (report["code"], ros.reports[-1].header.stamp.sec) == (code, now)

        ros.repeat(lambda: clock.publish(time) or odom.publish(message), is_answered)

    answers(100, 100, "OK")
    answers(102, 100, "TF_ERROR")
    answers(5, 100, "TF_ERROR")
    answers(6, 6, "OK")
    goals, plans = ros.publisher(PoseStamped, "goal_pose"), ros.client.listen(Path, "plan")
    ros.repeat(
        lambda: goals.publish(stamped((5, 3))),
        lambda: plans and plans[-1].poses[-1].pose.position.y == 3,
    )
    ros.client.publish_map(room(6, 4))
    ros.wait(lambda: plans[-1].poses and len(plans[-1].poses) < 92)


def demo(tmp_path, *arguments):
    command = [sys.executable, "-c", "from astar_planner.cli.main import main; main()", "demo"]
    return subprocess.run(
        [*command, *map(str, arguments)], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )


def test_the_demo_drives_round_a_hidden_obstacle(tmp_path):
    result = demo(tmp_path, "--obstacle")
    assert result.returncode == 0, result.stderr
    assert "paths\nGoal 2" in result.stdout
    assert "Reached 5 of 5 goals, with 0 collisions" in result.stdout
    with Image.open(tmp_path / "demo.gif") as animation:
        assert animation.n_frames > 20


def test_the_demos_in_the_documentation_run(tmp_path):
    root = CONFIG.parent
    for folder in ("maps", "config"):
        (tmp_path / folder).symlink_to(root / folder)
    text = "".join(page.read_text() for page in root.glob("docs/*.md"))
    commands = re.findall(r"^astar_planner demo(.*)$", text, re.MULTILINE)
    assert any("--zones" in command for command in commands)
    for command in commands:
        result = demo(tmp_path, *command.split())
        assert result.returncode == 0, result.stderr
        with Image.open(tmp_path / "demo.gif") as animation:
            red, green, blue = np.asarray(animation.convert("RGB"), int).T
        assert ((red > green + 40) & (blue > red + 40)).any() == ("--zones" in command)


def test_the_demo_without_errors(tmp_path):
    result = demo(tmp_path, "--no-errors", "--obstacle", "--goals", 1)
    assert "Reached 1 of 1 goals, with 0 collisions" in result.stdout


@pytest.mark.parametrize("preset", ["cart", "car"])
def test_the_demo_drives_each_shape_on_depot(tmp_path, preset):
    result = demo(
        tmp_path,
        "--map",
        shared("maps/nav2/depot.yaml"),
        "--params-file",
        CONFIG / f"{preset}.yaml",
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("preset", ["cart", "car"])
def test_the_demo_takes_a_long_robot_through_the_offices_doors(tmp_path, preset):
    result = demo(tmp_path, "--params-file", CONFIG / f"{preset}.yaml", "--obstacle", "--goals", 3)
    assert result.returncode == 0, result.stderr
    assert float(result.stdout.split("reached after ")[1].split()[0]) > 6


def test_the_demo_fails_on_a_refusal(tmp_path):
    (tmp_path / "hasty.yaml").write_text(
        "/**:\n  ros__parameters:\n    max_planning_time: 1.0e-7\n"
    )
    result = demo(tmp_path, "--params-file", "hasty.yaml", "--goals", 1)
    assert result.returncode == 1
    assert "was missed: TIMEOUT" in result.stderr


def test_the_demo_stops_on_a_misspelt_parameter(tmp_path):
    (tmp_path / "slip.yaml").write_text("/**:\n  ros__parameters:\n    robot_raduis: 0.6\n")
    result = demo(tmp_path, "--params-file", "slip.yaml", "--goals", 1)
    assert result.returncode == 1
    assert "the nearest is robot_radius" in result.stderr
