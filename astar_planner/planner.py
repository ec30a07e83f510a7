"""The planner: from a map and two poses to a path."""

import copy
import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from astar_planner import refusals
from astar_planner.checks import finite_numbers
from astar_planner.config import PlannerConfig, checked
from astar_planner.cspace import ends
from astar_planner.cspace.bottleneck import find_bottleneck
from astar_planner.cspace.costmap import to_costmap
from astar_planner.cspace.field import Costs
from astar_planner.cspace.space import SPACE_SETTINGS, Space
from astar_planner.deadline import NEVER, Deadline
from astar_planner.grid import OCCUPIED, Floats, GridMap, Point
from astar_planner.refine.path import join_ends, refine, with_escape
from astar_planner.refine.poses import poses_along
from astar_planner.routing import Trip, route_for
from astar_planner.search.grid_search import GridSearch


@dataclass(frozen=True, eq=False)
class Plan:
    """A path along which the whole robot is clear."""

    poses: Floats
    """(N, 3): x, y and yaw in the map frame, in metres and radians."""
    length: float
    """Metres along the poses."""
    cost: float
    """The cost of the searched route, where a straight step onto open floor costs 1."""
    expanded: int
    """How many cells the search expanded."""
    bound: float
    """`cost` is at most this times the optimum."""
    goal_offset: float
    """Metres by which the goal was moved."""
    escaped: bool
    """Whether the robot overlaps an obstacle at the start, and first moves away from it."""


class Planner:
    """Plans for one robot on one map. Thread-safe.

    Making one is cheap: the map is inflated only where searches go.
    """

    def __init__(self, grid: GridMap, config: PlannerConfig | None = None) -> None:
        if not isinstance(grid, GridMap):
            raise ValueError(f"grid must be a GridMap, not a {type(grid).__name__}")
        self._config = config or PlannerConfig()
        self._space = Space(grid, self._config)
        self._search = GridSearch(self._space.field, self._config.connectivity)

    @property
    def grid(self) -> GridMap:
        """The map."""
        return self._space.grid

    @property
    def config(self) -> PlannerConfig:
        """The settings."""
        return self._config

    def with_config(self, config: PlannerConfig) -> "Planner":
        """Return a planner with other settings, sharing the prepared data if it still holds."""
        if not same_graph(config, self._config):
            return Planner(self.grid, config)
        planner = copy.copy(self)
        planner._config = config
        return planner

    def costs(self) -> Costs:
        """Return the read-only cost to enter each cell, [row, column]; infinite where blocked."""
        costs = self._space.field.whole()
        costs.flags.writeable = False
        return costs

    def costmap(self, *, cancelled: Callable[[], bool] | None = None) -> NDArray[np.int8]:
        """Return the costs in the scale of Nav2's published costmap, [row, column]."""
        space = self._space
        space.field.whole(Deadline(cancelled=cancelled))
        return to_costmap(space.obstacles, space.field.padded, self._config.cost_weight)

    def prepare(self, *, cancelled: Callable[[], bool] | None = None) -> None:
        """Spend time now so that later plans are faster. Other threads may plan meanwhile.

        Raises:
            PlanningError: CANCELLED, once `cancelled()` is true. The planner stays usable.
        """
        self._search.prepare(Deadline(cancelled=cancelled))

    def plan(
        self,
        start: Sequence[float],
        goal: Sequence[float],
        *,
        tolerance: float | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> Plan:
        """Return a path between two poses.

        Args:
            start: (x, y) or (x, y, yaw) in the map frame, in metres and radians.
            goal: Likewise.
            tolerance: Metres. Replaces the setting of that name for this request.
            cancelled: Asked about once a millisecond; when it is true, planning stops.

        Raises:
            PlanningError: The request has no answer. The error says why.
        """
        first = finite_numbers("start", start, (2, 3), "(x, y) or (x, y, yaw)")
        last = finite_numbers("goal", goal, (2, 3), "(x, y) or (x, y, yaw)")
        tolerance = self._config.tolerance if tolerance is None else checked("tolerance", tolerance)
        warm_up()
        return self._plan(
            first, last, tolerance, Deadline(self._config.max_planning_time, cancelled)
        )

    def _plan(
        self,
        start: tuple[float, ...],
        goal: tuple[float, ...],
        tolerance: float,
        deadline: Deadline,
    ) -> Plan:
        space, grid = self._space, self.grid
        source, target = self._on_map("start", start), self._on_map("goal", goal)
        escaped = not space.is_clear(source, source)
        if escaped and (cleared := ends.without_unknown_under(space, source)):
            return Planner(cleared, self._config)._plan(start, goal, tolerance, deadline)

        trip = Trip(source, target, escaped, tolerance)
        route, reached = route_for(
            trip, space, self._search, self._config.heuristic_weight, deadline
        )
        departure = ends.centre(route.cells[0].tolist()) if escaped else source
        points = refine(space, join_ends(space, departure, route.cells, reached), self._config)
        if escaped:
            points = with_escape(source, points, self._config.path_spacing / grid.resolution)
        if reached != target:
            goal = (*grid.to_metres(*reached), *goal[2:])
        poses, length = poses_along(grid, points, start, goal)
        offset = math.dist(reached, target) * grid.resolution
        return Plan(poses, length, route.cost, route.expanded, route.bound, offset, escaped)

    def _on_map(self, end: str, pose: tuple[float, ...]) -> Point:
        point = self.grid.to_cells(pose[0], pose[1])
        if not self.grid.contains(point):
            raise refusals.outside_map(self.grid, end, (pose[0], pose[1]))
        return point


def same_graph(config: PlannerConfig, other: PlannerConfig) -> bool:
    """Whether two configurations give a map the same costs and moves."""
    names = (*SPACE_SETTINGS, "connectivity")
    return all(getattr(config, name) == getattr(other, name) for name in names)


@functools.cache
def warm_up() -> None:
    """Compile every kernel, or load it, so that no deadline counts that."""
    occupancy = np.zeros((12, 12), np.int8)
    occupancy[:7, 6] = OCCUPIED
    planner = Planner(GridMap(occupancy, 1.0), PlannerConfig(robot_radius=1.0))
    # This start needs an escape, and this goal must move.
    planner._plan((0.5, 2.5), (11.9, 2.5), 2.0, NEVER)
    planner.costmap()
    planner.prepare()
    find_bottleneck(planner._space.obstacles, (2.5, 2.5), (9.5, 2.5), 6.0)
