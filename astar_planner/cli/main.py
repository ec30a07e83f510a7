"""The `astar_planner` command."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

from astar_planner.errors import PlanningError
from astar_planner.ros.main import NO_ROS


def main() -> None:
    """Run the command that the arguments name."""
    parser = argparse.ArgumentParser(prog="astar_planner", description="Plan paths on maps.")
    commands = parser.add_subparsers(dest="command", required=True)
    demo = commands.add_parser("demo", help="drive a simulated robot to goals, and save demo.gif")
    demo.add_argument("--map", type=Path, help="a map file (default: a built-in office)")
    demo.add_argument(
        "--goals",
        type=int,
        default=5,
        choices=range(1, 1001),
        metavar="N",
        help="how many (default: 5)",
    )
    demo.add_argument(
        "--seed", type=int, default=0, metavar="S", help="draws the start and the goals"
    )
    demo.add_argument("--params-file", type=Path, metavar="FILE", help="the robot, as in config/")
    demo.add_argument("--obstacle", action="store_true", help="hide an obstacle on the first route")
    options = parser.parse_args()
    if find_spec("rclpy") is None:
        sys.exit(NO_ROS)

    from astar_planner.cli.demo import run_demo

    try:
        run_demo(options)
    except (RuntimeError, OSError, ValueError, PlanningError) as error:
        sys.exit(f"astar_planner: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
