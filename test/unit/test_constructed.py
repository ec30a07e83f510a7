"""The constructed trips are as possible, and as tight, as they claim."""

import numpy as np
import pytest
from constructed import RESOLUTION, aisle_trip, constructed_drive, constructed_trip, corners_of
from oracles import (
    assert_clear,
    assert_keeps_its_limits,
    assert_polygon_clear,
    in_metres,
    obstacle_shape,
    placed,
)
from shapely.geometry import Point
from shapely.ops import unary_union


def assert_has_margin(grid, config, poses, margin):
    if config.footprint:
        assert_polygon_clear(obstacle_shape(grid), poses, corners_of(config), margin)
    else:
        assert_clear(obstacle_shape(grid), poses, config.robot_radius + margin)


@pytest.mark.parametrize("seed", range(12))
def test_the_drive_keeps_the_margin(seed):
    margin_cells = 1 + seed % 2
    grid, config, _, _ = constructed_trip(seed, margin_cells)
    assert_has_margin(grid, config, constructed_drive(seed)[1], margin_cells * RESOLUTION)


def test_the_drives_are_legal():
    for seed in range(200):
        config, poses = constructed_drive(seed)
        assert_keeps_its_limits(poses, config)


@pytest.mark.parametrize("seed", range(4))
def test_no_free_cell_is_beyond_the_margin(seed):
    grid = constructed_trip(seed, 1).grid
    config, poses = constructed_drive(seed)
    if config.footprint:
        swept = unary_union([placed(corners_of(config), pose) for pose in poses])
    else:
        swept = unary_union([Point(pose[:2]).buffer(config.robot_radius) for pose in poses])
    centres = in_metres(grid, np.argwhere(grid.occupancy == 0)[:, ::-1] + 0.5)
    farthest = max(swept.distance(Point(centre)) for centre in centres)
    assert farthest < (1 + 0.5**0.5 + 0.2) * RESOLUTION


@pytest.mark.parametrize("seed", range(4))
def test_a_closed_aisle_can_be_driven_straight(seed):
    grid, config, start, goal = aisle_trip(seed)
    assert_has_margin(grid, config, np.linspace(start, goal, 50), 2 * RESOLUTION)
