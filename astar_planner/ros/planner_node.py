"""The planner node: the planning service, wired to topics, `get_plan` and the actions."""

from geometry_msgs.msg import PoseStamped
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from astar_planner.config import PlannerConfig
from astar_planner.ros.actions import ActionServers
from astar_planner.ros.arguments import RosArguments
from astar_planner.ros.frames import TfFrames
from astar_planner.ros.get_plan import GetPlanServer
from astar_planner.ros.map_inputs import subscribe_to_maps
from astar_planner.ros.messages import framed_pose
from astar_planner.ros.outputs import Publishers
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.topics import RELIABLE
from astar_planner.service.interface import Host
from astar_planner.service.parameters import NODE_NAME, PARAMETERS
from astar_planner.service.planning_service import TICK_SECONDS, PlanningService


class PlannerNode(Node):  # type: ignore[misc]
    """Serves from when it is made until `close`.

    Raises:
        InvalidInputError: It was started with a bad parameter or parameter file.
    """

    def __init__(self, arguments: RosArguments) -> None:
        super().__init__(NODE_NAME)
        log = self.get_logger()
        parameters = Parameters(self, PARAMETERS, arguments, self._on_config)
        publishers = Publishers(self)
        clock = self.get_clock()
        host = Host(TfFrames(self, parameters), publishers, log, lambda: clock.now().nanoseconds)
        map_topic = self.resolve_topic_name("map")
        self._service = PlanningService(parameters.config, host, map_topic)
        # Callbacks that are ready together run in this order, so a goal sees what came before it.
        subscribe_to_maps(self, self._service)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, RELIABLE)
        self._get_plan = GetPlanServer(self, self._service, publishers)
        if parameters["serve_actions"]:
            self._actions = ActionServers(self, self._service)
        self.create_timer(TICK_SECONDS, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._service.start()
        config = parameters.config
        shape = config.footprint or f"a circle of radius {config.robot_radius:g} m"
        log.info(f"The robot is {shape}, {config.motion_model}")
        log.info(f"Waiting for a map on {map_topic}")

    def close(self) -> None:
        """Stop the service, then the node."""
        self._service.stop()
        self.destroy_node()

    def _on_config(self, config: PlannerConfig) -> None:
        self._service.configure(config)

    def _on_goal(self, goal: PoseStamped) -> None:
        self._service.set_goal(framed_pose(goal))

    def _tick(self) -> None:
        self._service.tick()
        self._get_plan.tick()
