"""The cheapest of many goals."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from astar_planner.core.deadline import Deadline
from astar_planner.core.units import MapEnd
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.plan import Plan, Request
from astar_planner.planners.grid.linked_ends import LinkedEnds
from astar_planner.planners.grid.routing import departures
from astar_planner.planners.on_site import plan_on_site
from astar_planner.planners.scene import PlanningScene
from astar_planner.search.anytime import bound_of
from astar_planner.search.grid.sweep import Sweep, Targets

# A lattice's route is up to 8% shorter than grid steps, and samples the costs more coarsely.
_LEAST_SHARE_OF_AN_ESTIMATE = 0.85
_CELLS_OF_LINKS = 6.0
_ANOTHER_GOAL_MAY_DO = ErrorCode.GOAL_OUTSIDE_MAP, ErrorCode.GOAL_OCCUPIED, ErrorCode.NO_VALID_PATH


def plan_to_nearest(
    scene: PlanningScene, request: Request, goals: Sequence[MapEnd], deadline: Deadline
) -> Plan:
    """Return the plan for a request with whichever goal makes it cheapest.

    One sweep of the inscribed circle ranks the goals. For a polygon or a car, the lattice then
    plans to each that could still beat the best so far. Only if no goal can be reached as it is
    does the tolerance apply.
    """
    choice = _Choice(scene, request, goals, deadline)
    ranked = _ranked(scene, request, goals, deadline)
    choice.try_in_turn(ranked if request.config.heading_matters else islice(ranked, 1), 0.0)
    if choice.best is None:
        # This also serves a start that a sweep cannot leave, as on unknown cells.
        scene.backend.search.prepared.regions(deadline)  # so that no refusal floods the map
        metres = np.array([math.dist(goal[:2], request.start[:2]) for goal in goals])
        order = metres.argsort(kind="stable")
        for tolerance in (0.0, request.tolerance):
            cells = (metres[order] - tolerance) / scene.space.grid.resolution
            if choice.best is None:
                choice.try_in_turn(zip(order.tolist(), cells.tolist(), strict=True), tolerance)
    if choice.best is None:
        raise choice.refusal()
    return replace(choice.best, request=choice.best.request._replace(tolerance=request.tolerance))


class _Choice:
    """Plans to one goal after another, and keeps the `best`."""

    def __init__(
        self, scene: PlanningScene, request: Request, goals: Sequence[MapEnd], deadline: Deadline
    ) -> None:
        self.best: Plan | None = None
        self._scene = scene
        self._request = request
        self._goals = goals
        self._deadline = deadline
        self._refused: set[tuple[int, float]] = set()
        self._first_refusal: tuple[int, PlanningError] | None = None

    def try_in_turn(self, estimates: Iterable[tuple[int, float]], tolerance: float) -> None:
        """Try the goals of some indices, each with about the least that it can cost, rising."""
        for index, estimate in estimates:
            least = _LEAST_SHARE_OF_AN_ESTIMATE * estimate - _CELLS_OF_LINKS
            if self.best and least >= self.best.cost:
                return
            try:
                self._try(index, tolerance)
            except PlanningError as error:
                if self.best is None or error.code != ErrorCode.TIMEOUT:
                    raise
                bound = max(self.best.bound, bound_of(self.best.cost, max(least, 1.0)))
                self.best = replace(self.best, bound=bound)
                return

    def _try(self, index: int, tolerance: float) -> None:
        if (index, tolerance) in self._refused:
            return
        trip = self._request._replace(goal=self._goals[index], tolerance=tolerance)
        self._deadline.check()
        try:
            plan = plan_on_site(self._scene, trip, self._deadline)
        except PlanningError as error:
            if error.code not in _ANOTHER_GOAL_MAY_DO:
                raise
            self._refused.add((index, tolerance))
            self._first_refusal = self._first_refusal or (index, error.with_traceback(None))
        else:
            if self.best is None or plan.cost < self.best.cost:
                self.best = replace(plan, goal_index=index)

    def refusal(self) -> PlanningError:
        """Return why no goal will do, by the example of the most promising."""
        assert self._first_refusal is not None
        index, error = self._first_refusal
        opening = f"none of the {len(self._goals)} goals can be reached. For goal {index}, "
        if len(self._goals) == 1:
            return error
        return PlanningError(
            error.code, lambda: replace(error.reason, message=opening + error.message)
        )


def _ranked(
    scene: PlanningScene, request: Request, goals: Sequence[MapEnd], deadline: Deadline
) -> Iterator[tuple[int, float]]:
    """Yield the index and the inscribed circle's cost of each goal in reach, cheapest first."""
    space = scene.space
    start = space.grid.to_cells(*request.start[:2])
    departure = space.grid.contains(start) and next(departures(space, start, deadline), None)
    ends = LinkedEnds(space, goals, deadline, leaving=False)
    if departure and ends.cells:
        diagonal = request.config.connectivity == 8
        sweep = Sweep(Targets(space.field, np.array(ends.cells), diagonal=diagonal))
        for number, cost in sweep.nearest_first(departure.cell, deadline):
            yield ends.numbers[number], cost
