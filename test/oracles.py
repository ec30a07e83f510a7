"""Independent answers, from scipy and shapely. Nothing here uses the product's code."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from shapely import affinity
from shapely.geometry import LineString, Point, Polygon, box
from shapely.ops import unary_union
from shapely.prepared import prep

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip("other people's maps are not beside this checkout")
    return SHARED / name


def cheapest_costs(costs, start, connectivity=8, one_way=()):
    """The least cost from the (x, y) `start` to every cell, as [y, x]."""
    graph = grid_graph(costs, connectivity, one_way)
    return dijkstra(graph, indices=start[1] * costs.shape[1] + start[0]).reshape(costs.shape)


def grid_graph(costs, connectivity=8, one_way=()):
    """`one_way` has pairs of cells, [y, x], and the yaw against which no step may touch them."""
    columns = costs.shape[1]
    free = np.pad(np.isfinite(costs), 1)
    y, x = np.nonzero(np.isfinite(costs))
    edges = []
    for dx in (-1, 0, 1):
        for dy in (-1, 0, 1):
            if abs(dx) + abs(dy) in ((1, 2) if connectivity == 8 else (1,)):
                ok = (
                    free[y + dy + 1, x + dx + 1] & free[y + 1, x + dx + 1] & free[y + dy + 1, x + 1]
                )
                for cells, yaw in one_way:
                    touches = cells[y, x] | np.pad(cells, 1)[y + dy + 1, x + dx + 1]
                    ok &= ~(touches & backs(x, y, dx, dy, yaw))
                to_y, to_x = y[ok] + dy, x[ok] + dx
                weight = math.hypot(dx, dy) * costs[to_y, to_x].astype(float)
                edges.append((weight, y[ok] * columns + x[ok], to_y * columns + to_x))
    weights, tails, heads = map(np.concatenate, zip(*edges, strict=True))
    return sparse.csr_matrix((weights, (tails, heads)), shape=(costs.size, costs.size))


def backs(x, y, dx, dy, yaw):
    """Whether a step goes against a yaw or, if no step has that yaw, into an earlier strip."""
    if abs(math.sin(4 * yaw)) < 0.02:
        return math.cos(math.atan2(dy, dx) - yaw) < -0.005
    cos, sin = np.array([math.cos(yaw), math.sin(yaw)]) / max(
        abs(math.cos(yaw)), abs(math.sin(yaw))
    )
    return np.floor((x + dx) * cos + (y + dy) * sin) < np.floor(x * cos + y * sin)


def walk(costs, cells, connectivity=8):
    """The cost of a route, after checking that each of its steps is legal."""
    (x, y), (dx, dy) = cells[:-1].T, np.diff(cells, axis=0).T
    assert cells.min() >= 0
    assert (np.maximum(abs(dx), abs(dy)) == 1).all()
    assert connectivity == 8 or (dx * dy == 0).all()
    assert np.isfinite([costs[y, x + dx], costs[y + dy, x]]).all()
    return (np.hypot(dx, dy) * costs[y + dy, x + dx]).sum()


def blocked_cells(grid):
    return (grid.occupancy < 0) | (grid.occupancy >= 65)


def in_metres(grid, cells):
    x, y, yaw = grid.origin
    rotation = np.array([[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]])
    return np.asarray(cells, float) * grid.resolution @ rotation + (x, y)


def obstacle_shape(grid, blocked=None):
    """The squares of the blocked cells and a frame around the map, in the map frame."""
    blocked = np.pad(blocked_cells(grid) if blocked is None else blocked, 1, constant_values=True)
    edges = np.diff(np.pad(blocked, ((0, 0), (1, 1))).astype(int), axis=1)
    runs = zip(np.argwhere(edges == 1), np.argwhere(edges == -1), strict=True)
    shape = unary_union([box(x0 - 1, y - 1, x1 - 1, y) for (y, x0), (_, x1) in runs])
    x, y, yaw = grid.origin
    cos, sin = grid.resolution * math.cos(yaw), grid.resolution * math.sin(yaw)
    return affinity.affine_transform(shape, [cos, -sin, sin, cos, x, y])


def distance_to(obstacles, points):
    """The least distance from the line through (N, 2 or 3) points."""
    points = np.atleast_2d(points)[:, :2]
    moves = np.ptp(points, axis=0).any()
    return obstacles.distance(LineString(points) if moves else Point(points[0]))


def assert_clear(obstacles, poses, radius):
    distance = distance_to(obstacles, poses)
    assert distance >= radius
    assert distance > 0


def open_trips(grid, radius, count, seed):
    """Pairs of points that a flood fill joins through cells that are sure to fit the robot."""
    centres = ndimage.distance_transform_edt(np.pad(~blocked_cells(grid), 1))[1:-1, 1:-1]
    regions = ndimage.label(centres > radius / grid.resolution + 1.5)[0]
    roomy, rng = np.argwhere(regions), np.random.default_rng(seed)
    while count:
        a, b = roomy[rng.integers(len(roomy), size=2)]
        if regions[tuple(a)] == regions[tuple(b)]:
            count -= 1
            yield tuple(
                map(tuple, in_metres(grid, np.array([a[::-1], b[::-1]]) + rng.random((2, 2))))
            )


def line_integral(grid, costs, poses):
    """The integral of the cells' costs along the poses, from 400 samples a step."""
    x, y, yaw = grid.origin
    rotation = np.array([[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]])
    points = (poses[:, :2] - (x, y)) @ rotation / grid.resolution
    steps = np.diff(points, axis=0)
    samples = points[:-1, None] + steps[:, None] * ((np.arange(400) + 0.5) / 400)[:, None]
    columns, rows = samples.astype(int).T
    dearest = costs[np.isfinite(costs)].max()
    return (np.minimum(costs[rows, columns], dearest).mean(axis=0) * np.hypot(*steps.T)).sum()


def placed(footprint, pose):
    x, y, yaw = pose
    cos, sin = math.cos(yaw), math.sin(yaw)
    return Polygon([(x + cos * u - sin * v, y + sin * u + cos * v) for u, v in footprint])


def assert_polygon_clear(obstacles, poses, footprint, padding=0.0):
    """Place the polygon wherever any point of it has moved by 2 mm."""
    reach, near = np.hypot(*np.transpose(footprint)).max(), prep(obstacles)
    for a, b in zip(poses[:-1], poses[1:], strict=True):
        step = np.append(b[:2] - a[:2], math.remainder(b[2] - a[2], math.tau))
        travel = math.hypot(*step[:2]) + abs(step[2]) * reach
        around = placed(footprint, a).buffer(1.1 * (travel + padding) + 0.01)
        if near.intersects(around):
            local = obstacles.intersection(around)
            for share in np.linspace(0, 1, int(travel / 0.002) + 2):
                assert local.distance(placed(footprint, a + share * step)) > padding


def assert_keeps_its_limits(poses, config):
    """The limits on each step of a polygon or a car."""
    dx, dy, turn = np.diff(poses, axis=0).T
    turn, length = (turn + math.pi) % math.tau - math.pi, np.hypot(dx, dy)
    has_a_direction = length > 1e-12  # two ends that were asked for may differ by rounding alone
    ahead = np.cos(np.arctan2(dy, dx) - poses[:-1, 2] - turn / 2)[has_a_direction]
    assert length.max() <= config.path_spacing * (1 + 1e-6)
    assert len(poses) == 2 or (length + abs(turn) > 1e-9).all(), "a pose is repeated"
    if config.motion_model != "omni":
        assert (abs(ahead) > math.cos(0.1)).all()
    if config.motion_model == "ackermann":
        assert (abs(turn) <= 1.02 * length / config.minimum_turning_radius + 1e-9).all()
    assert config.allow_reverse or (ahead > -1e-6).all()
