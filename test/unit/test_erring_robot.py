"""The robot that errs."""

import math

import numpy as np
import pytest
from constructed import constructed_drive
from scenes import room

from astar_planner import GridMap, PlannerConfig
from astar_planner.simulation import drivetrain
from astar_planner.simulation.controller import PERIOD
from astar_planner.simulation.drift import POSITION_ERROR, YAW_ERROR
from astar_planner.simulation.erring_robot import ErringRobot
from astar_planner.simulation.trial import drive_path
from astar_planner.simulation.truth import Truth

OPEN = GridMap(np.zeros((60, 60), np.int8), 1.0, (-30, -30, 0))
CART = PlannerConfig(footprint=[(0.5, 0.25), (-0.5, 0.25), (-0.5, -0.25), (0.5, -0.25)])
LINE = np.array([(1, 2, 0), (9, 2, 0)], float)


@pytest.mark.parametrize("seed", range(30))
def test_it_drives_any_legal_motions_within_its_limits(seed):
    config, path = constructed_drive(seed)
    trial = drive_path(OPEN, config, path, seed)
    dx, dy, turn_rate = np.diff(trial.poses, axis=0).T / PERIOD
    speed = np.hypot(dx, dy)
    error = trial.believed_poses - trial.poses
    assert math.dist(trial.believed_poses[-1, :2], path[-1, :2]) < 0.03
    assert math.cos(trial.believed_poses[-1, 2] - path[-1, 2]) > math.cos(0.1)
    assert speed.max() <= drivetrain.SPEED + 1e-9
    assert abs(np.diff(speed)).max() <= 1.01 * drivetrain.ACCELERATION * PERIOD
    assert 0 < np.hypot(*error[:, :2].T).max() <= POSITION_ERROR
    assert abs(error[:, 2]).max() <= YAW_ERROR
    if config.motion_model == "ackermann":
        assert (abs(turn_rate) <= 1.01 * speed * drivetrain.steering_lock(config)).all()
    else:
        assert abs(np.diff(turn_rate)).max() <= 1.01 * drivetrain.TURN_ACCELERATION * PERIOD


def test_a_turn_on_the_spot_in_two_steps_goes_the_paths_way():
    path = np.array([(0, 0, 0), (0, 0, 2.9), (0, 0, 5.8 - math.tau)])
    assert drive_path(OPEN, CART, path).believed_poses[-1, 2] == pytest.approx(5.8, abs=0.01)


@pytest.mark.parametrize("lengths", [(0.01, -0.005, 0.02, -0.3), (0.0005, -1.0)])
def test_a_car_drives_very_short_legs_between_cusps(lengths):
    config = PlannerConfig(motion_model="ackermann", allow_reverse=True)
    path = np.array([(x, 0, 0) for x in np.cumsum([0, *lengths])])
    assert drive_path(OPEN, config, path).believed_poses[-1] == pytest.approx(path[-1], abs=0.03)


def test_it_tracks_an_arc_of_ten_centimetres():
    yaws = np.linspace(0, 0.3, 5)
    arc = np.column_stack([0.1 * np.sin(yaws), 0.1 - 0.1 * np.cos(yaws), yaws])
    path = np.vstack([(-1, 0, 0), arc, arc[-1] + (math.cos(0.3), math.sin(0.3), 0)])
    x, y, _ = drive_path(OPEN, CART, path).believed_poses.T
    assert abs(y - np.interp(x, path[:, 0], path[:, 1])).max() < 0.025


def test_the_seed_decides_the_drive():
    first, again, other = (drive_path(OPEN, CART, LINE, seed).poses for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_each_obstacle_is_one_hit():
    grid = room(10, 4, (3, 1.9, 3.1, 2.1), (7, 0, 7.2, 4))
    assert drive_path(grid, CART, LINE).hits == 2


def test_the_least_gap_is_of_the_true_pose():
    trial = drive_path(room(10, 4, (0, 0, 10, 1.5)), PlannerConfig(), LINE)
    assert trial.least_gap == pytest.approx(trial.poses[:, 1].min() - 1.5 - 0.22, abs=0.001)


def test_an_obstacle_wholly_under_the_body_is_a_collision():
    assert Truth(room(4, 4, (2, 2, 2.05, 2.05)), [], CART).collides((2, 2, 0.5))


def test_an_empty_path_makes_it_brake():
    robot = ErringRobot(CART, (1, 2, 0))
    robot.follow(LINE)
    robot.advance(3)
    before = robot.pose
    robot.follow(LINE[:0])
    robot.advance(3)
    assert not robot.is_driving
    assert 0.1 < math.dist(robot.pose[:2], before[:2]) < 0.3


def test_a_path_that_is_not_poses_is_refused():
    with pytest.raises(ValueError, match="shape"):
        drive_path(OPEN, CART, LINE[:, :2])
