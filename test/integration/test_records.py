"""Refusals that the service records, and their replay."""

import errno
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scenes import room
from service_rig import DIVIDED, DOOR, GOAL, PATIENCE, START, Rig
from zoned import rectangle

from astar_planner import Cause, GridMap, PlannerConfig, load_map, load_zones
from astar_planner.cli.main import main
from astar_planner.service import recorder
from astar_planner.service.interface import ActionRequest, FramedPose, Patch, StampedGrid
from astar_planner.service.records import read_request

EXAMPLE = Path(__file__).parents[2] / "examples/refusal"
DOORWAY = 2.9, 2, 3.3, 4.5
LONG = [(0.7, 0.2), (-0.7, 0.2), (-0.7, -0.2), (0.7, -0.2)]


@pytest.fixture
def records(tmp_path):
    return tmp_path / "records"


@pytest.fixture
def rig(records):
    rig = Rig()
    rig.service.record_refusals(records)
    rig.service.start()
    rig.service.set_map(StampedGrid(DIVIDED))
    yield rig
    rig.service.stop()


def saved(rig, records):
    rig.tick()
    rig.service._dispatcher.recorder.finish()
    return sorted(records.iterdir()) if records.exists() else []


@pytest.fixture
def replay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(folder, *flags):
        """Return the refusal, or None if there is a path."""
        monkeypatch.setattr(sys, "argv", ["astar_planner", "replay", str(folder), *flags])
        try:
            return main()
        except SystemExit as end:
            return end.__context__

    return run


def door_of(cells, value=100):
    return DOOR._replace(cells=np.full((cells, 4), value, np.int8))


# Each has the service's calls that cause it, and a goal.
CASES = {
    "OBSTACLE": ([], (3.1, 1)),
    "SOLID_WALL": ([("add_patch", DOOR)], GOAL),
    "NARROW_GAP": ([("add_patch", door_of(24))], GOAL),
    "COARSE_GRID": (
        [("add_patch", door_of(20)), ("configure", PlannerConfig(robot_radius=0.24))],
        GOAL,
    ),
    "UNKNOWN_SPACE": ([("add_patch", door_of(30, -1))], GOAL),
    "NO_ROOM_TO_TURN": (
        [
            ("configure", PlannerConfig(footprint=LONG, max_planning_time=60)),
            ("add_patch", Patch(0, 32, np.full((48, 60), 100, np.int8))),
            ("add_patch", Patch(0, 0, np.full((8, 60), 100, np.int8))),
        ],
        (2, 1, 3.14),
    ),
    "KEEPOUT": (
        [("set_keepout", StampedGrid(GridMap([[30, 100, -1]] * 9, 0.3, (2.6, 2, 0.01))))],
        GOAL,
    ),
    "ONE_WAY": (
        [
            (
                "set_zones",
                [rectangle(0, 0, 1, 1, cost=2.5), rectangle(*DOORWAY, "Tür $x$", direction=3.1)],
            )
        ],
        GOAL,
    ),
    None: ([], (7, 1)),
}


def test_there_is_a_case_for_each_cause():
    assert set(CASES) == {*Cause, None}


@pytest.mark.parametrize("cause", CASES)
def test_a_record_replays_to_the_same_refusal(rig, records, replay, cause):
    calls, goal = CASES[cause]
    for name, argument in calls:
        getattr(rig.service, name)(argument)
    start = (1.0, 1.0, 0.0)
    answers = []
    request = ActionRequest(
        goals=[FramedPose(goal, "map")], start=FramedPose(start, "map"), cancelled=bool
    )
    rig.service.submit(request, answers.append)
    (folder,) = saved(rig, records)
    error = answers[0].outcome
    assert error.cause == cause
    again = replay(folder)
    assert (again.code, again.reason) == (error.code, error.reason)
    recorded = read_request(folder)
    assert (recorded.code, recorded.cause, recorded.place) == (error.code, cause, error.place)
    assert Image.open("replay.png").width > 500


def test_a_record_holds_the_map_as_it_was_and_poses_in_its_frame(rig, records, replay):
    cells = np.random.default_rng(0).integers(-1, 101, (80, 120))
    grid = GridMap(cells, float(np.float32(0.05)), (-1e-05, 0.1 + 0.2, -0.01))
    zones = [rectangle(1, 1, 3, 3, "A", keepout=True, holes=[[(1.5, 1.5), (2, 1.5), (2, 2)]])]
    rig.service.set_map(StampedGrid(grid))
    rig.service.set_zones(zones)
    rig.shifts["dock"] = 1, 2
    rig.drive_to((3, 1), "dock")
    rig.service.set_map(StampedGrid(room(6, 4)))
    (folder, *_) = saved(rig, records)
    assert load_map(folder / "map.yaml").same_as(grid)
    assert load_zones(folder / "zones.geojson") == zones
    assert (read_request(folder).start, read_request(folder).goals) == (START, [(4, 3)])


def test_repeats_are_skipped_and_only_the_newest_are_kept(rig, records, monkeypatch):
    monkeypatch.setattr(recorder, "MOST_RECORDS", 3)
    (records / "my notes").mkdir(parents=True)
    for goal in ((7, 1), (7, 1), (7.1, 1.1), GOAL):
        rig.ask(goal)
    assert len(saved(rig, records)) == 2
    for x in range(8, 13):
        rig.ask((x, 1))
        *ours, notes = saved(rig, records)
    assert [read_request(folder).goals for folder in ours] == [[(10, 1)], [(11, 1)], [(12, 1)]]
    assert notes.name == "my notes"


def test_a_full_disk_is_told_once_leaves_nothing_and_passes(rig, records, monkeypatch, caplog):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_text", full)
        for x in (7, 8):
            assert rig.code((x, 1)) == "GOAL_OUTSIDE_MAP"
            assert saved(rig, records) == []
    assert caplog.text.count("No space left") == 1
    rig.ask((7, 1))
    assert len(saved(rig, records)) == 1


def test_a_slow_disk_holds_up_no_reply_and_fills_no_memory(rig, records, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(recorder, "write_record", lambda *_: release.wait(PATIENCE))
    assert {rig.code((x, 1)) for x in range(7, 27)} == {"GOAL_OUTSIDE_MAP"}
    assert rig.code() == "OK"
    release.set()
    assert len(saved(rig, records)) == 4


def test_a_record_of_format_1_replays_and_takes_flags(replay):
    error = replay(EXAMPLE)
    assert (error.code, error.cause) == ("NO_VALID_PATH", "NARROW_GAP")
    assert error.place == pytest.approx(read_request(EXAMPLE).place)
    assert error.needed == pytest.approx(1.04)
    assert replay(EXAMPLE, "--footprint-padding", "0.03") is None
    assert replay(EXAMPLE, "--goal", "3", "1.2").cause == "KEEPOUT"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "No such file"),
        ("[", "not a recorded"),
        ("format: 2", "newer release"),
        ("format: 1", "goals"),
    ],
)
def test_what_is_not_a_record(tmp_path, replay, text, words):
    if text:
        (tmp_path / "request.yaml").write_text(text)
    assert words in str(replay(tmp_path))
