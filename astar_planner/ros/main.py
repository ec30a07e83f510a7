"""The `planner_node` executable."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from importlib.util import find_spec

NO_ROS = 'There is no rclpy here. Source a ROS 2 installation, or run: pip install ".[ros]"'
_STOP_CHECK_SECONDS = 0.1


def main() -> None:
    """Run the node until Ctrl-C or SIGTERM, and then exit with status 0."""
    if find_spec("rclpy") is None:
        sys.exit(NO_ROS)
    # Until rclpy starts there is nothing to tidy, and the compiler would swallow an exception.
    _on_stop(lambda *_: os._exit(0))
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    from astar_planner.planner import warm_up
    from astar_planner.ros.planner_node import PlannerNode

    warm_up(True)
    stop = threading.Event()
    _on_stop(lambda *_: stop.set())
    # rclpy's own handlers can miss their wake-up and hang, and break any call that is under way.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = PlannerNode(stop.is_set)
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


if __name__ == "__main__":
    main()
