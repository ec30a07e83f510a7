"""Running a node's callbacks on one thread.

For each message, rclpy's executor builds a new wait set two or three times, which takes longer than
a plan. This loop keeps one wait set, and runs each callback as soon as it is ready.
"""

import threading
from collections.abc import Callable, Iterator
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation as _rclpy
from rclpy.node import Node
from rclpy.waitable import NumberOfEntities

from astar_planner.service.faults import log_fault

# Python handles a signal only between two waits.
_STOP_CHECK_NANOSECONDS = 200_000_000


def spin(node: Node, stop: threading.Event) -> None:
    """Run a node's callbacks until `stop` is set. One that raises is logged.

    Callbacks must not be coroutines, and only they may add or remove the node's entities.
    """
    waiter = _Waiter(node)
    while not stop.is_set():
        if not waiter.is_current():
            waiter = _Waiter(node)
        for run, entity in waiter.ready():
            try:
                run(entity)
            except Exception as error:
                log_fault(node.get_logger(), "handling a message or a timer", error)


def serve_later(service: Any, on_request: Callable[[Any, Any], None]) -> Callable[[Any, Any], None]:
    """Have `on_request(request, header)` take a service's requests, and return what answers them.

    That is called with the response and the header, at any time and from any thread.
    """
    send_response: Callable[[Any, Any], None] = service.send_response
    service.callback = lambda request, _: request
    service.send_response = on_request
    return send_response


class _Waiter:
    """Waits for the entities that a node has now."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._entities = self._present_entities()
        waitables, timers, subscriptions, clients, services = self._entities
        size = NumberOfEntities(len(subscriptions), 0, len(timers), len(clients), len(services))
        for waitable in waitables:
            size += waitable.get_num_entities()
        self._wait_set = _rclpy.WaitSet(
            size.num_subscriptions,
            size.num_guard_conditions,
            size.num_timers,
            size.num_clients,
            size.num_services,
            size.num_events,
            node.context.handle,
        )
        self._kinds: list[tuple[Any, ...]] = [
            (kind, getattr(self._wait_set, f"add_{kind}"), [e.handle for e in entities], run)
            for kind, entities, run in (
                ("timer", timers, _run_timer),
                ("subscription", subscriptions, _run_subscription),
                ("client", clients, _run_client),
                ("service", services, _run_service),
            )
        ]
        self._by_pointer = {e.handle.pointer: e for kind in self._entities[1:] for e in kind}

    def is_current(self) -> bool:
        """Whether the node still has just these entities."""
        return self._entities == self._present_entities()

    def _present_entities(self) -> list[list[Any]]:
        node = self._node
        kinds = node.waitables, node.timers, node.subscriptions, node.clients, node.services
        return [list(kind) for kind in kinds]

    def ready(self) -> Iterator[tuple[Callable[[Any], None], Any]]:
        """Wait, and then yield each entity that is ready, with the function that runs it.

        Messages come before requests, and in the order in which they were subscribed to.
        """
        wait_set = self._wait_set
        waitables = self._entities[0]
        wait_set.clear_entities()
        for _, add, handles, _ in self._kinds:
            for handle in handles:
                add(handle)
        for waitable in waitables:
            waitable.add_to_wait_set(wait_set)
        wait_set.wait(_STOP_CHECK_NANOSECONDS)
        ready_waitables = [waitable for waitable in waitables if waitable.is_ready(wait_set)]
        for kind, _, _, run in self._kinds:
            for pointer in wait_set.get_ready_entities(kind):
                if entity := self._by_pointer.get(pointer):  # or else it is a waitable's
                    yield run, entity
        for waitable in ready_waitables:
            yield _run_waitable, waitable


def _run_timer(timer: Any) -> None:
    if timer.handle.is_timer_ready():  # it may have been cancelled meanwhile
        timer.handle.call_timer()
        timer.callback()


def _run_subscription(subscription: Any) -> None:
    if taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
        subscription.callback(taken[0])


def _run_client(client: Any) -> None:
    header, response = client.handle.take_response(client.srv_type.Response)
    if header is None:
        return
    try:
        future = client.get_pending_request(header.request_id.sequence_number)
    except KeyError:  # it is no longer wanted
        return
    future.set_result(response)


def _run_service(service: Any) -> None:
    request, header = service.handle.service_take_request(service.srv_type.Request)
    if header is not None:
        service.send_response(service.callback(request, service.srv_type.Response()), header)


def _run_waitable(waitable: Any) -> None:
    # It is a coroutine, but awaits only our callbacks, so one step takes it to its end.
    next(waitable.execute(waitable.take_data()).__await__(), None)
