"""How functions are compiled with numba, and cached on disk."""

import contextlib
import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import caching, cgutils, event
from numba.core.runtime import rtsys
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

_Function = TypeVar("_Function", bound=Callable[..., Any])

leading_zeros, trailing_zeros = numbers.leading_zeros, numbers.trailing_zeros

_PACKAGE = Path(__file__).parent
_WITHOUT_KERNELS = [_PACKAGE / folder for folder in ("cli", "maps", "ros", "service", "simulation")]
_SOURCES = [path for path in sorted(_PACKAGE.rglob("*.py")) if path.parent not in _WITHOUT_KERNELS]
_SOURCE_DIGEST = hashlib.sha256(b"".join(map(Path.read_bytes, _SOURCES))).hexdigest()[:12]


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """Loads a kernel without first importing the rest of the compiler, which takes much longer."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def _compile(function: _Function, **options: Any) -> _Function:
    # numba notices a change only in a function's own file, and would keep stale copies of what it
    # calls. It names its cache files after the function, so this name retires them all together.
    function.__qualname__ += f"_{_SOURCE_DIGEST}"
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # This fails if no folder is writable, not even the user's cache; then each start compiles.
    with contextlib.suppress(RuntimeError):
        if not options.get("forceinline"):  # that is cached within its callers
            compiled._cache = _Cache(function)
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


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, hint that `array.flat[index]` will be read soon. Any index is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        read, keep_close, as_data = map(cgutils.int32_t, (0, 3, 1))
        shape = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        builder.call(hint, [address, read, keep_close, as_data])

    return numba.void(array, numba.intp), generate


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause, once, when the cache lacks one of our kernels."""

    given = False

    def on_start(self, compilation: event.Event) -> None:
        module = compilation.data["dispatcher"].__module__ or ""  # generated code has none
        if not self.given and module.startswith(__package__):
            self.given = True
            logging.getLogger(__name__).warning(
                "Compiling the planner for this computer. This takes some seconds and is cached."
            )

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
