"""The one decorator for hot loops: compiled on first call, cached on disk, and free of the GIL.

A kernel fills arrays that its caller gives it. It cannot allocate, which spares it all reference counting.
"""

import hashlib
import inspect
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar

from workings.core.cache import cache_folder
from workings.core.progress import log

P = ParamSpec("P")
R = TypeVar("R")

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_numba_settings_lock = threading.RLock()


class Kernel(Generic[P, R]):
    def __init__(self, function: Callable[P, R]) -> None:
        update_wrapper(self, function)
        self._function: Any = function

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._entry(*args, **kwargs)

    @cached_property
    def plain(self) -> Callable[P, R]:
        """The same function uncompiled, and so are those that it calls. It also runs on arrays of Fractions."""
        return self._linked(lambda callee: callee.plain)

    @cached_property
    def _entry(self) -> Any:
        numba = _numba()
        # Numba's cache sees only the kernel's own file, so the folder's name covers all else that it is made of.
        ingredients = [*sorted(set(self._ingredients())), numba.__version__, str(_checks_bounds())]
        folder = cache_folder(f"kernels/{hashlib.sha256(' '.join(ingredients).encode()).hexdigest()[:16]}")
        function = self._linked(lambda callee: callee._inlined)
        with _numba_settings_lock:
            users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
            try:
                entry = numba.njit(function, cache=folder is not None, boundscheck=_checks_bounds(), **_OPTIONS)
            finally:
                numba.config.CACHE_DIR = users_folder
        _load_without_compiler(entry._cache)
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


def _load_without_compiler(cache: Any) -> None:
    """Before it reads its cache, Numba imports all of its compiler and SciPy's BLAS: 45 MB that no kernel needs."""
    load_usually = cache.load_overload

    def load(signature: Any, context: Any) -> Any:
        with suppress(AttributeError, OSError):  # this is private to Numba, and may change
            return cache._load_overload(signature, context)
        return load_usually(signature, context)

    cache.load_overload = load


def _checks_bounds() -> bool:
    return os.environ.get("NUMBA_BOUNDSCHECK") == "1"


@cache
def _digest(source: Path) -> str:
    return hashlib.sha256(source.read_bytes()).hexdigest()


@cache
def _numba() -> Any:
    """Numba takes a second to start, so nothing imports it before the first compiled call."""
    with _numba_settings_lock:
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
    if not cache_folder("kernels"):
        notice = "Compiling, as in every run: the cache cannot be written. Set WORKINGS_CACHE to a folder that can."
    log.warning(notice, extra={"routine": True})
