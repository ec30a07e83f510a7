"""Optimal routes on a state lattice, by three searches that share one loop.

The *perimeter* goes a short way back from the goal, so it knows what arriving at the right heading
costs. The *guide* carries on from there without headings, only as far as it is asked to. Its costs
are the *main* search's heuristic. That search runs from the start until it meets the perimeter.
"""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Floats, Point
from astar_planner.search.anytime import best_in_time
from astar_planner.search.lattice.nodes import Lattice
from astar_planner.search.lattice.runner import Runner, Seeds
from astar_planner.search.lattice.steps import GUIDE, MAIN, PERIMETER, Role
from astar_planner.search.slices import FINISHED, NEEDS_GUIDE

_HURRIED_WEIGHTS = (2.5, 1.5, 1.2)


@dataclass(frozen=True, eq=False)
class LatticeRoute:
    """The motions from one of the starts to one of the goals, by their numbers."""

    start: int
    motions: Floats
    goal: int
    cost: float


class LatticeSearch:
    """Searches one lattice, for one caller at a time, with a perimeter of so many states.

    Attributes:
        expanded: How many states the last call of `find` expanded.
        least_possible: It showed that no route, and no limit that it was given, is under this.
    """

    def __init__(self, lattice: Lattice, perimeter_states: int) -> None:
        self._perimeter_states = perimeter_states
        self.least_possible = 0.0
        self.lattice = lattice
        self.expanded = 0
        moves = lattice.moves
        self._perimeter, self._guide, self._main = (
            Runner(lattice, table) for table in (moves.backwards, moves.plain, moves.forwards)
        )

    def find(
        self,
        starts: Seeds,
        goals: Seeds,
        near: Point,
        weight: float,
        limit: float,
        deadline: Deadline,
    ) -> LatticeRoute | None:
        """Return the cheapest route, within `weight`, if there is one that costs under `limit`.

        The body must be clear at each of `starts` and `goals`.
        The starts are `near` a point in cell coordinates. If time runs short, so may the route.
        """
        perimeter = self._perimeter
        guide = self._guide

        def role(kind: int, weight: float = 1.0) -> Role:
            return Role(kind, weight, near, perimeter.tree, guide.tree)

        perimeter.begin(role(PERIMETER), goals, limit, deadline)
        while left := self._perimeter_states - int(perimeter.state["expanded"]):
            if perimeter.run(role(PERIMETER), deadline, left) == FINISHED:
                break
        guide.begin(role(GUIDE), perimeter.frontier(), 0.0, deadline)
        self.expanded = int(perimeter.state["expanded"])

        def search(weight: float, runner: Runner | None = None) -> _MainSearch:
            runner = runner or Runner(self.lattice, self.lattice.moves.forwards)
            runner.begin(role(MAIN, weight), starts, limit, deadline)
            return _MainSearch(self, runner, perimeter, guide, role(MAIN, weight), limit)

        quicker = (functools.partial(search, more) for more in _HURRIED_WEIGHTS if more > weight)
        route, self.least_possible = best_in_time(search(weight, self._main), quicker, deadline)
        return route

    def reached_cells(self) -> tuple[NDArray[np.int32], ...]:
        """Return the rows and the columns of the cells that the last call reached."""
        trees = self._main.tree, self._perimeter.tree
        return self.lattice.cells_of(np.concatenate([t.owners[1 : t.used[0]] for t in trees]))


class _MainSearch:
    """The `Search` from the start at one weight, which moves the guide on as it needs to."""

    def __init__(
        self,
        owner: LatticeSearch,
        main: Runner,
        perimeter: Runner,
        guide: Runner,
        role: Role,
        limit: float,
    ) -> None:
        self._owner = owner
        self._main = main
        self._perimeter = perimeter
        self._guide = guide
        self._role = role
        self._limit = limit
        self._route: LatticeRoute | None = None
        self._is_finished = False

    def finish(self, deadline: Deadline) -> LatticeRoute | None:
        main = self._main
        guide = self._guide
        expanded = int(main.state["expanded"])
        try:
            # With no rim the goal is shut in, and only a start inside the perimeter can reach it.
            while guide.tree.used[0] > 1 and self._run(deadline) != FINISHED:
                pass
        finally:
            self._owner.expanded += int(main.state["expanded"]) - expanded
        if main.state["meeting"]:
            self._route = self._through(int(main.state["meeting"]))
        self._is_finished = True
        return self._route

    def _run(self, deadline: Deadline) -> int:
        main = self._main
        guide = self._guide
        horizon = main.state["horizon"] = guide.least_key()
        status = main.run(self._role._replace(guide=guide.tree), deadline)
        if status == NEEDS_GUIDE:
            guide.state["limit"] = horizon + max(4 * main.lattice.pitch, 0.01 * horizon)
            role = self._role._replace(kind=GUIDE, weight=1.0)
            while guide.run(role, deadline) != FINISHED:
                pass
        return status

    def lower_bound(self) -> float:
        weight = max(1.0, self._role.weight)
        if not self._is_finished:
            return min(self._main.least_key(), float(self._main.state["limit"])) / weight
        return (self._route.cost if self._route else self._limit) / weight

    def _through(self, meeting: int) -> LatticeRoute:
        main = self._main
        perimeter = self._perimeter
        moves = self._main.lattice.moves
        slot, state = divmod(meeting, 1 << main.tree.shift)
        node = int(main.tree.owners[slot])
        start, before = main.moves_to(node, state)
        goal, after = perimeter.moves_to(node, state)
        numbers = before[::-1] + [moves.twins[number] for number in after]
        motions = np.concatenate([np.empty((0, 3)), *(moves.motions[number] for number in numbers)])
        cost = main.visit(node, state)["cost"] + perimeter.visit(node, state)["cost"]
        return LatticeRoute(start, motions, goal, float(cost))
