"""One request of a robot whose heading matters, from its ends in cell coordinates to poses."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from astar_planner import refusals
from astar_planner.config import PlannerConfig
from astar_planner.cspace import ends
from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.grid import Floats, Point
from astar_planner.plan import End
from astar_planner.refine.manoeuvres import shorten
from astar_planner.refine.path import check_pose_count
from astar_planner.refine.terrain import Terrain, on_terrain
from astar_planner.robot.motion import Pose, sample
from astar_planner.routing import Journey, Trip, route_for
from astar_planner.search.grid_search import GridSearch
from astar_planner.shaped.overlap import escape, unknown_under
from astar_planner.shaped.pilot import Course, Pilot


class ShapedTrips:
    """Plans with a `Pilot`. `circle` searches for the inscribed circle, which is much quicker."""

    def __init__(self, space: Space, circle: GridSearch, config: PlannerConfig) -> None:
        self.space, self.circle, self.pilot = space, circle, Pilot(space, config)

    def unknown_under(self, start: Pose) -> NDArray[np.int64]:
        """Return the (x, y) of the unknown cells that block the body at a pose."""
        if self.pilot.is_clear(np.array([start])):
            return np.empty((0, 2), np.int64)
        return unknown_under(self.space, start)

    def journey(
        self, start: End, goal: End, tolerance: float, config: PlannerConfig, deadline: Deadline
    ) -> Journey:
        """Return the way to the goal or, within `tolerance` metres, to the nearest place."""
        driver = self.pilot.driver(config)
        bearing = math.atan2(goal[1] - start[1], goal[0] - start[0])
        starts, way_out = self.pilot.clear_poses(start, bearing), None
        if not starts:
            stuck = (start[0], start[1], (*start[2:], bearing)[0])
            motion = escape(self.space, driver, stuck, deadline)
            if motion is None:
                raise refusals.body_overlaps(self.space, "start", start)
            way_out = sample(stuck, motion, driver.spacing, False)
            starts = [tuple(way_out[-1].tolist())]
        course, reached = self._course(starts, goal, bearing, tolerance, config, deadline)
        poses = self._poses(config, course, (len(start) == 2 and way_out is None, len(goal) == 2))
        if way_out is not None:
            poses = np.concatenate([way_out[:-1], poses])
        poses = poses if len(poses) > 1 else poses[[0, 0]]
        return Journey(
            poses,
            course.cost,
            course.expanded,
            course.bound,
            reached,
            way_out is not None,
        )

    def _course(
        self,
        starts: list[Pose],
        goal: End,
        bearing: float,
        tolerance: float,
        config: PlannerConfig,
        deadline: Deadline,
    ) -> tuple[Course, Point]:
        start, refusal = starts[0][:2], None
        failed: list[Point] = []
        for place in self._places((goal[0], goal[1]), tolerance, deadline):
            # Places within a node of one that cannot be reached would fail the same way.
            if any(math.dist(place, other) < self.pilot.pitch for other in failed):
                continue
            goals = self.pilot.clear_poses((*place, *goal[2:]), bearing)
            if not goals:
                refusal = refusal or refusals.body_overlaps(self.space, "goal", goal, tolerance)
                continue
            try:
                route_for(Trip(start, place, 0.0), self.space, self.circle, 2.0, deadline)
            except PlanningError as error:
                if error.code != ErrorCode.NO_VALID_PATH:
                    raise
                refusal = refusal or refusals.no_way(self.space, start, place, tolerance)
                if tolerance:
                    self.circle.label_regions(deadline)
                continue
            if course := self.pilot.course(starts, goals, config, deadline):
                return course, place
            failed.append(place)
            refusal = refusal or refusals.no_manoeuvre(self.space, config, start, place, tolerance)
        assert refusal is not None
        raise refusal

    def _places(self, goal: Point, tolerance: float, deadline: Deadline) -> Iterator[Point]:
        """Yield the goal, then the free centres within `tolerance` metres, nearest first."""
        yield goal
        for x, y in ends.free_cells_outwards(
            self.space, goal, tolerance / self.space.grid.resolution, deadline
        ):
            deadline.check()
            yield x + 0.5, y + 0.5

    def _poses(self, config: PlannerConfig, course: Course, free_yaws: tuple[bool, bool]) -> Floats:
        driver = self.pilot.driver(config)

        def shortened(terrain: Terrain) -> tuple[Pose, Floats]:
            once = shorten(driver, terrain, course.start, course.motions, free_yaws)
            return shorten(driver, terrain, *once, free_yaws)

        check_pose_count(self.space, config, abs(course.motions[:, 0]).sum())
        smooth = config.smooth and config.connectivity == 8
        start, motions = (
            on_terrain(self.space, shortened) if smooth else (course.start, course.motions)
        )
        # Even steps cut across the joints between motions, so they need a check of their own.
        poses = sample(start, motions, driver.spacing, True)
        return (
            poses if self.pilot.is_clear(poses) else sample(start, motions, driver.spacing, False)
        )
