"""What follows each change to the map, while no request is being served."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from astar_planner.planner import Planner
from astar_planner.service.faults import log_fault
from astar_planner.service.interface import Host

# While maps keep coming, each chore rests so many times as long as it has worked.
_REST_AFTER_SHOWING = 2.0
_REST_AFTER_PREPARING = 4.0
_SECONDS_BETWEEN_NOTICES = 10.0
_NOTICEABLE_SECONDS = 0.2

_Work = Callable[[Planner, str, Callable[[], bool]], None]


class BackgroundPreparation:
    """Shows the costmap and prepares the planner, each on a thread of its own."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._newest: tuple[Planner, str] | None = None
        self._closed = threading.Event()
        self._may_run = threading.Event()
        self._may_run.set()
        self._last_notice = -math.inf
        self._chores = [
            self._start(self._show_costmap, "showing the costmap", _REST_AFTER_SHOWING),
            self._start(self._prepare, "preparing the map for fast plans", _REST_AFTER_PREPARING),
        ]

    def restart(self, planner: Planner, frame: str) -> None:
        """Have the work done again. What is under way for the same planner is finished first."""
        self._newest = planner, frame
        for _, is_due in self._chores:
            is_due.set()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Hold the work at its next check until the block ends."""
        self._may_run.clear()
        try:
            yield
        finally:
            self._may_run.set()

    def close(self) -> None:
        """Drop the work, and end the threads."""
        self._closed.set()
        for thread, is_due in self._chores:
            is_due.set()
            thread.join()

    def _start(
        self, work: _Work, doing: str, rest: float
    ) -> tuple[threading.Thread, threading.Event]:
        is_due = threading.Event()

        def repeat() -> None:
            while not self._closed.is_set() and is_due.wait():
                is_due.clear()
                began = time.thread_time()
                if self._attempt(work, doing):
                    self._closed.wait(rest * (time.thread_time() - began))

        thread = threading.Thread(target=repeat, name=doing, daemon=True)
        thread.start()
        return thread, is_due

    def _attempt(self, work: _Work, doing: str) -> bool:
        """Do a chore for the newest planner, and return whether that is still the newest."""
        newest = self._newest

        def cancelled() -> bool:
            self._may_run.wait()
            return self._closed.is_set() or self._newest != newest

        try:
            if newest and not cancelled():
                work(*newest, cancelled)
        except Exception as error:
            if not cancelled():
                log_fault(self._host.log, doing, error)
        return self._newest == newest

    def _show_costmap(self, planner: Planner, frame: str, cancelled: Callable[[], bool]) -> None:
        self._host.outputs.show_zones(planner.zones, frame)
        grid = planner.grid
        costmap = planner.costmap(cancelled=cancelled)
        if planner.grid.same_geometry(grid) and not cancelled():  # or a newer map is on its way
            self._host.outputs.show_costmap(grid, frame, costmap)

    def _prepare(self, planner: Planner, _: str, cancelled: Callable[[], bool]) -> None:
        began = time.thread_time()
        planner.prepare(cancelled=cancelled)
        is_news = time.thread_time() - began > _NOTICEABLE_SECONDS or self._last_notice < 0
        if is_news and time.monotonic() - self._last_notice >= _SECONDS_BETWEEN_NOTICES:
            self._last_notice = time.monotonic()
            self._host.log.info("Prepared the map for fast plans")
