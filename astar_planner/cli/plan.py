"""`astar_planner plan`: one request, with no ROS."""

import argparse
import gc
import json
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from astar_planner.cli.inputs import Inputs, read_inputs
from astar_planner.errors import PlanningError
from astar_planner.plan import Plan


def run_plan(options: argparse.Namespace) -> None:
    """Answer the request that the options describe."""
    answer(read_inputs(options), [options.start, options.goal], options)


def answer(inputs: Inputs, ends: Sequence[Sequence[float]], options: argparse.Namespace) -> None:
    """Print a plan's figures and write the files that were asked for, or raise the refusal."""
    # Looking for cycles among the libraries' objects, now and at exit, is a fifth of the time.
    gc.disable()
    try:
        _answer(inputs, ends, options)
    finally:
        gc.freeze()
        gc.enable()


def _answer(inputs: Inputs, ends: Sequence[Sequence[float]], options: argparse.Namespace) -> None:
    if options.output and options.output.suffix.lower() not in (".json", ".csv"):
        raise ValueError(f"--output must end in .json or .csv, not {options.output.name}")

    # Bad input has been refused by now, without the wait for numba.
    from astar_planner.planners.diagnosis.wording import caveats_of
    from astar_planner.planners.warm_up import warm_up, warm_up_rules

    warm_up(inputs.config)
    if inputs.zones or inputs.mask:
        warm_up_rules()
    began = time.perf_counter()
    planner = inputs.planner()
    outcome: Plan | PlanningError
    try:
        outcome = planner.plan(*ends) if len(ends) == 2 else planner.plan_through(ends[0], ends[1:])
    except PlanningError as error:
        outcome = error
    seconds = time.perf_counter() - began
    if options.picture:
        from astar_planner.cli.picture import save_outcome

        save_outcome(options.picture, planner, ends, outcome)
    if isinstance(outcome, PlanningError):
        raise outcome
    if options.output:
        _write_poses(options.output, outcome)
    _print_figures(outcome, planner.clearance(outcome), seconds)
    for caveat in caveats_of(outcome):
        print(f"{caveat.capitalize()}.")


def _print_figures(plan: Plan, clearance: float, seconds: float) -> None:
    quality = "optimal" if plan.bound == 1 else f"at most {plan.bound:.2f} times the optimum"
    print(f"length      {plan.length:.2f} m, in {len(plan.poses)} poses")
    print(f"cost        {plan.cost:.1f}, {quality}")
    print(f"clearance   {clearance:.2f} m between the robot's outline and the nearest obstacle")
    print(f"expansions  {plan.expanded}")
    print(f"time        {seconds * 1e3:.1f} ms")


def _write_poses(file: Path, plan: Plan) -> None:
    if file.suffix.lower() == ".csv":
        np.savetxt(file, plan.poses, fmt="%.9f", delimiter=",", header="x,y,yaw", comments="")
    else:
        file.write_text(json.dumps({**plan.figures(), "poses": plan.poses.tolist()}) + "\n")
