"""How functions are compiled with numba."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

try:
    import numba
    from llvmlite import ir
    from numba.core import cgutils, event
    from numba.cpython.unsafe import numbers
    from numba.extending import intrinsic
except Exception as error:  # beside the wrong coverage or numpy, it raises all kinds
    _fault = " ".join(f"{type(error).__name__}: {error}".split())
    raise ImportError(
        f"numba cannot be imported ({_fault}). With Ubuntu 22.04's or 24.04's own Python, run: "
        'PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install --user "numba<0.61" "numpy<2" ; '
        'in a virtual environment, run: pip install --upgrade "numba<0.69" coverage'
    ) from error

from astar_planner.core.kernel_cache import enable_cache

_Function = TypeVar("_Function", bound=Callable[..., Any])
_log = logging.getLogger(__name__)

leading_zeros = numbers.leading_zeros
trailing_zeros = numbers.trailing_zeros


def _compile(function: _Function, **options: Any) -> _Function:
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    _ignore_constants(compiled)
    if not options.get("no_cpython_wrapper"):  # or it is cached in its callers
        enable_cache(compiled)
    return cast(_Function, compiled)


def _ignore_constants(compiled: Any) -> None:
    """Stop numba from compiling a kernel afresh for each constant that another passes to it."""
    template_for = compiled.get_call_template
    plain = numba.types.unliteral
    compiled.get_call_template = lambda arguments, keywords: template_for(
        tuple(map(plain, arguments)), {name: plain(kind) for name, kind in keywords.items()}
    )


def kernel(function: _Function) -> _Function:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return _compile(function, _nrt=False)


def subkernel(function: _Function) -> _Function:
    """Like `kernel`, for one that only other kernels call, which is quicker to compile."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True)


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


@intrinsic  # type: ignore[untyped-decorator]
def call_back(_: Any, address: Any) -> Any:
    """In a kernel, call the C function at an address, which returns a whole number."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = ir.FunctionType(ir.IntType(64), []).as_pointer()
        return builder.call(builder.inttoptr(arguments[0], pointer), [])

    return numba.int64(numba.int64), generate


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause, once, when the cache lacks one of our kernels."""

    given = False

    def on_start(self, compilation: event.Event) -> None:
        module = compilation.data["dispatcher"].__module__ or ""  # generated code has none
        if not self.given and module.startswith("astar_planner"):
            self.given = True
            _log.warning(
                "Compiling the planner for this computer. This takes some seconds and is cached."
            )

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
