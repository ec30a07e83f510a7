"""A current copy of Nav2's global costmap.

Its latched message may be old, and patches are sent only to those who already listen, so the whole
costmap is fetched from `get_costmap`. That service shows a half-made costmap during an update and
after a clearing. So it is called only just after an update, which the costmap's footprint signals.
"""

import time
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import PolygonStamped
from nav_msgs.msg import MapMetaData, OccupancyGrid
from rclpy.node import Node

from astar_planner.costmap.nav2_scale import PUBLISHED_VALUE_OF
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.ros.map_inputs import grid_reader, stamped_grid, subscribe_to_patches
from astar_planner.ros.topics import RELIABLE
from astar_planner.ros.wiring import create_ticker
from astar_planner.service.dispatcher import Reply
from astar_planner.service.interface import ActionRequest, Answer, Patch, StampedGrid, Unreadable
from astar_planner.service.planning_service import PlanningService

COSTMAP_TOPIC = "global_costmap/costmap"
_LONGEST_WAIT_SECONDS = 2.0
_ASK_AGAIN_SECONDS = 5.0
# After these, Nav2's trees clear the costmap and ask again at once.
_FOLLOWED_BY_CLEARING = ErrorCode.NO_VALID_PATH, ErrorCode.TIMEOUT


class _Waiting(NamedTuple):
    request: ActionRequest
    reply: Reply
    until: float


class GlobalCostmap:
    """Feeds a service while that is serving, and holds an action back while a costmap is due.

    Raises:
        ImportError: nav2_msgs is not installed.
    """

    def __init__(self, node: Node, service: PlanningService) -> None:
        from nav2_msgs.srv import GetCostmap

        self._node = node
        self._service = service
        self._is_current = False
        self._has_a_costmap = False
        self._hears_patches = False
        self._may_be_cleared = False
        self._has_doubted_a_blank = False
        self._fetch: Any = None
        self._ask_again_at = 0.0
        self._waiting: list[_Waiting] = []
        self._client = node.create_client(GetCostmap, "global_costmap/get_costmap")
        on_whole = grid_reader(node, self._on_whole)
        wholes = node.create_subscription(
            OccupancyGrid, COSTMAP_TOPIC, on_whole, RELIABLE, raw=True
        )
        self._topic = wholes.topic_name
        subscribe_to_patches(node, f"{COSTMAP_TOPIC}_updates", self._on_patch)
        footprint = "global_costmap/published_footprint"
        node.create_subscription(PolygonStamped, footprint, self._on_update, RELIABLE, raw=True)
        create_ticker(node, self._tick)

    def submit(self, request: ActionRequest, reply: Reply) -> None:
        """Pass a request to the service, once the costmap is current or has been waited for."""

        def watched_reply(answer: Answer) -> None:
            refusal = answer.outcome
            if isinstance(refusal, PlanningError) and refusal.code in _FOLLOWED_BY_CLEARING:
                self._may_be_cleared = True
            reply(answer)

        if self._may_be_cleared:
            self._may_be_cleared = False
            self._want_a_newer_one()
        until = time.monotonic() + _LONGEST_WAIT_SECONDS
        self._waiting.append(_Waiting(request, watched_reply, until))
        self._release()

    def let_go(self) -> None:
        """Have the service refuse until there is a new costmap."""
        self._service.forget_map()
        self._has_a_costmap = False
        self._hears_patches = False
        self._want_a_newer_one()
        self._release()

    def _tick(self) -> None:
        if self._has_a_costmap and not self._node.count_publishers(self._topic):
            self._node.get_logger().error(f"The node that published {self._topic} has gone")
            self.let_go()
        self._release()

    def _release(self) -> None:
        is_ready = self._is_current or not self._service.is_serving
        while self._waiting and (is_ready or self._waiting[0].until <= time.monotonic()):
            request, reply, _ = self._waiting.pop(0)
            self._service.submit(request, reply)

    def _on_whole(self, whole: StampedGrid | Unreadable) -> None:
        if self._service.is_serving:
            self._drop_fetch()
            self._service.set_map(whole)
            self._has_a_costmap = True
            self._is_current = isinstance(whole, StampedGrid)
            self._release()

    def _on_patch(self, patch: Patch | Unreadable) -> None:
        if not self._service.is_serving:
            return
        self._service.add_patch(patch)
        # Patches before the first may have been withheld, as their publisher knew of no listener.
        if isinstance(patch, Unreadable) or not self._hears_patches:
            self._hears_patches = True
            self._want_a_newer_one()
            self._on_update()

    def _on_update(self, _: bytes = b"") -> None:
        if self._is_current or not self._service.is_serving or not self._client.service_is_ready():
            return
        if self._fetch is None or time.monotonic() >= self._ask_again_at:
            self._drop_fetch()
            self._ask_again_at = time.monotonic() + _ASK_AGAIN_SECONDS
            self._fetch = self._client.call_async(self._client.srv_type.Request())
            self._fetch.add_done_callback(self._on_fetched)

    def _on_fetched(self, fetch: Any) -> None:
        if fetch is not self._fetch:
            return
        self._fetch = None
        costmap = fetch.result().map
        costs = np.frombuffer(costmap.data, np.uint8)
        # A clearing may have slipped in since the update. Only the next update can tell.
        is_blank = bool((costs == costs[:1]).all())
        self._has_doubted_a_blank = is_blank and not self._has_doubted_a_blank
        if not self._has_doubted_a_blank:
            self._on_whole(stamped_grid(_as_published(costmap)))

    def _want_a_newer_one(self) -> None:
        self._is_current = False
        self._drop_fetch()

    def _drop_fetch(self) -> None:
        if self._fetch is not None:
            self._client.remove_pending_request(self._fetch)
            self._fetch = None


def _as_published(costmap: Any) -> OccupancyGrid:
    """Return a nav2_msgs/Costmap as Nav2 would put it on the topic."""
    metadata = costmap.metadata
    info = MapMetaData(
        resolution=metadata.resolution,
        width=metadata.size_x,
        height=metadata.size_y,
        origin=metadata.origin,
    )
    message = OccupancyGrid(header=costmap.header, info=info)
    message.data.frombytes(PUBLISHED_VALUE_OF[np.frombuffer(costmap.data, np.uint8)].tobytes())
    return message
