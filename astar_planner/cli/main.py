"""The `astar_planner` command. It imports a subcommand only to run it, so help comes at once."""

import argparse
import re
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from astar_planner.cli.puzzles import EXAMPLES
from astar_planner.config import SETTINGS
from astar_planner.errors import PlanningError
from astar_planner.ros.main import NO_ROS

_MAP_HELP = "a map_server YAML file or a Moving AI .map"
_ZONES_HELP = "a GeoJSON file of keepouts, costly areas and one-way aisles"
_EXAMPLES = {
    "plan": [
        "maps/office.yaml --start 1.2 1.2 --goal 14.6 8.8 1.57 --picture path.png",
        "maps/office.yaml --start 1.2 1.2 -0.5 --goal 6 5 --robot-radius 0.3 --output poses.csv",
        "maps/office.yaml --start 1.2 1.2 0 --goal 6 5 0 --params-file config/car.yaml",
    ],
    "replay": ["examples/refusal", "examples/refusal --footprint-padding 0.03"],
    "matrix": [
        "maps/office.yaml maps/office_stations.csv --values length",
        "maps/office.yaml maps/office_stations.csv --zones maps/office_zones.geojson",
    ],
    "trace": ["--step 4", "gap --animation gap.gif", "my_grid.txt --weight 3"],
    "warm-up": ["", "--params-file config/burger.yaml"],
    "demo": [
        "--goals 10 --seed 3",
        "--map maps/office.yaml --params-file config/cart.yaml --obstacle",
        "--zones maps/office_zones.geojson",
    ],
}


def main() -> None:
    """Run the command that the arguments name."""
    options = _parser().parse_args()
    if options.command == "demo" and find_spec("rclpy") is None:
        sys.exit(NO_ROS)
    try:
        name = options.command.replace("-", "_")
        getattr(import_module(f"astar_planner.cli.{name}"), f"run_{name}")(options)
    except (ImportError, RuntimeError, OSError, ValueError, PlanningError) as error:
        sys.exit(f"astar_planner: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _help(summary: str, *commands: str) -> dict[str, Any]:
    lines = (f"  astar_planner {name} {line}" for name in commands for line in _EXAMPLES[name])
    epilog = "\n".join(["examples:", *lines])
    layout = argparse.RawDescriptionHelpFormatter
    return {"description": summary, "epilog": epilog, "formatter_class": layout}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("astar_planner", **_help("Plan paths on maps.", *_EXAMPLES))
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary, add_arguments in (
        ("plan", "plan one path on a map file", _add_plan),
        ("replay", "repeat a refusal that a node has recorded", _add_replay),
        ("matrix", "write the table of costs between many stations", _add_matrix),
        ("trace", "show how five searches treat a small grid", _add_trace),
        ("warm-up", "compile the planner now, as when building an image", _add_warm_up),
        ("demo", "drive a simulated robot to goals, and save demo.gif", _add_demo),
    ):
        add_arguments(commands.add_parser(name, help=summary, **_help(summary, name)))
    return parser


def _add_plan(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s MAP --start X Y [YAW] --goal X Y [YAW] [options]"
    parser.add_argument("map", metavar="MAP", type=Path, help=_MAP_HELP)
    _add_request(parser, needs_ends=True)


def _add_replay(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FOLDER [options]"
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="one that record_refusals made")
    _add_request(parser, needs_ends=False)
    parser.set_defaults(picture=Path("replay.png"))


def _add_request(parser: argparse.ArgumentParser, *, needs_ends: bool) -> None:
    # Before Python 3.13, argparse takes a number such as -1e-3 for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    for end in ("--start", "--goal"):
        parser.add_argument(
            end,
            type=float,
            nargs="+",
            required=needs_ends,
            metavar=("X Y", "YAW"),
            help="in metres and radians",
        )
    parser.add_argument("--output", type=Path, metavar="FILE", help="write poses as .json or .csv")
    parser.add_argument("--picture", type=Path, metavar="FILE", help="draw the path or the refusal")
    _add_inputs(parser)


def _add_matrix(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s MAP STATIONS [--to GOALS] [options]"
    parser.add_argument("map", metavar="MAP", type=Path, help=_MAP_HELP)
    parser.add_argument(
        "stations", metavar="STATIONS", type=Path, help="a CSV file with the columns name, x and y"
    )
    parser.add_argument("--to", type=Path, metavar="GOALS", help="another, if the goals differ")
    parser.add_argument(
        "--values",
        choices=("cost", "length"),
        default="cost",
        help="default: cost; length is metres",
    )
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the CSV table here")
    _add_inputs(parser)


def _add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--zones", metavar="FILE", help=_ZONES_HELP)
    parser.add_argument("--keepout", type=Path, metavar="MASK", help="a mask, as map_server YAML")
    parser.add_argument(
        "--params-file", type=Path, metavar="FILE", help="ours or Nav2's; flags win"
    )
    group = parser.add_argument_group("planner parameters")
    for name, setting in SETTINGS.items():
        flag = "--" + name.replace("_", "-")
        text = f"{setting.description} (default: {setting.default!r})"
        if isinstance(setting.default, bool):
            group.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
        else:
            values = "|".join(setting.choices) or "VALUE"
            group.add_argument(flag, type=type(setting.default), metavar=values, help=text)


def _add_trace(parser: argparse.ArgumentParser) -> None:
    grids = f"{', '.join(EXAMPLES)}, or a text file of . 1-9 # S G (default: shortcut)"
    parser.add_argument("grid", nargs="?", default="shortcut", help=grids)
    parser.add_argument(
        "--step", type=int, metavar="N", help="print A*'s frontier after N removals"
    )
    parser.add_argument("--weight", type=float, default=2.0, help="of weighted A* (default: 2)")
    parser.add_argument("--animation", type=Path, metavar="FILE", help="save a GIF of the searches")


def _add_warm_up(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--params-file", type=Path, metavar="FILE", help="only what this robot needs (default: all)"
    )


def _add_demo(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--map", type=Path, help="a map file (default: a built-in office)")
    parser.add_argument("--goals", type=int, default=5, metavar="N", help="how many (default: 5)")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="S", help="draws the start, the goals and the drift"
    )
    parser.add_argument("--params-file", type=Path, metavar="FILE", help="the robot, as in config/")
    parser.add_argument("--zones", metavar="FILE", help=_ZONES_HELP)
    parser.add_argument("--obstacle", action="store_true", help="hide a box on the first route")
    parser.add_argument(
        "--errors",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="give the robot inertia and a drifting pose error, as it has unless told otherwise",
    )
