"""Random zones, and oracles for them. Only `Zone` itself is the product's."""

import math

import numpy as np
from matplotlib.path import Path
from oracles import in_metres
from shapely.geometry import LineString, Polygon, box
from shapely.prepared import prep

from astar_planner import Zone


def rectangle(left, bottom, right, top, name="", **rules):
    return Zone([(left, bottom), (right, bottom), (right, top), (left, top)], name, **rules)


def random_zones(rng, grid, count):
    """Star-shaped polygons of each kind in turn. Some overlap, and some stick out of the map."""
    size = np.array(grid.occupancy.shape[::-1])
    zones = []
    for number in range(count):
        yaw = rng.integers(8) * math.pi / 4 if rng.random() < 0.5 else rng.uniform(-3.1, 3.1)
        rule = [{"direction": yaw}, {"cost": rng.uniform(1, 6)}, {"keepout": True}][number % 3]
        corners = rng.integers(4, 9)
        angles = (np.arange(corners) + rng.uniform(0, 0.9, corners)) * math.tau / corners
        radii = rng.uniform(0.3, 1, corners) * size.min() * (0.1 if "keepout" in rule else 0.35)
        cells = (
            rng.random(2) * size
            + np.column_stack([np.cos(angles), np.sin(angles)]) * radii[:, None]
        )
        zones.append(Zone(in_metres(grid, cells), f"zone {number}", **rule))
    return zones


def centres_in(grid, zone):
    cells = np.indices(grid.occupancy.shape)[::-1].reshape(2, -1).T + 0.5
    inside = Path(zone.corners).contains_points(in_metres(grid, cells))
    return inside.reshape(grid.occupancy.shape)


def cells_touching(grid, zone):
    x, y, yaw = grid.origin
    turn = np.array([[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]])
    polygon = Polygon((np.array(zone.corners) - (x, y)) @ turn / grid.resolution)
    left, bottom, right, top = polygon.bounds
    ready = prep(polygon)
    touched = np.zeros(grid.occupancy.shape, bool)
    for y in range(max(int(bottom), 0), min(int(top) + 1, len(touched))):
        for x in range(max(int(left), 0), min(int(right) + 1, touched.shape[1])):
            touched[y, x] = ready.intersects(box(x + 5e-5, y + 5e-5, x + 1 - 5e-5, y + 1 - 5e-5))
    return touched


def one_way_cells(grid, zones):
    directed = (zone for zone in zones if zone.direction is not None)
    return [(centres_in(grid, zone), zone.direction - grid.origin[2]) for zone in directed]


def assert_hardly_backs(inside, points, along, metres):
    """In a slanted zone, the robot never falls so far behind where it has been."""
    inside, behind = prep(inside), 0
    for n, step in enumerate(along):
        behind = max(behind - step, 0) if inside.intersects(LineString(points[n : n + 2])) else 0
        assert behind < metres, points[n]


def assert_obeys(grid, zones, poses):
    """No step goes against a direction, over 1.5 cells inside its zone or from the two ends."""
    points = poses[:, :2]
    from_the_ends = np.minimum(*(np.hypot(*(points - points[n]).T) for n in (0, -1)))
    is_a_link = np.minimum(from_the_ends[:-1], from_the_ends[1:]) < 1.5 * grid.resolution
    steps = np.diff(points, axis=0)
    for zone in zones:
        if zone.direction is not None:
            inside = Polygon(zone.corners).buffer(-1.5 * grid.resolution)
            along = steps @ (math.cos(zone.direction), math.sin(zone.direction))
            if abs(math.sin(4 * (zone.direction - grid.origin[2]))) >= 0.02:
                assert_hardly_backs(inside, points, along, 2.1 * grid.resolution)
                continue
            for n in np.flatnonzero((along < -0.01 * np.hypot(*steps.T) - 1e-9) & ~is_a_link):
                assert not inside.intersects(LineString(points[n : n + 2])), (zone.name, points[n])
