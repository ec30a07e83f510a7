"""The `planner_node` executable."""

import os
import signal
import sys
from collections.abc import Callable
from importlib.util import find_spec

NO_ROS = 'There is no rclpy here. Source a ROS 2 installation, or run: pip install ".[ros]"'


def main() -> None:
    """Run the node until Ctrl-C or SIGTERM, and then exit with status 0."""
    if find_spec("rclpy") is None:
        sys.exit(NO_ROS)
    # Until rclpy starts there is nothing to tidy, and the compiler would swallow an exception.
    _on_stop(lambda *_: os._exit(0))
    import rclpy

    from astar_planner.planner import warm_up
    from astar_planner.ros.planner_node import PlannerNode

    warm_up()
    _on_stop(lambda *_: None)  # rclpy's own handlers take over, and shut the context down
    rclpy.init()
    node = None
    try:
        node = PlannerNode()
        rclpy.spin(node)
    except Exception as error:
        # A shutdown interrupts whichever rclpy call is under way, each with its own exception.
        if node is None and isinstance(error, ValueError):
            sys.exit(f"astar_planner: {error}")
        if rclpy.ok():
            raise
    finally:
        if node is not None:
            node.close()
        rclpy.try_shutdown()
        _on_stop(signal.SIG_IGN)


def _on_stop(handler: Callable[..., None] | signal.Handlers) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


if __name__ == "__main__":
    main()
