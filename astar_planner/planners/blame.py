"""Which of a site's rules cause a refusal. That is found by planning without some of them."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from astar_planner.core.deadline import Deadline
from astar_planner.core.grid_map import GridMap
from astar_planner.core.units import MapPoint
from astar_planner.core.zone import Zone
from astar_planner.costmap.site import Rules
from astar_planner.costmap.working_map import WorkingMap
from astar_planner.errors import Cause, ErrorCode, PlanningError, Reason
from astar_planner.plan import Plan, Request
from astar_planner.planners.diagnosis.wording import written
from astar_planner.planners.keepout_escape import plan_or_escape
from astar_planner.planners.scene import PlanningScene

_Rule = Zone | GridMap
_MOST_NAMES = 4
_GOAL_REMEDY = "Move the goal out of it, or give a larger tolerance"
_START_REMEDY = "Move the robot out of it, or set keepout_escape to true"


def with_rules_blamed(
    error: PlanningError, working_map: WorkingMap, request: Request, deadline: Deadline
) -> PlanningError:
    """Return the same refusal, whose explanation may take as long as the request had left."""
    grid = working_map.grid
    rules = working_map.site.rules
    resume = deadline.suspended()
    error = error.with_traceback(None)

    def explain() -> Reason:
        return _Trials(error, grid, request, resume()).reason(rules)

    return PlanningError(error.code, explain)


class _Trials:
    """Repeats a refused request on a scene of its own."""

    def __init__(
        self, error: PlanningError, grid: GridMap, request: Request, deadline: Deadline
    ) -> None:
        self._error = error
        self._request = request
        if error.code == ErrorCode.START_OCCUPIED:
            self._request = request._replace(goal=request.start)
        self._deadline = deadline
        working_map = WorkingMap(grid, Rules(), request.config.occupied_threshold)
        self._scene = PlanningScene(working_map, request.config)
        self._last_refusal = error
        self._last_plan: Plan | None = None

    def reason(self, rules: Rules) -> Reason:
        suspects: list[_Rule] = [z for z in rules.zones if z.keepout or z.direction is not None]
        suspects += [rules.mask] if rules.mask else []
        try:
            if self._is_refused([]):
                return self._last_refusal.reason
        except PlanningError:  # time has run out
            return self._error.reason
        try:
            culprits = self._needed_of(suspects)
        except PlanningError:
            culprits = suspects
        return self._worded(culprits, rules.zones)

    def _needed_of(self, suspects: list[_Rule]) -> list[_Rule]:
        """Return rules that together cause the refusal, and of which none can be spared."""
        culprits: list[_Rule] = []
        while suspects and not (culprits and self._is_refused(culprits)):
            last = self._last_needed(culprits, suspects)
            culprits.insert(0, suspects[last])
            suspects = suspects[:last]
        return culprits

    def _last_needed(self, culprits: list[_Rule], suspects: list[_Rule]) -> int:
        def suffices(last: int) -> bool:
            return self._is_refused(culprits + suspects[: last + 1])

        return bisect_left(range(len(suspects) - 1), 1, key=suffices)

    def _is_refused(self, rules: list[_Rule]) -> bool:
        zones = tuple(rule for rule in rules if isinstance(rule, Zone))
        mask = next((rule for rule in rules if isinstance(rule, GridMap)), None)
        self._deadline.check()
        self._scene.refresh(*self._scene.map.with_rules(Rules(zones, mask)))
        try:
            is_about_the_start = self._error.code == ErrorCode.START_OCCUPIED
            plan = PlanningScene.plan if is_about_the_start else plan_or_escape
            self._last_plan = plan(self._scene, self._request, self._deadline)
        except PlanningError as error:
            if error.code in (ErrorCode.TIMEOUT, ErrorCode.CANCELLED, ErrorCode.MEMORY_LIMIT):
                raise
            self._last_refusal = error.with_traceback(None)
            return error.code == self._error.code
        return False

    def _worded(self, culprits: list[_Rule], zones: tuple[Zone, ...]) -> Reason:
        names = [_name_of(rule, zones) for rule in culprits[:_MOST_NAMES]]
        names += [f"{len(culprits) - _MOST_NAMES} more"] if len(culprits) > _MOST_NAMES else []
        named = " and ".join(dict.fromkeys(names))
        is_one_way = any(isinstance(rule, Zone) and not rule.keepout for rule in culprits)
        cause = Cause.ONE_WAY if is_one_way else Cause.KEEPOUT
        if self._error.code in (ErrorCode.NO_VALID_PATH, ErrorCode.GOAL_OUTSIDE_MAP):
            place = self._where_a_way_meets(culprits)
            near = f", for example at {written(place)}" if place else ""
            message = f"every way to the goal is closed by {named}{near}"
            return Reason(f"{message}. Choose another goal, or change the rules", cause, place)
        is_start = self._error.code == ErrorCode.START_OCCUPIED
        end, remedy = ("start", _START_REMEDY) if is_start else ("goal", _GOAL_REMEDY)
        if is_start and self._request.config.keepout_escape:
            remedy = "No way leads out of it. Move the robot"
        x, y = getattr(self._request, end)[:2]
        message = f"at the {end} {written((x, y))} the robot would overlap {named}. {remedy}"
        return replace(self._error.reason, message=message, cause=cause, place=(x, y))

    def _where_a_way_meets(self, culprits: list[_Rule]) -> MapPoint | None:
        """Return where a path that the other rules allow comes nearest to the culprits."""
        from shapely.geometry import LineString
        from shapely.ops import nearest_points

        polygons = [rule.polygon() for rule in culprits if isinstance(rule, Zone)]
        if not polygons or self._last_plan is None:
            return self._error.place
        path = LineString(np.array(self._last_plan.poses[:, :2]))
        polygon = min(polygons, key=path.distance)
        inside = path.intersection(polygon)
        point = inside.representative_point() if inside.length else nearest_points(polygon, path)[0]
        return point.x, point.y


def _name_of(rule: _Rule, zones: tuple[Zone, ...]) -> str:
    if isinstance(rule, GridMap):
        return "the keepout mask"
    name = repr(rule.name) if rule.name else f"number {zones.index(rule) + 1}"
    return f"the {'keepout' if rule.keepout else 'one-way'} zone {name}"
