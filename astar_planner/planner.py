"""The planner: from a map and two poses to a path."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike, NDArray

from astar_planner.config import PlannerConfig, checked, warn_of_unused
from astar_planner.core.deadline import Cancelled, Deadline
from astar_planner.core.fair_lock import FairLock
from astar_planner.core.grid_map import GridMap
from astar_planner.core.units import Box, MapEnd
from astar_planner.core.watch import watching
from astar_planner.core.zone import Zone, checked_zones
from astar_planner.costmap.cost_field import Costs
from astar_planner.costmap.nav2_scale import costmap_of
from astar_planner.costmap.site import Rules
from astar_planner.costmap.working_map import WorkingMap
from astar_planner.errors import InvalidInputError, PlanningError
from astar_planner.plan import Matrix, Plan, Request
from astar_planner.planners.arguments import (
    checked_end,
    checked_ends,
    checked_path,
    checked_plan,
    expect,
)
from astar_planner.planners.matrix import Progress, check_entries, matrix
from astar_planner.planners.nearest import plan_to_nearest
from astar_planner.planners.on_site import plan_on_site
from astar_planner.planners.replanning import replan
from astar_planner.planners.scene import PlanningScene
from astar_planner.planners.warm_up import warm_up, warm_up_rules, warm_up_sweeps
from astar_planner.planners.waypoints import PlanLeg, check_goal_count, plan_through


class Planner:
    """Plans for one robot on a map that may change. Thread-safe.

    Making one is cheap: the map is inflated only where searches go. A call that raises
    `ValueError` changes nothing. One that fails otherwise leaves the old state or the new, whole.
    """

    def __init__(self, grid: GridMap, config: PlannerConfig | None = None) -> None:
        self._lock = FairLock()
        config = expect(PlannerConfig, "config", config or PlannerConfig())
        self._rebuild(expect(GridMap, "grid", grid), Rules(), config)
        warn_of_unused(config)

    def _rebuild(self, grid: GridMap, rules: Rules, config: PlannerConfig) -> None:
        working = WorkingMap(grid, rules, config.occupied_threshold)
        scene: PlanningScene | None = PlanningScene(working, config)
        self._map, self._config, self._sound_scene = working, config, scene

    @property
    def _scene(self) -> PlanningScene:
        if self._sound_scene is None:
            self._sound_scene = PlanningScene(self._map, self._config)
        return self._sound_scene

    @contextmanager
    def _changing(self) -> Iterator[PlanningScene]:
        """Yield the scene, which is dropped if the block fails, since it may be half changed."""
        scene = self._scene
        self._sound_scene = None
        yield scene
        self._sound_scene = scene

    @property
    def grid(self) -> GridMap:
        """The map, with its patches."""
        with self._lock:
            return self._map.grid

    @property
    def config(self) -> PlannerConfig:
        """The settings."""
        return self._config

    def configure(self, config: PlannerConfig) -> None:
        """Change the settings, keeping the prepared data if it still holds."""
        with self._lock:
            if not self._config.same_graph(expect(PlannerConfig, "config", config)):
                self._rebuild(self._map.grid, self._map.site.rules, config)
            self._config = config
        warn_of_unused(config)

    def update(self, grid: GridMap) -> bool:
        """Take a newer map of any geometry, redoing only what changed. Return whether any did."""
        with self._lock:
            if not self._map.fits(expect(GridMap, "grid", grid)):
                before = self._scene
                self._rebuild(grid, self._map.site.rules, self._config)
                with self._changing() as scene:
                    scene.inherit(before)
                return True
            return self._change_to(*self._map.replaced(grid))

    def _change_to(self, newer: WorkingMap, changes: list[Box]) -> bool:
        with self._changing() as scene:
            scene.refresh(newer, changes)
            self._map = newer
        return bool(changes)

    def patch(self, x: int, y: int, occupancy: ArrayLike) -> bool:
        """Overwrite the cells from column `x` and row `y` on. Return whether any changed."""
        if not all(isinstance(index, (int, np.integer)) for index in (x, y)):
            raise InvalidInputError(
                f"a patch's x and y must be whole numbers of cells, not {x!r}, {y!r}"
            )
        cells = GridMap(occupancy, 1.0).occupancy
        with self._lock:
            self._map.check_patch(int(x), int(y), cells)
            with self._changing() as scene:
                changes = self._map.patch(int(x), int(y), cells)
                scene.refresh(self._map, changes)
            return bool(changes)

    def set_keepout(self, mask: GridMap | None) -> None:
        """Keep the whole robot out of the occupied cells of a mask, on this map and later ones.

        The mask's lower values add cost.
        """
        if mask is not None:
            expect(GridMap, "mask", mask)
        with self._lock:
            self._set_rules(self._map.site.rules._replace(mask=mask))

    @property
    def keepout(self) -> GridMap | None:
        """The keepout mask."""
        return self._map.site.rules.mask

    @property
    def zones(self) -> tuple[Zone, ...]:
        """The zones that hold."""
        return self._map.site.rules.zones

    def set_zones(self, zones: Iterable[Zone] | None) -> None:
        """Have some zones hold in place of any others, on this map and later ones."""
        given = checked_zones(zones)
        with self._lock:
            self._set_rules(self._map.site.rules._replace(zones=given))

    def _set_rules(self, rules: Rules) -> None:
        warm_up_rules()
        if self._change_to(*self._map.with_rules(rules)):
            self._scene.backend.search.prepared.expect_to_last()

    def costs(self) -> Costs:
        """Return the cost to enter each cell, [row, column]; infinite where it is blocked."""
        with self._lock:
            return self._scene.space.field.whole().copy()

    def costmap(self, *, cancelled: Cancelled = None) -> NDArray[np.int8]:
        """Return the costs in the scale of Nav2's published costmap, [row, column]."""
        with self._lock:
            field = self._scene.space.field
        field.fill_in_turns(Deadline(cancelled=cancelled), self._lock)
        with self._lock:
            return costmap_of(self._scene.space, self._config.cost_weight)

    def explored(self) -> NDArray[np.bool_]:
        """Return, [row, column], the cells that the last search stopped on."""
        with self._lock:
            return self._scene.backend.explored()

    def prepare(self, *, cancelled: Cancelled = None) -> None:
        """Spend time now so that later plans are faster. Other threads may go on meanwhile.

        It is quick if what was prepared before still holds, and ends early if the robot or the
        map's geometry changes.

        Raises:
            PlanningError: CANCELLED, once `cancelled()` is true. The planner stays usable.
        """
        with self._lock:
            scene = self._scene

        def is_pointless() -> bool:
            return self._sound_scene not in (scene, None)

        def must_stop() -> bool:
            return bool(cancelled and cancelled()) or is_pointless()

        try:
            scene.prepare(Deadline(cancelled=must_stop), self._lock)
        except PlanningError:
            if not is_pointless():
                raise

    def plan(
        self,
        start: Sequence[float],
        goal: Sequence[float],
        *,
        tolerance: float | None = None,
        cancelled: Cancelled = None,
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
        ends = checked_end("start", start), checked_end("goal", goal)
        with self._turn(tolerance, cancelled) as plan_leg:
            return plan_leg(*ends)

    def plan_through(
        self,
        start: Sequence[float],
        goals: Sequence[Sequence[float]],
        *,
        cancelled: Cancelled = None,
    ) -> Plan:
        """Return one path by way of several goals, choosing their free yaws for the whole trip.

        Each leg starts where the last really ended, and has `max_planning_time` to itself.
        """
        first = checked_end("start", start)
        check_goal_count(len(goals) if isinstance(goals, Sized) else 0)
        ends = [checked_end("each goal", goal) for goal in goals]
        with self._turn(None, cancelled) as plan_leg:
            plan = plan_through(plan_leg, first, ends)
            self._scene.check_directions(plan)
            return plan

    def plan_to_nearest(
        self,
        start: Sequence[float],
        goals: Sequence[Sequence[float]],
        *,
        cancelled: Cancelled = None,
    ) -> Plan:
        """Return the path to the goal that is cheapest to reach. `goal_index` says which it is."""
        first = checked_end("start", start)
        ends = checked_ends("goal", goals)
        if not ends:
            raise InvalidInputError("there must be at least one goal")
        with self._turn(None, cancelled):
            config = self._config
            warm_up_sweeps()
            request = Request(first, ends[0], config.tolerance, config)
            deadline = Deadline(config.max_planning_time, cancelled)
            return plan_to_nearest(self._scene, request, ends, deadline)

    def matrix(
        self,
        starts: Sequence[Sequence[float]],
        goals: Sequence[Sequence[float]],
        *,
        cancelled: Cancelled = None,
        progress: Progress = None,
    ) -> Matrix:
        """Return the optimal cost and its length from each start to each goal, using all cores.

        For a polygon or a car they are those of its inscribed circle, and yaws are ignored.
        Neither `tolerance` nor `max_planning_time` applies.

        Args:
            starts: Each (x, y) or (x, y, yaw) in the map frame.
            goals: Likewise.
            cancelled: As in `plan`.
            progress: Is called with how many sweeps are done, and of how many.
        """
        ends = checked_ends("start", starts), checked_ends("goal", goals)
        check_entries(*map(len, ends))
        with self._turn(None, cancelled):
            return matrix(self._scene, ends, progress, Deadline(cancelled=cancelled))

    def replan(self, plan: Plan, start: Sequence[float], *, cancelled: Cancelled = None) -> Plan:
        """Return a path from `start` to the goal of an earlier plan, by the waypoints still ahead.

        The earlier route is kept while it is clear and costs at most 5% more than the best.
        """
        _, goal, tolerance, _ = checked_plan(plan).request
        first = checked_end("start", start)
        with self._turn(tolerance, cancelled) as plan_leg:
            request = Request(first, goal, tolerance, self._config)
            deadline = Deadline(self._config.max_planning_time, cancelled)

            def afresh(goals: Sequence[MapEnd]) -> Plan:
                if len(goals) > 1:
                    return plan_through(plan_leg, first, goals)
                return plan_on_site(self._scene, request, deadline)

            return replan(self._scene, plan, request, afresh, deadline)

    @contextmanager
    def _turn(self, tolerance: float | None, cancelled: Cancelled) -> Iterator[PlanLeg]:
        """Wait for a request's turn, and yield a function that plans one leg of it."""
        with self._lock.unless_stopped(Deadline(cancelled=cancelled)):
            config = self._config
            metres = config.tolerance if tolerance is None else checked("tolerance", tolerance)
            warm_up(config)

            def plan_leg(start: MapEnd, goal: MapEnd) -> Plan:
                deadline = Deadline(config.max_planning_time, cancelled)
                return plan_on_site(self._scene, Request(start, goal, metres, config), deadline)

            try:
                yield plan_leg
            except (MemoryError, KeyboardInterrupt):
                self._sound_scene = None  # these can strike between any two steps
                raise

    def clearance(self, plan: Plan, *, cancelled: Cancelled = None) -> float:
        """Return the least gap in metres between the unpadded outline and an obstacle on a plan."""
        with self._lock, watching(Deadline(cancelled=cancelled), self._scene.space.watch):
            return self._scene.clearance(checked_plan(plan))

    def is_blocked(self, plan: Plan) -> bool:
        """Whether an earlier plan now runs into an obstacle, or against a one-way zone."""
        with self._lock:
            return self._scene.is_blocked(checked_plan(plan))

    def blocked_poses(
        self,
        poses: ArrayLike,
        *,
        config: PlannerConfig | None = None,
        limit: int | None = None,
        cancelled: Cancelled = None,
    ) -> list[int]:
        """Return the indices of the poses that the robot cannot reach from the one before.

        Args:
            poses: (N, 3): any path in the map frame. The whole sweep between its poses is checked.
            config: Another robot to check it for.
            limit: How many indices are wanted, if not all.
            cancelled: As in `plan`.

        Raises:
            PlanningError: TIMEOUT or CANCELLED.
        """
        path = checked_path("poses", poses, least=1)
        config = expect(PlannerConfig, "config", config or self._config)
        warm_up(config)
        deadline = Deadline(config.max_planning_time, cancelled)
        with self._lock:
            is_our_robot = config.same_graph(self._config)
            scene = self._scene if is_our_robot else PlanningScene(self._map, config)
            with watching(deadline, scene.space.watch):
                return list(islice(scene.blocked_poses(path, deadline), limit))
