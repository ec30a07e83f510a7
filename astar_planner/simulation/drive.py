"""The demo's side of a drive: it sends goals, and records what the robot does."""

import math
import time

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from std_msgs.msg import UInt32

from astar_planner.core.geometry import distances_along
from astar_planner.core.grid_map import GridMap
from astar_planner.core.units import Floats, MapPose
from astar_planner.ros.messages import grid_from, planar, poses_from
from astar_planner.ros.topics import LATCHED, RELIABLE
from astar_planner.simulation.client import Client, stamped
from astar_planner.simulation.tour import Moment

_NEAR_METRES = 0.05
_NEAR_RADIANS = 0.1
_STALLED_SECONDS = 15.0


class Drive:
    """Listens to both nodes. `moments` and `collisions` grow as the robot moves."""

    def __init__(self, client: Client) -> None:
        node = client.node
        self._client = client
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
        """Whether both nodes have been heard, and the planner listens for goals."""
        heard = self.moments and self.collisions and self._costmaps
        return bool(heard and self._goals.get_subscription_count())

    def _on_odometry(self, message: Odometry) -> None:
        pose = np.array(planar(message.pose.pose))
        if self._grids and not (self.moments and np.array_equal(pose, self.moments[-1].pose)):
            self.moments.append(Moment(pose, self._paths[-1], self._grids[-1]))
            self._moved_at = time.monotonic()

    def go(self, number: int, goal: MapPose) -> str:
        """Drive to a goal, and return why it was missed, if it was."""
        first_path = len(self._paths)
        first_report = len(self._reports)
        first_moment = len(self.moments) - 1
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
            reasons = refusals() or ["the robot stopped short of it"]
            miss = f"{name} was missed: {reasons[0]}"
            print(miss, flush=True)
            return miss
        places = np.array([moment.pose[:2] for moment in self.moments[first_moment:]])
        paths = sum(len(path) > 0 for path in self._paths[first_path:])
        replans = f", on {paths} paths" if paths > 1 else ""
        print(f"{name}: reached after {distances_along(places)[-1]:.1f} m{replans}", flush=True)
        return ""
