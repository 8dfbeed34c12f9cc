"""The function that Python calls: it checks and unpacks the arguments, runs the kernel, and packs the result.

It is a built-in function of the fast calling convention. Machine code that is cached can hold no address, so the
objects that it needs are in the tuple that is its `self`; `loading.Context` lists them.
"""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from llvmlite import ir
from numba import typeof, types
from numba.core import cgutils
from numba.core.registry import cpu_target

from workings.core.compiler.arguments import with_text_as_array
from workings.core.compiler.loading import ENTRY_NAME, Context

_BYTE, _INT32, _INT64, _DOUBLE = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.DoubleType()
_POINTER = _BYTE.as_pointer()

# Offsets in bytes. An object's header ends with its class. The rest is NumPy's `PyArrayObject`, which is in its ABI.
_HEADER = object.__basicsize__
_CLASS, _TUPLE_SIZE, _TUPLE_ITEMS = _HEADER - 8, _HEADER, tuple.__basicsize__
_DATA, _NDIM, _SHAPE, _STRIDES, _BASE, _DTYPE, _FLAGS = range(_HEADER, _HEADER + 7 * 8, 8)
_C_CONTIGUOUS, _F_CONTIGUOUS, _WRITEABLE = 0x1, 0x2, 0x400
_PY_EQ = 2


def numba_types(arguments: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(typeof(with_text_as_array("" if isinstance(value, str) else value)) for value in arguments)


def entry_module(translation: Any, fixed: Sequence[Any] | None, passed: Sequence[Any]) -> Any:
    """The entry for arguments like these. That of a kernel with `fixed` arguments is brief, and keeps the GIL."""
    entry = _Entry(translation.library.create_ir_module(ENTRY_NAME))
    objects = entry.passed_objects(len(passed))
    for value, example in zip(objects, passed, strict=True):
        entry.check(value, example)
    objects = entry.fixed_objects(len(fixed or ())) + objects
    values = [entry.unpack(*pair) for pair in zip(objects, [*(fixed or ()), *passed], strict=True)]
    result = entry.run(translation, values, keeps_gil=fixed is not None)
    entry.builder.ret(entry.pack(result, translation.signature.return_type))
    return entry.builder.module


class _Entry:
    def __init__(self, module: Any) -> None:
        function = ir.Function(module, ir.FunctionType(_POINTER, [_POINTER, _POINTER, _INT64]), ENTRY_NAME)
        self._context, self._arguments, self._argument_count = function.args
        self._target = cpu_target.target_context
        self._expectations = count(len(Context._fields))
        self.builder = ir.IRBuilder(function.append_basic_block("start"))
        self._mismatch = function.append_basic_block("mismatch")
        with self.builder.goto_block(self._mismatch):
            self._pass_the_call_on()

    def passed_objects(self, expected: int) -> list[Any]:
        self._require_equal(self._argument_count, _INT64(expected))
        return [self._read(self._arguments, 8 * index) for index in range(expected)]

    def fixed_objects(self, expected: int) -> list[Any]:
        return [self._item(self._from_context("fixed"), index) for index in range(expected)]

    def check(self, value: Any, example: Any) -> None:
        """Leave the call to `otherwise` unless the value is like the example. It follows `expectations`."""
        self._require_equal(self._read(value, _CLASS), self._next_expectation())
        if isinstance(example, np.ndarray):
            self._check_array(value, typeof(example))
        elif isinstance(example, tuple):
            self._require_equal(self._read(value, _TUPLE_SIZE, _INT64), _INT64(len(example)))
            for index, part in enumerate(example):
                self.check(self._item(value, index), part)

    def _check_array(self, array: Any, array_type: Any) -> None:
        dtypes = self._read(array, _DTYPE), self._next_expectation()
        self._require_equal(self._python("PyObject_RichCompareBool", _INT32, *dtypes, _INT32(_PY_EQ)), _INT32(1))
        self._require_equal(self._read(array, _NDIM, _INT32), _INT32(array_type.ndim))
        # An array that is contiguous in both orders counts as C's.
        telling = _WRITEABLE | _C_CONTIGUOUS | (0 if array_type.layout == "C" else _F_CONTIGUOUS)
        wanted = {"C": _C_CONTIGUOUS, "F": _F_CONTIGUOUS, "A": 0}[array_type.layout]
        wanted |= _WRITEABLE if array_type.mutable else 0
        self._require_equal(self.builder.and_(self._read(array, _FLAGS, _INT32), _INT32(telling)), _INT32(wanted))

    def unpack(self, value: Any, example: Any) -> Any:
        """The value as Numba's code holds it."""
        if isinstance(example, str | bytes):
            return self._unpack_text(value, example)
        match numba_type := typeof(example):
            case types.Array():
                return self._unpack_array(value, numba_type)
            case types.BaseTuple():
                parts = [self.unpack(self._item(value, index), part) for index, part in enumerate(example)]
                return self._target.make_tuple(self.builder, numba_type, parts)
            case types.Boolean():
                return self.builder.trunc(self._python("PyObject_IsTrue", _INT32, value), cgutils.bool_t)
            case types.Float():
                return self._cast(self._python("PyFloat_AsDouble", _DOUBLE, value), types.float64, numba_type)
            case types.Integer(signed=True):
                overflow = cgutils.alloca_once(self.builder, _INT32)
                number = self._python("PyLong_AsLongLongAndOverflow", _INT64, value, overflow)
                self._require_equal(self.builder.load(overflow), _INT32(0))
                return self._cast(number, types.int64, numba_type)
            case types.Integer():
                number = self._python("PyLong_AsUnsignedLongLongMask", _INT64, value)
                return self._cast(number, types.uint64, numba_type)
        return self._target.get_dummy_value()  # None

    def _unpack_array(self, array: Any, array_type: Any) -> Any:
        shape, strides = (
            [self._read(self._read(array, field), 8 * axis, _INT64) for axis in range(array_type.ndim)]
            for field in (_SHAPE, _STRIDES)
        )
        return self._array(array_type, self._read(array, _DATA), shape, strides)

    def _unpack_text(self, text: Any, example: str | bytes) -> Any:
        size = cgutils.alloca_once(self.builder, _INT64)
        if isinstance(example, str):
            data = self._python("PyUnicode_AsUTF8AndSize", _POINTER, text, size)
            with cgutils.if_unlikely(self.builder, cgutils.is_null(self.builder, data)):
                self.builder.ret(_POINTER(None))  # a lone surrogate, for which Python has raised its error
        else:
            data = self._python("PyBytes_AsString", _POINTER, text)
            self.builder.store(self._python("PyBytes_Size", _INT64, text), size)
        [array_type] = numba_types([example])
        return self._array(array_type, data, [self.builder.load(size)], [_INT64(1)])

    def _array(self, array_type: Any, data: Any, shape: list[Any], strides: list[Any]) -> Any:
        array = self._target.make_array(array_type)(self._target, self.builder)
        item_size = self._target.get_abi_sizeof(self._target.get_data_type(array_type.dtype))
        data = self.builder.bitcast(data, array.data.type)
        self._target.populate_array(array, data=data, shape=shape, strides=strides, itemsize=item_size, meminfo=None)
        return array._getvalue()

    def run(self, translation: Any, values: list[Any], *, keeps_gil: bool) -> Any:
        thread = None if keeps_gil else self._python("PyEval_SaveThread", _POINTER)
        status, result = self._target.call_internal_no_propagate(
            self.builder, translation.fndesc, translation.signature, values
        )
        if thread is not None:
            self._python("PyEval_RestoreThread", ir.VoidType(), thread)
        with cgutils.if_unlikely(self.builder, status.is_error):
            self._raise(self.builder.load(status.excinfoptr))
        return result

    def _raise(self, exception: Any) -> None:
        """Numba gives the address and the size of a pickle that describes the exception."""
        data, size = (self.builder.extract_value(exception, index) for index in (0, 1))
        pickled = self._python("PyBytes_FromStringAndSize", _POINTER, data, self.builder.sext(size, _INT64))
        nothing = self._python("PyObject_CallOneArg", _POINTER, self._from_context("raise_pickled"), pickled)
        self._python("Py_DecRef", ir.VoidType(), pickled)
        self.builder.ret(nothing)

    def pack(self, result: Any, result_type: Any) -> Any:
        """A new reference to the result as a Python object."""
        match result_type:
            case types.NoneType():
                none = self._from_context("none")
                self._python("Py_IncRef", ir.VoidType(), none)
                return none
            case types.Boolean():
                long = ir.IntType(8 * np.dtype("long").itemsize)
                return self._python("PyBool_FromLong", _POINTER, self.builder.zext(result, long))
            case types.Float():
                return self._python("PyFloat_FromDouble", _POINTER, self._cast(result, result_type, types.float64))
            case types.Integer(signed=True):
                return self._python("PyLong_FromLongLong", _POINTER, self._cast(result, result_type, types.int64))
            case types.Integer():
                number = self._cast(result, result_type, types.uint64)
                return self._python("PyLong_FromUnsignedLongLong", _POINTER, number)
            case types.BaseAnonymousTuple():
                return self._pack_tuple(result, result_type)
        raise TypeError(f"a kernel that Python calls cannot return {result_type}")

    def _pack_tuple(self, result: Any, result_type: Any) -> Any:
        packed = self._python("PyTuple_New", _POINTER, _INT64(len(result_type)))
        with cgutils.if_unlikely(self.builder, cgutils.is_null(self.builder, packed)):
            self.builder.ret(packed)
        for index, part_type in enumerate(result_type):
            part = self.pack(self.builder.extract_value(result, index), part_type)
            self._python("PyTuple_SetItem", _INT32, packed, _INT64(index), part)
        return packed

    def _pass_the_call_on(self) -> None:
        no_keywords = _POINTER(None)
        call = self._from_context("otherwise"), self._arguments, self._argument_count, no_keywords
        self.builder.ret(self._python("PyObject_Vectorcall", _POINTER, *call))

    def _require_equal(self, found: Any, wanted: Any) -> None:
        matching = self.builder.append_basic_block("matching")
        self.builder.cbranch(self.builder.icmp_unsigned("==", found, wanted), matching, self._mismatch)
        self.builder.position_at_end(matching)

    def _from_context(self, name: str) -> Any:
        return self._item(self._context, Context._fields.index(name))

    def _next_expectation(self) -> Any:
        return self._item(self._context, next(self._expectations))

    def _item(self, items: Any, index: int) -> Any:
        return self._read(items, _TUPLE_ITEMS + 8 * index)

    def _read(self, address: Any, offset: int, holding: Any = _POINTER) -> Any:
        field = self.builder.gep(address, [_INT64(offset)])
        return self.builder.load(self.builder.bitcast(field, holding.as_pointer()))

    def _cast(self, value: Any, from_type: Any, to_type: Any) -> Any:
        return self._target.cast(self.builder, value, from_type, to_type)

    def _python(self, name: str, result: Any, *arguments: Any) -> Any:
        """Call a function of Python's C API."""
        prototype = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, prototype, name), arguments)
