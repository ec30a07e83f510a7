"""A request's way from the executor to the worker and back, and onto `plan`."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import Header

from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.grid import Floats
from astar_planner.plan import Plan
from astar_planner.planner import Planner
from astar_planner.ros.map_feed import MapFeed
from astar_planner.ros.messages import PathMessages, grid_message
from astar_planner.ros.qos import LATCHED, RELIABLE
from astar_planner.ros.reports import Reports
from astar_planner.ros.worker import Worker

MAX_BACKLOG = 2000
Work = Callable[[Planner], Plan]


class Answer(NamedTuple):
    """A plan or a refusal, the seconds that it took, and the `MapFeed.version` that it saw."""

    outcome: Plan | PlanningError
    seconds: float
    version: int
    header: Header

    @property
    def plan(self) -> Plan | None:
        """The plan, unless it was refused."""
        return self.outcome if isinstance(self.outcome, Plan) else None

    @property
    def poses(self) -> Floats:
        """The plan's poses, or none."""
        return self.plan.poses if self.plan else np.empty((0, 3))


class Answers:
    """Plans, reports and publishes."""

    def __init__(self, node: Node, worker: Worker, maps: MapFeed) -> None:
        self._node, self._worker, self._maps = node, worker, maps
        self._paths, self._reports = PathMessages(), Reports(node)
        self._publisher = node.create_publisher(Path, "plan", LATCHED)
        self._explored = node.create_publisher(OccupancyGrid, "~/explored", RELIABLE)
        self._last: Answer | None = None
        self._latest_turn: Future | None = None
        self._unannounced: tuple[Answer, Path] | None = None

    async def answer(self, work: Work, may_block: bool = True) -> tuple[Answer, Path]:
        """Return the answer and its path, which is valid only until the next callback.

        Work that `may_block` the executor, having no need to hear a cancel, does so on easy maps.
        """
        if self._worker.backlog >= MAX_BACKLOG:
            busy = PlanningError(ErrorCode.BUSY, f"{MAX_BACKLOG} requests are waiting; send fewer")
            return self._with_path(Answer(busy, 0.0, 0, self._maps.header()))
        brief = may_block and self._maps.is_easy
        turn = Future(executor=self._node.executor)
        earlier, self._latest_turn = self._latest_turn, turn
        try:
            answer = await self._worker.run(lambda: self._attempt(work), brief)
            # rclpy resumes callbacks in any order, but `plan` must end on the newest answer.
            if earlier:
                await earlier
            return self._with_path(answer)
        finally:
            turn.set_result(None)

    def _with_path(self, answer: Answer) -> tuple[Answer, Path]:
        self._announce()  # the last path goes out before its poses are reused
        path = self._paths.build(answer.header, answer.poses)
        self._last, self._unannounced = answer, (answer, path)
        self._node.executor.create_task(self._announce)  # the caller's reply goes first
        return answer, path

    def _announce(self) -> None:
        if self._unannounced:
            (answer, path), self._unannounced = self._unannounced, None
            self._publisher.publish(path)
            if isinstance(answer.outcome, Plan):
                self._reports.success(answer.header, answer.outcome, answer.seconds)
            else:
                self._reports.refusal(answer.header, answer.outcome, answer.seconds)

    async def withdraw_if_blocked(self) -> None:
        """Replace the last path by an empty one, if the map has come to block it."""
        last, planner, version = self._last, self._maps.planner, self._maps.version
        if last and planner and (plan := last.plan) and last.version != version:
            is_blocked = await self._worker.run(lambda: planner.is_blocked(plan))
            if self._last is last:
                self._last = None if is_blocked else last._replace(version=version)
                if is_blocked:
                    self._announce()
                    self._node.get_logger().warning("The map has changed and blocks the last path")
                    self._publisher.publish(Path(header=self._maps.header()))

    def _attempt(self, work: Work) -> Answer:
        planner, began = self._maps.planner, time.monotonic()
        outcome: Plan | PlanningError
        try:
            if planner is None:
                raise PlanningError(ErrorCode.NO_MAP, self._maps.why_no_map)
            outcome = work(planner)
        except ValueError as error:
            outcome = PlanningError(ErrorCode.INVALID_REQUEST, str(error))
        except MemoryError:
            outcome = PlanningError(ErrorCode.MEMORY_LIMIT, "this computer is out of memory")
        except PlanningError as error:
            outcome = error
        answer = Answer(outcome, time.monotonic() - began, self._maps.version, self._maps.header())
        if isinstance(outcome, PlanningError):
            str(outcome)  # its explanation is worked out here, off the executor's thread
        if planner and self._explored.get_subscription_count():
            cells = planner.explored().view(np.int8) * np.int8(30)
            self._explored.publish(grid_message(answer.header, planner.grid, cells))
        return answer
