"""The thread that plans, so that the executor's own stays free to answer at once."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from rclpy.node import Node
from rclpy.task import Future

from astar_planner.ros.background import Background

_Result = TypeVar("_Result")


class Worker:
    """Runs jobs one at a time, in order, with the `background` held still meanwhile."""

    def __init__(self, node: Node, background: Background) -> None:
        self._node, self._background = node, background
        self._jobs: deque[tuple[str, Callable[[], object] | None]] = deque()
        self._is_working = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def backlog(self) -> int:
        """How many jobs are waiting."""
        return len(self._jobs)

    def post(self, job: Callable[[], object] | None, replaces: str = "") -> None:
        """Queue a job. It takes the place of the last waiting one, if that `replaces` the same."""
        with self._changed:
            if replaces and self._jobs and self._jobs[-1][0] == replaces:
                self._jobs.pop()
            self._jobs.append((replaces, job))
            self._changed.notify()

    async def run(self, job: Callable[[], _Result], brief: bool = False) -> _Result:
        """Wait, in one of the executor's callbacks, for what a job returns or raises.

        A `brief` job with nothing ahead of it runs on the spot: handing it over would take longer.
        """
        with self._changed:
            is_idle = not (self._jobs or self._is_working)
        if brief and is_idle:
            with self._background.paused():
                return job()
        executor = self._node.executor
        outcome: Any = Future(executor=executor)

        def report() -> None:
            try:
                outcome.set_result((job(), None))
            except Exception as error:
                outcome.set_result((None, error))
            executor.wake()

        self.post(report)
        result: _Result
        result, error = await outcome
        if error is not None:
            raise error
        return result

    def close(self) -> None:
        """Drop the waiting jobs, and wait for the running one."""
        with self._changed:
            self._jobs.clear()
        self.post(None)
        self._thread.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._is_working = False
                self._changed.wait_for(lambda: self._jobs)
                self._is_working = True
                _, job = self._jobs.popleft()
            if job is None:
                return
            try:
                with self._background.paused():
                    job()
            except Exception as error:
                self._node.get_logger().error(f"Could not take in a change: {error!r}")
