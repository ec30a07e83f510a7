"""Steady paths for a navigator that asks for the same goal again and again."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from astar_planner.core.geometry import distances_to
from astar_planner.core.units import MapEnd
from astar_planner.plan import Plan
from astar_planner.planner import Planner

# From farther off its last path, a caller has begun another trip.
_SAME_TRIP_METRES = 1.0


class RepeatedTrip:
    """Remembers one caller's last plan, and replans it for as long as the goals stay the same.

    Attributes:
        last: That plan, if there has been one.
    """

    def __init__(self) -> None:
        self.last: Plan | None = None

    def find_path(
        self,
        planner: Planner,
        start: MapEnd,
        goals: Sequence[MapEnd],
        cancelled: Callable[[], bool],
    ) -> Plan:
        """Return a path through all the goals, in the map frame."""
        plan = None
        if old := self._still_wanted(planner, start, goals):
            plan = planner.replan(old, start, cancelled=cancelled)
        # Only the caller may say that a waypoint has been passed.
        if plan is None or len(plan.waypoints) + 1 < len(goals):
            plan = planner.plan_through(start, goals, cancelled=cancelled)
        self.last = plan
        return plan

    def _still_wanted(
        self, planner: Planner, start: MapEnd, goals: Sequence[MapEnd]
    ) -> Plan | None:
        """Return the last plan without the waypoints that the caller has dropped, if it is that."""
        last = self.last
        if last is None or last.request.config != planner.config:
            return None
        old_goals = [*(waypoint.goal for waypoint in last.waypoints), last.request.goal]
        if old_goals[-len(goals) :] != list(goals):
            return None
        if not distances_to(last.poses, start).min() <= _SAME_TRIP_METRES:
            return None
        return replace(last, waypoints=last.waypoints[len(old_goals) - len(goals) :])
