"""`astar_planner warm-up`: compile now, so that no later start has to."""

import argparse
import time

from astar_planner.config import PlannerConfig
from astar_planner.planners.warm_up import warm_up_fully, warm_up_rules
from astar_planner.service.settings_file import read_parameter_file


def run_warm_up(options: argparse.Namespace) -> None:
    """Fill the cache for one robot, or for all."""
    file = options.params_file
    config = PlannerConfig(**read_parameter_file(file)) if file else None
    began = time.monotonic()
    warm_up_fully(config)
    warm_up_rules()
    robots = f"the robot in {file}" if file else "every kind of robot"
    print(f"Ready for {robots}, after {time.monotonic() - began:.1f} s.")
