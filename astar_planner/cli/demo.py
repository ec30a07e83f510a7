"""The demo: the real planner node and the simulator, driving to goals on loopback."""

import argparse
import sys
from pathlib import Path

from astar_planner.cli.animation import save_animation
from astar_planner.config import SETTINGS, PlannerConfig
from astar_planner.maps import load_map
from astar_planner.maps.geojson import load_zones
from astar_planner.maps.office import office
from astar_planner.planners.warm_up import warm_up_fully
from astar_planner.service.settings_file import read_parameter_file
from astar_planner.simulation.drift import MOST_SEED
from astar_planner.simulation.drive import Drive
from astar_planner.simulation.sandbox import planner_sandbox, simulator
from astar_planner.simulation.tour import draw_stops, tour_with_a_box, with_keepouts

_MOST_GOALS = 1000
_PADDING = 0.03
"""Metres, for the default robot when it errs. The presets have the same."""
_RACING_CLOCK = {"use_sim_time": True, "transform_tolerance": 1000.0}
"""The simulated clock races, so a pose's age says nothing here."""


def run_demo(options: argparse.Namespace) -> None:
    """Drive to each goal and save an animation. Exits with the reason for a miss or a collision."""
    if not 1 <= options.goals <= _MOST_GOALS:
        raise ValueError(f"--goals must be from 1 to {_MOST_GOALS}, not {options.goals}")
    grid = load_map(options.map) if options.map else office()
    names = [*SETTINGS, "zones"]
    settings = read_parameter_file(options.params_file, names=names) if options.params_file else {}
    in_the_file = settings.pop("zones", "")
    zones_file = options.zones or in_the_file
    zones = load_zones(zones_file) if zones_file else []
    if options.errors and not options.params_file:
        settings["footprint_padding"] = _PADDING
    config = PlannerConfig(**settings)
    settings = {name: getattr(config, name) for name in settings}  # a footprint becomes text
    start, *goals = draw_stops(with_keepouts(grid, zones), config, options.goals + 1, options.seed)
    warm_up_fully(config)  # once here, not in both nodes at the same time
    x, y, yaw = start
    world: dict[str, object] = {"x": x, "y": y, "yaw": yaw, "fast": True}
    world |= {"errors": options.errors, "seed": options.seed % (MOST_SEED + 1)}
    if options.map:
        world["map"] = str(options.map)
    if options.obstacle:
        goals, place = tour_with_a_box(grid, config, [start, *goals])
        world["hidden_obstacles"] = str([place])
    print(
        f"Driving to {len(goals)} goals on a map of {grid.description}, on loopback only.",
        flush=True,
    )
    parameters = settings | _RACING_CLOCK | {"zones": zones_file}
    with planner_sandbox(["--log-level", "error"], parameters=parameters) as client:
        drive = Drive(client)
        with simulator(client, settings | world) as process:
            client.wait(lambda: drive.is_ready() or process.poll() is not None)
            if process.poll() is not None:
                sys.exit("astar_planner: the simulator did not start")
            outcomes = [drive.go(number, goal) for number, goal in enumerate(goals, 1)]
    misses = [miss for miss in outcomes if miss]
    collisions = drive.collisions[-1].data
    save_animation(Path("demo.gif"), drive.moments, config, zones)
    reached = len(goals) - len(misses)
    print(f"Reached {reached} of {len(goals)} goals, with {collisions} collisions. Saved demo.gif")
    if misses or collisions:
        sys.exit("\n".join(misses) or f"astar_planner: the robot collided {collisions} times")
