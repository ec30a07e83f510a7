"""The `planner_node` and `planner_server` executables, and how any of our nodes starts and ends."""

import gc
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from astar_planner.ros.arguments import RosArguments

NO_ROS = 'There is no rclpy here. Source a ROS 2 installation, or run: pip install ".[ros]"'
# The executor needs the GIL many times for one reply, and by default waits 5 ms for it each time.
_GIL_SECONDS = 0.0002

MakeNode = Callable[["RosArguments"], Any]


def planner_node() -> None:
    """Run the planner."""
    run_node(_load_planner_node)


def planner_server() -> None:
    """Run the planner as Nav2's lifecycle node."""
    run_node(_load_planner_server)


def run_node(load: Callable[[], MakeNode]) -> None:
    """Run a node until Ctrl-C or SIGTERM. If it cannot start, exit with one line that says why.

    `load` does the slow imports, and returns the node's class, which must have a `close` method.
    """
    if find_spec("rclpy") is None:
        sys.exit(NO_ROS)
    stop = threading.Event()
    _on_stop(lambda *_: stop.set())
    try:
        with exiting_on_stop():
            arguments = _checked_arguments()
            make_node = load()
        node = _start(make_node, arguments)
    except (ImportError, OSError, ValueError) as error:
        sys.exit(f"astar_planner: {' '.join(str(error).split())}")
    import rclpy

    from astar_planner.ros.executor import spin

    spare_the_collector()
    try:
        spin(node, stop)
    finally:
        _on_stop(signal.SIG_IGN)
        node.close()
        rclpy.shutdown()


def spare_the_collector() -> None:
    """Exempt all that is loaded from garbage collection, which would stop the node to walk it."""
    gc.collect()
    gc.freeze()


@contextmanager
def exiting_on_stop() -> Iterator[None]:
    """Have Ctrl-C and SIGTERM end the process at once. The compiler would swallow an exception."""
    handler = signal.getsignal(signal.SIGINT)
    _on_stop(lambda *_: os._exit(0))
    try:
        yield
    finally:
        _on_stop(handler)


def _load_planner_server() -> MakeNode:
    from astar_planner.ros.planner_server import PlannerServer

    sys.setswitchinterval(_GIL_SECONDS)
    return PlannerServer


def _load_planner_node() -> MakeNode:
    from astar_planner.ros.planner_node import PlannerNode

    sys.setswitchinterval(_GIL_SECONDS)
    return PlannerNode


def _checked_arguments() -> "RosArguments":
    from rclpy.utilities import remove_ros_args

    from astar_planner.ros.arguments import read_arguments

    arguments = read_arguments(sys.argv)  # before ROS does, as its errors name no remedy
    try:
        program, *strays = remove_ros_args(sys.argv)
    except RuntimeError as error:
        raise ValueError(str(error)) from error
    if strays:
        sys.exit(f"usage: {Path(program).name} [--ros-args [-p NAME:=VALUE] [--params-file FILE]]")
    return arguments


def _start(make_node: MakeNode, arguments: "RosArguments") -> Any:
    import rclpy
    from rclpy.exceptions import ParameterException
    from rclpy.signals import SignalHandlerOptions

    from astar_planner.ros.resending import quick_resending

    # rclpy's own handlers can miss their wake-up and hang, and break any call that is under way.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        with quick_resending():
            return make_node(arguments)
    except ParameterException as error:  # of those that rclpy declares for every node
        switch = re.search(r"parameter '(\w+)' to '(.*?)' .* expecting type 'BOOL'", str(error))
        reason = f"{switch[1]} must be true or false, not {switch[2]}" if switch else str(error)
        raise ValueError(reason) from error


def _on_stop(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)
