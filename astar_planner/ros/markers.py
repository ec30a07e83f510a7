"""Markers for RViz. Each array replaces the last."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from astar_planner.config import PlannerConfig
from astar_planner.core.units import Floats
from astar_planner.errors import PlanningError
from astar_planner.robot.outlines import cusps, outlines, spread_out
from astar_planner.ros.messages import pose_message

_RED = ColorRGBA(r=0.9, g=0.1, b=0.1, a=0.8)
_BLUE = ColorRGBA(r=0.04, g=0.38, b=0.77, a=0.8)
_SMALLEST_REFUSAL_METRES = 0.3


def path_markers(header: Header, poses: Floats, config: PlannerConfig) -> MarkerArray:
    """Show the robot's outline along (N, 3) poses, and where it changes to or from reverse."""
    corners = outlines(config, poses[spread_out(poses, config)])
    edges = np.stack([corners, np.roll(corners, 1, axis=1)], axis=2).reshape(-1, 2)
    markers = [_marker(header, "footprint", Marker.LINE_LIST, 0.015, _BLUE, points=_points(edges))]
    if config.heading_matters and len(turns := poses[cusps(poses), :2]):
        markers.append(
            _marker(header, "cusps", Marker.SPHERE_LIST, 0.15, _RED, points=_points(turns))
        )
    return _replacing(header, markers)


def refusal_markers(header: Header, error: PlanningError) -> MarkerArray:
    """Show the place of a refusal, with its first sentence above it."""
    if error.place is None:
        return _replacing(header, [])
    size = max(_SMALLEST_REFUSAL_METRES, error.available or 0.0)
    text = error.message.split(". ")[0]
    spot = _marker(header, "refusal", Marker.SPHERE, size, _RED)
    label = _marker(header, "reason", Marker.TEXT_VIEW_FACING, 0.25, _RED, text=text)
    spot.pose = pose_message(*error.place)
    label.pose = pose_message(*error.place)
    label.pose.position.z = 2 * size
    return _replacing(header, [spot, label])


def _marker(
    header: Header, name: str, shape: int, size: float, colour: ColorRGBA, **fields: Any
) -> Marker:
    scale = Vector3(x=size, y=size, z=size)
    return Marker(header=header, ns=name, type=shape, scale=scale, color=colour, **fields)


def _points(points: Floats) -> list[Point]:
    return [Point(x=x, y=y) for x, y in points.tolist()]


def _replacing(header: Header, markers: list[Marker]) -> MarkerArray:
    return MarkerArray(markers=[Marker(header=header, action=Marker.DELETEALL), *markers])
