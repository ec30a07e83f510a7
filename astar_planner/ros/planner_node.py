"""The planner node, which serves from start to end and follows `goal_pose`."""

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node

from astar_planner.planners.warm_up import warm_up_fully
from astar_planner.ros.actions import ActionServers
from astar_planner.ros.arguments import RosArguments
from astar_planner.ros.main import exiting_on_stop
from astar_planner.ros.map_inputs import subscribe_to_keepout, subscribe_to_map
from astar_planner.ros.messages import framed_pose
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.topics import RELIABLE
from astar_planner.ros.wiring import wired_service
from astar_planner.service.parameters import NODE_NAME, PARAMETERS


class PlannerNode(Node):  # type: ignore[misc]
    """Serves from when it is made until `close`.

    Raises:
        InvalidInputError: It was started with a bad parameter or parameter file.
    """

    def __init__(self, arguments: RosArguments) -> None:
        super().__init__(NODE_NAME)
        parameters = Parameters(self, PARAMETERS, arguments)
        with exiting_on_stop():
            warm_up_fully(parameters.config)
        service = self._service = wired_service(self, parameters, "map")
        # Callbacks that are ready together run in this order, so a goal sees what came before it.
        subscribe_to_map(self, service)
        subscribe_to_keepout(self, service)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, RELIABLE)
        if parameters["serve_actions"]:
            self._actions = ActionServers(self, service, service.submit)
        service.start()
        self.get_logger().info(f"Waiting for a map on {self.resolve_topic_name('map')}")

    def close(self) -> None:
        """Stop the service, then the node."""
        self._service.stop()
        self.destroy_node()

    def _on_goal(self, goal: PoseStamped) -> None:
        self._service.set_goal(framed_pose(goal))
