"""The service's requests, its active goal, and starting and stopping it."""

import math
import queue
import threading

import pytest
from service_rig import CLOSED, DOOR, GOAL, PATIENCE, START

from astar_planner import ErrorCode, Planner, PlanningError
from astar_planner.service import planning_service
from astar_planner.service.interface import ActionRequest, Channel, FramedPose, StampedGrid

NEAR = 2.0, 1.0, 0.0


def action(rig, goals, cancelled=lambda: False):
    answers = queue.Queue()
    framed = [FramedPose(goal, "map") for goal in goals]
    rig.service.submit(ActionRequest(goals=framed, cancelled=cancelled), answers.put)
    return answers.get(timeout=PATIENCE).outcome


def channels(rig):
    rig.tick()
    return [channel for _, channel in rig.announced]


def test_without_an_active_goal_every_answer_is_driven(rig):
    rig.ask()
    action(rig, [NEAR])
    rig.ask((9, 9))
    assert channels(rig) == [Channel.PLAN] * 3


def test_with_an_active_goal_no_other_answer_is_driven(rig):
    rig.drive_to()
    rig.ask(NEAR)
    rig.ask((9, 9))
    action(rig, [NEAR])
    assert channels(rig) == [Channel.PLAN, Channel.PREVIEW, Channel.PREVIEW, Channel.NOWHERE]
    assert rig.driven[-1] == pytest.approx(GOAL)


def test_arrival_ends_the_active_goal(rig):
    rig.drive_to()
    rig.robot = GOAL
    rig.tick()
    rig.ask(NEAR)
    assert channels(rig) == [Channel.PLAN] * 2


def test_a_goal_that_cannot_be_put_on_the_map_ends(rig):
    rig.drive_to(frame="nowhere")
    rig.ask(NEAR)
    assert channels(rig) == [Channel.PLAN] * 2


def test_a_robot_that_strays_gets_a_new_path(rig):
    rig.drive_to()
    rig.robot = 0.5, 3.5, 0.0
    rig.tick()
    assert rig.driven[0] == pytest.approx(rig.robot)


def test_a_goal_waits_quietly_for_the_robots_pose(rig):
    rig.robot = None
    rig.drive_to()
    assert len(channels(rig)) == 1
    rig.robot = START
    rig.tick()
    assert rig.driven[-1] == pytest.approx(GOAL)


def test_a_blocked_path_is_withdrawn_even_while_the_pose_is_lost(rig):
    rig.drive_to()
    rig.robot = None
    rig.service.add_patch(DOOR)
    rig.tick()
    assert len(rig.driven) == 0


def test_a_backlog_does_not_hold_up_the_active_goal(rig):
    with rig.busy():
        for _ in range(20):
            rig.send(NEAR)
        rig.service.set_goal(FramedPose(GOAL, "map"))
    assert channels(rig)[1:] == [Channel.PLAN] + [Channel.PREVIEW] * 20


def test_requests_past_the_backlog_are_refused_and_stop_no_robot(rig, monkeypatch):
    monkeypatch.setattr(planning_service, "MAX_BACKLOG", 3)
    with rig.busy():
        waiting = [rig.send() for _ in range(3)]
        assert rig.code() == "BUSY"
        assert rig.announced[-1][1] is Channel.NOWHERE
    assert all(answers.get(timeout=PATIENCE).plan for answers in waiting)


def test_an_easy_request_is_answered_on_the_spot(rig):
    rig.wait(lambda: not rig.send().empty())
    assert not rig.send().empty()


def test_an_action_can_be_cancelled(rig):
    assert action(rig, [GOAL], cancelled=lambda: True).code == "CANCELLED"


def test_bad_input_is_the_callers_fault(rig, caplog):
    assert rig.code((math.nan, 1)) == "INVALID_REQUEST"
    assert action(rig, []).code == "INVALID_REQUEST"
    assert "Traceback" not in caplog.text


@pytest.mark.parametrize(
    ("error", "code"),
    [(ValueError, "INTERNAL_ERROR"), (KeyError, "INTERNAL_ERROR"), (MemoryError, "MEMORY_LIMIT")],
)
def test_any_other_exception_is_ours(rig, monkeypatch, caplog, error, code):
    def failing(*_, **__):
        raise error

    monkeypatch.setattr(Planner, "plan", failing)
    assert rig.code() == code
    assert "Traceback" in caplog.text


def test_a_refusal_whose_explanation_fails_keeps_its_code(rig, monkeypatch):
    def refusing(*_, **__):
        raise PlanningError(ErrorCode.NO_VALID_PATH, lambda: 1 / 0)

    monkeypatch.setattr(Planner, "plan", refusing)
    assert str(rig.ask()).startswith("NO_VALID_PATH: the reason could not be worked out")


def test_stopping_answers_every_waiting_request(rig):
    answers = queue.Queue()
    began = threading.Event()

    def until_stopped(_):
        began.set()
        rig.service._stopped.wait(PATIENCE)

    request = ActionRequest(goals=[FramedPose(GOAL, "map")], cancelled=lambda: False)
    rig.service.submit(request, until_stopped)
    assert began.wait(PATIENCE)
    for _ in range(3):
        rig.service.submit(request, answers.put)
    rig.service.stop()
    assert [answers.get_nowait().outcome.code for _ in range(3)] == ["CANCELLED"] * 3


def test_stopping_withdraws_the_path_and_ends_the_goal(rig):
    rig.drive_to()
    rig.service.stop()
    rig.service.start()
    rig.robot = NEAR
    rig.tick()
    assert len(rig.driven) == 0


def test_a_map_that_comes_during_a_stop_counts_afterwards(rig):
    rig.service.stop()
    rig.service.set_map(StampedGrid(CLOSED))
    assert rig.code() == "CANCELLED"
    rig.service.start()
    assert rig.code() == "NO_VALID_PATH"


def test_starting_and_stopping_leaves_no_thread_behind(rig):
    rig.service.stop()
    before = set(threading.enumerate())
    for _ in range(20):
        rig.service.start()
        assert rig.code() == "OK"
        rig.service.stop()
    assert set(threading.enumerate()) <= before


def test_preparation_waits_for_a_request_to_end(rig, monkeypatch):
    checks = []
    began = threading.Event()

    def endless(_, *, cancelled):
        began.set()
        while not cancelled():
            checks.append(None)

    rig.service.stop()
    monkeypatch.setattr(Planner, "prepare", endless)
    rig.service.start()
    assert began.wait(PATIENCE)
    with rig.busy():
        seen = len(checks)
        threading.Event().wait(0.05)
        assert len(checks) <= seen + 1
    rig.wait(lambda: len(checks) > seen + 1)
