"""How a kernel that cannot be resumed obeys a deadline.

It counts its work on a *watch*, and about once a millisecond calls back into Python to look at the
deadline. Once that has passed, it gives up with any result: `watching` raises in its place.
"""

import ctypes
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import call_back, inlined

Watch = NDArray[np.int64]

_WORK, _STOPPED, _CALLBACK = range(3)
_WORK_BETWEEN_LOOKS = 400_000
_Callback = ctypes.CFUNCTYPE(ctypes.c_int64)


def new_watch() -> Watch:
    """Return a watch, for one thread at a time. It stops nothing outside `watching`."""
    return np.zeros(3, np.int64)


@inlined
def must_stop(watch: Watch, work: int) -> bool:
    """Count `work`, in cells read or the like, and return whether the kernel must give up."""
    watch[_WORK] += work
    if watch[_WORK] > _WORK_BETWEEN_LOOKS:
        watch[_WORK] = 0
        if watch[_CALLBACK] and not watch[_STOPPED]:
            watch[_STOPPED] = call_back(watch[_CALLBACK])
    return bool(watch[_STOPPED])


@contextmanager
def watching(deadline: Deadline, watch: Watch | None = None) -> Iterator[Watch]:
    """Have kernels that count on a watch, by default a new one, obey a deadline.

    Raises:
        PlanningError: A kernel gave up, so whatever the block made of its result is void.
    """
    watch = new_watch() if watch is None else watch
    outer = watch[_STOPPED], watch[_CALLBACK]
    errors: list[BaseException] = []
    with closing(_looks(deadline, errors)) as looks:
        next(looks)
        callback = _Callback(looks.__next__)
        try:
            watch[_CALLBACK] = ctypes.c_ssize_t.from_buffer(callback).value
            yield watch
        finally:
            watch[_STOPPED], watch[_CALLBACK] = outer
            if errors:
                raise errors.pop() from None


def _looks(deadline: Deadline, errors: list[BaseException]) -> Generator[bool, None, None]:
    # An exception cannot pass through a kernel. A generator resumes inside its `try`, so unlike a
    # function it also catches a Ctrl-C that is already waiting.
    try:
        while True:
            yield False
            deadline.check()
    except (Exception, KeyboardInterrupt, SystemExit) as error:
        errors.append(error)
    yield True
