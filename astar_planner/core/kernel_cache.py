"""Compiled kernels on disk, each under a digest of just what its machine code depends on."""

import contextlib
import functools
import hashlib
import logging
import pickle
import sys
import uuid
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

_log = logging.getLogger(__name__)
_PACKAGE = Path(__file__).parents[1]


def enable_cache(compiled: Any) -> None:
    """Have a numba function keep its machine code between runs, if that is possible."""
    try:
        compiled.enable_caching()
    except (RuntimeError, OSError):
        _warn_of_no_cache("no folder is writable")
        return
    try:
        compiled._cache = _Cache(compiled)
    except (AttributeError, ImportError):
        # numba's own cache misses a change in another file, but names its files after the function.
        compiled.py_func.__qualname__ += f"_{_digest_of_the_package()}"
        compiled.enable_caching()


class _Cache:
    """Keeps each compiled signature in a file of its own, behind a checksum.

    numba's own cache runs whatever its files hold, and two processes that write its index at once
    can leave one signature with another's code. Here a bad file is a miss, and is written again.
    """

    def __init__(self, compiled: Any) -> None:
        # All that is private to numba is taken here, so a release that lacks any of it fails now.
        from numba.core.runtime import rtsys
        from numba.core.serialize import dumps

        numbas_cache = compiled._cache
        self.cache_path = numbas_cache.cache_path
        self._compiled = compiled
        self._start_runtime = rtsys.initialize
        self._dumps = dumps
        self._key = numbas_cache._index_key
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
        function = self._compiled.py_func
        name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        key = numba.__version__, self._key(signature, codegen), _field_names(signature)
        parts = name, sys.implementation.cache_tag, _digest(self._compiled), _hashed(key), "kernel"
        return Path(self.cache_path, ".".join(parts))


def _hashed(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


@functools.cache
def _digest(compiled: Any) -> str:
    """Return a name for a kernel's code, with all the kernels and constants that it uses."""
    function = compiled.py_func
    code, names = _contents(function.__code__, function.__doc__)
    scopes = [function.__globals__]
    used = []
    for scope in scopes:
        for value in (scope[name] for name in names if name in scope):
            if isinstance(value, ModuleType):
                is_ours = value.__name__.startswith(_PACKAGE.name)
                scopes += [vars(value)] if is_ours and vars(value) not in scopes else []
            elif value is not compiled:
                used.append(_described(value))
    return _hashed((code, function.__defaults__, sorted(compiled.targetoptions.items()), used))


def _contents(code: CodeType, docstring: str | None) -> tuple[list[object], list[str]]:
    """Return what some code does, but not where it stands, and the names that it looks up."""
    contents: list[object] = [code.co_code, code.co_names, code.co_varnames]
    names = list(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            inner, inner_names = _contents(constant, None)
            contents.append(inner)
            names += inner_names
        else:
            contents.append(None if constant is docstring else constant)
    return contents, names


def _described(value: Any) -> object:
    if hasattr(value, "py_func"):
        return _digest(value)
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, type):
        return value, getattr(value, "_fields", ()), getattr(value, "_field_defaults", {})
    function = getattr(value, "__wrapped__", value)  # that of an intrinsic
    if isinstance(function, FunctionType):
        return _contents(function.__code__, function.__doc__)[0]
    return value


def _field_names(kinds: Any) -> list[object]:
    """Return the classes and fields of any named tuples among some types, as names omit them."""
    tuples = (kind for kind in kinds if isinstance(kind, numba.types.BaseTuple))
    return [(_described(getattr(k, "instance_class", None)), _field_names(k.types)) for k in tuples]


@functools.cache
def _digest_of_the_package() -> str:
    return _hashed([file.read_bytes() for file in sorted(_PACKAGE.rglob("*.py"))])


def _checksum(file: Path, code: bytes) -> bytes:
    return hashlib.sha256(file.name.encode() + code).hexdigest().encode()


def _remove_other_versions(newest: Path) -> None:
    """Free the room that a kernel of an earlier source takes."""
    name, digest, _, _ = newest.name.rsplit(".", 3)
    for file in newest.parent.glob(f"{name}.*.kernel*"):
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
