"""Routes of motions, and what they are made in. All is in cell coordinates."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from astar_planner.cell_config import CellConfig
from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Floats, Pose
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.motion_cost import SteeringContext, tally
from astar_planner.costmap.terrain import Terrain, on_terrain
from astar_planner.planners.lattice.analytic_expansion import best_way
from astar_planner.robot.motion import MotionSequence, surcharge

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class MotionRoute:
    """Motions, with the figures of the search that found them."""

    sequence: MotionSequence
    cost: float
    expanded: int = 0
    bound: float = 1.0


class Situation(NamedTuple):
    """The map, the robot and the settings of one request."""

    space: ConfigurationSpace
    steering: SteeringContext
    config: CellConfig
    deadline: Deadline

    def on_terrain(self, work: Callable[[Terrain], _Result]) -> _Result:
        """Return what `work` does, once every tile that it reads is filled."""
        return on_terrain(self.space, work, self.deadline)

    def direct(
        self, starts: list[Pose], goals: list[Pose], *, thorough: bool
    ) -> MotionRoute | None:
        """Return the cheapest route from any of some poses to any other, with no search."""

        def cheapest(terrain: Terrain) -> MotionRoute | None:
            best = None
            for ends in ((start, goal) for start in starts for goal in goals):
                budget = best.cost * (1 - 1e-9) if best else math.inf
                motions, cost = best_way(
                    self.steering, terrain, ends, (0, 0), budget, thorough, budget
                )
                if cost < math.inf:
                    best = MotionRoute(MotionSequence(ends[0], motions), cost)
            return best

        return self.on_terrain(cheapest)

    def milestones(self, sequence: MotionSequence) -> tuple[Floats, Floats]:
        """Return the pose before each motion and after the last, and the cost up to each."""
        poses, costs = self.on_terrain(lambda terrain: tally(self.steering, terrain, *sequence))
        self.deadline.check()  # costs that were cut short are infinite
        motions = sequence.motions
        for index in range(len(motions)):
            gear = int(np.sign(motions[index - 1, 0])) if index else 0
            costs[index + 1] += costs[index]
            costs[index + 1] += surcharge(self.steering.model, motions[index : index + 1], gear, 0)
        return poses, costs


def merged(motions: Floats) -> Floats:
    """Return motions with those that do nothing left out, and those that carry on joined."""
    kept: list[list[float]] = []
    for length, turn, slide in motions.tolist():
        if abs(length) <= 1e-7 and abs(turn) <= 1e-9:
            continue
        if kept:
            last_length, last_turn, last_slide = kept[-1]
            are_spins = length == 0 == last_length
            is_same_curve = length * last_length > 0 and slide == last_slide
            if are_spins or (
                is_same_curve and abs(turn / length - last_turn / last_length) < 1e-12
            ):
                kept[-1][:2] = last_length + length, last_turn + turn
                continue
        kept.append([length, turn, slide])
    return np.array(kept, np.float64).reshape(-1, 3)


def in_pieces(motions: Floats, longest: float) -> Floats:
    """Return the same motions, each cut into equal pieces of at most a length."""
    counts = np.maximum(np.ceil(abs(motions[:, 0]) / longest), 1).astype(np.int64)
    pieces = motions.copy()
    pieces[:, :2] /= counts[:, None]
    return np.repeat(pieces, counts, axis=0)
