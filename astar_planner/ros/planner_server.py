"""The planner as a lifecycle node, in the place of Nav2's planner_server."""

from typing import Any

from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from astar_planner.planners.warm_up import warm_up_fully
from astar_planner.ros.actions import ActionServers
from astar_planner.ros.arguments import RosArguments
from astar_planner.ros.bond import Bond
from astar_planner.ros.global_costmap import COSTMAP_TOPIC, GlobalCostmap
from astar_planner.ros.is_path_valid import serve_is_path_valid
from astar_planner.ros.main import exiting_on_stop, spare_the_collector
from astar_planner.ros.map_inputs import subscribe_to_keepout, subscribe_to_map
from astar_planner.ros.nav2_footprint import follow_footprint
from astar_planner.ros.parameters import Parameters
from astar_planner.ros.wiring import wired_service
from astar_planner.service.faults import log_fault
from astar_planner.service.parameters import SERVER_NAME, SERVER_PARAMETERS

_SUCCESS = TransitionCallbackReturn.SUCCESS


class PlannerServer(LifecycleNode):  # type: ignore[misc]
    """Serves while it is active: on Nav2's global costmap, or on `map` if that is not a costmap.

    Raises:
        InvalidInputError: It was started with a bad parameter or parameter file.
    """

    def __init__(self, arguments: RosArguments) -> None:
        super().__init__(SERVER_NAME)
        parameters = Parameters(self, SERVER_PARAMETERS, arguments, prefers_costmap=True)
        self._settings = parameters
        under_costmap = parameters.config.map_type == "costmap"
        service = wired_service(self, parameters, COSTMAP_TOPIC if under_costmap else "map")
        self._service = service
        self._costmap = GlobalCostmap(self, service) if under_costmap else None
        if under_costmap:
            follow_footprint(self)
        else:
            subscribe_to_map(self, service)
        subscribe_to_keepout(self, service)
        self._actions = ActionServers(self, service, (self._costmap or service).submit)
        serve_is_path_valid(self, service)
        self._bond = Bond(self, parameters["bond_heartbeat_period"])
        for_rviz = ParameterDescriptor(description="Planners that RViz offers", read_only=True)
        self.declare_parameter("planner_plugins", ["GridBased"], for_rviz)
        self._refuse_impossible_transitions()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        """Compile. Nav2's manager waits for that, so nothing can ask too soon."""
        self.get_logger().info("Loading the planner; the first time, compiling takes a while")
        try:
            with exiting_on_stop():
                warm_up_fully(self._settings.config)
        except Exception as error:  # rclpy would say nothing of it
            log_fault(self.get_logger(), "configuring", error)
            return TransitionCallbackReturn.FAILURE
        spare_the_collector()
        return _SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        """Begin to serve."""
        self._service.start()
        self._bond.start()
        return _SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        """Abort all requests, and refuse new ones."""
        self._stop()
        return _SUCCESS

    on_shutdown = on_error = on_deactivate

    def close(self) -> None:
        """Stop serving, then the node."""
        self._stop()
        self.destroy_node()

    def _stop(self) -> None:
        self._service.stop()
        if self._costmap:
            self._costmap.let_go()
        self._bond.stop()

    def _refuse_impossible_transitions(self) -> None:
        """Before Kilted, rclpy leaves them unanswered. The manager asks for one after a respawn."""
        service = next(service for service in self.services if service.srv_type is ChangeState)
        change_state = service.callback

        def answer(request: Any, response: Any) -> Any:
            try:
                return change_state(request, response)
            except RuntimeError as error:
                self.get_logger().warning(f"Refused a transition: {error}")
                return ChangeState.Response(success=False)

        service.callback = answer
