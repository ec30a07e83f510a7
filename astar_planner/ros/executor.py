"""Running a node's callbacks on one thread, and getting answers to that thread."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from rclpy.executors import Executor
from rclpy.node import Node
from rclpy.task import Future

from astar_planner.service.faults import log_fault

_Answer = TypeVar("_Answer")
_Result = TypeVar("_Result")
_STOP_CHECK_SECONDS = 0.1


def spin(executor: Executor, node: Node, stop: threading.Event) -> None:
    """Run a node's callbacks until `stop` is set. One that raises is logged."""
    executor.add_node(node)
    while not stop.is_set():
        try:
            executor.spin_once(timeout_sec=_STOP_CHECK_SECONDS)
        except Exception as error:
            if not node.context.ok():
                raise
            log_fault(node.get_logger(), "handling a message or a timer", error)
            _release_stuck_entities(node)


def _release_stuck_entities(node: Node) -> None:
    """If rclpy fails to take a message, it never again serves that topic or its callback group."""
    for entity in (*node.subscriptions, *node.services, *node.timers, *node.waitables):
        if getattr(entity, "_executor_event", False):
            entity._executor_event = False
            entity.callback_group.ending_execution(entity)


class Handover(Generic[_Answer, _Result]):
    """Carries one answer to the callback that awaits it. `convert` runs on the answer's thread."""

    def __init__(self, node: Node, convert: Callable[[_Answer], _Result]) -> None:
        self._executor = node.executor
        self._executor_thread = threading.get_ident()
        self._convert = convert
        self._future = Future(executor=self._executor)

    def deliver(self, answer: _Answer) -> None:
        """Take the answer, on any thread."""
        try:
            self._future.set_result(self._convert(answer))
        except Exception as error:
            self._future.set_exception(error)
        if threading.get_ident() != self._executor_thread:
            self._executor.wake()

    async def received(self) -> _Result:
        """Return the converted answer, or raise what converting it raised."""
        result: _Result = await self._future
        return result
