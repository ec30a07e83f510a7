"""What the node tells people: its log, `/diagnostics`, and markers for RViz."""

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from visualization_msgs.msg import MarkerArray

from astar_planner.errors import PlanningError
from astar_planner.plan import Plan
from astar_planner.planners.diagnosis.wording import caveats_of
from astar_planner.ros.markers import path_markers, refusal_markers
from astar_planner.ros.messages import header_of
from astar_planner.ros.topics import LATCHED, RELIABLE
from astar_planner.service.interface import Answer
from astar_planner.service.request_text import request_in_words, request_values


class Reports:
    """Reports the outcome of each request. Times are in seconds and lengths in metres."""

    def __init__(self, node: Node) -> None:
        self._log = node.get_logger()
        self._name = f"{node.get_fully_qualified_name()}: last plan"
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", LATCHED)
        self._markers = node.create_publisher(MarkerArray, "~/markers", RELIABLE)

    def report(self, answer: Answer) -> None:
        """Report a path, or why there is none and where."""
        outcome = answer.outcome
        header = header_of(answer)
        if isinstance(outcome, Plan):
            status = self._success(outcome, answer.clearance, answer.seconds)
        else:
            status = self._refusal(outcome, answer)
        self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))
        if not self._markers.get_subscription_count():
            return
        if isinstance(outcome, Plan):
            self._markers.publish(path_markers(header, outcome.poses, outcome.request.config))
        else:
            self._markers.publish(refusal_markers(header, outcome))

    def _success(self, plan: Plan, clearance: float | None, seconds: float) -> DiagnosticStatus:
        """A path that does not do quite what was asked is a warning."""
        message = "; ".join([f"a path of {plan.length:.2f} m", *caveats_of(plan)])
        level = DiagnosticStatus.OK
        if plan.escaped or plan.goal_offset:
            level = DiagnosticStatus.WARN
            self._log.warning(f"Found {message}")
        values = plan.figures()
        values["expansions"] = values.pop("expanded")
        return self._status(level, "OK", message, time=seconds, clearance=clearance, **values)

    def _refusal(self, error: PlanningError, answer: Answer) -> DiagnosticStatus:
        values = {name: getattr(error, name) for name in ("cause", "available", "needed")}
        if answer.question:
            values |= request_values(answer.question, answer.map)
            self._log.warning(f"{error}. {request_in_words(answer.question, answer.map)}")
        else:
            self._log.warning(str(error))
        if error.place:
            values["x"], values["y"] = error.place
        level = DiagnosticStatus.ERROR
        return self._status(level, error.code, error.message, time=answer.seconds, **values)

    def _status(self, level: bytes, code: str, message: str, **values: object) -> DiagnosticStatus:
        values = {"code": code, "message": message, **values}
        return DiagnosticStatus(
            level=level,
            name=self._name,
            message=f"{code}: {message}",
            values=[KeyValue(key=k, value=str(v)) for k, v in values.items() if v is not None],
        )
