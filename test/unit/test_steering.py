"""Ways between two poses on empty floor, against a numerical integration of their motions."""

import math

import numpy as np
import pytest

from astar_planner import PlannerConfig
from astar_planner.cell_config import in_cells
from astar_planner.robot.body import body_of
from astar_planner.robot.motion import motion_model_of
from astar_planner.robot.steering import connections

MODELS = [
    (name, reverse) for name in ("differential", "omni", "ackermann") for reverse in (False, True)
]


def model_of(name, reverse):
    settings = PlannerConfig(motion_model=name, allow_reverse=reverse, minimum_turning_radius=1)
    config = in_cells(settings, 1.0)
    return motion_model_of(config, body_of(config))


def ways(model, a, b):
    return connections(model, tuple(map(float, a)), tuple(map(float, b)), thorough=True)[0]


def integrated(pose, motions):
    x, y, yaw = pose
    shares = (np.arange(2000) + 0.5) / 2000
    for length, turn, slide in motions:
        x += length * np.cos(yaw + slide + turn * shares).mean()
        y += length * np.sin(yaw + slide + turn * shares).mean()
        yaw += turn
    return x, y, yaw


def shortest(model, goal):
    return abs(ways(model, (0, 0, 0), goal)[..., 0]).sum(axis=1).min()


@pytest.mark.parametrize(("name", "reverse"), MODELS)
def test_every_way_ends_at_the_goal(name, reverse):
    for a, b in np.random.default_rng(0).uniform(-3, 3, (25, 2, 3)):
        found = ways(model_of(name, reverse), a, b)
        assert len(found)
        for way in found:
            x, y, yaw = integrated(a, way)
            assert (x, y) == pytest.approx(b[:2], abs=1e-4)
            assert math.remainder(yaw - b[2], math.tau) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("name", "reverse"), MODELS)
def test_every_way_keeps_to_the_model(name, reverse):
    for a, b in np.random.default_rng(1).uniform(-3, 3, (25, 2, 3)):
        length, turn, slide = ways(model_of(name, reverse), a, b).reshape(-1, 3).T
        assert reverse or (length * np.cos(slide) > -1e-9).all()
        assert name == "omni" or not slide.any()
        assert name != "ackermann" or (abs(turn) <= abs(length) + 1e-9).all()


@pytest.mark.parametrize(
    ("reverse", "goal", "length"),
    [
        (False, (5, 0, 0), 5),
        (False, (1, 1, math.pi / 2), math.pi / 2),
        (False, (0, 2, math.pi), math.pi),
        (False, (-3, 0, 0), 3 + math.tau),
        (False, (0, 0, math.pi), 7 * math.pi / 3),
        (True, (-3, 0, 0), 3),
        (True, (0, 0, math.pi), math.pi),
    ],
)
def test_a_cars_shortest_way_has_its_known_length(reverse, goal, length):
    assert shortest(model_of("ackermann", reverse), goal) == pytest.approx(length)


def test_no_way_by_a_third_pose_beats_a_reversing_cars_shortest():
    """A missing family of curves would show as a broken triangle inequality."""
    model, rng = model_of("ackermann", True), np.random.default_rng(2)
    for goal in rng.uniform((-4, -4, -3), (4, 4, 3), (150, 3)):
        direct = shortest(model, goal)
        for third in rng.uniform(-1, 1, (20, 3)) * (1, 0.5, 1):
            onwards = abs(ways(model, third, goal)[..., 0]).sum(axis=1).min()
            assert direct <= shortest(model, third) + onwards + 1e-9


@pytest.mark.parametrize(("goal", "pieces"), [((0, 0.3, 0), 4), ((0, 6, 0), 5), ((1, 5, -1.5), 4)])
def test_some_shortest_ways_have_more_than_three_pieces(goal, pieces):
    found = ways(model_of("ackermann", True), (0, 0, 0), goal)
    lengths = abs(found[..., 0])
    assert np.count_nonzero(lengths[lengths.sum(axis=1).argmin()] > 1e-6) == pieces
