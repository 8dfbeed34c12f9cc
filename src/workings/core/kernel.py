"""The one decorator for hot loops: compiled on first call, cached on disk, and free of the GIL.

A kernel fills arrays that its caller gives it. It cannot allocate, which spares it all reference counting. It takes
arrays, numbers, None and tuples of those, and returns numbers or None.
"""

import hashlib
import inspect
import os
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, cached_property, partial, update_wrapper
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

from workings.core.cache import read_cached, write_cached
from workings.core.progress import compilation_watchers, log

if TYPE_CHECKING:
    from workings.core.compiler.loading import MachineCode, ObjectFile
    from workings.core.compiler.translation import Translator

P = ParamSpec("P")
R = TypeVar("R")

is_uncompiled = ContextVar("uncompiled", default=False)
_preparing = threading.RLock()
if sys.platform != "win32":  # a child that was forked during a compilation would wait for it forever
    os.register_at_fork(
        before=_preparing.acquire, after_in_parent=_preparing.release, after_in_child=_preparing.release
    )


@contextmanager
def uncompiled(is_wanted: bool = True) -> Iterator[None]:
    """Kernels that this block calls run in Python, with the same results. It is for textbook-sized input."""
    token = is_uncompiled.set(is_wanted)
    try:
        yield
    finally:
        is_uncompiled.reset(token)


class Kernel(Generic[P, R]):
    def __init__(self, function: Callable[P, R]) -> None:
        update_wrapper(self, function)
        self._function: Any = function
        self._machine_code: dict[str, MachineCode] = {}
        self._compiled = _Dispatcher(self, fixed=None)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if is_uncompiled.get():
            return _interpreter().interpret(self._interpreted, *args, **kwargs)
        if kwargs:
            return self._compiled.__call__(*self._parameters.bind(*args, **kwargs).args)
        return self._compiled.__call__(*args)

    def bind(self, *fixed: Any) -> Callable[..., R]:
        """Fix the first arguments, for a kernel that is called once for each text or word.

        A call then costs what one of a C function does. It keeps the GIL, so threads can share fixed scratch arrays.
        A `str` or `bytes` among the other arguments reaches the kernel as a read-only array of UTF-8, without padding.
        """
        from workings.core.compiler.arguments import snapshot, with_large_ints_unsigned

        return _Dispatcher(self, snapshot(with_large_ints_unsigned(fixed)))

    @cached_property
    def plain(self) -> Callable[P, R]:
        """The same function uncompiled, and so are those that it calls. It also runs on arrays of Fractions."""
        return self._linked(lambda callee: callee.plain)

    def for_dtype(self, dtype: Any) -> Callable[P, R]:
        """The form that runs on arrays of this type: `plain` for Python objects, such as Fractions."""
        return self.plain if dtype.hasobject else self

    @cached_property
    def _interpreted(self) -> Any:
        callees = {name: value._interpreted for name, value in self._globals().items() if isinstance(value, Kernel)}
        return _interpreter().interpreted(self._function, callees)

    @cached_property
    def _parameters(self) -> inspect.Signature:
        return inspect.signature(self._function)

    def _code_for(self, fixed: tuple[Any, ...] | None, passed: tuple[Any, ...]) -> "MachineCode":
        from workings.core.compiler.arguments import describe
        from workings.core.compiler.loading import MachineCode, ObjectFile

        signature = f"{describe(fixed)} {describe(passed)}"
        if signature not in self._machine_code:
            name = self._name_in_cache(signature)
            if (content := read_cached(name)) is None:
                content = self._compile(fixed, passed).to_bytes()
                write_cached(name, content)
            self._machine_code[signature] = MachineCode(self._function.__name__, ObjectFile.from_bytes(content))
        return self._machine_code[signature]

    def _compile(self, fixed: tuple[Any, ...] | None, passed: tuple[Any, ...]) -> "ObjectFile":
        self._parameters.bind(*(fixed or ()), *passed)  # a wrong number of arguments gets Python's own error
        if self._function.__module__.startswith("workings."):
            _announce_compiling()
        with ExitStack() as watching:
            for watcher in compilation_watchers:
                watching.enter_context(watcher(self._function.__name__))
            from workings.core.compiler.assembly import assemble

            return assemble(self._translator, fixed, passed)

    @cached_property
    def _translator(self) -> "Translator":
        from workings.core.compiler.translation import Translator

        return Translator(self._linked(lambda callee: callee._translator), checks_bounds=_checks_bounds())

    def _globals(self) -> dict[str, Any]:
        scope = self._function.__globals__
        return {name: scope[name] for name in self._function.__code__.co_names if name in scope}

    def _linked(self, form: Callable[["Kernel[..., Any]"], Any]) -> Any:
        """A copy of the function that sees each kernel that it calls in the given form."""
        callees = {name: form(value) for name, value in self._globals().items() if isinstance(value, Kernel)}
        linked = FunctionType(self._function.__code__, self._function.__globals__ | callees)
        linked.__qualname__ = self._function.__qualname__
        return linked

    def _name_in_cache(self, signature: str) -> str:
        identity = self._function.__module__, self._function.__qualname__, self._function.__code__.co_firstlineno
        recipe = ascii((identity, signature, sorted(self._ingredients), _toolchain()))
        return f"kernels/{self._function.__name__}-{hashlib.sha256(recipe.encode()).hexdigest()[:24]}.o"

    @cached_property
    def _ingredients(self) -> frozenset[str]:
        """The sources and constants that the machine code is made from, those of the kernels that it calls too."""
        code = self._function.__code__  # the file may have been upgraded since this was imported
        ingredients = {
            _digest(Path(inspect.getfile(self._function))),
            ascii((code.co_name, code.co_code, code.co_consts, code.co_names)),
        }
        for name, value in self._globals().items():
            if isinstance(value, Kernel):
                ingredients |= value._ingredients
            elif isinstance(value, int | float | tuple):
                ingredients.add(f"{name}={value}")
            elif hasattr(value, "tobytes") and not isinstance(value, type):  # one of NumPy's numbers, or a table
                ingredients.add(f"{name}={value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}")
            elif isinstance(value, type) and issubclass(value, tuple):
                ingredients.add(f"{name}={getattr(value, '_fields', ())}")
        return frozenset(ingredients)


class Primitive(Kernel[P, R]):
    """A machine operation. Its Python body says what it does; `lowering` has the instructions that do it."""

    @cached_property
    def _translator(self) -> Any:
        return getattr(import_module("workings.core.compiler.lowering"), self._function.__name__)

    @cached_property
    def _interpreted(self) -> Any:
        return _interpreter().interpreted_primitive(self.plain)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.plain(*args, **kwargs)


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    return Kernel(function)


def primitive(function: Callable[P, R]) -> Primitive[P, R]:
    return Primitive(function)


class _Dispatcher:
    """A chain of compiled functions. Each takes arguments of one type, and hands any others down the chain.

    `__call__` is a slot, so a call goes straight to the first of them, with no Python between.
    """

    __slots__ = ("__call__", "__weakref__", "_fixed", "_kernel")

    def __init__(self, kernel: Kernel[..., Any], fixed: tuple[Any, ...] | None) -> None:
        self._kernel, self._fixed = kernel, fixed
        # A circle of references would keep a dropped model's arrays, and its file, until the next collection.
        weak_self: Any = weakref.proxy(self)
        self.__call__: Callable[..., Any] = partial(_Dispatcher._extend, weak_self)

    def _extend(self, *passed: Any) -> Any:
        """The end of the chain: put a function for these arguments in front, and call it."""
        from workings.core.compiler.arguments import expectations, with_large_ints_unsigned, with_text_as_array

        if is_uncompiled.get():
            return self._kernel(*(self._fixed or ()), *map(with_text_as_array, passed))
        readable = with_large_ints_unsigned(passed)
        if list(expectations(readable)) != list(expectations(passed)):
            return self.__call__(*readable)
        with _preparing:
            code = self._kernel._code_for(self._fixed, passed)
            self.__call__ = function = code.function(self._fixed or (), like=passed, otherwise=self.__call__)
        return function(*passed)


def _interpreter() -> Any:
    return import_module("workings.core.interpreter")  # it needs NumPy


def _checks_bounds() -> bool:
    return os.environ.get("NUMBA_BOUNDSCHECK") == "1"


@cache
def _toolchain() -> tuple[Any, ...]:
    """All but a kernel's own sources that its machine code depends on. Each release of Numba has its own llvmlite."""
    import llvmlite

    from workings.core.compiler.loading import processor

    compiler = sorted(map(_digest, Path(__file__).with_name("compiler").glob("*.py")))
    return compiler, sys.implementation.cache_tag, sys.version, llvmlite.__version__, processor(), _checks_bounds()


@cache
def _digest(source: Path) -> str:
    return hashlib.sha256(source.read_bytes()).hexdigest()


@cache
def _announce_compiling() -> None:
    notice = "Compiling for this machine. It can take half a minute, and the result is kept for later runs."
    log.warning(notice, extra={"routine": True})
