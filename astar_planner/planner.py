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
from astar_planner.grid import FREE, OCCUPIED, Floats, GridMap
from astar_planner.refine.poses import placed_poses, poses_along
from astar_planner.routing import Trip, round_journey
from astar_planner.search.grid_search import GridSearch
from astar_planner.shaped import overlap
from astar_planner.shaped.pilot import Pilot
from astar_planner.shaped.trips import ShapedTrips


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
        self._pilot = None
        if self._config.heading_matters:
            self._pilot = Pilot(self._space, self._config)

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
        deadline = Deadline(cancelled=cancelled)
        if self._pilot:
            self._pilot.prepare(deadline)
        self._search.prepare(deadline)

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
        warm_up(self._pilot is not None)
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
        source, target = self._on_map("start", start), self._on_map("goal", goal)
        if len(unknown := self._unknown_under(source)):
            occupancy = self.grid.occupancy.copy()
            occupancy[unknown[:, 1], unknown[:, 0]] = FREE
            cleared = GridMap(occupancy, self.grid.resolution, self.grid.origin)
            return Planner(cleared, self._config)._plan(start, goal, tolerance, deadline)
        config, grid = self._config, self.grid
        if self._pilot:
            trips = ShapedTrips(self._space, self._search, self._pilot, config)
            journey = trips.journey(source, target, tolerance, deadline)
        else:
            journey = round_journey(
                self._space,
                self._search,
                config,
                Trip((source[0], source[1]), (target[0], target[1]), tolerance),
                deadline,
            )
        offset = math.dist(journey.reached, target[:2]) * grid.resolution
        if offset:
            goal = (*grid.to_metres(*journey.reached), *goal[2:])
        poses, length = (placed_poses if self._pilot else poses_along)(
            grid, journey.path, start, goal
        )
        return Plan(
            poses, length, journey.cost, journey.expanded, journey.bound, offset, journey.escaped
        )

    def _unknown_under(self, start: tuple[float, ...]) -> NDArray[np.int64]:
        space, point = self._space, (start[0], start[1])
        if self._pilot and len(start) == 3:
            if not self._pilot.clear_poses(start, 0.0):
                return overlap.unknown_under(space, (*point, start[2]))
        elif not space.is_clear(point, point):
            return ends.unknown_under(space, point)
        return np.empty((0, 2), np.int64)

    def _on_map(self, end: str, pose: tuple[float, ...]) -> tuple[float, ...]:
        """Return a pose in cell coordinates, with its yaw if it has one."""
        point = self.grid.to_cells(pose[0], pose[1])
        if not self.grid.contains(point):
            raise refusals.outside_map(self.grid, end, (pose[0], pose[1]))
        return (*point, *(math.remainder(yaw - self.grid.origin[2], math.tau) for yaw in pose[2:]))


def same_graph(config: PlannerConfig, other: PlannerConfig) -> bool:
    """Whether two configurations give a map the same costs and moves."""
    moves = "connectivity", "motion_model", "minimum_turning_radius", "allow_reverse"
    names = (*SPACE_SETTINGS, *moves)
    return all(getattr(config, name) == getattr(other, name) for name in names)


@functools.cache
def warm_up(heading_matters: bool = False, /) -> None:
    """Compile the kernels for one kind of robot, or load them, so that no deadline counts that."""
    occupancy = np.zeros((12, 12), np.int8)
    occupancy[:7, 6] = OCCUPIED
    planner = Planner(GridMap(occupancy, 1.0), PlannerConfig(robot_radius=1.0))
    # This start needs an escape, and this goal must move.
    planner._plan((0.5, 2.5), (11.9, 2.5), 2.0, NEVER)
    planner.costmap()
    planner.prepare()
    find_bottleneck(planner._space.obstacles, (2.5, 2.5), (9.5, 2.5), 6.0)
    if heading_matters:
        config = PlannerConfig(footprint=[(-1, -1), (1, -1), (0, 1)], path_spacing=1)
        planner = Planner(planner.grid, config)
        for goal in ((9.5, 2.5), (2.5, 4.5)):
            planner._plan((2.5, 2.5), goal, 0.0, NEVER)
