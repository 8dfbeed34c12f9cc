"""The LLVM instructions behind each primitive in `machine`. Only a kernel that is being loaded imports this."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, typing
from numba.extending import intrinsic, models, register_model

from workings.core.machine import LANES

_BYTE, _INT32, _INT64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


register_model(_LanesType)(_LanesModel)
_LANES = _LanesType("lanes")


class _Emitter:
    """Numba's code generator, with the few moves that the primitives share."""

    def __init__(self, context: Any, builder: Any, signature: Any) -> None:
        self.context, self.builder, self.signature = context, builder, signature

    def address(self, array: Any, index: Any, holding: Any, span: int = 0) -> Any:
        """Where element `index` of the first argument lies. In a bounds-checked run, `span` elements must fit."""
        struct = self.context.make_array(self.signature.args[0])(self.context, self.builder, array)
        if span and self.context.enable_boundscheck:
            last = self.builder.add(index, _INT64(span - 1))
            for end in (index, last):
                cgutils.do_boundscheck(self.context, self.builder, end, struct.nitems)
        return self.builder.bitcast(self.builder.gep(struct.data, [index]), holding.as_pointer())

    def call(self, name: str, result: Any, *arguments: Any, **flags: Any) -> Any:
        prototype = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, prototype, name)
        return self.builder.call(function, arguments, **flags)

    def splat(self, value: Any, count: int) -> Any:
        blank = ir.VectorType(value.type, count)(ir.Undefined)
        first = self.builder.insert_element(blank, value, _INT32(0))
        return self.builder.shuffle_vector(first, blank, ir.VectorType(_INT32, count)(None))


def _typed(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic of a function that emits instructions. A parameter typed None takes any array."""

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            value = emit(_Emitter(context, builder, signature), *values)
            return context.get_dummy_value() if result is types.void else value

        def signature(*given: Any) -> tuple[Any, Any]:
            return result(*(wanted or found for wanted, found in zip(parameters, given, strict=True))), generate

        # Numba reads the number of arguments from the function itself.
        by_arity = {
            1: lambda _, a: signature(a),
            2: lambda _, a, b: signature(a, b),
            3: lambda _, a, b, c: signature(a, b, c),
            4: lambda _, a, b, c, d: signature(a, b, c, d),
        }
        return intrinsic(by_arity[len(parameters)])

    return decorate


@_typed(types.void, None, types.int64)
def prefetch(code: _Emitter, array: Any, index: Any) -> None:
    for_reading, keep_close, as_data = _INT32(0), _INT32(3), _INT32(1)
    code.call("llvm.prefetch.p0", ir.VoidType(), code.address(array, index, _BYTE), for_reading, keep_close, as_data)


@intrinsic  # type: ignore[untyped-decorator]
def array_at(_: Any, list_type: Any, index_type: Any) -> tuple[Any, Any]:
    places_type, array_type = list_type

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        listed, index = values
        places = context.make_array(places_type)(context, builder, builder.extract_value(listed, 0))
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, index, builder.extract_value(places.shape, 0))
        row = builder.gep(places.data, [builder.mul(index, _INT64(2))])
        address, length = (builder.load(builder.gep(row, [_INT64(column)])) for column in (0, 1))
        array = context.make_array(array_type)(context, builder)
        size = _INT64(context.get_abi_sizeof(context.get_data_type(array_type.dtype)))
        data = builder.inttoptr(address, array.data.type)
        context.populate_array(array, data=data, shape=[length], strides=[size], itemsize=size, meminfo=None)
        return array._getvalue()

    return typing.signature(array_type, list_type, types.int64), generate


@_typed(types.int64, None, types.int64)
def eight_bytes(code: _Emitter, text: Any, at: Any) -> Any:
    return code.builder.load(code.address(text, at, _INT64, span=8), align=1, typ=_INT64)


@_typed(types.int64, None, types.int64, types.uint8, types.uint8)
def bytes_between(code: _Emitter, text: Any, at: Any, low: Any, high: Any) -> Any:
    builder, block_type = code.builder, ir.VectorType(_BYTE, 64)
    block = builder.load(code.address(text, at, block_type, span=64), align=1, typ=block_type)
    above_low, width = builder.sub(block, code.splat(low, 64)), code.splat(builder.sub(high, low), 64)
    return builder.bitcast(builder.icmp_unsigned("<=", above_low, width), _INT64)


@_typed(types.int64, None, types.int64, types.int32)
def places_of(code: _Emitter, numbers: Any, at: Any, wanted: Any) -> Any:
    builder, block_type = code.builder, ir.VectorType(_INT32, LANES)
    block = builder.load(code.address(numbers, at, block_type, span=LANES), align=4, typ=block_type)
    are_equal = builder.icmp_signed("==", block, code.splat(wanted, LANES))
    return builder.zext(builder.bitcast(are_equal, ir.IntType(LANES)), _INT64)


@_typed(types.int64, types.int64)
def trailing_zeros(code: _Emitter, bits: Any) -> Any:
    return code.builder.cttz(bits, cgutils.false_bit)


@_typed(types.int64, types.int64)
def scramble(code: _Emitter, value: Any) -> Any:
    builder, wide = code.builder, ir.IntType(128)
    product = builder.mul(builder.zext(value, wide), wide(0x9E3779B97F4A7C15))
    folded = builder.trunc(builder.xor(builder.lshr(product, wide(64)), product), _INT64)
    return builder.and_(folded, _INT64(2**63 - 1))


@_typed(_LANES, None, types.int64)
def lanes(code: _Emitter, array: Any, at: Any) -> Any:
    return code.builder.load(code.address(array, at, _FLOATS, span=LANES), align=4, typ=_FLOATS)


@_typed(types.void, None, types.int64, _LANES)
def set_lanes(code: _Emitter, array: Any, at: Any, values: Any) -> None:
    code.builder.store(values, code.address(array, at, _FLOATS, span=LANES), align=4)


@_typed(_LANES, types.float32)
def in_all_lanes(code: _Emitter, value: Any) -> Any:
    return code.splat(value, LANES)


@_typed(_LANES, _LANES, _LANES, _LANES)
def multiply_add(code: _Emitter, a: Any, b: Any, c: Any) -> Any:
    return code.call(f"llvm.fmuladd.v{LANES}f32", _FLOATS, a, b, c)


@_typed(types.float32, _LANES)
def sum_lanes(code: _Emitter, values: Any) -> Any:
    zero = ir.FloatType()(-0.0)
    return code.call(f"llvm.vector.reduce.fadd.v{LANES}f32", ir.FloatType(), zero, values, fastmath=("reassoc",))
