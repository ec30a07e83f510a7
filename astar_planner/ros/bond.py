"""The heartbeat by which Nav2's lifecycle manager knows that a node is alive."""

import threading
import uuid
from typing import Any

from rclpy.node import Node

_TIMEOUT_SECONDS = 4.0


class Bond:
    """Beats every `period` seconds, or never if that is 0.

    It has a thread of its own, because one late beat brings down all of Nav2.
    """

    def __init__(self, node: Node, period: float) -> None:
        self._node = node
        self._period = period
        self._thread: threading.Thread | None = None
        self._broken = threading.Event()
        self._publisher: Any = None
        if period > 0:
            try:
                from bond.msg import Status
            except ImportError:
                node.get_logger().error("bond is not installed; give the manager bond_timeout: 0.0")
            else:
                self._publisher = node.create_publisher(Status, "bond", 5)

    def start(self) -> None:
        """Form a new bond."""
        if self._publisher and not self._thread:
            self._broken.clear()
            self._thread = threading.Thread(target=self._beat, name="bond", daemon=True)
            self._thread.start()

    def stop(self) -> None:
        """Break the bond, if there is one."""
        if self._thread:
            self._broken.set()
            self._thread.join()
            self._thread = None

    def _beat(self) -> None:
        status = self._publisher.msg_type(
            id=self._node.get_name(),
            instance_id=str(uuid.uuid4()),
            active=True,
            heartbeat_timeout=_TIMEOUT_SECONDS,
            heartbeat_period=self._period,
        )
        self._publish(status)
        while status.active:
            status.active = not self._broken.wait(self._period)
            self._publish(status)

    def _publish(self, status: Any) -> None:
        status.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(status)
