"""What the node tells people: its log, `/diagnostics`, and markers for RViz."""

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from astar_planner.errors import PlanningError
from astar_planner.plan import Plan
from astar_planner.ros.markers import path_markers, refusal_markers
from astar_planner.ros.qos import LATCHED, RELIABLE


class Reports:
    """Reports the outcome of each request. Times are in seconds and lengths in metres."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", LATCHED)
        self._markers = node.create_publisher(MarkerArray, "~/markers", RELIABLE)

    def success(self, header: Header, plan: Plan, seconds: float) -> None:
        """Report a path, with a warning if it does not do quite what was asked."""
        message = f"a path of {plan.length:.2f} m"
        if plan.escaped:
            message += "; the robot overlaps an obstacle, so it first moves away"
        if plan.goal_offset:
            message += f"; the goal was moved by {plan.goal_offset:.2f} m"
        level = DiagnosticStatus.OK
        if plan.escaped or plan.goal_offset:
            level = DiagnosticStatus.WARN
            self._node.get_logger().warning(f"Found {message}")
        values = plan.figures()
        values["expansions"] = values.pop("expanded")
        self._publish_status(header, level, "OK", message, time=seconds, **values)
        if self._markers.get_subscription_count():
            self._markers.publish(path_markers(header, plan.poses, plan.request.config))

    def refusal(self, header: Header, error: PlanningError, seconds: float) -> None:
        """Report why there is no path, and show where."""
        self._node.get_logger().warning(str(error))
        values = {name: getattr(error, name) for name in ("cause", "available", "needed")}
        values |= dict(zip("xy", error.place or (), strict=False))
        self._publish_status(
            header, DiagnosticStatus.ERROR, error.code, error.message, time=seconds, **values
        )
        if self._markers.get_subscription_count():
            self._markers.publish(refusal_markers(header, error))

    def _publish_status(
        self, header: Header, level: bytes, code: str, message: str, **values: object
    ) -> None:
        values = {"code": code, "message": message, **values}
        status = DiagnosticStatus(
            level=level,
            name=f"{self._node.get_fully_qualified_name()}: last plan",
            message=f"{code}: {message}",
            values=[KeyValue(key=k, value=str(v)) for k, v in values.items() if v is not None],
        )
        self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))
