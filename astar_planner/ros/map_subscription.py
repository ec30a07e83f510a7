"""Receive maps from latched, volatile and best-effort publishers alike."""

import functools
from collections.abc import Callable

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from astar_planner.ros.qos import BEST_EFFORT, LATCHED, RELIABLE

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:
    from rclpy.qos_event import SubscriptionEventCallbacks  # its home on Humble


class MapSubscription:
    """Three subscriptions to one topic, since no single one suits every publisher.

    A publisher also reaches the subscriptions that ask less than it offers. Their copies are
    dropped: one that lost the newest map would otherwise deliver an older one last.
    """

    def __init__(self, node: Node, topic: str, callback: Callable[[OccupancyGrid], None]) -> None:
        self._node, self._callback = node, callback
        self._in_use = [LATCHED, RELIABLE, BEST_EFFORT]
        for profile in self._in_use:
            subscription = node.create_subscription(
                OccupancyGrid,
                topic,
                functools.partial(self._on_message, profile),
                profile,
                # Mismatches are expected here, so rclpy must not warn of them.
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            )
        self.topic: str = subscription.topic_name

    def _on_message(self, profile: QoSProfile, message: OccupancyGrid) -> None:
        # A publisher may have gone by now, in which case what was last known stands.
        if publishers := self._node.get_publishers_info_by_topic(self.topic):
            self._in_use = [_best_match(publisher.qos_profile) for publisher in publishers]
        if profile is LATCHED or any(profile is used for used in self._in_use):
            self._callback(message)


def _best_match(offered: QoSProfile) -> QoSProfile:
    if offered.reliability == ReliabilityPolicy.BEST_EFFORT:
        return BEST_EFFORT
    return LATCHED if offered.durability == DurabilityPolicy.TRANSIENT_LOCAL else RELIABLE
