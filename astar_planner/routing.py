"""A round robot's trip: where it joins and leaves the grid, and the way between."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from astar_planner import refusals
from astar_planner.config import PlannerConfig
from astar_planner.cspace import ends
from astar_planner.cspace.ends import Link
from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.grid import Cell, Floats, Point
from astar_planner.refine.path import join_ends, refine, with_lead_in
from astar_planner.search.anytime import best_in_time
from astar_planner.search.grid_search import GridSearch, Route

# In cells: the farthest that two points in neighbouring cells can be apart.
_ADJACENT = 2 * math.sqrt(2)


class Trip(NamedTuple):
    """A request, with its ends in cell coordinates and its tolerance in metres."""

    start: Point
    goal: Point
    tolerance: float


class Journey(NamedTuple):
    """A trip's points or poses in cell coordinates, the search's figures, and where it ends."""

    path: Floats
    cost: float
    expanded: int
    bound: float
    reached: Point
    escaped: bool


def round_journey(
    space: Space, search: GridSearch, config: PlannerConfig, trip: Trip, deadline: Deadline
) -> Journey:
    """Return a round robot's way, as (N, 2) points."""
    route, reached = route_for(trip, space, search, config.heuristic_weight, deadline)
    escaped = not space.is_clear(trip.start, trip.start)
    departure = ends.centre(route.cells[0].tolist()) if escaped else trip.start
    points = refine(space, join_ends(space, departure, route.cells, reached), config)
    if escaped:
        points = with_lead_in(trip.start, points, config.path_spacing / space.grid.resolution)
    return Journey(points, route.cost, route.expanded, route.bound, reached, escaped)


def route_for(
    trip: Trip, space: Space, search: GridSearch, weight: float, deadline: Deadline
) -> tuple[Route, Point]:
    """Return a route to the goal, or else to the nearest reachable point, and where it ends.

    Raises:
        PlanningError: There is none.
    """
    start, goal = trip.start, trip.goal
    needs_escape = not space.is_clear(start, start)
    departures = (ends.escape_links if needs_escape else ends.clear_links)(space, start, deadline)
    first = next(departures, None)
    if first is None and needs_escape:
        raise refusals.occupied(space, "start", start)
    cells = [first.cell] if first else []
    tried: set[tuple[Cell, Cell]] = set()

    def route_to(arrival: Link) -> Route | None:
        for cell in cells:
            if (cell, arrival.cell) not in tried:
                if tried:
                    # One flood has shown that the map is divided; labels spare any more of them.
                    search.label_regions(deadline)
                tried.add((cell, arrival.cell))
                if route := best_in_time(
                    partial(search.connect, cell, arrival.cell), weight, deadline
                ):
                    return route
            cells.extend(link.cell for link in departures)
        return None

    goal_is_clear = space.is_clear(goal, goal)
    if goal_is_clear:
        for arrival in ends.clear_links(space, goal, deadline):
            if route := route_to(arrival):
                return route, goal
        # Where the robot only just fits there may be no free centre, but a hop needs none.
        if math.dist(start, goal) <= _ADJACENT and space.is_clear(start, goal):
            return Route(np.empty((0, 2), np.int64), 0.0, 0, 1.0), goal
    if trip.tolerance:
        reach = trip.tolerance / space.grid.resolution
        for arrival in ends.nearby_links(space, goal, reach, deadline):
            if route := route_to(arrival):
                return route, arrival.point
    if not goal_is_clear:
        raise refusals.occupied(space, "goal", goal, trip.tolerance)
    clear_start = ends.centre(cells[0]) if needs_escape else start
    raise refusals.no_way(space, clear_start, goal, trip.tolerance)
