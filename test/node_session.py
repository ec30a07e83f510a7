"""A test's handle on the node, which runs in another process over real DDS on loopback."""

import time
from pathlib import Path as FilePath

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.srv import GetPlan
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from scenes import room
from std_msgs.msg import Header

from astar_planner.ros.client import stamped
from astar_planner.ros.messages import grid_message, poses_from
from astar_planner.ros.qos import RELIABLE

CONFIG = FilePath(__file__).parents[1] / "config"
DIVIDED = room(6, 4, (3, 0, 3.2, 2.5))
START, GOAL = (1.0, 1.0, 0.5), (5.0, 1.0, -2.0)


class Session:
    """A client with the node's reports and log at hand."""

    def __init__(self, client, log):
        self.client, self.node, self.log = client, client.node, log
        self.reports = client.listen(DiagnosticArray, "/diagnostics")

    def wait(self, condition):
        self.client.wait(condition, 30)

    def report_on(self, path):
        self.wait(lambda: self.reports and self.reports[-1].header == path.header)
        return {pair.key: pair.value for pair in self.reports[-1].status[0].values}

    def ask(self, start=START, goal=GOAL, tolerance=0.0):
        start, goal = (
            end if isinstance(end, PoseStamped) else stamped(end) for end in (start, goal)
        )
        request = GetPlan.Request(start=start, goal=goal, tolerance=tolerance)
        path = self.client.call(self.client.get_plan, request).plan
        return poses_from(path), self.report_on(path)

    def publisher(self, message_type, topic, qos=RELIABLE, matches=1):
        publisher = self.node.create_publisher(message_type, topic, qos)
        self.wait(lambda: publisher.get_subscription_count() >= matches)
        return publisher

    def repeat(self, action, condition):
        """For volatile topics, where the node may not have discovered the publisher yet."""
        self.wait(lambda: condition() or action() or time.sleep(0.05))

    def parameters(self, service_type, name, **request):
        service = self.node.create_client(service_type, f"astar_planner/{name}")
        response = self.client.call(service, service_type.Request(**request))
        self.node.destroy_client(service)
        return response

    def set(self, name, value):
        change = Parameter(name, value=value).to_parameter_msg()
        return self.parameters(SetParameters, "set_parameters", parameters=[change]).results[0]


def message_of(grid, frame="map"):
    return grid_message(Header(frame_id=frame), grid, grid.occupancy)
