"""Whole maps, patches and keepout masks, from their topics to the service."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.serialization import deserialize_message

from astar_planner.core.grid_map import GridMap
from astar_planner.ros.messages import cells_of, frame_of, grid_from, nanoseconds
from astar_planner.ros.topics import GridSubscription, subscribe_to_every_message
from astar_planner.service.faults import log_fault
from astar_planner.service.interface import DEFAULT_FRAME, Patch, StampedGrid, Unreadable
from astar_planner.service.planning_service import PlanningService

_Input = TypeVar("_Input")


def subscribe_to_map(node: Node, service: PlanningService) -> None:
    """Feed the service from `map` and `map_updates`."""
    GridSubscription(node, "map", grid_reader(node, service.set_map))
    subscribe_to_patches(node, "map_updates", service.add_patch)


def subscribe_to_keepout(node: Node, service: PlanningService) -> None:
    """Feed the service from `keepout`."""
    GridSubscription(node, "keepout", grid_reader(node, service.set_keepout))


def subscribe_to_patches(
    node: Node, topic: str, deliver: Callable[[Patch | Unreadable], None]
) -> None:
    """Deliver each patch of a topic, or its loss."""
    try:
        from map_msgs.msg import OccupancyGridUpdate
    except ImportError:
        node.get_logger().info(f"map_msgs is not installed, so patches on {topic} are off")
        return

    def on_loss(count: int) -> None:
        deliver(Unreadable(f"DDS lost {count} patches; their publisher needs a deeper queue"))

    on_patch = _reader(node, OccupancyGridUpdate, _patch, deliver)
    subscribe_to_every_message(node, OccupancyGridUpdate, topic, on_patch, on_loss)


def grid_reader(
    node: Node, deliver: Callable[[StampedGrid | Unreadable], None]
) -> Callable[[bytes], None]:
    """Return a callback for serialised grids."""
    return _reader(node, OccupancyGrid, stamped_grid, deliver)


def _reader(
    node: Node,
    message_type: type,
    convert: Callable[[Any], _Input | Unreadable],
    deliver: Callable[[_Input | Unreadable], None],
) -> Callable[[bytes], None]:
    """Return a callback after which the service knows of a message, even if reading it fails."""

    def read(serialised: bytes) -> None:
        try:
            deliver(convert(deserialize_message(serialised, message_type)))
        except Exception as error:
            log_fault(node.get_logger(), "reading a message", error)
            deliver(Unreadable(f"reading it raised {error!r}"))

    return read


def stamped_grid(message: OccupancyGrid) -> StampedGrid | Unreadable:
    """Return a message's map, or what is wrong with it."""
    try:
        grid = grid_from(message)
    except ValueError as error:
        return _malformed(message, str(error))
    return StampedGrid(grid, frame_of(message.header) or DEFAULT_FRAME, nanoseconds(message.header))


def _patch(message: Any) -> Patch | Unreadable:
    try:
        cells = cells_of(message.data, message.width, message.height)
        if cells.size:
            cells = GridMap(cells, 1.0).occupancy  # this checks the values
    except ValueError as error:
        return _malformed(message, f"a patch is malformed: {error}")
    return Patch(message.x, message.y, cells, frame_of(message.header), nanoseconds(message.header))


def _malformed(message: Any, reason: str) -> Unreadable:
    is_blank = not np.frombuffer(message.data, np.int8).any()
    return Unreadable(reason, may_hold_obstacles=not is_blank, stamp=nanoseconds(message.header))
