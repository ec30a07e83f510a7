"""The goal that the robot is driving to, which is kept supplied with a path until it arrives."""

import math
from collections.abc import Callable

from astar_planner.config import PlannerConfig
from astar_planner.core.geometry import distances_to
from astar_planner.core.grid_map import UNKNOWN
from astar_planner.core.units import MapEnd
from astar_planner.errors import PlanningError
from astar_planner.plan import Plan
from astar_planner.planner import Planner
from astar_planner.service.interface import FramedPose, Frames, Question

ARRIVAL_METRES = 0.25
STRAYED_METRES = 0.3


class ActiveGoal:
    """A goal and its last answer. Once it is in the map's frame, it does not follow its own.

    Attributes:
        is_new: Whether it has yet to be answered.
        has_ended: Whether the robot has arrived, or the goal cannot be put on the map.
    """

    def __init__(self, given: FramedPose, frames: Frames) -> None:
        self.is_new = True
        self.has_ended = False
        self._given = given
        self._frames = frames
        self._goal: FramedPose | None = None
        self._plan: Plan | None = None
        self._start: MapEnd | None = None
        self._waits_for_pose = False
        self._waits_for_the_map = False
        self._map_version = 0
        self._config: PlannerConfig | None = None

    def find_path(self, planner: Planner, map_frame: str, cancelled: Callable[[], bool]) -> Plan:
        """Return a path from where the robot is, keeping to the last one if that is good."""
        if self._goal is None or self._goal.frame != map_frame:
            self._plan = None
            try:
                pose = self._frames.transform_pose("goal", self._given, map_frame)
            except PlanningError:
                self.has_ended = True
                raise
            self._goal = FramedPose(pose, map_frame)
        self._waits_for_pose = True
        self._start = self._frames.robot_pose(map_frame)
        self._waits_for_pose = False
        if self._plan:
            plan = planner.replan(self._plan, self._start, cancelled=cancelled)
        else:
            plan = planner.plan(self._start, self._goal.pose, cancelled=cancelled)
        self._waits_for_the_map = bool(plan.goal_offset) and _is_unmapped(planner, self._goal.pose)
        return plan

    @property
    def question(self) -> Question:
        """What the last attempt asked, as far as it got."""
        goal = self._goal or self._given
        return Question(FramedPose(self._start, goal.frame) if self._start else None, [goal])

    def begin_attempt(self) -> None:
        """Forget where the last attempt started, as the next may be refused before it looks."""
        self.is_new = False
        self._start = None
        self._waits_for_pose = False

    def end_attempt(self, plan: Plan | None, map_version: int, config: PlannerConfig) -> None:
        """Note an answer, None for a refusal, and what it was based on."""
        self._plan = plan
        self._map_version = map_version
        self._config = config

    def has_arrived(self, robot: FramedPose) -> bool:
        """Whether the robot is at the end of its path, unless the goal is yet to be mapped."""
        if self._waits_for_the_map:
            return False
        if self._plan is None or self._goal is None or self._goal.frame != robot.frame:
            return False
        return math.dist(robot.pose[:2], self._plan.poses[-1, :2]) <= ARRIVAL_METRES

    def needs_a_path(self, robot: MapEnd, map_version: int, config: PlannerConfig) -> bool:
        """Whether things have changed enough to ask again."""
        if self._waits_for_pose or map_version != self._map_version or config != self._config:
            return True
        if self._plan:
            gap = distances_to(self._plan.poses, robot).min()
            return bool(gap > STRAYED_METRES + config.path_spacing / 2)
        return self._start is not None and math.dist(robot[:2], self._start[:2]) > STRAYED_METRES


def _is_unmapped(planner: Planner, goal: MapEnd) -> bool:
    grid = planner.grid
    x, y = grid.to_cells(goal[0], goal[1])
    return not grid.contains((x, y)) or bool(grid.occupancy[int(y), int(x)] == UNKNOWN)
