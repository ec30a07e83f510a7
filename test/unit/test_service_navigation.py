"""What the service does for a navigator: steady answers to one goal, and checks of a path."""

import queue

import numpy as np
import pytest
from scenes import FLICKER_GOAL, FLICKER_START, flickering, room
from service_rig import PATIENCE

from astar_planner import GridMap, Planner, PlannerConfig, Zone
from astar_planner.service.interface import ActionRequest, FramedPose, PathCheck, StampedGrid

POST = room(6, 4, (3, 1.8, 3.2, 2.2))
THROUGH_THE_POST = np.column_stack([np.arange(1, 5.1, 0.5), np.full(9, 2.0), np.zeros(9)])
"""Pose 4 is at the post, which the robot leaves again on its way to pose 5."""


def navigate(rig, *goals, start=None):
    answers = queue.Queue()
    request = ActionRequest(
        goals=[FramedPose(goal, "map") for goal in goals],
        start=start and FramedPose(start, "map"),
        cancelled=lambda: False,
    )
    rig.service.submit(request, answers.put)
    return answers.get(timeout=PATIENCE).outcome


def goes_over(plan):
    return plan.poses[abs(plan.poses[:, 0] - 4).argmin(), 1] > 2


def verdict(rig, poses=THROUGH_THE_POST, grid=POST, **options):
    rig.service.set_map(StampedGrid(grid))
    verdicts = queue.Queue()
    rig.service.check_path(PathCheck(poses=np.array(poses, float), **options), verdicts.put)
    return verdicts.get(timeout=PATIENCE)


def test_fresh_plans_do_swap_sides():
    plans = [Planner(flickering(turn)).plan(FLICKER_START, FLICKER_GOAL) for turn in (0, 1)]
    assert goes_over(plans[0]) != goes_over(plans[1])


@pytest.mark.parametrize("onwards", [[], [(7.0, 3.0)]], ids=["one goal", "a waypoint"])
def test_a_repeated_goal_keeps_its_side_despite_other_questions(rig, onwards):
    rig.robot = FLICKER_START
    sides = set()
    for turn in range(4):
        rig.service.set_map(StampedGrid(flickering(turn)))
        sides.add(goes_over(navigate(rig, FLICKER_GOAL, *onwards)))
        navigate(rig, (1.0, 1.0), start=(1.0, 3.0))
    assert len(sides) == 1


def test_it_keeps_its_side_once_the_navigator_drops_a_waypoint(rig):
    rig.robot = FLICKER_START
    rig.service.set_map(StampedGrid(flickering(0)))
    first = navigate(rig, (1.3, 2.0), FLICKER_GOAL)
    rig.service.set_map(StampedGrid(flickering(1)))
    assert goes_over(navigate(rig, FLICKER_GOAL)) == goes_over(first)


def test_a_waypoint_that_is_still_asked_for_is_visited_although_it_was_passed(rig):
    rig.service.set_map(StampedGrid(room(8, 4)))
    goals = (2.0, 1.0), (7.0, 1.0)
    navigate(rig, *goals)
    rig.robot = (2.6, 1.0, 0.0)
    assert navigate(rig, *goals).poses[:, 0].min() == pytest.approx(2.0)


def test_a_new_tolerance_applies_to_a_repeated_goal(rig):
    rig.service.set_map(StampedGrid(POST))
    rig.service.configure(PlannerConfig(tolerance=1))
    assert navigate(rig, (3.1, 2.0)).goal_offset > 0
    rig.service.configure(PlannerConfig())
    assert navigate(rig, (3.1, 2.0)).code == "GOAL_OCCUPIED"


@pytest.mark.parametrize(
    ("robot", "options", "invalid"),
    [
        ((1, 2), {}, [4]),
        ((1, 2), {"stops_at_first": False}, [4, 5]),
        ((1, 2), {"lookahead": 1.5}, []),
        ((2, 2), {"lookahead": 1.0}, [4]),
        ((4, 2), {}, []),
        (None, {}, [4]),
    ],
)
def test_a_path_is_checked_from_the_robot_on(rig, robot, options, invalid):
    rig.robot = robot
    assert verdict(rig, **options) == invalid


def test_a_path_in_another_frame_is_transformed(rig):
    rig.shifts["odom"] = (0, 1)
    assert verdict(rig, THROUGH_THE_POST - (0, 1, 0), frame="odom") == [4]


def test_another_footprint_is_checked_in_place_of_the_robots(rig):
    beside = THROUGH_THE_POST + np.array([0, 0.6, 0])
    assert verdict(rig, beside) == []
    assert verdict(rig, beside, footprint="[[.1, .5], [-.1, .5], [-.1, -.5], [.1, -.5]]") == [4]


@pytest.mark.parametrize(
    ("value", "options", "invalid"),
    [(-1, {}, []), (-1, {"unknown_blocks": True}, [4]), (50, {"too_dear": 51}, [])],
)
def test_passable_cells_block_only_when_asked(rig, value, options, invalid):
    rig.service.configure(PlannerConfig(allow_unknown=True, map_type="costmap"))
    grid = GridMap(np.where(POST.occupancy == 100, value, 0), 0.05)
    assert verdict(rig, grid=grid, **options) == invalid


def test_a_cell_that_is_too_dear_blocks(rig):
    grid = GridMap(POST.occupancy // 2, 0.05)
    assert verdict(rig, THROUGH_THE_POST + np.array([0.1, 0, 0]), grid, too_dear=50) == [4]


@pytest.mark.parametrize(
    ("poses", "options", "code"),
    [
        (np.empty((0, 3)), {}, "INVALID_REQUEST"),
        ([(1, np.nan, 0)], {}, "INVALID_REQUEST"),
        ([(1, 1, 0)], {"footprint": "wide"}, "INVALID_REQUEST"),
        ([(1, 1, 0)], {"frame": "nowhere"}, "TF_ERROR"),
    ],
)
def test_a_path_that_cannot_be_judged_gets_a_reason(rig, poses, options, code):
    assert verdict(rig, poses, **options).code == code


def test_a_forgotten_map_is_not_planned_on(rig):
    rig.service.set_map(StampedGrid(POST))
    assert rig.code() == "OK"
    rig.service.forget_map()
    assert rig.code() == "NO_MAP"


CART = [(0.3, 0.2), (-0.3, 0.2), (-0.3, -0.2), (0.3, -0.2)]
AGAINST_THE_POST, BEHIND = (2.85, 2.0, np.pi / 2), (1.0, 3.0)


@pytest.mark.parametrize("footprint", [(), CART], ids=["round", "cart"])
def test_our_own_escape_is_valid_for_as_long_as_it_is_open(rig, footprint):
    rig.service.set_map(StampedGrid(POST))
    rig.service.configure(PlannerConfig(footprint=footprint))
    rig.robot = AGAINST_THE_POST
    plan = navigate(rig, BEHIND)
    assert plan.escaped
    for passed in range(plan.clear_from + 1):
        rig.robot = tuple(plan.poses[passed])
        assert verdict(rig, plan.poses) == []
        assert verdict(rig, plan.poses[passed:]) == []
        assert verdict(rig, plan.poses, lookahead=0.01) == []
    rig.robot = AGAINST_THE_POST
    assert verdict(rig, plan.poses + np.array([0.01, 0, 0])) == [0]
    assert verdict(rig, plan.poses, footprint="[[.5, .5], [-.5, .5], [0, -.5]]") == [0]
    x, y, _ = plan.poses[plan.clear_from]
    closed = room(6, 4, (3, 1.8, 3.2, 2.2), (x - 0.1, y - 0.1, x, y + 0.1))
    assert verdict(rig, plan.poses, closed) == [0]
    (blocked,) = verdict(rig, plan.poses, room(6, 4, (3, 1.8, 3.2, 2.2), (0.9, 2.9, 1.1, 3.1)))
    assert np.hypot(*(plan.poses[blocked, :2] - BEHIND)) < 0.6


def test_our_own_way_off_unknown_cells_or_out_of_a_keepout_is_valid(rig):
    cells = POST.occupancy.copy()
    cells[19:21, 19:21] = -1
    grid = GridMap(cells, POST.resolution)
    rig.service.set_map(StampedGrid(grid))
    rig.service.configure(PlannerConfig(keepout_escape=True))
    rig.service.set_zones([Zone([(4, 0), (6, 0), (6, 1.5), (4, 1.5)], "dock", keepout=True)])
    for rig.robot in (1.0, 1.0, 0.0), (5.0, 1.0, 0.0):
        plan = navigate(rig, (2.0, 3.0))
        assert plan.clear_from
        assert verdict(rig, plan.poses, grid) == []
