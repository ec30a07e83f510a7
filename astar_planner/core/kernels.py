"""How functions are compiled with numba, and cached on disk."""

import contextlib
import functools
import hashlib
import logging
import pickle
import re
import uuid
from collections.abc import Callable
from pathlib import Path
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

_Function = TypeVar("_Function", bound=Callable[..., Any])
_log = logging.getLogger(__name__)

leading_zeros = numbers.leading_zeros
trailing_zeros = numbers.trailing_zeros

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rf"^from {_PACKAGE.name}\.([\w.]+) import ([\w, ]*)", re.MULTILINE)


@functools.cache
def _digest(file: Path) -> str:
    """Return a name for the present source of a file, and of all of ours that it imports."""
    text = file.read_text(encoding="utf-8")
    for module, names in _IMPORT.findall(text):
        place = _PACKAGE.joinpath(*module.split("."))
        modules = [place / name.strip() for name in names.split(",")] if place.is_dir() else [place]
        files = (module.with_suffix(".py") for module in modules)
        text += "".join(_digest(other) for other in files if other.is_file())
    return hashlib.sha256(text.encode()).hexdigest()[:12]


class _Cache:
    """Keeps each compiled signature in a file of its own, behind a checksum.

    numba's own cache runs whatever its files hold, and two processes that write its index at once
    can leave one signature with another's code. Here a bad file is a miss, and is written again.
    """

    def __init__(self, numbas_cache: Any) -> None:
        # All that is private to numba is taken here, so a release that lacks any of it fails now.
        from numba.core.runtime import rtsys
        from numba.core.serialize import dumps

        self.cache_path = numbas_cache.cache_path
        self._start_runtime = rtsys.initialize
        self._dumps = dumps
        self._key = numbas_cache._index_key
        self._stem = numbas_cache._impl.filename_base
        self._can_be_cached = numbas_cache._impl.check_cachable
        self._reduce = numbas_cache._impl.reduce
        self._rebuild = numbas_cache._impl.rebuild

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the compiled kernel, or None to have it compiled."""
        with contextlib.suppress(Exception):
            file = self._file(signature, context.codegen())
            checksum, _, code = file.read_bytes().partition(b"\n")
            if checksum == _checksum(file, code):
                # numba would import the rest of its compiler here, which takes much longer.
                self._start_runtime(context)
                return self._rebuild(context, pickle.loads(code))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Store a compiled kernel if that is possible."""
        try:
            if self._can_be_cached(compiled):
                file = self._file(signature, compiled.library.codegen)
                code = self._dumps(self._reduce(compiled))
                _remove_other_versions(file)
                _write_whole(file, _checksum(file, code) + b"\n" + code)
        except Exception as error:
            _warn_of_no_cache(getattr(error, "strerror", None) or type(error).__name__)

    def _file(self, signature: Any, codegen: Any) -> Path:
        key = repr((numba.__version__, self._key(signature, codegen))).encode()
        return Path(self.cache_path, f"{self._stem}.{hashlib.sha256(key).hexdigest()[:16]}.kernel")


def _checksum(file: Path, code: bytes) -> bytes:
    return hashlib.sha256(file.name.encode() + code).hexdigest().encode()


def _remove_other_versions(newest: Path) -> None:
    """Free the room that a module's kernels of an earlier source take."""
    module, _, name = newest.name.partition(".")
    digest = name.partition("-")[0].rpartition("_")[2]
    for file in newest.parent.glob(f"{module}.*.kernel*"):
        if digest not in file.name:
            with contextlib.suppress(OSError):
                file.unlink()


def _write_whole(file: Path, contents: bytes) -> None:
    """Write a file such that another process sees all of it or none."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{file.name}.{uuid.uuid4().hex}")
    try:
        draft.write_bytes(contents)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


@functools.cache  # once for each cause
def _warn_of_no_cache(cause: str) -> None:
    _log.warning(
        "The compiled planner cannot be cached (%s), so the next start compiles too. "
        "Set NUMBA_CACHE_DIR to a writable folder with room.",
        cause,
    )


def _compile(function: _Function, **options: Any) -> _Function:
    # numba notices a change only in a function's own file, and would keep stale copies of what it
    # calls. It names its cache files after the function, so this name retires those too.
    function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename))}"
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    _ignore_constants(compiled)
    if not options.get("forceinline"):  # that is cached within its callers
        _enable_cache(compiled)
    return cast(_Function, compiled)


def _ignore_constants(compiled: Any) -> None:
    """Stop numba from compiling a kernel afresh for each constant that another passes to it."""
    template_for = compiled.get_call_template
    plain = numba.types.unliteral
    compiled.get_call_template = lambda arguments, keywords: template_for(
        tuple(map(plain, arguments)), {name: plain(kind) for name, kind in keywords.items()}
    )


def _enable_cache(compiled: Any) -> None:
    try:
        compiled.enable_caching()
    except (RuntimeError, OSError):
        _warn_of_no_cache("no folder is writable")
        return
    with contextlib.suppress(AttributeError, ImportError):  # numba's public cache then stays
        compiled._cache = _Cache(compiled._cache)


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
        if not self.given and module.startswith(_PACKAGE.name):
            self.given = True
            _log.warning(
                "Compiling the planner for this computer. This takes some seconds and is cached."
            )

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
