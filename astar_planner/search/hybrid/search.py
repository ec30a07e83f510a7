"""Bidirectional Hybrid A* along a guide. It finds some route, and proves nothing of its cost."""

import math

import numpy as np

from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import distances_along
from astar_planner.core.units import Floats, Point, Pose
from astar_planner.costmap.cost_field import CostField
from astar_planner.costmap.motion_cost import SteeringContext
from astar_planner.robot.motion import MotionSequence
from astar_planner.robot.steering import PIECES
from astar_planner.search import queue
from astar_planner.search.hybrid import steps, tree
from astar_planner.search.hybrid.tree import NO_STATE, SPARE, Bins
from astar_planner.search.slices import FINISHED, NEEDS_ROOM, NEEDS_TILE

_SLICE = 250
_FINEST_BIN = 0.5
# The finest bins are left to a refinement past this lever, in cells, or if the robot can reverse.
_LARGE_LEVER = 48
_BIN_PER_GAP = 0.75
# A search that is shut in sooner than this is cheap to repeat with bins of half the size.
_WORTH_REFINING = 12_000
_MOST_REFINEMENTS = 3
_LARGEST_BINS_PER_LEVER = 3.0


class HybridSearch:
    """One search from any of some clear `starts` to any of some clear `goals`.

    `guide` is (N, 2): a route of the centre between them, with its points about a cell apart.

    Attributes:
        is_finished: Whether it has found a route, or shown that there is none.
        route: That route.
    """

    def __init__(
        self,
        steering: SteeringContext,
        clearances: CostField,
        ends: tuple[list[Pose], list[Pose]],
        guide: Floats,
        deadline: Deadline,
    ) -> None:
        self.is_finished = False
        self.route: MotionSequence | None = None
        self._bins = _bins_for(steering)
        far = max(steering.checker.far, 2 * self._bins.largest)
        self._steering = steering._replace(checker=steering.checker._replace(far=far))
        self._clearances = clearances
        self._scratch = np.zeros((PIECES + SPARE, 3))
        self._ends = ends
        self._guide = guide
        self._refinements = 0
        self._expanded_before = 0
        self._begin(deadline)

    def _begin(self, deadline: Deadline) -> None:
        starts, goals = self._ends
        self._sides = [
            self._planted(1.0, self._guide, starts, goals[0], deadline),
            self._planted(-1.0, self._guide[::-1], goals, starts[0], deadline),
        ]
        self._turn = 0
        self._exhausted: list[steps.Side] = []

    @property
    def expanded(self) -> int:
        """How many poses it has expanded."""
        return self._expanded_before + sum(
            int(side.progress[0]["expanded"]) for side in self._sides
        )

    def _planted(
        self, time: float, guide: Floats, poses: list[Pose], target: Pose, deadline: Deadline
    ) -> steps.Side:
        along = distances_along(guide)
        progress = np.zeros(1, steps.PROGRESS)
        progress["pending"] = progress["meeting"] = NO_STATE
        progress["nearest"] = math.inf
        guide = np.ascontiguousarray(np.column_stack([guide, along[-1] - along]))
        side = steps.Side(time, guide, target, tree.new_tree(), queue.new_queue(), progress)
        queue.reset(side.queue, 0.0, 1.0)
        self._fill_around(poses[0][:2], deadline)
        for pose in poses:
            steps.plant(self._steering, self._bins, side, pose)
        return side

    def run(self, expansions: int, deadline: Deadline) -> None:
        """Carry on until it is finished, or has expanded about so many more poses."""
        last = self.expanded + expansions
        while not self.is_finished and self.expanded < last:
            deadline.check()
            if not any(side.time == self._sides[self._turn].time for side in self._exhausted):
                self._run_slice(deadline)
            else:
                self._turn = 1 - self._turn

    def _run_slice(self, deadline: Deadline) -> None:
        side = self._sides[self._turn]
        other = self._sides[1 - self._turn]
        progress = side.progress[0]
        # Turns change at fixed counts, so that the route does not depend on which tiles were ready.
        removals = _SLICE - int(progress["expanded"]) % _SLICE
        ready = self._clearances.ready
        status = steps.advance(
            self._steering, self._bins, side, other.tree, ready, self._scratch, removals
        )
        if status == NEEDS_ROOM:
            roomier = tree.with_room(side.tree, self._bins, SPARE, deadline)
            self._sides[self._turn] = side._replace(
                tree=roomier, queue=queue.with_room(side.queue, deadline)
            )
        elif status == NEEDS_TILE:
            state = side.tree.states[progress["pending"]]
            self._fill_around((state["x"], state["y"]), deadline)
        elif status != FINISHED:
            self._turn = 1 - self._turn
        elif progress["meeting"] != NO_STATE:
            states = int(progress["meeting"]), int(progress["met"])
            self.route = self._through(*(states[::-1] if self._turn else states))
            self.is_finished = True
        else:
            self._exhausted.append(side)
            # If this side came near the other's end, the other may yet be joined to it.
            is_shut_in = progress["nearest"] > 2 * self._bins.largest
            if is_shut_in or len(self._exhausted) == 2:
                self._refine_or_give_up(deadline)

    def _refine_or_give_up(self, deadline: Deadline) -> None:
        expanded = self.expanded
        if expanded > _WORTH_REFINING or self._refinements == _MOST_REFINEMENTS:
            self.is_finished = True
            return
        bins = self._bins
        self._bins = bins._replace(levels=bins.levels + 1, size_per_gap=bins.size_per_gap / 2)
        self._refinements += 1
        self._expanded_before = expanded
        self._begin(deadline)

    def stopped_at(self) -> int:
        """Return the last point of the guide that the side which was shut in came to."""
        side = self._exhausted[0]
        farthest = int(side.progress[0]["farthest"])
        return farthest if side.time > 0 else len(side.guide) - 1 - farthest

    def reached(self) -> Floats:
        """Return (N, 2): the places of all its poses."""
        states = np.concatenate([side.tree.states[: side.tree.counts[0]] for side in self._sides])
        return np.column_stack([states["x"], states["y"]])

    def _fill_around(self, place: Point, deadline: Deadline) -> None:
        reach = steps.tile_reach(self._steering, self._bins)
        self._clearances.window(*self._clearances.around(place, reach), deadline)

    def _through(self, early: int, late: int) -> MotionSequence:
        start, before = _back_to_the_root(self._sides[0], early)
        _, after = _back_to_the_root(self._sides[1], late)
        return MotionSequence(start, np.array([*before[::-1], *self._scratch[:PIECES], *after]))


def _back_to_the_root(side: steps.Side, state: int) -> tuple[Pose, list[tuple[float, ...]]]:
    motions: list[tuple[float, ...]] = []
    record = side.tree.states[state]
    while record["parent"] != NO_STATE:
        motions.append((record["length"], record["turn"], record["slide"]))
        record = side.tree.states[record["parent"]]
    return (float(record["x"]), float(record["y"]), float(record["yaw"])), motions


def _bins_for(steering: SteeringContext) -> Bins:
    body = steering.checker.body
    lever = max(body.circumscribed_radius - body.padding, 2.0)
    if not steering.model.turns_on_the_spot:
        # A step along the tightest arc must reach another bin of heading.
        lever = max(lever, 0.7 * steering.model.radius)
    halvings = max(round(math.log2(lever / _LARGEST_BINS_PER_LEVER / _FINEST_BIN)), 1)
    levels = halvings if lever > _LARGE_LEVER or steering.model.reverses else halvings + 1
    return Bins(levels, _FINEST_BIN * 2**halvings, lever, _BIN_PER_GAP)
