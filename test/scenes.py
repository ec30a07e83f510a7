"""Maps for tests."""

import numpy as np
import pytest
from scipy import ndimage

from astar_planner import GridMap, PlanningError


def room(width, height, *boxes, resolution=0.05, value=100):
    """Free floor with (left, bottom, right, top) boxes on it, all in metres."""
    occupancy = np.zeros((round(height / resolution), round(width / resolution)), np.int8)
    for edges in boxes:
        left, bottom, right, top = (round(edge / resolution) for edge in edges)
        occupancy[bottom:top, left:right] = value
    return GridMap(occupancy, resolution)


def cluttered(rng, size=(30, 150)):
    """Boxes, discs, specks and unknown patches, at a random resolution and origin."""
    rows, columns = rng.integers(*size, 2)
    occupancy = np.zeros((rows, columns), np.int8)
    y, x = np.ogrid[:rows, :columns]
    for _ in range(rows * columns // 500):
        cx, cy, (a, b) = rng.uniform(0, columns), rng.uniform(0, rows), rng.uniform(0.4, 3, 2) ** 2
        power = rng.choice([1, 2, 20])
        inside = abs((x - cx) / a) ** power + abs((y - cy) / b) ** power < 1
        occupancy[inside] = rng.choice([100, 100, 65, 64, -1])
    occupancy[rng.random(occupancy.shape) < 0.001] = 100
    origin = (*rng.uniform(-50, 50, 2), rng.uniform(-4, 4))
    return GridMap(occupancy, rng.choice([0.02, 0.05, float(np.float32(0.05)), 0.1, 0.37]), origin)


def refusal(call, *arguments, **options):
    with pytest.raises(PlanningError) as caught:
        call(*arguments, **options)
    return caught.value


FLICKER_START = 1.0, 2.025, 0.0
FLICKER_GOAL = 7.0, 2.025, 0.0


def flickering(turn):
    """A box between those two, with one more row of cells below it or, at odd turns, above."""
    return room(8, 4, (3.5, 1.5, 4.5, 2.6) if turn % 2 else (3.5, 1.45, 4.5, 2.55))


def inflated(grid, inscribed_radius=0.22, inflation_radius=0.7):
    """The map as Nav2 would publish it as a costmap."""
    metres = ndimage.distance_transform_edt(grid.occupancy != 100) * grid.resolution
    costs = 1 + 97 * np.exp(-3 * (metres - inscribed_radius))
    bands = [metres == 0, metres <= inscribed_radius, metres <= inflation_radius]
    return GridMap(np.select(bands, [100, 99, costs]).astype(np.int8), grid.resolution)
