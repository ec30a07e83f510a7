"""The planning service with a host that records what it is told, and needs no ROS."""

import logging
import queue
import threading
import time
from contextlib import contextmanager

import numpy as np
from scenes import room

from astar_planner import ErrorCode, PlannerConfig, PlanningError
from astar_planner.service.interface import (
    ActionRequest,
    Channel,
    FramedPose,
    Host,
    Patch,
    ServiceRequest,
)
from astar_planner.service.planning_service import PlanningService

DIVIDED = room(6, 4, (3, 0, 3.2, 2.5))
CLOSED = room(6, 4, (3, 0, 3.2, 4))
DOOR = Patch(60, 50, np.full((30, 4), 100, np.int8))
"""It closes the only way through `DIVIDED`."""
START = 1.0, 1.0, 0.5
GOAL = 5.0, 1.0, -2.0
SECOND = 10**9
PATIENCE = 120


class Rig:
    """`driven` is the path on the plan channel, and `shifts` holds each known frame's (x, y)."""

    def __init__(self):
        self.robot = START
        self.shifts = {}
        self.now = 10_000 * SECOND
        self.driven = None
        self.announced = []
        self.costmaps = []
        host = Host(frames=self, outputs=self, log=logging.getLogger("rig"), now=lambda: self.now)
        self.service = PlanningService(PlannerConfig(), host)

    def robot_pose(self, map_frame):
        if self.robot is None:
            raise PlanningError(ErrorCode.TF_ERROR, "no robot")
        return self.robot

    def transform_pose(self, name, pose, map_frame):
        if pose.frame == map_frame:
            return pose.pose
        if pose.frame not in self.shifts:
            raise PlanningError(ErrorCode.TF_ERROR, f"the {name} is in {pose.frame!r}")
        dx, dy = self.shifts[pose.frame]
        return pose.pose[0] + dx, pose.pose[1] + dy, *pose.pose[2:]

    def grid_origin(self, name, grid, map_frame):
        return self.transform_pose(name, FramedPose(grid.grid.origin, grid.frame), map_frame)

    def announce(self, answer, channel):
        self.announced.append((answer, channel))
        if channel is Channel.PLAN:
            self.driven = answer.poses

    def withdraw_path(self, frame):
        self.driven = np.empty((0, 3))

    def show_search(self, planner, answer):
        pass

    def show_costmap(self, grid, frame, costmap):
        self.costmaps.append(costmap)

    def show_zones(self, zones, frame):
        self.zones = zones

    def send(self, goal=GOAL, frame="map"):
        """Return a queue that gets the answer."""
        answers = queue.Queue()
        request = ServiceRequest(goal=FramedPose(goal, frame), start=FramedPose(START, frame))
        self.service.submit(request, answers.put)
        return answers

    def ask(self, goal=GOAL, frame="map"):
        return self.send(goal, frame).get(timeout=PATIENCE).outcome

    def code(self, goal=GOAL, frame="map"):
        return getattr(self.ask(goal, frame), "code", "OK")

    def tick(self):
        """Tick, and wait until that has been dealt with."""
        self.service.tick()
        done = threading.Event()
        self.service._worker.run(done.set)
        assert done.wait(PATIENCE)

    def drive_to(self, goal=GOAL, frame="map"):
        self.service.set_goal(FramedPose(goal, frame))
        self.tick()

    def wait(self, condition):
        end = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < end
            time.sleep(0.005)

    @contextmanager
    def busy(self):
        """Keep the service in the reply to an action until the block ends."""
        began = threading.Event()
        release = threading.Event()
        request = ActionRequest(goals=[FramedPose(GOAL, "map")], cancelled=lambda: False)
        self.service.submit(request, lambda _: began.set() or release.wait(PATIENCE))
        assert began.wait(PATIENCE)
        try:
            yield
        finally:
            release.set()
