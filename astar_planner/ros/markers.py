"""Markers for RViz. Each array replaces the last."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from astar_planner.config import PlannerConfig
from astar_planner.core.units import Floats, MapPose
from astar_planner.core.zone import Zone
from astar_planner.errors import PlanningError
from astar_planner.robot.outlines import cusps, outlines, spread_out
from astar_planner.ros.messages import pose_message

_RED = ColorRGBA(r=0.9, g=0.1, b=0.1, a=0.8)
_BLUE = ColorRGBA(r=0.04, g=0.38, b=0.77, a=0.8)
_GREEN = ColorRGBA(r=0.0, g=0.62, b=0.3, a=1.0)
_AMBER = ColorRGBA(r=0.6, g=0.36, b=0.0, a=1.0)
_PURPLE = ColorRGBA(r=0.42, g=0.18, b=0.71, a=1.0)
_WHITE = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
_DARK_RED = ColorRGBA(r=0.45, g=0.0, b=0.0, a=1.0)
_SMALLEST_REFUSAL_METRES = 0.3
_SMALLEST_ROBOT_METRES = 0.1
_LINE_METRES = 0.4
_LETTERS_PER_LINE = 36
_LETTER_METRES = 0.5 * _LINE_METRES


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


def robot_markers(header: Header, pose: MapPose, config: PlannerConfig) -> MarkerArray:
    """Show a robot as a thick outline, with an arrow for its heading."""
    if not config.footprint and config.robot_radius < _SMALLEST_ROBOT_METRES:
        config = replace(config, robot_radius=_SMALLEST_ROBOT_METRES)
    corners = outlines(config, np.zeros((1, 3)))[0]
    outline = _marker(header, "outline", Marker.LINE_STRIP, 0.06, _GREEN)
    outline.points = _points(np.concatenate([corners, corners[:1]]))
    nose = max(float(corners[:, 0].max()), _SMALLEST_ROBOT_METRES)
    arrow = _marker(header, "heading", Marker.ARROW, nose / 2, _GREEN)
    arrow.scale.x = 1.6 * nose
    for marker in (outline, arrow):
        marker.pose = pose_message(*pose)
        marker.pose.position.z = 0.1  # over the path
    return _replacing(header, [outline, arrow])


def refusal_markers(header: Header, error: PlanningError) -> MarkerArray:
    """Show the place of a refusal, with its first sentence on a plate beside it."""
    if error.place is None:
        return _replacing(header, [])
    x, y = error.place
    size = max(_SMALLEST_REFUSAL_METRES, error.available or 0.0)
    spot = _marker(header, "refusal", Marker.SPHERE, size, _RED, pose=pose_message(x, y))
    lines = textwrap.wrap(error.message.split(". ")[0], _LETTERS_PER_LINE)
    height = (len(lines) + 1) * _LINE_METRES
    plate = _marker(header, "plate", Marker.CUBE, 0.01, _DARK_RED)
    plate.scale.x = (max(map(len, lines)) + 2) * _LETTER_METRES
    plate.scale.y = height
    label = _marker(header, "reason", Marker.TEXT_VIEW_FACING, _LINE_METRES, _WHITE)
    label.text = "\n".join(lines)
    label.scale.x = 0.75 * _LETTER_METRES  # RViz takes this as the width of a space
    for marker, z in ((plate, 0.2), (label, 0.5)):
        marker.pose = pose_message(x, y + size + height / 2)
        marker.pose.position.z = z
    return _replacing(header, [spot, plate, label])


def zone_markers(header: Header, zones: Sequence[Zone]) -> MarkerArray:
    """Show each zone's outline, its name and any direction."""
    markers = []
    for zone in zones:
        colour = _RED if zone.keepout else _AMBER if zone.direction is None else _PURPLE
        for ring in (zone.corners, *zone.holes):
            points = _points(np.array([*ring, ring[0]]))
            markers.append(_marker(header, "zone", Marker.LINE_STRIP, 0.06, colour, points=points))
        for ends in zone.arrows():
            arrow = _marker(header, "direction", Marker.ARROW, 0.08, colour)
            arrow.points = _points(np.array(ends))
            arrow.scale.y = arrow.scale.z = 0.25  # its head
            markers.append(arrow)
        if zone.label:
            x, y = zone.label_place
            label = _marker(header, "name", Marker.TEXT_VIEW_FACING, _LINE_METRES, colour)
            label.text = zone.label
            label.scale.x = 0.75 * _LETTER_METRES
            label.pose = pose_message(x, y if zone.direction is None else y + _LINE_METRES)
            label.pose.position.z = 0.3
            markers.append(label)
    for number, marker in enumerate(markers):
        marker.id = number
        marker.pose.position.z += 0.02  # over the map
    return _replacing(header, markers)


def _marker(
    header: Header, name: str, shape: int, size: float, colour: ColorRGBA, **fields: Any
) -> Marker:
    scale = Vector3(x=size, y=size, z=size)
    return Marker(header=header, ns=name, type=shape, scale=scale, color=colour, **fields)


def _points(points: Floats) -> list[Point]:
    return [Point(x=x, y=y) for x, y in points.tolist()]


def _replacing(header: Header, markers: list[Marker]) -> MarkerArray:
    return MarkerArray(markers=[Marker(header=header, action=Marker.DELETEALL), *markers])
