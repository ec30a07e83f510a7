"""Poses in the map's frame: those of requests, and the robot's own."""

import math
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Pose, PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.clock import JumpThreshold
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.time import Time
from std_msgs.msg import Header

from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.plan import End
from astar_planner.ros.messages import frame_of, nanoseconds, planar, with_yaw
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.qos import BEST_EFFORT, RELIABLE

Locate = Callable[[str, PoseStamped | None], End]
"""Puts a named pose, or for None the robot's own, into the map's frame."""


class Frames:
    """Follows TF if tf2_ros is installed, `odom`, and `initialpose` until a robot is seen.

    Its methods return (x, y) or (x, y, yaw) in `map_frame`, or raise TF_ERROR.
    """

    def __init__(self, node: Node, settings: Parameters) -> None:
        self._clock, self._settings = node.get_clock(), settings
        self._odometry: Odometry | None = None
        self._initial: PoseWithCovarianceStamped | None = None
        self._seen_in_tf = False
        odom = node.create_subscription(Odometry, "odom", self._on_odometry, BEST_EFFORT)
        initial = node.create_subscription(
            PoseWithCovarianceStamped, "initialpose", self._on_initial_pose, RELIABLE
        )
        self._odom_topic, self._initial_topic = odom.topic_name, initial.topic_name
        self._buffer: Any = None
        try:
            import tf2_ros
        except ImportError:
            node.get_logger().info("tf2_ros is not installed, so poses must be in the map's frame")
            return
        self._buffer, self._lookup_error = tf2_ros.Buffer(), tf2_ros.TransformException
        self._listener = tf2_ros.TransformListener(self._buffer, node)
        # After a jump back, TF would reject all that is new as older than what it has.
        back = JumpThreshold(
            min_forward=None, min_backward=Duration(nanoseconds=-1), on_clock_change=True
        )
        self._on_jump = self._clock.create_jump_callback(
            back, post_callback=lambda _: self._buffer.clear()
        )

    def in_map_frame(self, name: str, header: Header, pose: Pose, map_frame: str) -> End:
        """Return a pose, by the latest transform."""
        x, y, *yaw = place = planar(pose)
        if frame_of(header) == map_frame:
            return place
        transform = self._transform(frame_of(header), map_frame)
        if transform is None:
            raise PlanningError(
                ErrorCode.TF_ERROR,
                f"the {name} is in the frame {header.frame_id!r}, which cannot be transformed to "
                f"the map's. Give it in {map_frame!r}, or check TF",
            )
        dx, dy, turn = self._if_fresh(transform)
        cos, sin = math.cos(turn), math.sin(turn)
        return dx + cos * x - sin * y, dy + sin * x + cos * y, *(own + turn for own in yaw)

    def robot(self, map_frame: str) -> End:
        """Return the robot's pose."""
        pose = self._latest_robot(map_frame)
        if not all(map(math.isfinite, pose)):
            raise PlanningError(
                ErrorCode.TF_ERROR, f"the robot's pose is {pose}. Check its localisation"
            )
        return pose

    def _latest_robot(self, map_frame: str) -> End:
        base, odometry = self._settings["robot_base_frame"].lstrip("/"), self._odometry
        if (transform := self._transform(base, map_frame)) is not None:
            self._seen_in_tf = True
            if odometry is None or self._is_fresh(transform.header):
                return self._if_fresh(transform)
        if odometry is not None:
            self._check_age(f"pose on {self._odom_topic}", odometry.header, future_is_fine=False)
        message = odometry or (None if self._seen_in_tf else self._initial)
        if message is None:
            raise PlanningError(
                ErrorCode.TF_ERROR,
                f"the robot's pose is unknown: TF has no {map_frame!r} to {base!r}, and nothing "
                f"has arrived on {self._odom_topic} or {self._initial_topic}. Publish one of them",
            )
        return self.in_map_frame("robot's pose", message.header, message.pose.pose, map_frame)

    def _transform(self, frame: str, map_frame: str) -> Any:
        if self._buffer is None:
            return None
        try:
            return self._buffer.lookup_transform(map_frame, frame, Time())
        except self._lookup_error:
            return None

    def _if_fresh(self, stamped: Any) -> End:
        # Localisers date their transforms ahead on purpose.
        self._check_age(
            f"transform of {stamped.child_frame_id!r}", stamped.header, future_is_fine=True
        )
        shift = stamped.transform.translation
        return shift.x, shift.y, with_yaw(Pose(orientation=stamped.transform.rotation))[2]

    def _age(self, header: Header) -> float:
        """Return seconds. A static transform has no stamp, and no age."""
        stamp = nanoseconds(header)
        return float(self._clock.now().nanoseconds - stamp) / 1e9 if stamp else 0.0

    def _is_fresh(self, header: Header) -> bool:
        return bool(self._age(header) <= self._settings["transform_tolerance"])

    def _check_age(self, what: str, header: Header, future_is_fine: bool) -> None:
        age, tolerance = self._age(header), self._settings["transform_tolerance"]
        if (age if future_is_fine else abs(age)) > tolerance:
            raise PlanningError(
                ErrorCode.TF_ERROR,
                f"the last {what} is {abs(age):.2f} s {'old' if age > 0 else 'in the future'}; "
                f"transform_tolerance is {tolerance:g} s. Check its publisher, and use_sim_time",
            )

    def _on_odometry(self, message: Odometry) -> None:
        if not nanoseconds(message.header):
            message.header.stamp = self._clock.now().to_msg()
        self._odometry = message

    def _on_initial_pose(self, message: PoseWithCovarianceStamped) -> None:
        self._initial = message
