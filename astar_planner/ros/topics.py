"""Quality of service, and receiving from latched, volatile and best-effort publishers alike."""

import functools
from collections.abc import Callable

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, HistoryPolicy, QoSProfile, ReliabilityPolicy

try:
    from rclpy.event_handler import SubscriptionEventCallbacks, UnsupportedEventTypeError
except ImportError:  # their home on Humble
    from rclpy.qos_event import SubscriptionEventCallbacks, UnsupportedEventTypeError

# Each keeps only the newest message.
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
RELIABLE = QoSProfile(depth=1)
BEST_EFFORT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class GridSubscription:
    """Three subscriptions to one topic of grids, since no single one suits every publisher.

    A publisher also reaches the subscriptions that ask less than it offers. Their copies are
    dropped: one that lost the newest grid would otherwise deliver an older one last.
    The callback gets each message still serialised.
    """

    def __init__(self, node: Node, topic: str, callback: Callable[[bytes], None]) -> None:
        self._node = node
        self._callback = callback
        self._in_use = [LATCHED, RELIABLE, BEST_EFFORT]
        for profile in self._in_use:
            subscription = node.create_subscription(
                OccupancyGrid,
                topic,
                functools.partial(self._on_message, profile),
                profile,
                # Mismatches are expected here, so rclpy must not warn of them.
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
                raw=True,
            )
        self.topic: str = subscription.topic_name

    def _on_message(self, profile: QoSProfile, message: bytes) -> None:
        # A publisher may have gone by now, in which case what was last known stands.
        if publishers := self._node.get_publishers_info_by_topic(self.topic):
            self._in_use = [_best_match(publisher.qos_profile) for publisher in publishers]
        if profile is LATCHED or any(profile is used for used in self._in_use):
            self._callback(message)


def subscribe_to_every_message(
    node: Node,
    message_type: type,
    topic: str,
    callback: Callable[[bytes], None],
    on_loss: Callable[[int], None],
) -> None:
    """Receive each message, still serialised, or else how many DDS has lost."""
    # A queue of any depth would overwrite its oldest messages, and DDS calls that no loss.
    profile = QoSProfile(history=HistoryPolicy.KEEP_ALL)
    subscribe = functools.partial(node.create_subscription, message_type, topic, callback, profile)
    events = SubscriptionEventCallbacks(message_lost=lambda lost: on_loss(lost.total_count_change))
    try:
        subscribe(raw=True, event_callbacks=events)
    except UnsupportedEventTypeError:
        node.get_logger().warning(f"This middleware cannot tell if a message on {topic} is lost")
        subscribe(raw=True)


def _best_match(offered: QoSProfile) -> QoSProfile:
    if offered.reliability == ReliabilityPolicy.BEST_EFFORT:
        return BEST_EFFORT
    return LATCHED if offered.durability == DurabilityPolicy.TRANSIENT_LOCAL else RELIABLE
