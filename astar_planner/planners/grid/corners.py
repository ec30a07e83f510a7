"""Replace the corners of a path by arcs."""

import math

import numpy as np

from astar_planner.core.geometry import distance, point, put, turn_at
from astar_planner.core.kernels import allocating_kernel, subkernel
from astar_planner.core.units import Floats, Point
from astar_planner.costmap.terrain import Terrain, can_drive, line_cost, polyline_cost

ARC_STEP = math.radians(5)
"""The most that an arc turns from one of its chords to the next."""
_MOST_ARC_POINTS = math.ceil(math.pi / ARC_STEP) + 1
_SHORTEST_TANGENT = 0.25
_COST_ALLOWANCE = 1.005


@allocating_kernel
def round_corners(terrain: Terrain, corners: Floats, radius: float) -> Floats:
    """Give each inner corner the widest arc, up to `radius`, that is clear and hardly dearer."""
    path = np.empty((len(corners) * _MOST_ARC_POINTS, 2))
    put(path, 0, point(corners, 0))
    count = 1
    for index in range(1, len(corners) - 1):
        before = point(path, count - 1)
        corner = point(corners, index)
        after = point(corners, index + 1)
        turn = turn_at(before, corner, after)
        # The next corner keeps its half of the line between them.
        ahead = distance(corner, after) * (0.5 if index < len(corners) - 2 else 0.9)
        tangent = min(radius * math.tan(abs(turn) / 2), 0.9 * distance(before, corner), ahead)
        size = 0
        while size == 0 and tangent >= _SHORTEST_TANGENT and abs(turn) > ARC_STEP / 2:
            size = _draw_arc(path[count:], before, corner, turn, tangent)
            if not _is_acceptable(terrain, path[count : count + size], corner):
                size = 0
                tangent = tangent * 0.7
        if size == 0:
            put(path, count, corner)
        count += max(size, 1)
    put(path, count, point(corners, -1))
    return path[: count + 1]


@subkernel
def _draw_arc(out: Floats, before: Point, corner: Point, turn: float, tangent: float) -> int:
    """Write an arc that touches both lines `tangent` from the corner; return its point count."""
    chords = math.ceil(abs(turn) / ARC_STEP)
    chord = 2 * tangent / math.tan(abs(turn) / 2) * math.sin(abs(turn) / chords / 2)
    heading = math.atan2(corner[1] - before[1], corner[0] - before[0])
    out[0, 0] = corner[0] - tangent * math.cos(heading)
    out[0, 1] = corner[1] - tangent * math.sin(heading)
    for index in range(chords):
        direction = heading + turn * (index + 0.5) / chords
        out[index + 1, 0] = out[index, 0] + chord * math.cos(direction)
        out[index + 1, 1] = out[index, 1] + chord * math.sin(direction)
    return chords + 1


@subkernel
def _is_acceptable(terrain: Terrain, arc: Floats, corner: Point) -> bool:
    for index in range(1, len(arc)):
        if not can_drive(terrain, point(arc, index - 1), point(arc, index)):
            return False
    into = line_cost(terrain, point(arc, 0), corner, np.inf)
    out_of = line_cost(terrain, corner, point(arc, -1), np.inf)
    return polyline_cost(terrain, arc) <= (into + out_of) * _COST_ALLOWANCE
