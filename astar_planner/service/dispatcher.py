"""From a request to its answer, and which path the robot is to drive."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.plan import Plan
from astar_planner.planner import Planner
from astar_planner.planners.waypoints import check_goal_count
from astar_planner.service.active_goal import ActiveGoal
from astar_planner.service.faults import log_fault, refusal_for
from astar_planner.service.interface import (
    ActionRequest,
    Answer,
    Channel,
    FramedPose,
    Host,
    PathCheck,
    Question,
    ServiceRequest,
    Verdict,
)
from astar_planner.service.map_state import MapState
from astar_planner.service.path_check import invalid_poses, poses_ahead
from astar_planner.service.recorder import Recorder
from astar_planner.service.repeated_trip import RepeatedTrip

_CLEARANCE_SECONDS = 0.05
Reply = Callable[[Answer], None]


class _DrivenPath(NamedTuple):
    """What is on `Channel.PLAN`, and the version of the map on which it is known to be clear."""

    plan: Plan
    frame: str
    map_version: int


class RequestDispatcher:
    """Answers requests and the active goal, in the worker's jobs.

    While there is an active goal only its paths go on `Channel.PLAN`; otherwise every answer does.

    Attributes:
        goal: The newest goal, which may have ended. Any thread may replace it.
        recorder: Is shown every answer.
    """

    def __init__(self, maps: MapState, host: Host, is_stopping: Callable[[], bool]) -> None:
        self.goal: ActiveGoal | None = None
        self.recorder = Recorder(host.log)
        self._maps = maps
        self._host = host
        self._is_stopping = is_stopping
        self._driven: _DrivenPath | None = None
        self._searched: Planner | None = None
        # Questions about other starts must not make the robot's own trip forget its path.
        self._robots_trip = RepeatedTrip()
        self._other_trip = RepeatedTrip()

    @property
    def needs_watching(self) -> bool:
        """Whether `watch` may have something to do."""
        driven = self._driven
        is_unchecked = driven is not None and driven.map_version != self._maps.version
        return is_unchecked or self._active_goal() is not None

    def serve(self, request: ServiceRequest | ActionRequest, reply: Reply) -> None:
        """Answer a question: first to its caller, then to everyone."""
        question = Question.of(request)

        def find_path(planner: Planner) -> Plan:
            nonlocal question
            question = self._in_map_frame(question)
            return self._plan(planner, request, question)

        answer = self._attempt(find_path)
        answer = replace(answer, question=question)
        spare_channel = Channel.PREVIEW if isinstance(request, ServiceRequest) else Channel.NOWHERE
        reply(answer)
        self._announce(answer, spare_channel if self._active_goal() else Channel.PLAN)

    def judge(self, check: PathCheck) -> Verdict:
        """Return a verdict, whatever happens."""
        maps = self._maps
        latest = self._robots_trip.last, self._other_trip.last, self._driven and self._driven.plan
        try:
            planner = maps.trusted_planner()
            first, ahead = poses_ahead(check, self._host.frames, maps.frame)
            own_plans = [plan for plan in latest if plan]
            invalid = invalid_poses(check, ahead, planner, own_plans, self._is_stopping)
            return [first + index for index in invalid]
        except Exception as error:
            return self._explained(error, "checking a path")

    def watch(self) -> None:
        """Keep the active goal's path current, and withdraw a path that may be blocked."""
        goal = self._active_goal()
        if goal and (goal.is_new or self._needs_a_path(goal)):
            self._pursue(goal)
        driven = self._driven
        if driven is None or driven.map_version == self._maps.version:
            return
        if objection := self._objection_to(driven):
            self._host.log.warning(objection)
            self.withdraw()
        else:
            self._driven = driven._replace(map_version=self._maps.version)

    def withdraw(self) -> None:
        """Stop the robot, if it has a path."""
        if self._driven:
            self._driven = None
            self._host.outputs.withdraw_path(self._maps.frame)

    def refusal(self, error: Exception, doing: str) -> Answer:
        """Return the answer that an exception leads to. Any thread may call this."""
        return Answer(self._explained(error, doing), self._maps.frame, self._host.now())

    def _active_goal(self) -> ActiveGoal | None:
        goal = self.goal
        return None if goal is None or goal.has_ended else goal

    def _needs_a_path(self, goal: ActiveGoal) -> bool:
        maps = self._maps
        try:
            robot = self._host.frames.robot_pose(maps.frame)
        except PlanningError:
            return False  # wait for a pose
        if goal.has_arrived(FramedPose(robot, maps.frame)):
            self._host.log.info("Arrived at the goal")
            goal.has_ended = True
            return False
        return goal.needs_a_path(robot, maps.version, maps.config)

    def _pursue(self, goal: ActiveGoal) -> None:
        maps = self._maps
        cancelled = self._is_stopping  # not by a newer goal, or a stream of them would get no path
        goal.begin_attempt()
        answer = self._attempt(lambda planner: goal.find_path(planner, maps.frame, cancelled))
        goal.end_attempt(answer.plan, maps.version, maps.config)
        self._announce(replace(answer, question=goal.question), Channel.PLAN)

    def _objection_to(self, driven: _DrivenPath) -> str:
        """Return why the robot must not drive on, if it must not."""
        try:
            planner = self._maps.trusted_planner()
            if driven.frame != self._maps.frame:
                return "The map is now in another frame than the last path"
            if planner.is_blocked(driven.plan):
                return "The map has changed and blocks the last path"
        except Exception as error:
            return f"Withdrew the last path. {self._explained(error, 'checking it')}"
        return ""

    def _in_map_frame(self, question: Question) -> Question:
        frames = self._host.frames
        frame = self._maps.frame
        check_goal_count(len(question.goals))
        goals = [frames.transform_pose("goal", goal, frame) for goal in question.goals]
        if question.start is None:
            start = frames.robot_pose(frame)
        else:
            start = frames.transform_pose("start", question.start, frame)
        return question._replace(
            start=FramedPose(start, frame), goals=[FramedPose(goal, frame) for goal in goals]
        )

    def _plan(
        self, planner: Planner, request: ServiceRequest | ActionRequest, question: Question
    ) -> Plan:
        assert question.start is not None
        start = question.start.pose
        goals = [goal.pose for goal in question.goals]
        if isinstance(request, ServiceRequest):
            tolerance = request.tolerance
            return planner.plan(start, goals[0], tolerance=tolerance, cancelled=self._is_stopping)
        is_cancelled = request.cancelled
        trip = self._robots_trip if request.start is None else self._other_trip
        return trip.find_path(planner, start, goals, lambda: self._is_stopping() or is_cancelled())

    def _attempt(self, find_path: Callable[[Planner], Plan]) -> Answer:
        """Return an answer, whatever happens."""
        began = time.monotonic()
        planner: Planner | None = None
        outcome: Plan | PlanningError
        try:
            if self._is_stopping():
                raise PlanningError(ErrorCode.CANCELLED, "the planner is stopping")
            planner = self._maps.trusted_planner()
            outcome = find_path(planner)
        except Exception as error:
            outcome = self._explained(error, "planning")
        self._searched = planner
        return Answer(
            outcome,
            self._maps.frame,
            self._host.now(),
            time.monotonic() - began,
            map=self._maps.description,
        )

    def _explained(self, error: Exception, doing: str) -> PlanningError:
        """Return a refusal whose reason has been worked out, so that the host need not."""
        refusal = refusal_for(error, doing)
        if refusal is not error and refusal.code != ErrorCode.INVALID_REQUEST:
            log_fault(self._host.log, doing, error)
        try:
            str(refusal)
        except Exception as failure:
            log_fault(self._host.log, "explaining a refusal", failure)
            return PlanningError(refusal.code, f"the reason could not be worked out: {failure!r}")
        return refusal

    def _announce(self, answer: Answer, channel: Channel) -> None:
        if channel is Channel.PLAN:
            plan = answer.plan
            self._driven = _DrivenPath(plan, answer.frame, self._maps.version) if plan else None
        self._host.outputs.announce(self._with_clearance(answer), channel)
        planner = self._searched
        self._searched = None
        if planner:
            try:
                self.recorder.consider(answer, planner)
                self._host.outputs.show_search(planner, answer)
            except Exception as error:
                log_fault(self._host.log, "recording or showing a search", error)

    def _with_clearance(self, answer: Answer) -> Answer:
        plan = answer.plan
        if plan is None:
            return answer
        too_late = time.monotonic() + _CLEARANCE_SECONDS
        try:
            planner = self._maps.trusted_planner()
            clearance = planner.clearance(plan, cancelled=lambda: time.monotonic() > too_late)
        except PlanningError:
            return answer
        return replace(answer, clearance=clearance)
