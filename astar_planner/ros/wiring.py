"""The planning service, wired to what both of our planning nodes have."""

from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from astar_planner.ros.frames import TfFrames
from astar_planner.ros.get_plan import GetPlanServer
from astar_planner.ros.outputs import Publishers
from astar_planner.ros.parameters import Parameters
from astar_planner.service.interface import Host
from astar_planner.service.planning_service import TICK_SECONDS, PlanningService


def wired_service(node: Node, parameters: Parameters, map_topic: str) -> PlanningService:
    """Return a stopped service with TF, the outputs and `get_plan`, but no source of maps."""
    log = node.get_logger()
    clock = node.get_clock()
    host = Host(TfFrames(node, parameters), Publishers(node), log, lambda: clock.now().nanoseconds)
    config = parameters.config
    service = PlanningService(config, host, node.resolve_topic_name(map_topic))
    parameters.on_change = service.configure

    def take_files() -> None:
        service.set_zones(parameters.zones)
        service.record_refusals(parameters.record_folder)

    parameters.on_files = take_files
    take_files()
    get_plan = GetPlanServer(node, service)

    def tick() -> None:
        service.tick()
        get_plan.tick()

    create_ticker(node, tick)
    shape = config.footprint or f"a circle of radius {config.robot_radius:g} m"
    log.info(f"The robot is {shape}, {config.motion_model}")
    return service


def create_ticker(node: Node, tick: Callable[[], None]) -> None:
    """Have a function called every `TICK_SECONDS`, even while a simulator's clock stands still."""
    node.create_timer(TICK_SECONDS, tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
