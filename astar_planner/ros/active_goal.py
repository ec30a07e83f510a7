"""The goal from `goal_pose`, which is kept supplied with a path until the robot arrives."""

import math
from dataclasses import dataclass

import numpy as np
from geometry_msgs.msg import PoseStamped

from astar_planner.config import PlannerConfig
from astar_planner.plan import End, Plan
from astar_planner.planner import Cancelled, Planner
from astar_planner.ros.frames import Locate

ARRIVAL_METRES = 0.25
STRAYED_METRES = 0.3


@dataclass
class ActiveGoal:
    """A goal and its last answer.

    Attributes:
        goal: In `frame`, the map's, once that has been worked out. It does not follow its own.
        plan: None after a refusal.
        start: Where the robot was at the last request; None if that was not known.
        version: Of the map at the last request.
        config: The settings then.
    """

    message: PoseStamped
    goal: End | None = None
    frame: str = ""
    plan: Plan | None = None
    start: End | None = None
    version: int = 0
    config: PlannerConfig | None = None
    is_busy: bool = False

    def find_path(self, planner: Planner, frame: str, locate: Locate, cancelled: Cancelled) -> Plan:
        """Return a path from where the robot is, keeping to the last one if that is good."""
        if frame != self.frame:
            self.goal, self.plan, self.frame = None, None, frame
        self.start = None
        self.goal = self.goal or locate("goal", self.message)
        self.start = locate("start", None)
        if self.plan:
            return planner.replan(self.plan, self.start, cancelled=cancelled)
        return planner.plan(self.start, self.goal, cancelled=cancelled)

    def has_arrived(self, robot: End) -> bool:
        """Whether the robot is at the end of its path."""
        return bool(self.plan and math.dist(robot[:2], self.plan.poses[-1, :2]) <= ARRIVAL_METRES)

    def needs_a_path(self, robot: End, version: int, config: PlannerConfig) -> bool:
        """Whether things have changed enough to ask again."""
        if (version, config) != (self.version, self.config):
            return True
        if self.start is None:
            return self.goal is not None
        if self.plan is None:
            return math.dist(robot[:2], self.start[:2]) > STRAYED_METRES
        gap = np.hypot(*(self.plan.poses[:, :2] - robot[:2]).T).min()
        return bool(gap > STRAYED_METRES + self.plan.request.config.path_spacing / 2)
