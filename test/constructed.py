"""Trips that are possible by construction, on maps with no more floor than they need.

The geometry is shapely's. Of the product, only its map and settings are used, to hold the result.
Lengths are in metres, and poses are (x, y, yaw) in the map frame.
"""

import math
from typing import NamedTuple

import numpy as np
from shapely import affinity
from shapely.geometry import LineString, Point, Polygon, box
from shapely.ops import unary_union

from astar_planner import GridMap, PlannerConfig

RESOLUTION = 0.05
_STEP = 0.02
"""The farthest that any point of the body moves between two samples of a motion."""
_SLACK = 0.0005
"""Covers what sampling and shapely's polygonal arcs leave out of an area."""


class Trip(NamedTuple):
    grid: GridMap
    config: PlannerConfig
    start: tuple[float, float, float]
    goal: tuple[float, float, float]


def constructed_trip(seed, margin_cells):
    """The ends of `constructed_drive(seed)`, with all blocked that is beyond the margin from it."""
    config, poses = constructed_drive(seed)
    floor = _grown(_swept(config, poses), config, margin_cells)
    grid = _carved(floor, np.random.default_rng([seed, 1]))
    return Trip(grid, config, tuple(poses[0].tolist()), tuple(poses[-1].tolist()))


def constructed_drive(seed):
    """A random robot, and (N, 3) poses along one to four random motions that it can drive."""
    rng = np.random.default_rng(seed)
    config = _random_robot(rng)
    poses = _random_pose(rng)[None]
    for _ in range(rng.integers(1, 5)):
        poses = np.vstack([poses, _driven(config, poses[-1], *_random_motion(rng, config))])
    poses[:, 2] = (poses[:, 2] + math.pi) % math.tau - math.pi
    return config, poses


def aisle_trip(seed, margin_cells=2, *, halls=False):
    """A straight aisle at any angle, with the margin free on each side of a random robot.

    It is closed at both ends or, with `halls`, joins two rooms, where the yaws are random.
    """
    rng = np.random.default_rng([seed, 2])
    config = _random_robot(rng)
    first = _random_pose(rng)
    length = rng.uniform(2, 8)
    # Wide enough to turn round in and line up with the aisle, even for a car that cannot reverse.
    turning_radius = config.minimum_turning_radius if config.motion_model == "ackermann" else 0.0
    hall_radius = 3 * turning_radius + _reach(config) + 0.5
    if halls:
        length += 2 * hall_radius
    elif config.allow_reverse and rng.random() < 0.25:
        length = -length
    poses = np.vstack([first, _driven(config, first, length, 0.0, 0.0)])
    floor = _grown(_swept(config, poses), config, margin_cells)
    start, goal = poses[[0, -1]]
    if halls:
        for end in (start, goal):
            floor = floor.union(Point(end[:2]).buffer(hall_radius))
            end[2] = rng.uniform(-math.pi, math.pi)
    return Trip(_carved(floor, rng), config, tuple(start.tolist()), tuple(goal.tolist()))


def corners_of(config):
    """The footprint as (N, 2) corners. A round robot has one, at its origin."""
    numbers = config.footprint.replace("[", "").replace("]", "") or "0, 0"
    return np.array([float(number) for number in numbers.split(",")]).reshape(-1, 2)


def _random_robot(rng):
    model = str(rng.choice(["differential", "omni", "ackermann"], p=[0.35, 0.2, 0.45]))
    is_round = rng.random() < 0.08
    return PlannerConfig(
        footprint="" if is_round else _random_outline(rng),
        robot_radius=round(rng.uniform(0.1, 0.5), 3),
        motion_model=model,
        minimum_turning_radius=round(rng.uniform(0.3, 1.5), 3),
        allow_reverse=bool(rng.random() < 0.5),
    )


def _random_outline(rng):
    length = rng.uniform(0.4, 1.8)
    half = rng.uniform(0.25, min(length, 1.0)) / 2
    rear = -length * rng.uniform(0.1, 0.6)
    nose = rear + length
    cut = half * rng.uniform(0.3, 0.6)
    rectangle = [(nose, half), (rear, half)]
    tapered = [(nose, half - cut), (rear, half)]
    chamfered = [(nose, half - cut), (nose - cut, half), (rear, half)]
    with_a_fork = [(nose, half - cut), (nose / 2, half - cut), (nose / 2, half), (rear, half)]
    left = [rectangle, tapered, chamfered, with_a_fork][rng.choice(4, p=[0.55, 0.15, 0.15, 0.15])]
    aside = rng.uniform(-0.3, 0.3) * half if rng.random() < 0.2 else 0.0
    outline = left + [(x, -y) for x, y in reversed(left)]
    return [(round(x, 3), round(y + aside, 3)) for x, y in outline]


def _random_pose(rng):
    return np.array([*rng.uniform(-10, 10, 2), rng.uniform(-math.pi, math.pi)])


def _random_motion(rng, config):
    """A signed length, a turn, and how far to the left of its heading the robot travels."""
    kinds = ["line", "arc", "arc"]
    if config.motion_model != "ackermann":
        kinds.append("spin")
    if config.motion_model == "omni":
        kinds += ["slide", "slide"]
    kind = rng.choice(kinds)
    side = rng.choice([-1, 1])
    gear = -1 if config.allow_reverse and rng.random() < 0.4 else 1
    length = rng.uniform(0.3, 2.5)
    if kind == "spin":
        return 0.0, side * rng.uniform(0.1, math.pi), 0.0
    if kind == "arc":
        # Half of the arcs are at the turning radius, where a car has no steering to spare.
        radius = config.minimum_turning_radius * (1 if rng.random() < 0.5 else rng.uniform(1, 3))
        length = min(length, math.pi * radius)
        return gear * length, side * length / radius, 0.0
    slide = side * rng.uniform(0, math.pi / 2) if kind == "slide" else 0.0
    return gear * length, 0.0, slide


def _reach(config):
    return np.hypot(*corners_of(config).T).max() if config.footprint else config.robot_radius


def _driven(config, pose, length, turn, slide):
    """The poses after `pose` along one motion."""
    count = math.ceil((abs(length) + abs(turn) * max(_reach(config), 0.5)) / _STEP)
    shares = np.arange(1, count + 1) / count
    chords = length * shares * np.sinc(turn * shares / math.tau)
    directions = pose[2] + slide + turn * shares / 2
    steps = [chords * np.cos(directions), chords * np.sin(directions), turn * shares]
    return pose + np.column_stack(steps)


def _swept(config, poses):
    """The outline at every pose, and the tracks of its corners. For a disc, its centre's track."""
    along, across = corners_of(config).T
    x, y, yaw = poses.T[:, :, None]
    xs = x + np.cos(yaw) * along - np.sin(yaw) * across
    ys = y + np.sin(yaw) * along + np.cos(yaw) * across
    outlines = np.stack([xs, ys], axis=-1)
    tracks = [LineString(track).buffer(1e-6, 1) for track in outlines.swapaxes(0, 1)]
    bodies = [Polygon(outline) for outline in outlines] if config.footprint else []
    return unary_union(bodies + tracks)


def _grown(swept, config, margin_cells):
    radius = 0.0 if config.footprint else config.robot_radius
    # shapely is slow to grow a ragged edge far, so the notches between samples are closed first.
    closed = swept.buffer(_STEP, 8).simplify(_SLACK / 10)
    return closed.buffer(radius + margin_cells * RESOLUTION + _SLACK - _STEP, 32)


def _carved(floor, rng):
    """A map, with a random origin, whose only free cells are those that touch `floor`."""
    yaw = rng.uniform(-math.pi, math.pi) if rng.random() < 0.5 else 0.0
    cos, sin = math.cos(yaw), math.sin(yaw)
    to_cells = np.array([cos, sin, -sin, cos, 0, 0]) / RESOLUTION
    floor = affinity.affine_transform(floor, to_cells)
    left, bottom = np.array(floor.bounds[:2]) - 3 - rng.random(2)
    floor = affinity.translate(floor, -left, -bottom)
    columns, rows = (math.ceil(edge) + 3 for edge in floor.bounds[2:])
    cells = np.full((rows, columns), 100, np.int8)
    for row in range(rows):
        strip = floor.intersection(box(0, row, columns, row + 1))
        for piece in getattr(strip, "geoms", [strip]):
            if not piece.is_empty:
                cells[row, math.floor(piece.bounds[0]) : math.ceil(piece.bounds[2])] = 0
    x, y = RESOLUTION * (cos * left - sin * bottom), RESOLUTION * (sin * left + cos * bottom)
    return GridMap(cells, RESOLUTION, (x, y, yaw))
