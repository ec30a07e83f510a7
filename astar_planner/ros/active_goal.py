"""When the goal from `goal_pose` needs a new path, and when it is over."""

import math
from dataclasses import dataclass

import numpy as np
from geometry_msgs.msg import PoseStamped

from astar_planner.plan import End, Plan

ARRIVAL_METRES = 0.25
STRAYED_METRES = 0.3


@dataclass
class ActiveGoal:
    """A goal and its last answer.

    Attributes:
        plan: None after a refusal.
        start: Where the robot was at the last request; None if that was not known.
        is_stale: Whether the map or the settings have changed since.
    """

    goal: PoseStamped
    plan: Plan | None = None
    start: End | None = None
    is_stale: bool = False

    def has_arrived(self, robot: End) -> bool:
        """Whether the robot is at the end of its path."""
        if self.plan is None:
            return False
        return math.dist(robot[:2], self.plan.poses[-1, :2]) <= ARRIVAL_METRES

    def needs_a_path(self, robot: End) -> bool:
        """Whether things have changed enough to ask again."""
        if self.is_stale or self.start is None:
            return True
        if self.plan is None:
            return math.dist(robot[:2], self.start[:2]) > STRAYED_METRES
        gap = np.hypot(*(self.plan.poses[:, :2] - robot[:2]).T).min()
        return bool(gap > STRAYED_METRES + self.plan.request.config.path_spacing / 2)
