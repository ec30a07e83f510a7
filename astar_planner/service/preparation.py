"""What follows each change to the map, while no request is being served."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from astar_planner.planner import Planner
from astar_planner.service.faults import log_fault
from astar_planner.service.interface import Host

_SETTLING_SECONDS = 2.0
_SECONDS_BETWEEN_NOTICES = 10.0


class BackgroundPreparation:
    """Shows the costmap and then prepares the planner, on a thread of its own."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="preparation")
        self._dropped = threading.Event()
        self._may_run = threading.Event()
        self._may_run.set()
        self._last_change = -math.inf
        self._last_notice = -math.inf

    def restart(self, planner: Planner, frame: str) -> None:
        """Drop the work for an older map, and begin that for the planner's present one."""
        now = time.monotonic()
        # While maps keep coming, preparing each would take a whole core and never pay off.
        is_unsettled = now - self._last_change < _SETTLING_SECONDS
        prepare_at = now + _SETTLING_SECONDS if is_unsettled else now
        self._last_change = now
        self._dropped.set()
        self._dropped = threading.Event()
        self._thread.submit(self._run, planner, frame, prepare_at, self._dropped)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Hold the work at its next check until the block ends."""
        self._may_run.clear()
        try:
            yield
        finally:
            self._may_run.set()

    def close(self) -> None:
        """Drop the work, and end the thread."""
        self._dropped.set()
        self._thread.shutdown()

    def _run(
        self, planner: Planner, frame: str, prepare_at: float, dropped: threading.Event
    ) -> None:
        def cancelled() -> bool:
            self._may_run.wait()
            return dropped.is_set()

        try:
            if not cancelled():
                self._show_costmap(planner, frame, cancelled)
                dropped.wait(prepare_at - time.monotonic())
            if not cancelled():
                self._prepare(planner, cancelled)
        except Exception as error:
            if not cancelled():
                log_fault(self._host.log, "preparing the map, so plans are slower", error)

    def _show_costmap(self, planner: Planner, frame: str, cancelled: Callable[[], bool]) -> None:
        grid = planner.grid
        costmap = planner.costmap(cancelled=cancelled)
        if costmap.shape == grid.occupancy.shape:  # or else a newer map is on its way
            self._host.outputs.show_costmap(grid, frame, costmap)

    def _prepare(self, planner: Planner, cancelled: Callable[[], bool]) -> None:
        planner.prepare(cancelled=cancelled)
        if time.monotonic() - self._last_notice >= _SECONDS_BETWEEN_NOTICES:
            self._last_notice = time.monotonic()
            self._host.log.info("Prepared the map for fast plans")
