"""What the service plans on, and when it refuses to."""

import numpy as np
import pytest
from scenes import room
from service_rig import CLOSED, DIVIDED, DOOR, SECOND, Rig

from astar_planner import GridMap, Planner, PlannerConfig
from astar_planner.errors import InvalidInputError
from astar_planner.service import patches
from astar_planner.service.interface import Patch, StampedGrid, Unreadable

ON_THE_GOAL = GridMap([[100]], 1.0, (4.5, 0.5, 0))
BLANK = Patch(0, 0, np.zeros((1, 1), np.int8))
WIDE = PlannerConfig(robot_radius=0.8)


def counting(monkeypatch, method):
    calls = []
    original = getattr(Planner, method)
    monkeypatch.setattr(Planner, method, lambda *a: calls.append(a) or original(*a))
    return calls


@pytest.mark.parametrize(
    "patch",
    [DOOR._replace(frame="odom"), DOOR._replace(y=51), Unreadable("lost")],
    ids=["another frame", "partly off the map", "unreadable"],
)
def test_a_bad_patch_refuses_requests_until_a_new_whole_map(rig, patch):
    rig.service.add_patch(patch)
    assert rig.code() == "MAP_IN_DOUBT"
    rig.service.set_map(StampedGrid(DIVIDED, stamp=1000 * SECOND))
    assert rig.code() == "MAP_IN_DOUBT"
    rig.service.set_map(StampedGrid(DIVIDED, stamp=1001 * SECOND))
    assert rig.code() == "OK"


@pytest.mark.parametrize(
    "patch",
    [BLANK._replace(frame="odom"), DOOR._replace(x=120), Unreadable("", may_hold_obstacles=False)],
    ids=["blank", "wholly off the map", "unreadable but blank"],
)
def test_a_bad_patch_that_can_hide_no_obstacle_is_only_logged(rig, patch, caplog):
    rig.service.add_patch(patch)
    assert rig.code() == "OK"
    assert "Refused a patch" in caplog.text


def test_a_patch_that_overtakes_a_larger_map_goes_on_that_map(rig):
    rig.service.add_patch(Patch(60, 0, np.full((100, 4), 100, np.int8), stamp=1002 * SECOND))
    assert rig.code() == "MAP_IN_DOUBT"
    rig.service.set_map(StampedGrid(room(6, 5), stamp=1001 * SECOND))
    assert rig.code() == "NO_VALID_PATH"


def test_a_patch_from_before_the_map_is_skipped(rig, monkeypatch):
    monkeypatch.setattr(patches, "OVERTAKING_SECONDS", 1e6)
    rig.service.add_patch(DOOR._replace(stamp=999 * SECOND))
    assert rig.code() == "OK"


def test_an_earlier_stamp_applies_once_the_clock_is_behind_the_map(rig):
    rig.now = 5 * SECOND
    rig.service.add_patch(DOOR._replace(stamp=5 * SECOND))
    assert rig.code() == "NO_VALID_PATH"


def test_an_earlier_stamp_applies_long_after_the_map_arrived(rig, monkeypatch):
    monkeypatch.setattr(patches, "OVERTAKING_SECONDS", 0.0)
    rig.service.add_patch(DOOR._replace(stamp=5 * SECOND))
    assert rig.code() == "NO_VALID_PATH"


def test_a_map_that_is_older_than_a_forgotten_patch_is_in_doubt(rig, monkeypatch):
    monkeypatch.setattr(patches, "OVERTAKING_SECONDS", 0.0)
    rig.service.add_patch(DOOR._replace(stamp=1002 * SECOND))
    rig.service.set_map(StampedGrid(DIVIDED, stamp=1001 * SECOND))
    assert rig.code() == "MAP_IN_DOUBT"
    rig.service.set_map(StampedGrid(DIVIDED, stamp=1003 * SECOND))
    assert rig.code() == "OK"


def test_a_repeated_map_does_not_undo_a_patch_that_is_waiting(rig):
    with rig.busy():
        rig.service.add_patch(DOOR)
        rig.service.set_map(StampedGrid(DIVIDED, stamp=1000 * SECOND))
    assert rig.code() == "NO_VALID_PATH"


def test_patches_up_to_the_limit_all_apply(rig):
    with rig.busy():
        for _ in range(patches.MAX_PATCHES - 1):
            rig.service.add_patch(BLANK)
        rig.service.add_patch(DOOR)
    assert rig.code() == "NO_VALID_PATH"


@pytest.mark.parametrize("limit", ["MAX_PATCHES", "MAX_PATCH_CELLS"])
def test_patches_past_a_limit_put_the_map_in_doubt(rig, monkeypatch, limit):
    monkeypatch.setattr(patches, limit, 5)
    with rig.busy():
        for _ in range(6):
            rig.service.add_patch(BLANK)
    assert "faster than they could be applied" in rig.ask().message


def test_an_unreadable_map_refuses_requests_until_any_good_one(rig):
    rig.service.add_patch(DOOR)
    rig.service.set_map(Unreadable("torn"))
    assert rig.code() == "MAP_IN_DOUBT"
    rig.service.set_map(StampedGrid(DIVIDED, stamp=1000 * SECOND))
    assert rig.code() == "NO_VALID_PATH"


def test_a_map_that_is_too_fine_is_taken_once_the_settings_suit_it(rig):
    rig.service.set_map(StampedGrid(GridMap(np.zeros((9, 9)), 1e-4)))
    assert rig.code() == "MAP_IN_DOUBT"
    rig.service.configure(PlannerConfig(inflation_radius=0))
    assert "the robot's radius" in rig.ask().message
    rig.service.configure(PlannerConfig(inflation_radius=0, robot_radius=0))
    assert rig.code() == "START_OUTSIDE_MAP"


def test_settings_that_would_spoil_the_map_change_nothing(rig):
    with pytest.raises(InvalidInputError, match="inflation_radius"):
        rig.service.configure(PlannerConfig(inflation_radius=700))
    assert rig.code() == "OK"


def test_a_mask_outlasts_new_settings_that_come_with_a_new_map(rig):
    rig.service.set_keepout(StampedGrid(ON_THE_GOAL))
    with rig.busy():
        rig.service.configure(PlannerConfig(robot_radius=0.1))
        rig.service.set_map(StampedGrid(room(7, 4)))
    assert rig.code() == "GOAL_OCCUPIED"


@pytest.mark.parametrize(
    ("mask", "code"),
    [
        (StampedGrid(ON_THE_GOAL), "GOAL_OCCUPIED"),
        (StampedGrid(ON_THE_GOAL, "site"), "KEEPOUT_IN_DOUBT"),
        (StampedGrid(GridMap([[0]], 1.0), "site"), "OK"),
        (Unreadable("torn"), "KEEPOUT_IN_DOUBT"),
    ],
    ids=["good", "another frame", "blank in another frame", "unreadable"],
)
def test_a_mask_that_comes_before_the_map(mask, code):
    rig = Rig()
    rig.service.set_keepout(mask)
    rig.service.start()
    rig.service.set_map(StampedGrid(DIVIDED))
    try:
        assert rig.code() == code
    finally:
        rig.service.stop()


def test_a_mask_is_in_doubt_while_the_map_is_in_another_frame(rig):
    rig.service.set_keepout(StampedGrid(ON_THE_GOAL))
    rig.service.set_map(StampedGrid(DIVIDED, "upstairs"))
    assert rig.code(frame="upstairs") == "KEEPOUT_IN_DOUBT"
    rig.service.set_map(StampedGrid(DIVIDED))
    assert rig.code() == "GOAL_OCCUPIED"


def test_a_mask_follows_its_frame_but_not_its_jitter(rig, monkeypatch):
    calls = counting(monkeypatch, "set_keepout")
    rig.service.set_keepout(StampedGrid(ON_THE_GOAL, "site"))
    rig.shifts["site"] = 0, 0
    assert rig.code() == "GOAL_OCCUPIED"
    rig.shifts["site"] = 0.001, 0
    assert rig.code() == "GOAL_OCCUPIED"
    assert len(calls) == 1
    rig.shifts["site"] = 0, 50
    assert rig.code() == "OK"


@pytest.mark.parametrize(("send", "method"), [("set_keepout",) * 2, ("set_map", "update")])
def test_of_a_burst_only_the_newest_is_taken_in(rig, monkeypatch, send, method):
    calls = counting(monkeypatch, method)
    with rig.busy():
        for step in range(150):
            getattr(rig.service, send)(StampedGrid(room(6, 4, (0, 3, 0.05 * step, 4))))
            rig.service.add_patch(BLANK)
        getattr(rig.service, send)(StampedGrid(CLOSED))
    assert rig.code() == "NO_VALID_PATH"
    assert len(calls) == 1


@pytest.mark.parametrize("took_effect", [False, True], ids=["before", "after"])
@pytest.mark.parametrize(
    ("method", "change"),
    [
        ("update", lambda service: service.set_map(StampedGrid(CLOSED))),
        ("patch", lambda service: service.add_patch(DOOR)),
        ("set_keepout", lambda service: service.set_keepout(StampedGrid(CLOSED))),
        ("configure", lambda service: service.configure(WIDE)),
    ],
    ids=["update", "patch", "set_keepout", "configure"],
)
def test_a_change_that_fails_is_refused_and_then_tried_again(
    rig, monkeypatch, caplog, method, change, took_effect
):
    original = getattr(Planner, method)

    def failing(*arguments):
        if took_effect:
            original(*arguments)
        raise MemoryError

    rig.drive_to()
    with monkeypatch.context() as faulty:
        faulty.setattr(Planner, method, failing)
        change(rig.service)
        assert rig.code() == "MEMORY_LIMIT"
        rig.tick()
        assert len(rig.driven) == 0
    assert caplog.text.count("Traceback") == 1
    assert rig.code() == "NO_VALID_PATH"


def test_a_path_is_withdrawn_while_anything_is_in_doubt(rig):
    rig.ask()
    rig.service.set_keepout(Unreadable("torn"))
    rig.tick()
    assert len(rig.driven) == 0


def test_a_path_is_withdrawn_when_the_map_changes_frame(rig):
    rig.ask()
    rig.service.set_map(StampedGrid(DIVIDED, "upstairs"))
    rig.tick()
    assert len(rig.driven) == 0


def test_the_costmap_follows_a_patch(rig):
    rig.service.add_patch(DOOR)
    rig.wait(lambda: rig.costmaps and rig.costmaps[-1][70, 61] == 100)
    assert rig.costmaps[-1][70, 20] < 99
