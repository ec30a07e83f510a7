"""Poses in the map's frame: those of requests and masks, and the robot's own."""

import math
from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped
from nav_msgs.msg import Odometry
from rclpy.clock import JumpThreshold
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.time import Time
from std_msgs.msg import Header

from astar_planner.core.units import MapEnd, MapPose
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.ros.messages import frame_of, is_tilted, nanoseconds, planar, yaw_of
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.topics import BEST_EFFORT, RELIABLE
from astar_planner.service.interface import FramedPose, StampedGrid

_LARGEST_GRID_TILT_RADIANS = 0.05


class TfFrames:
    """The service's `Frames`, by the latest transforms.

    It follows TF if tf2_ros is installed, `odom`, and `initialpose` until a robot is seen.
    """

    def __init__(self, node: Node, parameters: Parameters) -> None:
        self._clock = node.get_clock()
        self._parameters = parameters
        self._odometry: Odometry | None = None
        self._initial: PoseWithCovarianceStamped | None = None
        self._seen_in_tf = False
        odom = node.create_subscription(Odometry, "odom", self._on_odometry, BEST_EFFORT)
        initial = node.create_subscription(
            PoseWithCovarianceStamped, "initialpose", self._on_initial_pose, RELIABLE
        )
        self._odom_topic = odom.topic_name
        self._initial_topic = initial.topic_name
        self._buffer: Any = None
        try:
            import tf2_ros
        except ImportError:
            node.get_logger().info("tf2_ros is not installed, so poses must be in the map's frame")
            return
        self._buffer = tf2_ros.Buffer()
        self._lookup_error = tf2_ros.TransformException
        self._listener = tf2_ros.TransformListener(self._buffer, node)
        # After a jump back, TF would reject all that is new as older than what it has.
        back = JumpThreshold(
            min_forward=None, min_backward=Duration(nanoseconds=-1), on_clock_change=True
        )
        self._on_jump = self._clock.create_jump_callback(
            back, post_callback=lambda _: self._buffer.clear()
        )

    def robot_pose(self, map_frame: str) -> MapEnd:
        """Return where the robot is."""
        pose = self._latest_robot_pose(map_frame)
        if not all(map(math.isfinite, pose)):
            raise _tf_error(f"the robot's pose is {pose}. Check its localisation")
        return pose

    def transform_pose(self, name: str, pose: FramedPose, map_frame: str) -> MapEnd:
        """Return a pose, which an error calls `name`."""
        if pose.frame == map_frame:
            return pose.pose
        return _moved(pose.pose, self._fresh_transform(name, pose.frame, map_frame))

    def grid_origin(self, name: str, grid: StampedGrid, map_frame: str) -> MapPose:
        """Return the origin of a grid, which an error calls `name`."""
        transform = self._fresh_transform(name, grid.frame, map_frame)
        if is_tilted(transform.transform.rotation, _LARGEST_GRID_TILT_RADIANS):
            raise _tf_error(
                f"the {name} is in the frame {grid.frame!r}, which is tilted against the map's. "
                f"Give it in {map_frame!r}"
            )
        x, y, yaw = _moved(grid.grid.origin, transform)
        return x, y, yaw

    def _latest_robot_pose(self, map_frame: str) -> MapEnd:
        base = self._parameters["robot_base_frame"].lstrip("/")
        odometry = self._odometry
        if (transform := self._look_up(base, map_frame)) is not None:
            self._seen_in_tf = True
            if odometry is None or self._is_fresh(transform.header):
                self._check_transform_age(transform)
                return _moved((0.0, 0.0, 0.0), transform)
        if odometry is not None:
            self._check_age(f"pose on {self._odom_topic}", odometry.header, future_is_fine=False)
        message = odometry or (None if self._seen_in_tf else self._initial)
        if message is None:
            raise _tf_error(
                f"the robot's pose is unknown: TF has no {map_frame!r} to {base!r}, and nothing "
                f"has arrived on {self._odom_topic} or {self._initial_topic}. Publish one of them"
            )
        pose = FramedPose(planar(message.pose.pose), frame_of(message.header))
        return self.transform_pose("robot's pose", pose, map_frame)

    def _look_up(self, frame: str, map_frame: str) -> TransformStamped | None:
        if self._buffer is None:
            return None
        try:
            return self._buffer.lookup_transform(map_frame, frame, Time())
        except self._lookup_error:
            return None

    def _fresh_transform(self, name: str, frame: str, map_frame: str) -> TransformStamped:
        transform = self._look_up(frame, map_frame)
        if transform is None:
            raise _tf_error(
                f"the {name} is in the frame {frame!r}, which cannot be transformed to the map's. "
                f"Give it in {map_frame!r}, or check TF"
            )
        self._check_transform_age(transform)
        return transform

    def _check_transform_age(self, transform: TransformStamped) -> None:
        # Localisers date their transforms ahead on purpose.
        what = f"transform of {transform.child_frame_id!r}"
        self._check_age(what, transform.header, future_is_fine=True)

    def _age(self, header: Header) -> float:
        """Return seconds. A static transform has no stamp, and no age."""
        stamp = nanoseconds(header)
        return float(self._clock.now().nanoseconds - stamp) / 1e9 if stamp else 0.0

    def _is_fresh(self, header: Header) -> bool:
        return bool(self._age(header) <= self._parameters["transform_tolerance"])

    def _check_age(self, what: str, header: Header, *, future_is_fine: bool) -> None:
        age = self._age(header)
        tolerance = self._parameters["transform_tolerance"]
        if (age if future_is_fine else abs(age)) > tolerance:
            raise _tf_error(
                f"the last {what} is {abs(age):.2f} s {'old' if age > 0 else 'in the future'}; "
                f"transform_tolerance is {tolerance:g} s. Check its publisher, and use_sim_time"
            )

    def _on_odometry(self, message: Odometry) -> None:
        if not nanoseconds(message.header):
            message.header.stamp = self._clock.now().to_msg()
        self._odometry = message

    def _on_initial_pose(self, message: PoseWithCovarianceStamped) -> None:
        self._initial = message


def _tf_error(message: str) -> PlanningError:
    return PlanningError(ErrorCode.TF_ERROR, message)


def _moved(pose: MapEnd, stamped: TransformStamped) -> MapEnd:
    """Return a pose of a transform's child frame in its parent's. A free yaw stays free."""
    shift = stamped.transform.translation
    turn = yaw_of(stamped.transform.rotation)
    x, y = pose[:2]
    place = (
        shift.x + math.cos(turn) * x - math.sin(turn) * y,
        shift.y + math.sin(turn) * x + math.cos(turn) * y,
    )
    return (*place, pose[2] + turn) if len(pose) == 3 else place
