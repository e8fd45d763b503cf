"""Eight numbers that kernels treat as one, so that eight fits share each pass over the matrix.

numba does not vectorise indirect loads by itself. `Lanes` is an LLVM vector, which becomes
whatever SIMD registers the processor has. In kernels it takes arithmetic, comparisons (which give
a `Mask`), `abs` and the functions below; a plain number stands for the same value in every lane.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model
from numpy.typing import DTypeLike

from textlasso.support.arrays import Floats

LANES = 8
Lanes: TypeAlias = Any
Mask: TypeAlias = Any


def lane_empty(*shape: int, dtype: DTypeLike) -> Floats:
    """An array with a last axis of lanes, placed so that no set of them straddles a cache line."""
    memory = np.empty(math.prod(shape) * LANES * np.dtype(dtype).itemsize + 64, np.uint8)
    return np.ndarray((*shape, LANES), dtype, memory, -memory.ctypes.data % 64)


def lane_zeros(*shape: int, dtype: DTypeLike) -> Floats:
    array = lane_empty(*shape, dtype=dtype)
    array.fill(0)
    return array


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, LANES))


_MASK = _Vector(types.boolean)


def _declare(function: Any, result_of: Callable[..., Any], emit: Any, *patterns: Any) -> Any:
    """Teach numba `function`: the type of its result (None if it does not apply) and its code."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Any, _: Any) -> Any:
            result = result_of(*arguments)
            return None if result is None else result(*arguments)

    infer_global(function, types.Function(Template))
    for pattern in patterns:
        lower_builtin(function, *pattern)(emit)
    return function


def _placeholder(name: str) -> Any:
    def function(*arguments: Any) -> Any:
        raise TypeError(f"{name} works only inside kernels")

    function.__name__ = function.__qualname__ = name
    return function


def _widest(*arguments: Any) -> Any:
    """The vector type among the arguments, numbers before masks."""
    vectors = [argument for argument in arguments if isinstance(argument, _Vector)]
    return max(vectors, key=lambda vector: vector != _MASK, default=None)


def _spread(context: Any, builder: Any, value: Any, given: Any, wanted: _Vector) -> Any:
    if isinstance(given, _Vector):
        return value
    blank = context.get_value_type(wanted)(ir.Undefined)
    scalar = context.cast(builder, value, given, wanted.dtype)
    first = builder.insert_element(blank, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), LANES)(None))


def _lanewise(function: Any, arity: int, build: Any, result: Any = None) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wanted = _widest(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        return build(builder, *(_spread(context, builder, *pair, wanted) for pair in pairs))

    def result_of(*arguments: Any) -> Any:
        widest = _widest(*arguments)
        return widest and (result or widest)

    patterns = [(_Vector, *[types.Any] * (arity - 1)), (types.Number, _Vector)]
    return _declare(function, result_of, emit, *patterns[: 1 + (arity == 2)])


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    array = context.make_array(kinds[0])(context, builder, values[0])
    shape = cgutils.unpack_tuple(builder, array.shape)
    offset = context.get_constant(types.intp, 0)
    for length, value, kind in zip(shape[:-1], values[1:], kinds[1:], strict=True):
        index = context.cast(builder, value, kind, types.intp)
        offset = builder.add(builder.mul(offset, length), index)
    vector = context.get_value_type(_Vector(kinds[0].dtype))
    return builder.gep(builder.bitcast(array.data, vector.as_pointer()), [offset])


def _emit_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, signature.args, values), align=4)


def _emit_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kinds = signature.args
    lanes = _spread(context, builder, values[-1], kinds[-1], _Vector(kinds[0].dtype))
    builder.store(lanes, _address(context, builder, kinds[:-1], values[:-1]), align=4)
    return context.get_dummy_value()


def _emit_full(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _spread(context, builder, values[1], signature.args[1], signature.return_type)


def _lanes_of(array: Any, *_: Any) -> Any:
    return _Vector(array.dtype) if array.layout == "C" else None


def _call(builder: Any, name: str, lanes: Any) -> Any:
    name = f"llvm.{name}.v{LANES}{lanes.type.element.intrinsic_name}"
    kind = ir.FunctionType(lanes.type, [lanes.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [lanes])


def _fused(instruction: str) -> Any:
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"])


def _compared(sign: str) -> Any:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


def _chosen(sign: str) -> Any:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


def _any(builder: Any, mask: Any) -> Any:
    bits = builder.bitcast(mask, ir.IntType(LANES))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


_add, _subtract, _multiply = _fused("fadd"), _fused("fsub"), _fused("fmul")


def _polynomial(builder: Any, x: Any, coefficients: list[float]) -> Any:
    total = x.type(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total = _add(builder, _multiply(builder, total, x), x.type(coefficient))
    return total


def _float_format(lanes: Any) -> tuple[Any, int, int, int]:
    """Integers of the same width, mantissa bits, exponent bias, and terms that a series needs."""
    if isinstance(lanes.type.element, ir.FloatType):
        return ir.VectorType(ir.IntType(32), LANES), 23, 127, 7
    return ir.VectorType(ir.IntType(64), LANES), 52, 1023, 13


def _exp(builder: Any, x: Any) -> Any:
    """2**k * exp(x - k log 2) for x <= 0. The floor keeps products clear of slow subnormals."""
    integers, mantissa, bias, terms = _float_format(x)
    x = _chosen(">")(builder, x, x.type(-40.0))
    k = _call(builder, "rint", _multiply(builder, x, x.type(1 / math.log(2))))
    rest = _subtract(builder, x, _multiply(builder, k, x.type(math.log(2))))
    # Adding 2**mantissa leaves the biased exponent in the low bits.
    low_bits = builder.bitcast(builder.fadd(k, x.type(2.0**mantissa + bias)), integers)
    power = builder.bitcast(builder.shl(low_bits, integers(mantissa)), x.type)
    series = _polynomial(builder, rest, [1 / math.factorial(i) for i in range(terms)])
    return builder.fmul(series, power)


def _log(builder: Any, x: Any) -> Any:
    """k log 2 + 2 atanh((m - 1) / (m + 1)), where x = 2**k * m >= 1 and m is near 1."""
    integers, mantissa, _, terms = _float_format(x)
    bits = builder.bitcast(x, integers)
    above = builder.sub(bits, builder.bitcast(x.type(math.sqrt(0.5)), integers))
    k = builder.lshr(above, integers(mantissa))
    m = builder.bitcast(builder.sub(bits, builder.shl(k, integers(mantissa))), x.type)
    z = builder.fdiv(builder.fsub(m, x.type(1.0)), builder.fadd(m, x.type(1.0)))
    series = _polynomial(builder, builder.fmul(z, z), [2 / i for i in range(1, 2 * terms - 3, 2)])
    whole = _multiply(builder, builder.sitofp(k, x.type), x.type(math.log(2)))
    return _add(builder, _multiply(builder, series, z), whole)


for _operator, _build in [
    (operator.add, _add),
    (operator.iadd, _add),
    (operator.sub, _subtract),
    (operator.isub, _subtract),
    (operator.mul, _multiply),
    (operator.truediv, ir.IRBuilder.fdiv),
    (operator.and_, ir.IRBuilder.and_),
    (operator.or_, ir.IRBuilder.or_),
]:
    _lanewise(_operator, 2, _build)
for _operator, _sign in [
    (operator.lt, "<"),
    (operator.le, "<="),
    (operator.gt, ">"),
    (operator.eq, "=="),
]:
    _lanewise(_operator, 2, _compared(_sign), _MASK)
_lanewise(operator.neg, 1, ir.IRBuilder.fneg)
_lanewise(operator.invert, 1, ir.IRBuilder.not_)
_lanewise(abs, 1, lambda builder, x: _call(builder, "fabs", x))

_INDEXED = (types.Array, types.VarArg(types.Any))
# load(array, *index) and store(array, *index, lanes) index every axis but the last, unchecked.
load = _declare(_placeholder("load"), _lanes_of, _emit_load, _INDEXED)
store = _declare(_placeholder("store"), lambda *_: types.none, _emit_store, _INDEXED)
full_like = _declare(_placeholder("full_like"), _lanes_of, _emit_full, _INDEXED)
where = _lanewise(_placeholder("where"), 3, ir.IRBuilder.select)
maximum = _lanewise(_placeholder("maximum"), 2, _chosen(">"))
minimum = _lanewise(_placeholder("minimum"), 2, _chosen("<"))
any_lane = _lanewise(_placeholder("any_lane"), 1, _any, types.boolean)
sqrt = _lanewise(_placeholder("sqrt"), 1, lambda builder, x: _call(builder, "sqrt", x))
exp = _lanewise(_placeholder("exp"), 1, _exp)
log = _lanewise(_placeholder("log"), 1, _log)
