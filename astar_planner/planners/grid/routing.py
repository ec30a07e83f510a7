"""Which cells to search between, and where a goal moves to. All is in cell coordinates."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Cell, Point, centre
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.free_cells import free_cells_outwards
from astar_planner.costmap.traffic import is_a_slip
from astar_planner.planners import diagnosis
from astar_planner.planners.grid.endpoints import LINK_SLACK, Link, clear_links, nearest_link
from astar_planner.planners.grid.escape import escape_links
from astar_planner.search.grid.search import JumpPointSearch, Route
from astar_planner.search.grid.sweep import Sweep, Targets

# In cells: the farthest that two points in neighbouring cells can be apart.
ADJACENT = 2 * math.sqrt(2)
_NO_STEP = Route(np.empty((0, 2), np.int64), cost=0.0, expanded=0, bound=1.0)


def departures(space: ConfigurationSpace, start: Point, deadline: Deadline) -> Iterator[Link]:
    """Yield the links of a start, which are escapes if the robot overlaps an obstacle there."""
    return (clear_links if space.is_clear(start, start) else escape_links)(space, start, deadline)


class CircleRouter:
    """Routes from one start, for one request.

    Raises:
        PlanningError: The robot overlaps an obstacle at the start, and has no escape.
    """

    def __init__(
        self,
        space: ConfigurationSpace,
        search: JumpPointSearch,
        start: Point,
        weight: float,
        deadline: Deadline,
    ) -> None:
        self.needs_escape = not space.is_clear(start, start)
        self._space = space
        self._search = search
        self._start = start
        self._weight = weight
        self._deadline = deadline
        self._tried: set[tuple[Cell, Cell]] = set()
        self._later_departures = departures(space, start, deadline)
        first = next(self._later_departures, None)
        if first is None and self.needs_escape:
            raise diagnosis.occupied(space, "start", start)
        self._departures = [first.cell] if first else []

    def to_goal(self, goal: Point, tolerance: float) -> tuple[Route, Point]:
        """Return a route to the goal, or else to the nearest reachable point, and where it ends.

        Raises:
            PlanningError: There is none.
        """
        space = self._space
        goal_is_clear = space.is_clear(goal, goal)
        if goal_is_clear and (route := self.to_point(goal)):
            return route, goal
        if tolerance and (nearest := self._to_nearest(goal, tolerance)):
            return nearest
        if not goal_is_clear:
            raise diagnosis.occupied(space, "goal", goal, tolerance)
        clear_start = centre(self._departures[0]) if self.needs_escape else self._start
        raise diagnosis.no_way(space, clear_start, goal, tolerance, self._deadline)

    def to_point(self, point: Point) -> Route | None:
        """Return a route to a point where the robot is clear, if there is one."""
        is_near = math.dist(self._start, point) <= ADJACENT
        can_hop = is_near and self._space.is_clear(self._start, point)
        if can_hop and is_a_slip(self._space.traffic, self._start, point):
            return _NO_STEP
        for arrival in clear_links(self._space, point, self._deadline):
            if route := self._to_cell(arrival.cell):
                return route
        # Where the robot only just fits there may be no free centre, but a hop needs none.
        return _NO_STEP if can_hop else None

    def reachable_outwards(self, point: Point, reach: float) -> Iterator[NDArray[np.int64]]:
        """Like `free_cells_outwards`, for the cells that can be reached."""
        self._departures.extend(link.cell for link in self._later_departures)
        regions = self._search.prepared.regions(self._deadline)
        wanted = [regions[y, x] for x, y in self._departures]
        for ring in free_cells_outwards(self._space, point, reach, self._deadline):
            joined = ring[np.isin(regions[ring[:, 1], ring[:, 0]], wanted)]
            yield self._downstream(joined) if self._space.field.one_way.size else joined

    def _downstream(self, cells: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return those of some free cells that the one-way zones let the robot reach."""
        diagonal = self._search.prepared.graph.diagonal
        sweep = Sweep(Targets(self._space.field, cells, diagonal=diagonal))
        is_reached = np.zeros(len(cells), np.bool_)
        for first in self._departures:
            is_reached |= sweep.to_all(first, self._deadline)[0] < np.inf
        return cells[is_reached]

    def _to_nearest(self, goal: Point, tolerance: float) -> tuple[Route, Point] | None:
        reach = tolerance + LINK_SLACK
        # The nearest free cell can mostly be reached, which spares labelling the whole map.
        free = free_cells_outwards(self._space, goal, reach, self._deadline)
        for rings in (free, self.reachable_outwards(goal, reach)):
            nearest = nearest_link(self._space, goal, tolerance, rings)
            if nearest is None:
                break
            if route := self._to_cell(nearest.cell):
                return route, nearest.point
        return None

    def _to_cell(self, last: Cell) -> Route | None:
        for first in self._departures:
            if (first, last) not in self._tried:
                if self._tried:
                    # One flood has shown that the map is divided; labels spare any more.
                    self._search.prepared.regions(self._deadline)
                self._tried.add((first, last))
                if route := self._search.connect(first, last, self._weight, self._deadline):
                    return route
            self._departures.extend(link.cell for link in self._later_departures)
        return None
