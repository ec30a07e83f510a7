"""Routes of the robot's centre, which lead Hybrid A* or show a place that the body cannot pass."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.regions import Labels, label_passable
from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Floats, Point, centre
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.fit_layer import FitLayer
from astar_planner.planners.grid.routing import CircleRouter
from astar_planner.search.grid.search import JumpPointSearch

# The most that steps between cells can be longer than the line that they follow.
_OCTILE_EXCESS = 1.0824
_CELLS_AT_A_TIME = 64
_ANY_ROUTE_WILL_DO = 1000.0


class Guide(NamedTuple):
    """A route through cells where the body fits at some heading."""

    points: Floats
    """(N, 2), from the start to the goal."""
    least_cost: float
    """About the least that any path can cost."""


class Reachable(NamedTuple):
    """The cells that the centre may be able to reach."""

    padded_labels: Labels
    label: int

    def holds(self, cells: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Return whether each (x, y) is one of them."""
        return np.equal(self.padded_labels[cells[:, 1] + 1, cells[:, 0] + 1], self.label)


class Blockage(NamedTuple):
    """Why there is no route."""

    place: Point | None
    """Where the way ends, if that is known."""
    reachable: Reachable | None = None
    """Given if the body fits there at no heading."""


class Guides:
    """Guides from one start, for one request.

    Attributes:
        circle: Finds out quickly where the inscribed circle can get.
    """

    def __init__(
        self, space: ConfigurationSpace, search: JumpPointSearch, start: Point, deadline: Deadline
    ) -> None:
        self.circle = CircleRouter(space, search, start, _ANY_ROUTE_WILL_DO, deadline)
        self._space = space
        self._search = search
        self._start = start
        self._deadline = deadline

    def to(self, goal: Point) -> Guide | Blockage:
        """Return the guide to a point that the inscribed circle can reach."""
        space = self._space
        deadline = self._deadline
        assert space.clearances is not None
        route = CircleRouter(space, self._search, self._start, 1.0, deadline).to_point(goal)
        assert route is not None
        fit = FitLayer(space.body, space.clearances, (self._start, goal), deadline)
        cells = route.cells
        firsts = range(0, len(cells), _CELLS_AT_A_TIME)
        if not all(fit.fits(cells[n : n + _CELLS_AT_A_TIME], space.watch).all() for n in firsts):
            field = space.field_of([*space.layers, fit])
            (x, y), (last_x, last_y) = cells[[0, -1]].tolist()
            search = JumpPointSearch(field, diagonal=True)
            route = search.connect((x, y), (last_x, last_y), 1.0, deadline)
            if route is None:
                # Tiles that the search never filled count as free, but lie beyond what stopped it.
                labels = label_passable(field.padded, deadline)
                reachable = Reachable(labels, int(labels[y + 1, x + 1]))
                beyond = min(np.flatnonzero(reachable.holds(cells))[-1] + 1, len(cells) - 1)
                return Blockage(centre(cells[beyond].tolist()), reachable)
        points = np.concatenate([[self._start], route.cells[1:-1] + 0.5, [goal]])
        return Guide(points, route.cost / route.bound / _OCTILE_EXCESS)
