"""One plan by way of several goals, in the map frame."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from astar_planner.cell_config import check_pose_count
from astar_planner.core.units import MapEnd
from astar_planner.errors import ErrorCode, InvalidInputError, PlanningError
from astar_planner.plan import Plan, Waypoint

MAX_WAYPOINTS = 1000
PlanLeg = Callable[[MapEnd, MapEnd], Plan]

_OTHER_YAWS = [math.remainder(sixteenths * math.tau / 16, math.tau) for sixteenths in range(16)]
# A yaw is good enough if two legs then cost at most this much more than they would apart.
_GOOD_ENOUGH = 1.02
_ANOTHER_YAW_MAY_HELP = ErrorCode.NO_VALID_PATH, ErrorCode.GOAL_OCCUPIED


def check_goal_count(count: int) -> None:
    """Raise `ValueError` unless a trip may have so many goals."""
    if not 0 < count <= MAX_WAYPOINTS:
        raise InvalidInputError(f"there must be 1 to {MAX_WAYPOINTS} goals, not {count}")


def plan_through(plan_leg: PlanLeg, start: MapEnd, goals: Sequence[MapEnd]) -> Plan:
    """Return a path through at least one goal. Each leg starts where the last really ended.

    Free yaws are chosen by depth-first search, best first by the cost of two legs.
    """
    legs = _Legs(plan_leg)
    chosen: list[Plan] = []
    choices = [_choices(legs, start, goals, 0)]
    tried: set[tuple[int, MapEnd]] = set()
    while len(chosen) < len(goals):
        leg = next(choices[-1], None)
        if leg is None and not chosen:
            raise legs.refusals.pop()
        if leg is None:
            choices.pop()
            chosen.pop()
        elif (len(chosen), _end_of(leg)) not in tried:
            tried.add((len(chosen), _end_of(leg)))
            chosen.append(leg)
            check_pose_count(leg.request.config, sum(leg.length for leg in chosen))
            choices.append(_choices(legs, _end_of(leg), goals, len(chosen)))
    return _joined(chosen, goals)


class _Legs:
    """Plans each leg once.

    Attributes:
        refusals: The first, if there has been one.
    """

    def __init__(self, plan_leg: PlanLeg) -> None:
        self.refusals: list[PlanningError] = []
        self._plan_leg = plan_leg
        self._known: dict[tuple[MapEnd, MapEnd], Plan | None] = {}

    def between(self, start: MapEnd, goal: MapEnd) -> Plan | None:
        if (start, goal) not in self._known:
            try:
                self._known[start, goal] = self._plan_leg(start, goal)
            except PlanningError as error:
                if error.code not in _ANOTHER_YAW_MAY_HELP:
                    raise
                self._known[start, goal] = None
                self.refusals = self.refusals or [error]
        return self._known[start, goal]

    def required(self, start: MapEnd, goal: MapEnd) -> Plan:
        """Return a leg without which there is no trip, or refuse."""
        plan = self._known[start, goal] = self._known.get((start, goal)) or self._plan_leg(
            start, goal
        )
        return plan


def _choices(legs: _Legs, start: MapEnd, goals: Sequence[MapEnd], index: int) -> Iterator[Plan]:
    """Yield ways to drive one leg, the most promising first."""
    goal = goals[index]
    arriving = legs.between(start, goal)
    if arriving is None:
        return
    has_a_choice = len(goal) == 2 and index + 1 < len(goals)
    if not (has_a_choice and arriving.request.config.heading_matters):
        yield arriving
        return
    place = _end_of(arriving)[:2]
    leaving = legs.required(place, goals[index + 1])
    yaw_in = float(arriving.poses[-1, 2])
    turn = math.remainder(leaving.poses[0, 2] - yaw_in, math.tau)

    def costs(yaws: Sequence[float | None]) -> Iterator[tuple[float, Plan]]:
        for yaw in yaws:
            leg = arriving if yaw is None else legs.between(start, (*goal, yaw))
            if leg and (onwards := legs.between(_end_of(leg), goals[index + 1])):
                yield leg.cost + onwards.cost, leg

    likely = []
    for cost, leg in costs([None, yaw_in + turn / 2, yaw_in + turn]):
        likely.append((cost, leg))
        if cost <= _GOOD_ENOUGH * (arriving.cost + leaving.cost):
            break
    yield from (leg for _, leg in sorted(likely, key=lambda pair: pair[0]))
    yield from (leg for _, leg in costs([yaw_in + turn / 2, yaw_in + turn, *_OTHER_YAWS]))


def _end_of(leg: Plan) -> MapEnd:
    return tuple(leg.poses[-1].tolist())


def _joined(legs: list[Plan], goals: Sequence[MapEnd]) -> Plan:
    moving = [leg for leg in legs if leg.length or not np.allclose(leg.poses[0], leg.poses[-1])]
    moving = moving or legs[-1:]
    ends = np.cumsum([len(leg.poses) - 1 if leg in moving else 0 for leg in legs]).tolist()
    return replace(
        moving[0],
        poses=np.concatenate([moving[0].poses, *(leg.poses[1:] for leg in moving[1:])]),
        request=legs[0].request._replace(goal=goals[-1]),
        length=sum(leg.length for leg in legs),
        cost=sum(leg.cost for leg in legs),
        expanded=sum(leg.expanded for leg in legs),
        bound=max(leg.bound for leg in legs),
        goal_offset=max(leg.goal_offset for leg in legs),
        waypoints=tuple(map(Waypoint, goals[:-1], ends)),
    )
