"""The one decorator for hot loops: compiled on first call, cached on disk, and free of the GIL.

A kernel fills arrays that its caller gives it. It cannot allocate, which spares it all reference counting.
"""

import hashlib
import inspect
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar

from workings.core.cache import read_cached, write_cached
from workings.core.progress import log

P = ParamSpec("P")
R = TypeVar("R")

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# A class of ours that has moved, or a private name that Numba has dropped, costs a compilation and no more.
_MISSING_NAMES = (ImportError, AttributeError)
_importing_numba = threading.RLock()


class Kernel(Generic[P, R]):
    def __init__(self, function: Callable[P, R]) -> None:
        update_wrapper(self, function)
        self._function: Any = function

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._entry(*args, **kwargs)

    def bind(self, *fixed: Any) -> Callable[..., R]:
        """Fix the first arguments, for a kernel that is called once for each text or word.

        A `str` or `bytes` among the other arguments reaches the kernel as a read-only array of UTF-8 bytes.
        """
        import numpy as np

        def as_array(value: Any) -> Any:
            value = value.encode() if isinstance(value, str) else value
            return np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value

        return lambda *others: self._entry(*fixed, *map(as_array, others))

    @cached_property
    def plain(self) -> Callable[P, R]:
        """The same function uncompiled, and so are those that it calls. It also runs on arrays of Fractions."""
        return self._linked(lambda callee: callee.plain)

    def for_dtype(self, dtype: Any) -> Callable[P, R]:
        """The form that runs on arrays of this type: `plain` for Python objects, such as Fractions."""
        return self.plain if dtype.hasobject else self

    @cached_property
    def _entry(self) -> Any:
        function = self._linked(lambda callee: callee._inlined)
        entry = _numba().njit(function, boundscheck=_checks_bounds(), **_OPTIONS)
        entry._cache = _MachineCode(function, self._ingredients())
        return entry

    @cached_property
    def _inlined(self) -> Any:
        function = self._linked(lambda callee: callee._inlined)
        options = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
        return _numba().njit(function, boundscheck=_checks_bounds(), **options)

    def _globals(self) -> dict[str, Any]:
        scope = self._function.__globals__
        return {name: scope[name] for name in self._function.__code__.co_names if name in scope}

    def _linked(self, form: Callable[["Kernel[..., Any]"], Any]) -> Any:
        """A copy of the function that sees each kernel that it calls in the given form."""
        callees = {name: form(value) for name, value in self._globals().items() if isinstance(value, Kernel)}
        linked = FunctionType(self._function.__code__, self._function.__globals__ | callees)
        linked.__qualname__ = self._function.__qualname__
        return linked

    def _ingredients(self) -> Iterator[str]:
        yield _digest(Path(__file__))
        yield _digest(Path(inspect.getfile(self._function)))
        for name, value in self._globals().items():
            if isinstance(value, Kernel):
                yield from value._ingredients()
            elif isinstance(value, int | float | tuple):
                yield f"{name}={value}"


class Primitive(Kernel[P, R]):
    """A machine operation. Its Python body says what it does; `lowering` has the instructions that do it."""

    @cached_property
    def _inlined(self) -> Any:
        return getattr(import_module("workings.core.lowering"), self._function.__name__)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.plain(*args, **kwargs)

    def _ingredients(self) -> Iterator[str]:
        yield from super()._ingredients()
        yield _digest(Path(__file__).with_name("lowering.py"))


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    return Kernel(function)


def primitive(function: Callable[P, R]) -> Primitive[P, R]:
    return Primitive(function)


class _MachineCode:
    """A kernel's compiled forms on disk, in the place of a dispatcher's `numba.core.caching.FunctionCache`.

    Numba's own sees only the kernel's file, runs whatever it reads, and stops the job when it cannot write. Before it
    reads, it also imports all of the compiler and SciPy's BLAS: 45 MB that no kernel needs.
    """

    def __init__(self, function: FunctionType, ingredients: Iterable[str]) -> None:
        import llvmlite

        code = function.__code__
        tools = sys.implementation.cache_tag, sys.version, _numba().__version__, llvmlite.__version__, _checks_bounds()
        identity = function.__module__, function.__qualname__, code.co_firstlineno, code.co_code
        self._name, self._recipe = function.__name__, (identity, sorted(set(ingredients)), tools)

    def load_overload(self, signature: tuple[Any, ...], context: Any) -> Any:
        with suppress(*_MISSING_NAMES):
            from numba.core.compiler import CompileResult

            if (content := read_cached(self._entry_name(signature, context))) is not None:
                compiled_for, parts = pickle.loads(content)  # Numba's own format, from the user's own cache
                # The entry's name cannot tell apart two classes that have one name.
                return CompileResult._rebuild(context, *parts) if compiled_for == signature else None
        return None

    def save_overload(self, signature: tuple[Any, ...], compiled: Any) -> None:
        with suppress(*_MISSING_NAMES):
            from numba.core.serialize import dumps

            if not compiled.library.has_dynamic_globals:  # such code holds pointers, which a later run cannot use
                content = dumps((signature, compiled._reduce()))
                write_cached(self._entry_name(signature, compiled.target_context), content)

    def _entry_name(self, signature: tuple[Any, ...], context: Any) -> str:
        processor = context.codegen().magic_tuple()
        key = ascii((self._recipe, list(map(str, signature)), processor))
        return f"kernels/{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:24]}.nbc"


def _checks_bounds() -> bool:
    return os.environ.get("NUMBA_BOUNDSCHECK") == "1"


@cache
def _digest(source: Path) -> str:
    return hashlib.sha256(source.read_bytes()).hexdigest()


@cache
def _numba() -> Any:
    """Numba takes a second to start, so nothing imports it before the first compiled call."""
    with _importing_numba:
        import numba
        from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        def on_start(self, compilation: Any) -> None:
            if compilation.data["dispatcher"].py_func.__module__.startswith("workings."):
                _announce_compiling()

        def on_end(self, compilation: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
    return numba


@cache
def _announce_compiling() -> None:
    notice = "Compiling for this machine. It can take a minute, and the result is kept for later runs."
    log.warning(notice, extra={"routine": True})
