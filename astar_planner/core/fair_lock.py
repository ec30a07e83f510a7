"""A lock that work in the background cannot keep to itself."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from astar_planner.core.deadline import Deadline

_PATIENCE_SECONDS = 0.005


class FairLock:
    """A thread that releases it cannot take it again ahead of one that is waiting."""

    def __init__(self) -> None:
        self._turnstile = threading.Lock()
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        with self._turnstile:
            self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    @contextmanager
    def unless_stopped(self, deadline: Deadline) -> Iterator[None]:
        """Hold it, or raise what the deadline does during the wait."""
        _acquire(self._turnstile, deadline)
        try:
            _acquire(self._lock, deadline)
        finally:
            self._turnstile.release()
        try:
            yield
        finally:
            self._lock.release()


def _acquire(lock: threading.Lock, deadline: Deadline) -> None:
    while not lock.acquire(timeout=_PATIENCE_SECONDS):
        deadline.check()
