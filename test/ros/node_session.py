"""A test's handle on the node, which runs in another process over real DDS on loopback."""

import array
import time
from pathlib import Path as FilePath

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from nav_msgs.srv import GetPlan
from rcl_interfaces.srv import SetParameters
from rclpy.action import ActionClient
from rclpy.parameter import Parameter
from rclpy.serialization import deserialize_message
from scenes import room
from std_msgs.msg import Header

from astar_planner.ros.messages import poses_from
from astar_planner.ros.serialised import grid_bytes
from astar_planner.ros.topics import RELIABLE
from astar_planner.simulation.client import stamped

CONFIG = FilePath(__file__).parents[2] / "config"
DIVIDED = room(6, 4, (3, 0, 3.2, 2.5))
START, GOAL = (1.0, 1.0, 0.5), (5.0, 1.0, -2.0)
# Each leg differs, as one that repeats is planned only once.
BACK_AND_FORTH = [(x, 1 + lap / 100) for lap in range(400) for x in (149, 1)]


class Session:
    """A client with the node's reports and log at hand."""

    def __init__(self, client, log, name="astar_planner"):
        self.name = name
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

    def answers_with(self, code):
        """Ask until the answer has a code, and return its report."""
        reports = []
        self.wait(lambda: reports.append(self.ask()[1]) or reports[-1]["code"] == code)
        return reports[-1]

    def publisher(self, message_type, topic, qos=RELIABLE, matches=1):
        publisher = self.node.create_publisher(message_type, topic, qos)
        self.wait(lambda: publisher.get_subscription_count() >= matches)
        return publisher

    def repeat(self, action, condition):
        """For volatile topics, where the node may not have discovered the publisher yet."""
        self.wait(lambda: condition() or action() or time.sleep(0.05))

    def parameters(self, service_type, name, **request):
        service = self.node.create_client(service_type, f"{self.name}/{name}")
        response = self.client.call(service, service_type.Request(**request))
        self.node.destroy_client(service)
        return response

    def set(self, name, value):
        change = Parameter(name, value=value).to_parameter_msg()
        return self.parameters(SetParameters, "set_parameters", parameters=[change]).results[0]


class Robot:
    """Publishes odom, sets a goal and watches `plan`."""

    def __init__(self, ros, goal=GOAL, pose=START):
        self.frame = "map"
        self.ros, self.pose, self.paths = ros, pose, ros.client.listen(Path, "plan")
        odom, goals = ros.publisher(Odometry, "odom"), ros.publisher(PoseStamped, "goal_pose")

        def report():
            message = Odometry(header=stamped(START, self.frame).header)
            message.pose.pose = stamped(self.pose).pose
            odom.publish(message)

        ros.node.create_timer(0.02, report)
        ros.repeat(lambda: goals.publish(stamped(goal)), lambda: self.paths)

    def path(self, is_wanted):
        self.ros.wait(lambda: is_wanted(poses_from(self.paths[-1])))
        return poses_from(self.paths[-1])


class Navigator:
    def __init__(self, ros):
        from nav2_msgs import action as nav2

        self.ros = ros
        self.nav2 = nav2
        self.to_pose = ActionClient(ros.node, nav2.ComputePathToPose, "compute_path_to_pose")
        self.through = ActionClient(
            ros.node, nav2.ComputePathThroughPoses, "compute_path_through_poses"
        )
        ros.wait(lambda: self.to_pose.server_is_ready() and self.through.server_is_ready())
        ros.ask()  # by its answer, the node has discovered this one's clients too

    def outcome(self, future):
        self.ros.wait(future.done)
        return future.result()

    def send(self, goal, start=START, frame="map"):
        """A list of goals goes to the action through poses."""
        given = {
            "start": stamped(start or START),
            "use_start": start is not None,
            "planner_id": "GridBased",
        }
        if not isinstance(goal, list):
            return self.outcome(
                self.to_pose.send_goal_async(
                    self.nav2.ComputePathToPose.Goal(goal=stamped(goal, frame), **given)
                )
            )
        request = self.nav2.ComputePathThroughPoses.Goal(**given)
        getattr(request.goals, "goals", request.goals).extend(stamped(g, frame) for g in goal)
        return self.outcome(self.through.send_goal_async(request))

    def result(self, handle):
        reply = self.outcome(handle.get_result_async())
        return reply.status, reply.result


class PatchPublisher:
    def __init__(self, ros, message_type, depth=10_000):
        self.ros = ros
        self.publisher = ros.publisher(message_type, "map_updates", depth)

    def __call__(self, x, y, cells, second=0, frame=""):
        message = self.publisher.msg_type(x=x, y=y, width=cells.shape[1], height=cells.shape[0])
        message.header.stamp.sec = second
        message.header.frame_id = frame
        message.data = array.array("b", cells.ravel().tolist())
        self.publisher.publish(message)

    def connect(self):
        """A harmless patch that cannot fit shows in the log that the node hears this publisher."""
        blank = np.zeros((1, 1), int)
        self.ros.repeat(lambda: self(-1, 0, blank), lambda: "does not fit" in self.ros.log())


def message_of(grid, frame="map"):
    serialised = grid_bytes(Header(frame_id=frame), grid, grid.occupancy)
    return deserialize_message(serialised, OccupancyGrid)
