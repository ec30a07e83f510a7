"""The `planner_node` and `simulator_node` executables."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

NO_ROS = 'There is no rclpy here. Source a ROS 2 installation, or run: pip install ".[ros]"'
_STOP_CHECK_SECONDS = 0.1
# The executor needs the GIL many times for one reply, and by default waits 5 ms for it each time.
_GIL_SECONDS = 0.0002


def planner_node() -> None:
    """Run the planner."""
    _begin()
    from astar_planner.ros.planner_node import PlannerNode
    from astar_planner.trips.warm_up import warm_up

    warm_up(True)
    sys.setswitchinterval(_GIL_SECONDS)
    _spin(PlannerNode)


def simulator_node() -> None:
    """Run the simulator."""
    _begin()
    from astar_planner.ros.simulator_node import SimulatorNode

    _spin(lambda _: SimulatorNode())


def _begin() -> None:
    if find_spec("rclpy") is None:
        sys.exit(NO_ROS)
    # Until rclpy starts there is nothing to tidy, and the compiler would swallow an exception.
    _on_stop(lambda *_: os._exit(0))
    from rclpy.utilities import remove_ros_args

    try:
        program, *strays = remove_ros_args(sys.argv)
    except RuntimeError as error:
        sys.exit(f"astar_planner: {' '.join(str(error).split())}")
    if strays:
        sys.exit(f"usage: {Path(program).name} [--ros-args [-p NAME:=VALUE] [--params-file FILE]]")


def _spin(make_node: Callable[[Callable[[], bool]], Any]) -> None:
    """Run a node until Ctrl-C or SIGTERM, and then exit with status 0."""
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    stop = threading.Event()
    _on_stop(lambda *_: stop.set())
    # rclpy's own handlers can miss their wake-up and hang, and break any call that is under way.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make_node(stop.is_set)
    except ValueError as error:
        sys.exit(f"astar_planner: {error}")
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        while not stop.is_set():
            executor.spin_once(timeout_sec=_STOP_CHECK_SECONDS)
    finally:
        _on_stop(signal.SIG_IGN)
        node.close()
        rclpy.shutdown()


def _on_stop(handler: Callable[..., None] | signal.Handlers) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)
