"""Following the robot's shape when Nav2's global costmap is given another, as after a pick-up."""

from typing import Any

from geometry_msgs.msg import Polygon
from rcl_interfaces.msg import ParameterEvent
from rclpy.node import Node
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import qos_profile_parameter_events

from astar_planner.ros.topics import RELIABLE

_SHAPE = "footprint", "robot_radius", "footprint_padding"


def follow_footprint(node: Node) -> None:
    """Set a node's own parameters from the costmap's footprint topic and its parameters."""
    costmap = f"{node.get_namespace().rstrip('/')}/global_costmap/global_costmap"

    def take(values: dict[str, Any]) -> None:
        changes = [Parameter(name, value=value) for name, value in values.items()]
        result = node.set_parameters_atomically(changes)
        if result.successful:
            node.get_logger().info(f"Following Nav2's costmap: {values}")
        else:
            node.get_logger().error(f"The robot's new shape is NOT planned for: {result.reason}")

    def on_polygon(polygon: Polygon) -> None:
        corners = [[round(point.x, 6), round(point.y, 6)] for point in polygon.points]
        if corners and str(corners) != node.get_parameter("footprint").value:
            take({"footprint": str(corners)})

    def on_event(event: ParameterEvent) -> None:
        changed = event.changed_parameters if event.node == costmap else ()
        values = {p.name: parameter_value_to_python(p.value) for p in changed if p.name in _SHAPE}
        if values:
            take(values)

    node.create_subscription(Polygon, "global_costmap/footprint", on_polygon, RELIABLE)
    node.create_subscription(
        ParameterEvent, "/parameter_events", on_event, qos_profile_parameter_events
    )
