"""The thread that plans, so that the host's own stays free to answer at once."""

import threading
from collections import deque
from collections.abc import Callable

from astar_planner.service.faults import log_fault
from astar_planner.service.interface import Log
from astar_planner.service.preparation import BackgroundPreparation

Job = Callable[[], None]


class Worker:
    """Runs jobs one at a time and in order, with the `preparation` held still meanwhile.

    The `routine` is a job that need not queue: when asked for, it runs before the next job, so a
    backlog does not hold it up and it cannot starve the backlog.

    Only one thread may hand over work. Work that `is_brief` and has nothing ahead of it runs on
    that thread, since handing it over would take longer.
    """

    def __init__(self, routine: Job, preparation: BackgroundPreparation, log: Log) -> None:
        self._routine = routine
        self._preparation = preparation
        self._log = log
        self._jobs: deque[Job] = deque()
        self._routine_is_due = False
        self._is_working = False
        self._is_closing = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="planning", daemon=True)
        self._thread.start()

    @property
    def backlog(self) -> int:
        """How many jobs are waiting."""
        return len(self._jobs)

    def run(self, job: Job, *, is_brief: bool = False) -> None:
        """Run a job after those that are waiting."""
        with self._changed:
            if not is_brief or self._is_working or self._has_work():
                self._jobs.append(job)
                self._changed.notify()
                return
        self._attempt(job)

    def run_routine(self, *, is_brief: bool = False) -> None:
        """Run the routine soon. Several calls may lead to one run."""
        with self._changed:
            if not is_brief or self._is_working or self._has_work():
                self._routine_is_due = True
                self._changed.notify()
                return
        self._attempt(self._routine)

    def close(self) -> None:
        """Finish the waiting jobs, and end the thread."""
        with self._changed:
            self._is_closing = True
            self._changed.notify()
        self._thread.join()

    def _has_work(self) -> bool:
        return self._routine_is_due or bool(self._jobs)

    def _work(self) -> None:
        while turn := self._next_turn():
            for job in turn:
                self._attempt(job)

    def _next_turn(self) -> list[Job]:
        with self._changed:
            self._is_working = False
            self._changed.wait_for(lambda: self._has_work() or self._is_closing)
            self._is_working = True
            turn = [self._routine] if self._routine_is_due else []
            self._routine_is_due = False
            if self._jobs:
                turn.append(self._jobs.popleft())
            return turn

    def _attempt(self, job: Job) -> None:
        try:
            with self._preparation.paused():
                job()
        except Exception as error:
            log_fault(self._log, "serving", error)
