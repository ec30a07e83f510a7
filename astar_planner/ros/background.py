"""Work that can wait: it runs on its own thread, and only while no request is being served."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

Job = Callable[[Callable[[], bool]], None]
"""It is given a function to call often, which is true once the job should give up."""


class Background:
    """Runs the newest job, and drops any older one. A job's exception goes to `on_failure`."""

    def __init__(self, on_failure: Callable[[BaseException], None]) -> None:
        self._on_failure = on_failure
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._dropped = threading.Event()
        self._may_run = threading.Event()
        self._may_run.set()

    def start(self, job: Job) -> None:
        """Run `job` in place of whatever is running or waiting."""
        self._dropped.set()
        self._dropped = dropped = threading.Event()

        def cancelled() -> bool:
            self._may_run.wait()
            return dropped.is_set()

        self._worker.submit(self._run, job, cancelled)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Hold the job at its next check until the block ends."""
        self._may_run.clear()
        try:
            yield
        finally:
            self._may_run.set()

    def close(self) -> None:
        """Drop the job and wait for the thread to end."""
        self._dropped.set()
        self._worker.shutdown()

    def _run(self, job: Job, cancelled: Callable[[], bool]) -> None:
        try:
            if not cancelled():
                job(cancelled)
        except Exception as error:
            if not cancelled():
                self._on_failure(error)
