"""`astar_planner replay`: a recorded refusal, asked again with no ROS."""

import argparse
from pathlib import Path

from astar_planner.cli.inputs import read_inputs
from astar_planner.cli.plan import answer
from astar_planner.service import records


def run_replay(options: argparse.Namespace) -> None:
    """Print what was recorded, and then answer as `plan` does. Flags win over the record."""
    folder = options.folder.expanduser()
    request = records.read_request(folder)
    options.map = folder / records.MAP_FILE
    options.params_file = options.params_file or folder / records.SETTINGS_FILE
    options.keepout = options.keepout or _if_there(folder / records.MASK_FILE)
    if options.zones is None:
        options.zones = _if_there(folder / records.ZONES_FILE)
    if options.tolerance is None:
        options.tolerance = request.tolerance
    inputs = read_inputs(options)
    print(f"At {request.time} the answer was {request.code}: {request.message}")
    print(f"Asking again, with a picture in {options.picture}:", flush=True)
    goals = [*request.goals[:-1], options.goal or request.goals[-1]]
    answer(inputs, [options.start or request.start, *goals], options)


def _if_there(file: Path) -> Path | None:
    return file if file.exists() else None
