"""A change that fails midway, and work in the background that meets one."""

import linecache
import sys
import threading
from itertools import count

import numpy as np
import pytest
from scenes import room

from astar_planner import GridMap, Planner, PlannerConfig

CART = "[[0.2, 0.12], [-0.2, 0.12], [-0.2, -0.12], [0.2, -0.12]]"
OLD, NEW = room(4, 3, (2, 0, 2.1, 2)), room(4, 3, (2, 1, 2.1, 3))
CONFIGS = {
    footprint: [PlannerConfig(footprint=footprint, footprint_padding=gap) for gap in (0, 0.1)]
    for footprint in ("", CART)
}
MASK = GridMap([[100]], 0.3, (0.7, 2.2, 0))
CHANGES = {
    "update": lambda planner: planner.update(NEW),
    "update to another size": lambda planner: planner.update(room(5, 3, (2, 1, 2.1, 3))),
    "patch": lambda planner: planner.patch(40, 0, NEW.occupancy[:, 40:42]),
    "configure": lambda planner: planner.configure(CONFIGS[planner.config.footprint][1]),
    "set_keepout": lambda planner: planner.set_keepout(GridMap([[100]], 0.3, (2.8, 1.5, 0))),
}


def fails_at_line(number, work):
    """Run `work`, raising MemoryError at its nth line. Return whether it got there."""
    lines = count()

    def on_line(frame, event, _):
        # Python cannot promise to leave a `with` block if the very act of leaving it fails.
        is_a_lock = frame.f_code.co_filename.endswith("fair_lock.py") or is_with(frame)
        if event == "line" and not is_a_lock and next(lines) == number:
            raise MemoryError
        return on_line

    def on_call(frame, *_):
        return on_line if frame.f_globals.get("__name__", "").startswith("astar_planner") else None

    sys.settrace(on_call)
    try:
        work()
    except (MemoryError, ValueError):  # reading a footprint takes it for a sign of bad input
        return True
    finally:
        sys.settrace(None)
    return next(lines) > number


def is_with(frame):
    return linecache.getline(frame.f_code.co_filename, frame.f_lineno).lstrip().startswith("with ")


def state_of(planner):
    cost = round(planner.plan((0.6, 0.6, 0), (3.4, 0.6, 0)).cost, 2)
    return planner.grid.occupancy.tobytes(), planner.config, planner.costs().tobytes(), cost


@pytest.mark.parametrize(("footprint", "mask"), [("", None), ("", MASK), (CART, None)])
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_that_fails_at_any_line_leaves_the_old_state_or_the_new(change, footprint, mask):
    def prepared():
        planner = Planner(OLD, CONFIGS[footprint][0])
        planner.set_keepout(mask)
        planner.prepare()
        return planner, state_of(planner)

    changed, old = prepared()
    CHANGES[change](changed)
    new = state_of(changed)
    assert new != old
    for line in count():
        planner, _ = prepared()
        if not fails_at_line(line, lambda planner=planner: CHANGES[change](planner)):
            break
        assert state_of(planner) in (old, new), f"at line {line}"
        CHANGES[change](planner)
        assert state_of(planner) == new, f"at line {line}"
    assert line > 20


def stop_at_line(number, stopped, go_on):
    """Have this thread wait before that line of the planner's, and say when it does."""
    lines = count()

    def on_line(_, event, __):
        if event == "line" and next(lines) == number:
            stopped.set()
            go_on.wait()
        return on_line

    def on_call(frame, *_):
        return on_line if frame.f_globals.get("__name__", "").startswith("astar_planner") else None

    sys.settrace(on_call)


@pytest.mark.parametrize("background", ["costmap", "prepare"])
def test_a_door_that_opens_at_any_line_of_the_background_work_is_seen(background):
    """The door's cells are written, the stopped thread goes on, and only then the patch ends."""
    shut = room(3, 2, (1.5, 0, 1.55, 2))
    Planner(shut).prepare()
    for line in range(120):
        planner = Planner(shut)
        stopped, go_on = threading.Event(), threading.Event()

        def work(line=line, planner=planner, stopped=stopped, go_on=go_on):
            stop_at_line(line, stopped, go_on)
            getattr(planner, background)()
            stopped.set()

        def resume_after_the_write(frame, event, _, go_on=go_on):
            if event == "call" and frame.f_code.co_name == "refresh" and not go_on.is_set():
                go_on.set()
                thread.join(0.01)  # noqa: B023

        thread = threading.Thread(target=work)
        thread.start()
        stopped.wait()
        # If it stopped with the lock in hand, nothing can happen until it goes on.
        rescue = threading.Timer(0.03, go_on.set)
        rescue.start()
        planner.prepare()
        sys.setprofile(resume_after_the_write)
        planner.patch(30, 5, np.zeros((30, 1), int))
        sys.setprofile(None)
        thread.join()
        rescue.cancel()
        planner.prepare()
        assert planner.plan((0.5, 1), (2.5, 1)).length == pytest.approx(2), f"at line {line}"
