"""How functions are compiled with numba, and cached on disk."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

_Function = TypeVar("_Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
_KERNEL_FOLDERS = ("cspace", "refine", "robot", "search")
_SOURCE_DIGEST = hashlib.sha256(
    b"".join(
        path.read_bytes()
        for folder in _KERNEL_FOLDERS
        for path in sorted((_PACKAGE / folder).glob("*.py"))
    )
).hexdigest()[:12]


def _compile(function: _Function, **options: Any) -> _Function:
    # numba notices a change only in a function's own file, and would keep stale copies of what it
    # calls. It names its cache files after the function, so this name retires them all together.
    function.__qualname__ += f"_{_SOURCE_DIGEST}"
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:
        pass  # No folder is writable, not even the user's cache: compile on each start.
    return cast(_Function, compiled)


def kernel(function: _Function) -> _Function:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return _compile(function, _nrt=False)


def inlined(function: _Function) -> _Function:
    """Compile a step of a hot loop, to be called only from other kernels."""
    return _compile(function, _nrt=False, forceinline=True, no_cpython_wrapper=True)


def allocating_kernel(function: _Function) -> _Function:
    """Compile a function that creates arrays."""
    return _compile(function, _nrt=True)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause, once, when the cache lacks one of our kernels."""

    given = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.given and compilation.data["dispatcher"].__module__.startswith(__package__):
            self.given = True
            logging.getLogger(__name__).warning(
                "Compiling the planner for this computer. This takes some seconds and is cached."
            )

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
