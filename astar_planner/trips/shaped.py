"""The `Pilot` of a robot whose heading matters: a polygon or a car."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import numpy as np
from numpy.typing import NDArray

from astar_planner import refusals
from astar_planner.config import PlannerConfig
from astar_planner.cspace.body_check import sweep_is_clear
from astar_planner.cspace.field import Box
from astar_planner.cspace.free_cells import free_cells_outwards
from astar_planner.cspace.obstacles import known_only
from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.grid import Floats, Point, Pose, centre
from astar_planner.plan import End
from astar_planner.refine.poses import placed_poses
from astar_planner.refine.shaped_path import refine_way
from astar_planner.robot.lattice_moves import YAWS
from astar_planner.robot.motion import sample
from astar_planner.trips.courses import Course, Courses
from astar_planner.trips.escape import escape, stays_as_shallow
from astar_planner.trips.pilot import Footing, Journey, Pilot, Trip
from astar_planner.trips.round import RoundPilot

# Any route will do to show that the inscribed circle can pass.
_CIRCLE_WEIGHT = 1000.0


class ShapedPilot(Pilot):
    """Searches a heading lattice. Its paths are (N, 3) poses, whose yaws never jump."""

    def __init__(self, space: Space, config: PlannerConfig) -> None:
        self._space = space
        self._circle = RoundPilot(space, config)
        self.courses = Courses(space, config)

    def journey(self, trip: Trip) -> Journey:
        start, goal, driver = trip.start, trip.goal, self.courses.driver(trip.config)
        bearing = math.atan2(goal[1] - start[1], goal[0] - start[0])
        starts, lead_in = self._clear_poses(start, bearing), np.empty((0, 3))
        if escaped := not starts:
            stuck = _poses_at(start, bearing)[0]
            way_out = escape(self._space, driver, stuck, trip.deadline)
            if way_out is None:
                raise refusals.body_overlaps(self._space, "start", start)
            starts, lead_in = [tuple(way_out[-1].tolist())], way_out[:-1]
        course, reached = self._course(trip, starts, bearing)
        free_yaws = len(start) == 2 and not escaped, len(goal) == 2
        poses = refine_way(self._space, driver, course.way, free_yaws, trip.config, trip.deadline)
        poses = np.concatenate([lead_in, poses])
        poses = poses if len(poses) > 1 else poses[[0, 0]]
        return Journey(poses, course.cost, course.expanded, course.bound, reached, escaped)

    def _course(self, trip: Trip, starts: list[Pose], bearing: float) -> tuple[Course, Point]:
        """Return the course to the nearest place that has one, or raise the first refusal."""
        space, start, tolerance = self._space, starts[0][:2], trip.tolerance
        refusal = None
        failed: list[Point] = []
        for place in self._places(trip):
            # Places within a node of one that cannot be reached would fail the same way.
            if any(math.dist(place, other) < self.courses.pitch for other in failed):
                continue
            if not (goals := self._clear_poses((*place, *trip.goal[2:]), bearing)):
                refusal = refusal or refusals.body_overlaps(space, "goal", trip.goal, tolerance)
            elif not self._circle_can_pass(trip, start, place):
                refusal = refusal or refusals.no_way(space, start, place, tolerance, trip.deadline)
            elif course := self.courses.between(starts, goals, trip.config, trip.deadline):
                return course, place
            else:
                failed.append(place)
                ends = start, place
                refusal = refusal or refusals.no_manoeuvre(
                    space, trip.config, *ends, tolerance, trip.deadline
                )
        assert refusal is not None
        try:
            raise refusal
        finally:
            del refusal  # or its traceback would hold it, and it a map, in a cycle

    def _places(self, trip: Trip) -> Iterator[Point]:
        """Yield the goal, then the free centres within the tolerance, nearest first."""
        goal, reach = (trip.goal[0], trip.goal[1]), trip.tolerance / self._space.grid.resolution
        yield goal
        for ring in free_cells_outwards(self._space, goal, reach, trip.deadline) if reach else ():
            for x, y in zip(*ring.T.tolist(), strict=True):
                trip.deadline.check()
                yield centre((x, y))

    def _circle_can_pass(self, trip: Trip, start: Point, goal: Point) -> bool:
        """Whether the inscribed circle has a route, which is much quicker to find out."""
        try:
            self._circle.route(trip._replace(start=start, goal=goal, tolerance=0.0), _CIRCLE_WEIGHT)
        except PlanningError as error:
            if error.code != ErrorCode.NO_VALID_PATH:
                raise
            if trip.tolerance:
                self._circle.search.prepared.regions(trip.deadline)  # more places will be tried
            return False
        return True

    def _clear_poses(self, end: End, bearing: float) -> list[Pose]:
        return [pose for pose in _poses_at(end, bearing) if self.is_clear(np.array([pose]))]

    def footings(self, start: End, deadline: Deadline) -> list[Footing]:
        space, poses = self._space, _poses_at(start, 0.0)
        if any(self.is_clear(np.array([pose])) for pose in poses):
            return [Footing(start, None)]
        if len(start) == 3:
            return [Footing(start, space.unknown_under(space.body, poses[0], deadline))]
        fitting = (pose for pose in poses if self._clears_the_known(np.array([pose])))
        turned = [
            Footing(pose, space.unknown_under(space.body, pose, deadline)) for pose in fitting
        ]
        turned.sort(key=_unknown_count)
        # The inscribed circle is under the body at any yaw, so that can stay free.
        circle = self._circle.footings(start, deadline)
        return (
            turned if turned and _unknown_count(turned[0]) > _unknown_count(circle[0]) else circle
        )

    def is_clear(self, path: Floats) -> bool:
        return not len(path) or sweep_is_clear(self.courses.surroundings, path)

    def can_leave(self, path: Floats, escapes: bool) -> bool:
        if escapes:
            return stays_as_shallow(self._space, self.courses.surroundings, path)
        return self._clears_the_known(path)

    def _clears_the_known(self, path: Floats) -> bool:
        around = self.courses.surroundings
        return sweep_is_clear(around._replace(obstacles=known_only(around.obstacles)), path)

    def join(
        self, start: End, rest: Floats, config: PlannerConfig, deadline: Deadline
    ) -> Floats | None:
        driver, (x, y, yaw) = self.courses.driver(config), rest[0].tolist()
        arcs = config.connectivity == 8
        course = self.courses.direct(
            [(start[0], start[1], start[2])], [(x, y, yaw)], driver, arcs, deadline
        )
        if course is None:
            return None
        link = sample(*course.way, driver.spacing, False)
        link[:, 2] += math.tau * round((yaw - link[-1, 2]) / math.tau)
        return np.concatenate([link[:-1], rest])

    def in_map_frame(
        self, path: Floats, start: End, goal: End, deadline: Deadline
    ) -> tuple[Floats, float]:
        return placed_poses(self._space.grid, path, start, goal, deadline)

    def refresh(self, changes: list[Box]) -> None:
        self._circle.refresh(changes)
        self.courses.refresh(changes)

    @contextmanager
    def for_now(self, change: Box, deadline: Deadline) -> Iterator[None]:
        with self._circle.for_now(change, deadline), self.courses.for_now(change, deadline):
            yield

    def prepare(self, deadline: Deadline, lock: AbstractContextManager[None]) -> None:
        self.courses.prepare(deadline, lock)
        self._circle.prepare(deadline, lock)

    def explored(self) -> NDArray[np.bool_]:
        return self.courses.explored()


def _unknown_count(footing: Footing) -> int:
    return int(footing.unknown.mask.sum()) if footing.unknown else 0


def _poses_at(end: End, bearing: float) -> list[Pose]:
    """Return an (x, y, yaw) alone, or an (x, y) at `bearing` and at each of the lattice's yaws."""
    return [(end[0], end[1], yaw) for yaw in end[2:] or (bearing, *YAWS.tolist())]
