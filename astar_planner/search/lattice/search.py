"""Optimal routes on a heading lattice, by three searches that share one loop.

The *perimeter* goes a short way back from the goal, so it knows what arriving at the right heading
costs. The *guide* carries on from there without headings, only as far as it is asked to. Its costs
are the *main* search's heuristic. That search runs from the start until it meets the perimeter.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from astar_planner.cspace.lattice import Lattice
from astar_planner.deadline import Deadline
from astar_planner.grid import Floats, Point
from astar_planner.search import queue
from astar_planner.search.lattice.runner import Runner
from astar_planner.search.lattice.steps import GUIDE, MAIN, PERIMETER, Role
from astar_planner.search.slices import FINISHED, NEEDS_GUIDE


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
    """

    def __init__(self, lattice: Lattice, perimeter_states: int) -> None:
        self._perimeter_states = perimeter_states
        self._guided_to: Floats | None = None
        self.lattice, self.expanded, moves = lattice, 0, lattice.moves
        self._perimeter, self._guide, self._main = (
            Runner(lattice, table) for table in (moves.backwards, moves.plain, moves.forwards)
        )

    def find(
        self,
        starts: Floats,
        goals: Floats,
        near: Point,
        weight: float,
        limit: float,
        deadline: Deadline,
    ) -> LatticeRoute | None:
        """Return the cheapest route, within `weight`, if there is one that costs under `limit`.

        `starts` and `goals` are rows of (node, state, cost), at each of which the body is clear.
        The starts are `near` a point in cell coordinates. Passing the very same `goals` again, for
        the same trip and map, carries on with the perimeter and guide of the last call.
        """
        perimeter, guide, main = self._perimeter, self._guide, self._main

        def role(kind: int) -> Role:
            return Role(kind, weight if kind == MAIN else 1.0, near, perimeter.tree, guide.tree)

        if goals is not self._guided_to:
            self._guided_to = None
            perimeter.begin(role(PERIMETER), goals, limit)
            while left := self._perimeter_states - int(perimeter.state["expanded"]):
                if perimeter.run(role(PERIMETER), deadline, left) == FINISHED:
                    break
            guide.begin(role(GUIDE), perimeter.frontier(), 0.0)
            self._guided_to = goals
        main.begin(role(MAIN), starts, limit)
        main.state["horizon"] = queue.front(guide.queue)
        # With no rim the goal is shut in, and only a start inside the perimeter can reach it.
        while guide.tree.used[0] > 1 and (status := main.run(role(MAIN), deadline)) != FINISHED:
            if status == NEEDS_GUIDE:
                horizon = queue.front(guide.queue)
                guide.state["limit"] = horizon + max(4 * self.lattice.pitch, 0.01 * horizon)
                while guide.run(role(GUIDE), deadline) != FINISHED:
                    pass
                main.state["horizon"] = queue.front(guide.queue)
        self.expanded = int(perimeter.state["expanded"] + main.state["expanded"])
        return self._route(int(main.state["meeting"])) if main.state["meeting"] else None

    def reached_cells(self) -> tuple[NDArray[np.int32], ...]:
        """Return the rows and the columns of the cells that the last call reached."""
        trees = self._main.tree, self._perimeter.tree
        return self.lattice.cells_of(np.concatenate([t.owners[1 : t.used[0]] for t in trees]))

    def _route(self, meeting: int) -> LatticeRoute:
        main, perimeter, moves = self._main, self._perimeter, self.lattice.moves
        slot, state = divmod(meeting, 1 << main.tree.shift)
        node = int(main.tree.owners[slot])
        start, before = main.moves_to(node, state)
        goal, after = perimeter.moves_to(node, state)
        numbers = before[::-1] + [moves.twins[number] for number in after]
        motions = np.concatenate([np.empty((0, 3)), *(moves.motions[number] for number in numbers)])
        cost = main.visit(node, state)["cost"] + perimeter.visit(node, state)["cost"]
        return LatticeRoute(start, motions, goal, float(cost))
