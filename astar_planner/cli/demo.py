"""The demo: the real planner node and the simulator, driving to goals on loopback."""

import argparse
import math
import sys
import time
from pathlib import Path as File

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from std_msgs.msg import UInt32

from astar_planner.cli.animation import Moment, save_animation
from astar_planner.cli.tour import draw_stops
from astar_planner.config import PlannerConfig
from astar_planner.grid import Floats, GridMap, Pose
from astar_planner.maps import load_map
from astar_planner.maps.office import office
from astar_planner.planner import Planner
from astar_planner.ros.messages import grid_from, planar, poses_from
from astar_planner.ros.parameter_file import read_parameter_file
from astar_planner.ros.qos import LATCHED, RELIABLE
from astar_planner.ros.sandbox import Client, planner_sandbox, simulator, stamped
from astar_planner.ros.truth import BOX_METRES, SIGHT_METRES
from astar_planner.trips.warm_up import warm_up

_NEAR_METRES, _NEAR_RADIANS = 0.05, 0.1
_MOST_GOALS = 1000
_STALLED_SECONDS = 15.0
_RACING_CLOCK = {"use_sim_time": True, "transform_tolerance": 1000.0}
"""The simulated clock races, so a pose's age says nothing here."""


def run_demo(options: argparse.Namespace) -> None:
    """Drive to each goal and save an animation. Exits with the reason for a miss or a collision."""
    if not 1 <= options.goals <= _MOST_GOALS:
        raise ValueError(f"--goals must be from 1 to {_MOST_GOALS}, not {options.goals}")
    grid = load_map(options.map) if options.map else office()
    settings = read_parameter_file(options.params_file) if options.params_file else {}
    config = PlannerConfig(**settings)
    start, *goals = draw_stops(grid, config, options.goals + 1, options.seed)
    warm_up(True)  # once here, not in both nodes at the same time
    world: dict[str, object] = dict(zip(("x", "y", "yaw"), start, strict=True), fast=True)
    if options.map:
        world["map"] = str(options.map)
    if options.obstacle:
        world["hidden_obstacles"] = str([_ambush(grid, config, start, goals[0])])
    print(f"Driving to {len(goals)} goals on {grid}, on loopback only.", flush=True)
    with planner_sandbox(["--log-level", "error"], parameters=settings | _RACING_CLOCK) as client:
        drive = _Drive(client)
        with simulator(client, settings | world) as process:
            client.wait(lambda: drive.is_ready() or process.poll() is not None)
            if process.poll() is not None:
                sys.exit("astar_planner: the simulator did not start")
            misses = [miss for n, goal in enumerate(goals, 1) if (miss := drive.go(n, goal))]
    collisions = drive.collisions[-1].data
    save_animation(File("demo.gif"), drive.moments, config)
    reached = len(goals) - len(misses)
    print(f"Reached {reached} of {len(goals)} goals, with {collisions} collisions. Saved demo.gif")
    if misses or collisions:
        sys.exit("\n".join(misses) or f"astar_planner: the robot collided {collisions} times")


def _ambush(grid: GridMap, config: PlannerConfig, start: Pose, goal: Pose) -> list[float]:
    """Return the roomiest place on the first route that is out of sight of its start."""
    poses = Planner(grid, config).plan(start, goal).poses[:, :2]
    cells = np.column_stack(grid.to_cells(*poses.T)).astype(int)
    wide = PlannerConfig(robot_radius=0, inflation_radius=3.0)
    cramped = Planner(grid, wide).costs()[cells[:, 1], cells[:, 0]]
    cramped[np.hypot(*(poses - start[:2]).T) < SIGHT_METRES + 0.3] = np.inf
    cramped[np.hypot(*(poses - goal[:2]).T) < BOX_METRES + 1.2] = np.inf
    if cramped.min() == np.inf:
        raise ValueError("the first route is too short to hide an obstacle on; try another --seed")
    return [float(value) for value in poses[cramped.argmin()]]


class _Drive:
    """Sends goals, and records what the robot does."""

    def __init__(self, client: Client) -> None:
        self._client, node = client, client.node
        self.moments: list[Moment] = []
        self.collisions = client.listen(UInt32, "simulator/collisions")
        self._costmaps = client.listen(OccupancyGrid, "astar_planner/costmap")
        self._reports = client.listen(DiagnosticArray, "/diagnostics")
        self._grids: list[GridMap] = []
        self._paths: list[Floats] = [np.empty((0, 3))]
        self._moved_at = time.monotonic()
        self._goals = node.create_publisher(PoseStamped, "goal_pose", RELIABLE)
        node.create_subscription(
            OccupancyGrid, "map", lambda m: self._grids.append(grid_from(m)), LATCHED
        )
        node.create_subscription(Path, "plan", lambda m: self._paths.append(poses_from(m)), LATCHED)
        node.create_subscription(Odometry, "odom", self._on_odometry, RELIABLE)

    def is_ready(self) -> bool:
        heard = self.moments and self.collisions and self._costmaps
        return bool(heard and self._goals.get_subscription_count())

    def _on_odometry(self, message: Odometry) -> None:
        pose = np.array(planar(message.pose.pose))
        if self._grids and not (self.moments and np.array_equal(pose, self.moments[-1].pose)):
            self.moments.append(Moment(pose, self._paths[-1], self._grids[-1]))
            self._moved_at = time.monotonic()

    def go(self, number: int, goal: Pose) -> str:
        """Drive to a goal, and return why it was missed, if it was."""
        first_path, first_report, first_moment = (
            len(self._paths),
            len(self._reports),
            len(self.moments) - 1,
        )
        self._moved_at = time.monotonic()
        self._goals.publish(stamped(goal))

        def refusals() -> list[str]:
            messages = (report.status[0].message for report in self._reports[first_report:])
            # Until the planner has heard the robot it reports TF_ERROR, and then tries again.
            return [text for text in messages if not text.startswith(("OK", "TF_ERROR"))]

        def arrived() -> bool:
            pose = self.moments[-1].pose
            turned = abs(math.remainder(pose[2] - goal[2], math.tau)) < _NEAR_RADIANS
            return turned and math.dist(pose[:2], goal[:2]) < _NEAR_METRES and still_for(0.1)

        def still_for(seconds: float) -> bool:
            return time.monotonic() - self._moved_at > seconds

        self._client.wait(lambda: arrived() or refusals() or still_for(_STALLED_SECONDS), math.inf)
        name = f"Goal {number} at ({goal[0]:.1f}, {goal[1]:.1f})"
        if not arrived():
            miss = f"{name} was missed: {(*refusals(), 'the robot stopped short of it')[0]}"
            print(miss, flush=True)
            return miss
        places = np.array([moment.pose[:2] for moment in self.moments[first_moment:]])
        paths = sum(len(path) > 0 for path in self._paths[first_path:])
        replans = f", on {paths} paths" * (paths > 1)
        print(
            f"{name}: reached after {np.hypot(*np.diff(places, axis=0).T).sum():.1f} m{replans}",
            flush=True,
        )
        return ""
