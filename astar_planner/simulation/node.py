"""A small 2-D simulator: one robot that follows `plan` on a known map."""

import math
import time
from dataclasses import replace
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped, Vector3
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.time import Time
from rosgraph_msgs.msg import Clock as ClockMessage
from std_msgs.msg import Header, UInt32
from visualization_msgs.msg import MarkerArray

from astar_planner.config import SETTINGS, Setting
from astar_planner.core.footprint_text import parse_points
from astar_planner.core.geometry import distances_to
from astar_planner.core.grid_map import GridMap
from astar_planner.core.units import Floats, MapPose
from astar_planner.maps import load_map
from astar_planner.maps.office import office
from astar_planner.ros.arguments import RosArguments
from astar_planner.ros.markers import robot_markers
from astar_planner.ros.messages import frame_of, pose_message, poses_from, with_yaw
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.serialised import grid_bytes
from astar_planner.ros.topics import LATCHED, RELIABLE
from astar_planner.simulation.drift import MOST_SEED
from astar_planner.simulation.erring_robot import ErringRobot
from astar_planner.simulation.follower import Follower
from astar_planner.simulation.truth import Truth

PARAMETERS = {
    **SETTINGS,
    "map": Setting("", "A map file; if empty, a built-in office"),
    "x": Setting(1.2, "Where the robot starts, in metres", least=-1e7, most=1e7),
    "y": Setting(1.2, "Likewise", least=-1e7, most=1e7),
    "yaw": Setting(0.0, "Likewise, in radians", least=-7, most=7),
    "hidden_obstacles": Setting("", "Centres, [[x, y], ...], of boxes that show only from nearby"),
    "sensor_range": Setting(0.0, "Metres within which the map becomes known; 0 if it all is"),
    "errors": Setting(
        default=False, description="Whether the robot has inertia, and a pose estimate that drifts"
    ),
    "seed": Setting(0, "Draws the drift", most=MOST_SEED, step=1),
    "fast": Setting(
        default=False, description="Whether to drive as fast as the computer can, not in real time"
    ),
}

_TICK_SECONDS = 0.05
_FAST_TICKS = 4
_FAST_PERIOD = 0.001
# On seeing something new the robot waits this long, in real time, for a new path.
_THINKING_SECONDS = 3.0


class SimulatorNode(Node):  # type: ignore[misc]
    """Publishes `map`, `odom`, `/clock` and TF, and counts collisions of the true footprint.

    `odom` and TF give the pose that the robot believes it has.
    """

    def __init__(self, arguments: RosArguments) -> None:
        super().__init__("simulator")
        settings = Parameters(self, PARAMETERS, arguments)
        self._config = replace(settings.config, footprint_padding=0)
        self._is_fast = settings["fast"]
        grid = load_map(settings["map"]) if settings["map"] else office()
        hidden = parse_points("hidden_obstacles", settings["hidden_obstacles"])
        self._truth = Truth(grid, hidden, self._config, settings["sensor_range"])
        self._settings = settings
        self._robot = self._robot_at((settings["x"], settings["y"], settings["yaw"]))
        self._truth.reveal_near(self._robot.pose)
        self._path: Floats = np.empty((0, 3))
        self._nanoseconds = 10**9
        self._last_tick = 0.0
        self._wait_until = 0.0
        self._has_news = False
        self._collisions = 0
        self._is_touching = False
        self._map = self.create_publisher(OccupancyGrid, "map", LATCHED)
        self._odom = self.create_publisher(Odometry, "odom", RELIABLE)
        self._time = self.create_publisher(ClockMessage, "/clock", RELIABLE)
        self._outline = self.create_publisher(MarkerArray, "~/robot", RELIABLE)
        self._collision_count = self.create_publisher(UInt32, "~/collisions", LATCHED)
        self._collision_count.publish(UInt32(data=0))
        self._tf: Any = None
        try:
            from tf2_ros import TransformBroadcaster
        except ImportError:
            self.get_logger().info("tf2_ros is not installed, so only odom gives the robot's pose")
        else:
            self._tf = TransformBroadcaster(self)
        self._publish_map(self._truth.known)
        self.create_subscription(Path, "plan", self._on_plan, LATCHED)
        self.create_subscription(
            PoseWithCovarianceStamped, "initialpose", self._on_initial_pose, RELIABLE
        )
        period = _FAST_PERIOD if self._is_fast else _TICK_SECONDS
        self.create_timer(period, self._on_timer, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def close(self) -> None:
        """Stop the node."""
        self.destroy_node()

    def _robot_at(self, pose: MapPose) -> ErringRobot | Follower:
        if self._settings["errors"]:
            return ErringRobot(self._config, pose, self._settings["seed"])
        return Follower(self._config, pose)

    def _on_initial_pose(self, message: PoseWithCovarianceStamped) -> None:
        pose = with_yaw(message.pose.pose)
        if frame_of(message.header) not in ("", "map") or not all(map(math.isfinite, pose)):
            self.get_logger().warning("Ignoring a pose that is not a finite one in the frame 'map'")
        elif self._truth.collides(pose):
            self.get_logger().warning("Ignoring a pose at which the robot would not fit")
        else:
            was_driving = self._robot.is_driving
            self._robot = self._robot_at(pose)
            # If it is still near its path, the planner sends no new one.
            if was_driving and len(self._path):
                nearest = distances_to(self._path, pose).argmin()
                self._robot.follow(self._path[nearest:])

    def _on_plan(self, path: Path) -> None:
        poses = poses_from(path)
        if not (np.isfinite(poses).all() and self._robot.follow(poses)):
            self.get_logger().warning("Ignoring a path that does not begin at the robot")
            return
        self._path = poses
        if self._has_news:
            self._robot.pause()

    def _on_timer(self) -> None:
        now = time.monotonic()
        drives = self._robot.is_driving
        if self._is_fast and not drives and now - self._last_tick < _TICK_SECONDS:
            return  # while the robot stands, time passes as it really does
        self._last_tick = now
        if self._has_news and not drives:
            # Only now, so that the new path starts from where the robot has stopped.
            self._has_news = False
            self._wait_until = now + _THINKING_SECONDS
            self._publish_map(self._truth.known)
        elif not self._has_news and now >= self._wait_until:
            self._robot.resume()
        for _ in range(_FAST_TICKS if self._is_fast and drives else 1):
            self._nanoseconds += round(_TICK_SECONDS * 1e9)
            self._robot.advance(_TICK_SECONDS)
            self._look_around()
        self._publish_state()

    def _look_around(self) -> None:
        pose = self._robot.pose
        if self._truth.reveal_near(pose):
            self._has_news = True
            self._robot.pause()
        was_touching = self._is_touching
        self._is_touching = self._truth.collides(pose)
        if self._is_touching and not was_touching:
            self._collisions += 1
            self._collision_count.publish(UInt32(data=self._collisions))
            self.get_logger().error(f"Collision at ({pose[0]:.2f}, {pose[1]:.2f})")

    def _header(self) -> Header:
        return Header(frame_id="map", stamp=Time(nanoseconds=self._nanoseconds).to_msg())

    def _publish_map(self, grid: GridMap) -> None:
        self._map.publish(grid_bytes(self._header(), grid, grid.occupancy))

    def _publish_state(self) -> None:
        header = self._header()
        x, y, yaw = self._robot.believed_pose
        odometry = Odometry(header=header, child_frame_id="base_link")
        odometry.pose.pose = pose_message(x, y, math.remainder(yaw, math.tau))
        self._time.publish(ClockMessage(clock=header.stamp))
        self._odom.publish(odometry)
        if self._tf:
            stamped = TransformStamped(header=header, child_frame_id="base_link")
            stamped.transform.translation = Vector3(x=x, y=y)
            stamped.transform.rotation = odometry.pose.pose.orientation
            self._tf.sendTransform(stamped)
        if self._outline.get_subscription_count():
            self._outline.publish(robot_markers(header, self._robot.pose, self._config))
