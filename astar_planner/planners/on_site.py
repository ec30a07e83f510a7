"""A plan under a site's rules: with the way out of a keepout, or a refusal that names the rule."""

from astar_planner.core.deadline import Deadline
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.plan import Plan, Request
from astar_planner.planners.blame import with_rules_blamed
from astar_planner.planners.keepout_escape import plan_or_escape
from astar_planner.planners.scene import PlanningScene

_A_RULE_MAY_CAUSE = ErrorCode.START_OCCUPIED, ErrorCode.GOAL_OCCUPIED, ErrorCode.NO_VALID_PATH


def plan_on_site(scene: PlanningScene, request: Request, deadline: Deadline) -> Plan:
    """Return the path for a request, or raise `PlanningError`."""
    try:
        return plan_or_escape(scene, request, deadline)
    except PlanningError as error:
        is_cut_off = error.code == ErrorCode.GOAL_OUTSIDE_MAP and request.tolerance > 0
        if not (scene.map.site.can_refuse and (error.code in _A_RULE_MAY_CAUSE or is_cut_off)):
            raise
        raise with_rules_blamed(error, scene.map, request, deadline) from None
