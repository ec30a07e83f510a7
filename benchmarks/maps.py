"""The maps, costs and trips that the benchmarks use."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage

from astar_planner import GridMap, Planner, load_map

SHARED = Path(__file__).resolve().parents[2] / "shared"
TRIPS = 40
RESOLUTION = 0.05
RADIUS, INFLATION, SCALING = 0.22, 0.7, 3.0

Trip = tuple[tuple[int, int], tuple[int, int]]


def blobs(size: int, seed: int) -> GridMap:
    """Return rounded obstacles that cover about a fifth of the floor: 90 on 2000 x 2000 cells."""
    rng, cells = np.random.default_rng(seed), np.zeros((size, size), np.uint8)
    scale = min(1.0, size / 500)
    for _ in range(round(90 * (size / scale / 2000) ** 2)):
        centre, axes = rng.integers(0, size, 2), (rng.uniform(30, 82, 2) * scale).astype(int)
        cv2.ellipse(cells, centre.tolist(), axes.tolist(), rng.uniform(0, 180), 0, 360, 100, -1)
    return GridMap(cells, RESOLUTION)


def offices(size: int, seed: int) -> GridMap:
    """Return a floor that is divided again and again into rooms, with 1 to 1.5 m doors."""
    rng, cells = np.random.default_rng(seed), np.zeros((size, size), np.uint8)
    rooms = [cells]
    while rooms:
        room = rooms.pop()
        room = room if room.shape[0] > room.shape[1] else room.T
        if len(room) > rng.uniform(160, 300):
            wall = int(len(room) * rng.uniform(0.35, 0.65))
            room[wall : wall + 3] = 100
            for door in rng.integers(5, room.shape[1] - 30, 1 + room.shape[1] // 150):
                room[wall : wall + 3, door : door + rng.integers(20, 30)] = 0
            rooms += [room[:wall], room[wall + 3 :]]
    return GridMap(cells, RESOLUTION)


def factory(size: int, seed: int) -> GridMap:
    """Return rows of racks with 2.5 m aisles and stray pallets, mapped 17 degrees off square."""
    rng = np.random.default_rng(seed)
    y, x = np.ogrid[:size, :size]
    along, across = x * np.cos(0.3) + y * np.sin(0.3), y * np.cos(0.3) - x * np.sin(0.3)
    cells = np.where((along % 480 < 400) & (across % 74 < 24), 100, 0)
    for left, bottom in rng.integers(0, size, (size * size // 20_000, 2)):
        cells[bottom : bottom + 16, left : left + 24] = 100
    return GridMap(cells, RESOLUTION)


def _shared(name: str) -> Callable[[], GridMap] | None:
    return partial(load_map, SHARED / name) if (SHARED / name).exists() else None


# The search was tuned on warehouse and on generated maps of other seeds, and on none of the rest.
GROUPS: dict[str, dict[str, Callable[[], GridMap] | None]] = {
    "large": {
        "warehouse": _shared("maps/nav2/warehouse.yaml"),
        "stata": _shared("maps/stata_rotated/stata_basement.yaml"),
        "blobs 2000": partial(blobs, 2000, 7),
        "blobs 4000": partial(blobs, 4000, 8),
    },
    "generated": {
        "offices 2000": partial(offices, 2000, 1),
        "factory 2000": partial(factory, 2000, 1),
        "blobs 10000": partial(blobs, 10_000, 9),
    },
    "small": {
        "blobs 100": partial(blobs, 100, 5),
        "blobs 400": partial(blobs, 400, 6),
        "depot": _shared("maps/nav2/depot.yaml"),
        "willow": _shared("maps/willow/willow-2010-02-18-0.10.yaml"),
        "levine": _shared("maps/levinelobby_ascii/levinelobby.yaml"),
    },
    "Moving AI": {
        name: _shared(f"movingai/{name}.map")
        for name in ("8room_000", "Berlin_0_256", "maze512-1-0", "random512-35-0")
    },
}
MAPS = {name: make for group in GROUPS.values() for name, make in group.items() if make}


def centre_distances(free: np.ndarray) -> np.ndarray:
    """Return OpenCV's precise distance transform of a uint8 mask, in cells."""
    return cv2.distanceTransform(free, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def nav2_costs(grid: GridMap) -> np.ndarray:
    """Return 1 + 2c/252, where c is Nav2's inflated cost. Moving AI's 1 m cells all cost 1."""
    distance = centre_distances((grid.occupancy == 0).astype(np.uint8)) * grid.resolution
    inflated = np.floor(252 * np.exp(-SCALING * (distance - RADIUS))) * (distance <= INFLATION)
    return np.where(distance <= RADIUS, np.inf, 1 + 2 * inflated / 252).astype(np.float32)


def random_trips(costs: np.ndarray, count: int) -> list[Trip]:
    """Return seeded pairs of (x, y) cells from the largest connected region."""
    regions = ndimage.label(costs < np.inf)[0].ravel()
    cells = np.flatnonzero(regions == np.bincount(regions)[1:].argmax() + 1)
    y, x = np.divmod(np.random.default_rng(0).choice(cells, (count, 2)), costs.shape[1])
    return [(tuple(a), tuple(b)) for a, b in np.stack([x, y], axis=-1).tolist()]


def in_metres(grid: GridMap, trips: list[Trip]) -> list[tuple[tuple[float, float], ...]]:
    """Return trips between cell centres, in the map frame."""
    return [tuple(grid.to_metres(x + 0.5, y + 0.5) for x, y in trip) for trip in trips]


def shared_trips(grid: GridMap, count: int = TRIPS) -> list[Trip]:
    """Return trips that are open both on Nav2's costs and on our own, which block a little more."""
    return random_trips(Planner(grid).costs(), count)
