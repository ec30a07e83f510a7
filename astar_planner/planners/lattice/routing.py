"""From exact poses to the motions between them. All is in cell coordinates.

The state lattice goes first, and its route is optimal. Where it has none or is held up, Hybrid A*
takes turns with it. The lattice then improves whatever parts of that route it can reach.
"""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import pose_of
from astar_planner.core.units import Floats, Pose
from astar_planner.costmap.traffic import LONGEST_SLIP, NO_TRAFFIC, is_a_slip
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.planners.lattice.endpoints import links_of
from astar_planner.planners.lattice.guide import Blockage, Guide, Guides
from astar_planner.planners.lattice.lattices import Lattices
from astar_planner.planners.lattice.near_misses import roomier_routes
from astar_planner.planners.lattice.routes import MotionRoute, Situation, in_pieces, merged
from astar_planner.planners.lattice.smoothing import shortened
from astar_planner.robot.motion import MotionSequence
from astar_planner.search.anytime import bound_of
from astar_planner.search.hybrid.search import HybridSearch
from astar_planner.search.lattice.search import LatticeSearch

# Each is a number of expansions, so that the route does not depend on the computer's speed.
_LATTICE_TURN = 20_000
_HYBRID_TURN = 4000
_MOST_UNAIDED = 1_500_000
_MOST_TO_IMPROVE = 150_000
_IMPROVEMENTS = 3
# The lattice is held up once its bound has risen by this share, and by so many turning radii.
_HELD_UP_SHARE = 0.03
_HELD_UP_RADII = 8
_SHARE_UNAIDED = 0.4
_SHARE_FOR_IMPROVING = 0.7


class _LatticeQuery:
    """A search of a lattice between some poses, each of which may come with a cost."""

    def __init__(
        self,
        situation: Situation,
        lattices: Lattices,
        pitch: int,
        ends: tuple[list[Pose], list[Pose]],
        limit: float,
        costs: tuple[Floats, Floats] | None = None,
    ) -> None:
        self.search = lattices.search_at(pitch, situation.deadline)
        self._starts = ends[0]
        self._out, self._into = (
            links_of(situation, self.search.lattice, poses, outgoing=outgoing)
            for poses, outgoing in zip(ends, (True, False), strict=True)
        )
        for links, extra in zip((self._out, self._into), costs or (), strict=False):
            links.seeds["cost"] += extra[links.origins]
        weight = situation.config.settings.heuristic_weight
        seeds = self._out.seeds, self._into.seeds
        self.search.begin(*seeds, ends[0][0][:2], weight, limit, situation.deadline)

    def best(self) -> tuple[MotionRoute, int, int] | None:
        """Return the best route so far, and the numbers of its start and its goal."""
        found = self.search.route()
        if found is None:
            return None
        first = int(self._out.origins[found.start])
        motions = self._out.motions[found.start], found.motions, self._into.motions[found.goal]
        sequence = MotionSequence(self._starts[first], np.concatenate(motions))
        bound = bound_of(found.cost, self.search.lower_bound())
        route = MotionRoute(sequence, found.cost, bound=bound)
        return route, first, int(self._into.origins[found.goal])


class LatticeRouter:
    """Routes from some clear poses at one place, for one request."""

    def __init__(
        self, situation: Situation, lattices: Lattices, guides: Guides, starts: list[Pose]
    ) -> None:
        self._situation = situation
        self._lattices = lattices
        self._guides = guides
        self.starts = starts
        self.pitch = lattices.pitch
        self._search: LatticeSearch | None = None
        self._hybrid: HybridSearch | None = None
        self._expanded = 0

    def to(self, goals: list[Pose]) -> MotionRoute | Blockage:
        """Return a route to any of some clear poses at one place, or else where the way ends."""
        situation = self._situation
        lattices = self._lattices
        ends = self.starts, goals
        # The lattice serves ends badly if they are very close.
        hop = (
            lattices.pitch
            if lattices.along_axes
            else 4 * max(lattices.model.radius, lattices.pitch)
        )
        for x, y, _ in (self.starts[0], goals[0]):
            situation.space.fill_around((x, y), 2 * lattices.model.radius, situation.deadline)
        if slip := self._slip_back(goals):
            return slip
        direct = None
        if math.dist(self.starts[0][:2], goals[0][:2]) <= hop:
            direct = situation.direct(*ends, thorough=not lattices.along_axes)
        query = self._query(situation, lattices.pitch, ends, direct.cost if direct else math.inf)
        if lattices.along_axes:
            route = self._along_the_axes(query, ends, direct)
        else:
            route = self._in_any_direction(query, ends, direct)
        if isinstance(route, Blockage):
            return route
        if not lattices.along_axes:
            route = self._with_room_to_spare(route)
        expanded = self._expanded + (self._search.expanded if self._search else 0)
        return replace(route, expanded=expanded + (self._hybrid.expanded if self._hybrid else 0))

    def _slip_back(self, goals: list[Pose]) -> MotionRoute | None:
        """Return a short way to a goal that the robot has just overshot in a one-way zone."""
        steering = self._situation.steering
        if not is_a_slip(steering.traffic, self.starts[0][:2], goals[0][:2]):
            return None
        unruled = self._situation._replace(steering=steering._replace(traffic=NO_TRAFFIC))
        route = unruled.direct(self.starts, goals, thorough=not self._lattices.along_axes)
        return route if route and abs(route.sequence.motions[:, 0]).sum() <= LONGEST_SLIP else None

    def reached(self) -> Iterator[tuple[NDArray[np.int32], ...]]:
        """Yield the rows and the columns of cells that the last searches came to."""
        if self._search:
            yield self._search.reached_cells()
        if self._hybrid:
            yield tuple(self._hybrid.reached().astype(np.int32).T[::-1])

    def _query(
        self,
        situation: Situation,
        pitch: int,
        ends: tuple[list[Pose], list[Pose]],
        limit: float,
        costs: tuple[Floats, Floats] | None = None,
    ) -> _LatticeQuery:
        if self._search:
            self._expanded += self._search.expanded
            self._search = None
        query = _LatticeQuery(situation, self._lattices, pitch, ends, limit, costs)
        self._search = query.search
        return query

    def _along_the_axes(
        self, query: _LatticeQuery, ends: tuple[list[Pose], list[Pose]], direct: MotionRoute | None
    ) -> MotionRoute | Blockage:
        """Hybrid A* would leave the axes, so a lattice on every cell takes its place."""
        query.search.run(math.inf, self._situation.deadline)
        if not (direct or query.best()) and self._lattices.pitch > 1:
            query = self._query(self._situation, 1, ends, math.inf)
            query.search.run(math.inf, self._situation.deadline)
        return _cheaper(query, direct) or Blockage(place=None)

    def _in_any_direction(
        self, query: _LatticeQuery, ends: tuple[list[Pose], list[Pose]], direct: MotionRoute | None
    ) -> MotionRoute | Blockage:
        situation = self._situation
        search = query.search
        is_held_up = self._run_unaided(query)
        if search.is_finished and (route := _cheaper(query, direct)):
            return route
        guide = self._guides.to(ends[1][0][:2])
        if isinstance(guide, Blockage):
            return guide
        at_hand = _cheaper(query, direct) or situation.direct(*ends, thorough=True)
        found = at_hand or self._in_turns(query, ends, guide)
        if isinstance(found, Blockage):
            return found
        improving = situation.deadline.share(_SHARE_FOR_IMPROVING)
        search.lower_limit(found.cost)
        with _as_far_as_it_gets():
            search.run(2 * _MOST_TO_IMPROVE if is_held_up else math.inf, improving)
        best = query.best()
        if best and best[0].cost <= found.cost:
            return best[0]
        lattice_bound = search.lower_bound()
        with _as_far_as_it_gets():
            for better in self._improvements(found, improving):
                found = better
        # That the lattice has nothing cheaper says little of a route that is not on it.
        bounds = (bound_of(found.cost, least) for least in (lattice_bound, guide.least_cost))
        return replace(found, bound=max(bounds))

    def _with_room_to_spare(self, route: MotionRoute) -> MotionRoute:
        deadline = self._situation.deadline.share(_SHARE_FOR_IMPROVING)
        situation = self._situation._replace(deadline=deadline)
        with _as_far_as_it_gets():
            for better in roomier_routes(situation, self._lattices.clearances, route):
                route = better
        return route

    def _run_unaided(self, query: _LatticeQuery) -> bool:
        """Run the lattice until it is finished, slow or held up. Return whether it is held up."""
        search = query.search
        deadline = self._situation.deadline.share(_SHARE_UNAIDED)
        with _as_far_as_it_gets():
            search.run(1, deadline)
            slack = _HELD_UP_RADII * self._lattices.model.radius
            usual = (1 + _HELD_UP_SHARE) * search.lower_bound() + slack
            while not search.is_finished and search.expanded < _MOST_UNAIDED:
                search.run(_LATTICE_TURN, deadline)
                if search.lower_bound() > usual and not search.route():
                    return True
        return False

    def _in_turns(
        self, query: _LatticeQuery, ends: tuple[list[Pose], list[Pose]], guide: Guide
    ) -> MotionRoute | Blockage:
        situation = self._situation
        deadline = situation.deadline
        clearances = self._lattices.clearances
        self._hybrid = hybrid = HybridSearch(
            situation.steering, clearances, ends, guide.points, deadline
        )
        while True:
            hybrid.run(_HYBRID_TURN, deadline)
            if hybrid.route:
                return self._priced(shortened(situation, hybrid.route) or hybrid.route)
            if hybrid.is_finished:
                x, y = guide.points[hybrid.stopped_at()].tolist()
                return Blockage(place=(x, y))
            with _as_far_as_it_gets():
                query.search.run(_LATTICE_TURN, deadline)
            if best := query.best():
                return best[0]

    def _priced(self, sequence: MotionSequence) -> MotionRoute:
        sequence = sequence._replace(motions=merged(sequence.motions))
        return MotionRoute(sequence, float(self._situation.milestones(sequence)[1][-1]))

    def _improvements(self, route: MotionRoute, deadline: Deadline) -> Iterator[MotionRoute]:
        """Yield ever cheaper routes, each with one more stretch replaced by the lattice."""
        situation = self._situation._replace(deadline=deadline)
        reach = situation.space.body.circumscribed_radius
        for _ in range(_IMPROVEMENTS):
            start, motions = route.sequence
            length = abs(motions[:, 0]).sum()
            motions = in_pieces(merged(motions), max(reach, length / 40, 1.0))
            poses, costs = situation.milestones(MotionSequence(start, motions))
            chosen = np.unique(np.linspace(0, len(motions), 64).astype(int))
            ends = [pose_of(poses[index]) for index in chosen]
            so_far = costs[chosen]
            limit = 0.99 * min(route.cost, costs[-1])
            extras = so_far, costs[-1] - so_far
            query = self._query(situation, self._lattices.pitch, (ends, ends), limit, extras)
            query.search.run(_MOST_TO_IMPROVE, deadline)
            best = query.best()
            if best is None:
                return
            middle, first, last = best
            parts = motions[: chosen[first]], middle.sequence.motions, motions[chosen[last] :]
            route = MotionRoute(MotionSequence(start, np.concatenate(parts)), middle.cost)
            yield route


def _cheaper(query: _LatticeQuery, direct: MotionRoute | None) -> MotionRoute | None:
    """Return the lattice's route, which it finds only if that beats the direct one."""
    if best := query.best():
        return best[0]
    return direct and replace(direct, bound=bound_of(direct.cost, query.search.lower_bound()))


@contextlib.contextmanager
def _as_far_as_it_gets() -> Iterator[None]:
    """Let work end early for want of time or memory."""
    try:
        yield
    except PlanningError as error:
        if error.code not in (ErrorCode.TIMEOUT, ErrorCode.MEMORY_LIMIT):
            raise
