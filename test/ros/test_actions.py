"""Nav2's actions, over real DDS on generated interfaces."""

import math

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from nav_msgs.srv import GetPlan
from node_session import BACK_AND_FORTH, DIVIDED, GOAL, START, Navigator
from oracles import assert_clear, obstacle_shape
from rclpy.qos import QoSProfile
from scenes import room

from astar_planner.ros.messages import poses_from
from astar_planner.service.planning_service import MAX_BACKLOG
from astar_planner.simulation.client import stamped

pytest.importorskip("nav2_msgs.action", reason="nav2_msgs is not generated")
pytestmark = pytest.mark.parametrize("parameters", [{"serve_actions": True}], ids=[""])


def test_paths_to_a_pose_and_through_repeated_waypoints(ros):
    navigator, via = Navigator(ros), (1.0, 3.0, 0.0)
    earlier = navigator.send(GOAL)
    ros.wait(lambda: earlier.status == GoalStatus.STATUS_SUCCEEDED)
    for handle, stops in (
        (earlier, [GOAL]),
        (navigator.send([START, via, via, GOAL]), [via, GOAL]),
    ):
        status, result = navigator.result(handle)
        poses = poses_from(result.path)
        assert status == GoalStatus.STATUS_SUCCEEDED
        assert result.error_code == 0
        assert result.planning_time.nanosec > 0
        assert poses[[0, -1]] == pytest.approx(np.array([START, GOAL]))
        assert all(abs(poses - stop).max(axis=1).min() < 1e-9 for stop in stops)
        assert np.hypot(*np.diff(poses[:, :2], axis=0).T).min() > 0.01
        assert_clear(obstacle_shape(DIVIDED), poses, 0.22)


def test_each_error_code(bare):
    navigator = Navigator(bare)

    def check(code, goal=GOAL, **options):
        for target, number in ((goal, code), ([goal], code + 100)):
            status, result = navigator.result(navigator.send(target, **options))
            assert status == GoalStatus.STATUS_ABORTED
            assert result.error_code == number
            assert not result.path.poses
            assert result.error_msg

    check(200)
    bare.client.publish_first_map(room(6, 4, (3, 0, 3.2, 4)))
    check(200, (math.nan, 1))
    check(202, frame="odom")
    check(202, start=None)
    check(203, start=(-1, 1))
    check(204, (7, 1))
    check(205, start=(3.1, 1))
    check(206, (3.1, 1))
    check(208)
    assert navigator.result(navigator.send([]))[1].error_code == 309
    assert bare.set("max_planning_time", 1e-6).successful
    check(207, (2, 3))


def test_a_long_search_is_cancelled_or_pre_empted_and_parameters_still_answer(bare):
    navigator, far = Navigator(bare), BACK_AND_FORTH
    bare.client.publish_first_map(room(150, 150, (75, 0, 76, 148)))
    assert bare.set("heuristic_weight", 0).successful
    handle = navigator.send(far)
    assert bare.set("path_spacing", 1).successful
    assert navigator.outcome(handle.cancel_goal_async()).goals_canceling
    assert navigator.result(handle)[0] == GoalStatus.STATUS_CANCELED
    older, newer = navigator.send(far), navigator.send((2, 2))
    assert navigator.result(older)[0] == GoalStatus.STATUS_ABORTED
    assert navigator.result(newer)[0] == GoalStatus.STATUS_SUCCEEDED
    navigator.send(far)  # the fixture then checks that Ctrl-C in mid-search ends the node


def test_a_burst_fills_the_backlog_and_only_the_rest_is_refused(bare):
    navigator, extra = Navigator(bare), 5
    bare.client.publish_first_map(room(150, 150, (75, 0, 76, 148)))
    assert bare.set("heuristic_weight", 0).successful
    assert bare.set("path_spacing", 1).successful
    caller = bare.node.create_client(GetPlan, "get_plan", qos_profile=QoSProfile(depth=3000))
    request = GetPlan.Request(start=stamped((1, 1)), goal=stamped((1.1, 1)))
    bare.client.call(caller, request)
    long_search = navigator.send(BACK_AND_FORTH)
    futures = [caller.call_async(request) for _ in range(MAX_BACKLOG + extra)]
    bare.wait(futures[-1].done)
    assert not futures[0].done()
    long_search.cancel_goal_async()
    bare.wait(lambda: all(future.done() for future in futures))
    assert sum(not future.result().plan.poses for future in futures) == extra
    assert bare.log().count("BUSY") == extra


def test_the_limit_on_poses_holds_for_all_legs_together(ros):
    navigator = Navigator(ros)
    assert ros.set("path_spacing", 0.001).successful
    assert navigator.result(navigator.send([GOAL, START] * 500))[0] == GoalStatus.STATUS_ABORTED
    ros.wait(lambda: "the limit is 1,000,000 poses" in ros.log())
