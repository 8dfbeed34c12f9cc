"""Running a kernel in Python with the arithmetic of its compiled form, for input too small to repay compiling.

Compiled code widens every integer to 64 bits, wraps around, and divides by zero without complaint. Python's integers
never wrap, and NumPy's stay narrow. So a kernel's numbers are given types of their own here. Arithmetic that mixes
float32 with a float literal stays in single precision, and can differ from the compiled form in the last digit.
"""

import math
import operator
from collections.abc import Callable, Mapping
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

_ALL_BITS = 2**64 - 1
_SIGN_BIT = 2**63
_LEAST = -_SIGN_BIT


class _Integer(int):
    """A value in a 64-bit register. Its binary operators are added below."""

    __slots__ = ()

    def __neg__(self) -> int:
        return _signed(-int(self))

    def __invert__(self) -> int:
        return _unsigned(~int(self)) if type(self) is _Unsigned else _signed(~int(self))


class _Signed(_Integer):
    __slots__ = ()


class _Unsigned(_Integer):
    __slots__ = ()


class _Narrow(_Integer):
    """Read from an array of a small unsigned type. It counts as unsigned only beside an `_Unsigned`."""

    __slots__ = ()


_UNSIGNED_PAIRS = {(_Unsigned, _Unsigned), (_Unsigned, _Narrow), (_Narrow, _Unsigned)}


def _signed(value: Any) -> _Signed:
    return _Signed((int(value) + _SIGN_BIT & _ALL_BITS) - _SIGN_BIT)


def _unsigned(value: Any) -> _Unsigned:
    return _Unsigned(int(value) & _ALL_BITS)


def _arithmetic(operation: Callable[[int, int], int]) -> Callable[[Any, Any], Any]:
    """A result is unsigned only if one operand is, and the other is not signed."""

    def apply(left: Any, right: Any) -> Any:
        try:
            result = operation(left, right)
        except ZeroDivisionError:
            return _Signed(0)
        if result is NotImplemented:
            return NotImplemented
        if (type(left), type(right)) in _UNSIGNED_PAIRS:
            return _Unsigned(result & _ALL_BITS)
        return _Signed(result) if _LEAST <= result < _SIGN_BIT else _signed(result)

    return apply


def _shift(operation: Callable[[int, int], int]) -> Callable[[Any, Any], Any]:
    """A result has the type of what is shifted."""

    def apply(left: Any, right: Any) -> Any:
        result = operation(int(left), int(right) & 63)
        return _unsigned(result) if type(left) is _Unsigned else _signed(result)

    return apply


def _add_operator(name: str, apply: Callable[[Any, Any], Any]) -> None:
    def reflected(right: Any, left: Any) -> Any:
        return apply(left, right) if isinstance(left, int) else NotImplemented

    setattr(_Integer, f"__{name}__", apply)
    setattr(_Integer, f"__r{name}__", reflected)


def _add_operators() -> None:
    for name in ("add", "sub", "mul", "floordiv", "mod", "and", "or", "xor"):
        _add_operator(name, _arithmetic(getattr(int, f"__{name}__")))
    _add_operator("lshift", _shift(operator.lshift))
    _add_operator("rshift", _shift(operator.rshift))
    _add_operator("truediv", lambda left, right: np.true_divide(left, right))


_add_operators()


class _Array(np.ndarray[Any, Any]):
    """Its elements are read as a kernel's numbers, and an integer that is stored in it is cut to fit."""

    def __getitem__(self, index: Any) -> Any:
        element = np.ndarray.__getitem__(self, index)
        from_numpy = _SCALARS.get(type(element))
        return from_numpy(element) if from_numpy else element

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(value, int) and self.dtype.kind in "iu":
            try:
                super().__setitem__(index, int(value))
            except OverflowError:
                super().__setitem__(index, np.int64(_signed(value)).astype(self.dtype))
        else:
            super().__setitem__(index, value)


def _type_for(dtype: np.dtype[Any]) -> type:
    if dtype.kind == "i":
        return _Signed
    return _Unsigned if dtype.itemsize == 8 else _Narrow


_INTEGER_TYPES = {np.dtype(code).type: _type_for(np.dtype(code)) for code in np.typecodes["AllInteger"]}
_SCALARS: dict[type, Callable[[Any], Any]] = {**_INTEGER_TYPES, np.bool_: bool, float: np.float64}
_SCALARS[int] = lambda value: _Signed(value) if value < _SIGN_BIT else _Unsigned(value)


def _each(convert: Callable[[Any], Any], values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple.__new__(type(values), map(convert, values))


def _for_kernel(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.view(_Array)
    if isinstance(value, tuple):
        return _each(_for_kernel, value)
    convert = _SCALARS.get(type(value))
    return convert(value) if convert else value


def _for_python(value: Any) -> Any:
    if isinstance(value, _Integer):
        return int(value)
    if isinstance(value, np.ndarray):
        return value.view(np.ndarray)
    if isinstance(value, tuple):
        return _each(_for_python, value)
    return value


def _as_returned(value: Any) -> Any:
    if isinstance(value, tuple):
        return _each(_as_returned, value)
    return value.item() if isinstance(value, np.generic) else _for_python(value)


def _cast_to(dtype: type) -> Callable[[Any], Any]:
    return lambda value: _for_kernel(np.int64(_signed(value)).astype(dtype))


def _never_raising(name: str) -> Callable[[Any], Any]:
    """A function of `math` that gives an infinity or NaN where it would raise."""

    def function(value: Any) -> Any:
        try:
            result = getattr(math, name)(value)
        except (OverflowError, ValueError):
            result = getattr(np, name)(float(value))
        return np.float32(result) if isinstance(value, np.float32) else np.float64(result)

    return function


class _Module(SimpleNamespace):
    """A module with some of its names replaced."""

    def __getattr__(self, name: str) -> Any:
        return _for_kernel(getattr(self.original, name))


_CASTS = {dtype: _cast_to(dtype) for dtype in _INTEGER_TYPES} | {np.int64: _signed, np.uint64: _unsigned}
_FUNCTIONS = {name: _never_raising(name) for name in ("exp", "log", "log1p", "log2", "log10", "sqrt")}
_STAND_INS = [
    *_CASTS.items(),
    (math, _Module(original=math, **_FUNCTIONS)),
    (np, _Module(original=np, **_FUNCTIONS, **{dtype.__name__: cast for dtype, cast in _CASTS.items()})),
]


def _stand_in(value: Any) -> Any:
    return next((other for original, other in _STAND_INS if original is value), _for_kernel(value))


def interpreted(function: Any, callees: Mapping[str, Callable[..., Any]]) -> Callable[..., Any]:
    """Copy a kernel's function, so that it sees a kernel's numbers in its globals, and calls the given callees."""
    scope = function.__globals__
    used = {name: _stand_in(scope[name]) for name in function.__code__.co_names if name in scope}
    return FunctionType(function.__code__, scope | used | callees)


def interpreted_primitive(function: Callable[..., Any]) -> Callable[..., Any]:
    """A primitive's body is ordinary Python, and gets ordinary values."""
    return lambda *arguments: _for_kernel(function(*map(_for_python, arguments)))


def interpret(function: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    """Call an `interpreted` function with ordinary values, and give what its compiled form would."""
    named = {name: _for_kernel(value) for name, value in named.items()}
    with np.errstate(all="ignore"):
        return _as_returned(function(*map(_for_kernel, arguments), **named))
