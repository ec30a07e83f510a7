"""Poses in the map's frame: those of requests, and the robot's own."""

from geometry_msgs.msg import Pose, PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.time import Time
from std_msgs.msg import Header

from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.ros.messages import frame_of, planar
from astar_planner.ros.qos import BEST_EFFORT, RELIABLE


def in_map_frame(name: str, header: Header, pose: Pose, map_frame: str) -> tuple[float, ...]:
    """Return a pose as (x, y) or (x, y, yaw), or raise TF_ERROR if it is in another frame."""
    if frame_of(header) != map_frame:
        raise PlanningError(
            ErrorCode.TF_ERROR,
            f"the {name} is in the frame {header.frame_id!r}, which cannot be transformed to "
            f"the map's. Give it in {map_frame!r}",
        )
    return planar(pose)


class RobotPose:
    """Follows `odom`, and `initialpose` until a robot has been seen."""

    def __init__(self, node: Node) -> None:
        self._clock = node.get_clock()
        self._odometry: Odometry | None = None
        self._initial: PoseWithCovarianceStamped | None = None
        odom = node.create_subscription(Odometry, "odom", self._on_odometry, BEST_EFFORT)
        initial = node.create_subscription(
            PoseWithCovarianceStamped, "initialpose", self._on_initial_pose, RELIABLE
        )
        self._odom_topic, self._initial_topic = odom.topic_name, initial.topic_name

    def get(self, map_frame: str, greatest_age: float) -> tuple[float, ...]:
        """Return the robot's pose, or raise TF_ERROR if none is within `greatest_age` seconds."""
        message = self._odometry or self._initial
        if message is None:
            raise PlanningError(
                ErrorCode.TF_ERROR,
                f"the robot's pose is unknown: nothing has arrived on {self._odom_topic} or "
                f"{self._initial_topic}. Publish one, or give get_plan a start with a frame",
            )
        if self._odometry is not None:
            stamp = Time.from_msg(message.header.stamp)
            age = (self._clock.now().nanoseconds - stamp.nanoseconds) / 1e9
            if abs(age) > greatest_age:
                raise PlanningError(
                    ErrorCode.TF_ERROR,
                    f"the last pose on {self._odom_topic} is {abs(age):.2f} s "
                    f"{'old' if age > 0 else 'in the future'}; transform_tolerance is "
                    f"{greatest_age:g} s. Check its publisher, and use_sim_time",
                )
        return in_map_frame("robot's pose", message.header, message.pose.pose, map_frame)

    def _on_odometry(self, message: Odometry) -> None:
        if not (message.header.stamp.sec or message.header.stamp.nanosec):
            message.header.stamp = self._clock.now().to_msg()
        self._odometry = message

    def _on_initial_pose(self, message: PoseWithCovarianceStamped) -> None:
        self._initial = message
