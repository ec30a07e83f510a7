"""The `Pilot` of a round robot: where a trip joins and leaves the grid, and the way between."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager

import numpy as np
from numpy.typing import NDArray

from astar_planner import refusals
from astar_planner.config import PlannerConfig
from astar_planner.cspace import ends
from astar_planner.cspace.field import Box
from astar_planner.cspace.free_cells import free_cells_outwards
from astar_planner.cspace.obstacles import known_only, polyline_clearance, room_at
from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.grid import NO_CELLS, Cell, Floats, Point, centre
from astar_planner.plan import End
from astar_planner.refine.poses import poses_along
from astar_planner.refine.round_path import join_ends, refine, with_lead_in
from astar_planner.robot.body import POINT_BODY
from astar_planner.search.grid.search import JumpPointSearch, Route
from astar_planner.trips.pilot import Footing, Journey, Pilot, Trip

# In cells: the farthest that two points in neighbouring cells can be apart.
_ADJACENT = 2 * math.sqrt(2)
# In cells: what a path that only just cleared may lose on its way to metres and back.
_ROUNDING = 1e-6


class RoundPilot(Pilot):
    """Searches the grid of cells. Its paths are (N, 2) points."""

    def __init__(self, space: Space, config: PlannerConfig) -> None:
        self._space = space
        self.search = JumpPointSearch(space.field, diagonal=config.connectivity == 8)

    def journey(self, trip: Trip) -> Journey:
        space, config, start = self._space, trip.config, (trip.start[0], trip.start[1])
        route, reached = self.route(trip, config.heuristic_weight)
        escaped = not space.is_clear(start, start)
        departure = centre(route.cells[0].tolist()) if escaped else start
        points = refine(
            space,
            join_ends(space, departure, route.cells, reached, trip.deadline),
            config,
            trip.deadline,
        )
        if escaped:
            points = with_lead_in(start, points, config.path_spacing / space.grid.resolution)
        return Journey(points, route.cost, route.expanded, route.bound, reached, escaped)

    def route(self, trip: Trip, weight: float) -> tuple[Route, Point]:
        """Return a route to the goal, or else to the nearest reachable point, and where it ends.

        Raises:
            PlanningError: There is none.
        """
        space, deadline = self._space, trip.deadline
        start, goal = (trip.start[0], trip.start[1]), (trip.goal[0], trip.goal[1])
        needs_escape = not space.is_clear(start, start)
        links_from = ends.escape_links if needs_escape else ends.clear_links
        departures = links_from(space, start, deadline)
        first = next(departures, None)
        if first is None and needs_escape:
            raise refusals.occupied(space, "start", start)
        cells = [first.cell] if first else []
        tried: set[tuple[Cell, Cell]] = set()

        def route_to(last: Cell) -> Route | None:
            for cell in cells:
                if (cell, last) not in tried:
                    if tried:
                        # One flood has shown that the map is divided; labels spare any more.
                        self.search.prepared.regions(deadline)
                    tried.add((cell, last))
                    if route := self.search.connect(cell, last, weight, deadline):
                        return route
                cells.extend(link.cell for link in departures)
            return None

        goal_is_clear = space.is_clear(goal, goal)
        if goal_is_clear:
            for arrival in ends.clear_links(space, goal, deadline):
                if route := route_to(arrival.cell):
                    return route, goal
            # Where the robot only just fits there may be no free centre, but a hop needs none.
            if math.dist(start, goal) <= _ADJACENT and space.is_clear(start, goal):
                return Route(NO_CELLS, 0.0, 0, 1.0), goal
        if trip.tolerance:
            reach = trip.tolerance / space.grid.resolution
            rings = free_cells_outwards(space, goal, reach + ends.LINK_SLACK, deadline)
            nearest = ends.nearest_link(space, goal, reach, rings)
            if nearest and not (route := route_to(nearest.cell)):
                rings = self.reachable_outwards(cells, goal, reach + ends.LINK_SLACK, deadline)
                nearest = ends.nearest_link(space, goal, reach, rings)
                route = route_to(nearest.cell) if nearest else None
            if nearest and route:
                return route, nearest.point
        if not goal_is_clear:
            raise refusals.occupied(space, "goal", goal, trip.tolerance)
        clear_start = centre(cells[0]) if needs_escape else start
        raise refusals.no_way(space, clear_start, goal, trip.tolerance, deadline)

    def reachable_outwards(
        self, sources: list[Cell], point: Point, reach: float, deadline: Deadline
    ) -> Iterator[NDArray[np.int64]]:
        """Like `free_cells_outwards`, for the cells that can be reached from some free ones."""
        regions = self.search.prepared.regions(deadline)
        wanted = [regions[y, x] for x, y in sources]
        for ring in free_cells_outwards(self._space, point, reach, deadline):
            yield ring[np.isin(regions[ring[:, 1], ring[:, 0]], wanted)]

    def footings(self, start: End, deadline: Deadline) -> list[Footing]:
        space, point = self._space, (start[0], start[1])
        if space.is_clear(point, point):
            return [Footing(start, None)]
        circle = POINT_BODY._replace(padding=space.body.inner, outer=space.body.inner)
        return [Footing(start, space.unknown_under(circle, (*point, 0.0), deadline))]

    def is_clear(self, path: Floats) -> bool:
        radius, too_little = self._space.radius, self._space.radius - _ROUNDING
        return polyline_clearance(self._space.obstacles, path, radius, too_little) > too_little

    def can_leave(self, path: Floats, escapes: bool) -> bool:
        known, needed = known_only(self._space.obstacles), self._space.radius
        if escapes:
            needed = room_at(known, (path[0, 0], path[0, 1]), needed)
        return polyline_clearance(known, path, needed, 0.0) > max(needed - _ROUNDING, 0.0)

    def join(
        self, start: End, rest: Floats, config: PlannerConfig, deadline: Deadline
    ) -> Floats | None:
        if len(rest) > 1 and (rest[0, :2] - start[:2]) @ (rest[1, :2] - rest[0, :2]) < 0:
            return None  # it would have to double back
        spacing = config.path_spacing / self._space.grid.resolution
        return with_lead_in(start[:2], np.ascontiguousarray(rest[:, :2]), spacing)

    def in_map_frame(
        self, path: Floats, start: End, goal: End, deadline: Deadline
    ) -> tuple[Floats, float]:
        return poses_along(self._space.grid, path, start, goal, deadline)

    def refresh(self, changes: list[Box]) -> None:
        if changes:
            self.search.prepared.refresh(changes)

    def for_now(self, change: Box, deadline: Deadline) -> AbstractContextManager[None]:
        return self.search.prepared.for_now(change, deadline)

    def prepare(self, deadline: Deadline, lock: AbstractContextManager[None]) -> None:
        self.search.prepare(deadline, lock)

    def explored(self) -> NDArray[np.bool_]:
        return self.search.explored()
