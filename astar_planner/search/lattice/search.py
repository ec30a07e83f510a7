"""Optimal routes on a state lattice, by three searches.

The *perimeter* goes a short way back from the goal, so it knows what arriving at the right heading
costs. The *guide* carries on from there without headings, only as far as it is asked to. Its costs
are the *main* search's heuristic. That search runs from the start until it meets the perimeter.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Floats, Point
from astar_planner.search.lattice.guide import GuideSearch
from astar_planner.search.lattice.nodes import Lattice, Seeds
from astar_planner.search.lattice.runner import Runner
from astar_planner.search.lattice.steps import MAIN, PERIMETER, Role
from astar_planner.search.slices import FINISHED, NEEDS_GUIDE, OPTIMALITY_GAP


@dataclass(frozen=True, eq=False)
class LatticeRoute:
    """The motions from one of the starts to one of the goals, by their numbers."""

    start: int
    motions: Floats
    goal: int
    cost: float


class LatticeSearch:
    """Searches one lattice, one query after another, with a perimeter of so many states.

    Attributes:
        is_finished: Whether the present search has its answer.
    """

    def __init__(self, lattice: Lattice, perimeter_states: int) -> None:
        self.lattice = lattice
        self.is_finished = True
        self._perimeter_states = perimeter_states
        self._perimeter = Runner(lattice, lattice.moves.backwards)
        self._guide = GuideSearch(lattice)
        self._main = Runner(lattice, lattice.moves.forwards)

    def begin(
        self,
        starts: Seeds,
        goals: Seeds,
        near: Point,
        weight: float,
        limit: float,
        deadline: Deadline,
    ) -> None:
        """Start to look for the cheapest route, within `weight`, that costs under `limit`.

        The body must be clear at each of `starts` and `goals`. The starts are `near` a point in
        cell coordinates.
        """
        self._weight = weight
        perimeter = self._perimeter
        perimeter.begin(self._role(PERIMETER), goals, limit, deadline)
        while len(starts) and perimeter.state["expanded"] < self._perimeter_states:
            if perimeter.run(self._role(PERIMETER), deadline, self._perimeter_states) == FINISHED:
                break
        self._guide.begin(perimeter.frontier(), near, deadline)
        self._main.begin(self._role(MAIN), starts, limit, deadline)
        # With no rim the goal is shut in, and only a start inside the perimeter can reach it.
        self.is_finished = self._guide.horizon == math.inf

    def _role(self, kind: int) -> Role:
        weight = self._weight if kind == MAIN else 1.0
        return Role(kind, weight, self._perimeter.tree, self._guide.costs, self._guide.horizon)

    def run(self, expansions: float, deadline: Deadline) -> None:
        """Carry on until it is finished, or has expanded so many more states."""
        main = self._main
        guide = self._guide
        last = main.state["expanded"] + expansions
        while not self.is_finished and main.state["expanded"] < last:
            status = main.run(self._role(MAIN), deadline, last)
            self.is_finished = status == FINISHED
            if status == NEEDS_GUIDE:
                farther = max(4 * self.lattice.pitch, 0.01 * guide.horizon)
                guide.run(guide.horizon + farther, deadline)

    def lower_limit(self, limit: float) -> None:
        """Have only routes that cost under `limit` be of interest from now on."""
        self._main.state["limit"] = min(self._main.state["limit"], limit)

    @property
    def expanded(self) -> int:
        """How many states the present search has expanded."""
        return int(self._perimeter.state["expanded"] + self._main.state["expanded"])

    def lower_bound(self) -> float:
        """Return a cost that no route is under, going by the work so far."""
        waiting = math.inf if self.is_finished else self._main.least_key()
        limit = float(self._main.state["limit"])
        return min(waiting, limit / (1 - OPTIMALITY_GAP)) / max(1.0, self._weight)

    def route(self) -> LatticeRoute | None:
        """Return the best route so far, if there is any."""
        main = self._main
        perimeter = self._perimeter
        moves = self.lattice.moves
        if not main.state["meeting"]:
            return None
        slot, state = divmod(int(main.state["meeting"]), 1 << main.tree.shift)
        node = int(main.tree.owners[slot])
        start, before = main.moves_to(node, state)
        goal, after = perimeter.moves_to(node, state)
        numbers = before[::-1] + [moves.twins[number] for number in after]
        motions = np.concatenate([np.empty((0, 3)), *(moves.motions[number] for number in numbers)])
        cost = main.visit(node, state)["cost"] + perimeter.visit(node, state)["cost"]
        return LatticeRoute(start, motions, goal, float(cost))

    def reached_cells(self) -> tuple[NDArray[np.int32], ...]:
        """Return the rows and the columns of the cells that the present search has reached."""
        trees = self._main.tree, self._perimeter.tree
        return self.lattice.cells_of(np.concatenate([t.owners[1 : t.used[0]] for t in trees]))
