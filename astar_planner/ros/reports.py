"""What the node tells people: its log, `/diagnostics`, and markers for RViz."""

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from astar_planner.errors import PlanningError
from astar_planner.planner import Plan
from astar_planner.ros.messages import pose_message
from astar_planner.ros.qos import LATCHED, RELIABLE

_SMALLEST_MARKER_METRES = 0.3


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
        values = {
            name: getattr(plan, name)
            for name in ("length", "cost", "bound", "goal_offset", "escaped")
        }
        self._publish_status(
            header, level, "OK", message, time=seconds, expansions=plan.expanded, **values
        )
        self._publish_markers(header, None)

    def refusal(self, header: Header, error: PlanningError, seconds: float) -> None:
        """Report why there is no path, and show where."""
        self._node.get_logger().warning(str(error))
        values = {name: getattr(error, name) for name in ("cause", "available", "needed")}
        values |= dict(zip("xy", error.place or (), strict=False))
        self._publish_status(
            header, DiagnosticStatus.ERROR, error.code, error.message, time=seconds, **values
        )
        self._publish_markers(header, error)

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

    def _publish_markers(self, header: Header, error: PlanningError | None) -> None:
        if not self._markers.get_subscription_count():
            return
        markers = [Marker(header=header, action=Marker.DELETEALL)]
        if error is not None and error.place is not None:
            size = max(_SMALLEST_MARKER_METRES, error.available or 0.0)
            for shape, height, text in (
                (Marker.SPHERE, 0.0, ""),
                (Marker.TEXT_VIEW_FACING, 2 * size, error.message.split(". ")[0]),
            ):
                marker = Marker(header=header, ns="refusal", id=len(markers), type=shape, text=text)
                marker.pose = pose_message(*error.place)
                marker.pose.position.z = height
                marker.scale.x = marker.scale.y = marker.scale.z = size
                marker.color = ColorRGBA(r=0.9, g=0.1, b=0.1, a=0.8)
                markers.append(marker)
        self._markers.publish(MarkerArray(markers=markers))
