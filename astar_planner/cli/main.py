"""The `astar_planner` command."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

from astar_planner.ros.main import NO_ROS


def main() -> None:
    """Run the command that the arguments name."""
    parser = argparse.ArgumentParser(prog="astar_planner", description="Plan paths on maps.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("demo", help="ask the real node for a path, and draw it in demo.png")
    parser.parse_args()
    if find_spec("rclpy") is None:
        sys.exit(NO_ROS)

    from astar_planner.cli.demo import run_demo

    try:
        run_demo(Path("demo.png"))
    except (RuntimeError, OSError) as error:
        sys.exit(f"astar_planner: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
