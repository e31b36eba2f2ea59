"""Sixteen 32-bit numbers as one value that lives in vector registers.

numba vectorizes simple loops by itself, but cannot hold a block of sums in registers across
them. These few operations let a kernel say so. LLVM maps them to whatever the host has: one
AVX-512 register, two of AVX2 or four of NEON. Lanes hold float32 or uint32.
"""

import operator
from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

intrinsic: Any = extending.intrinsic  # Its type stubs would have callers pass the first argument.

WIDTH = 16
_INDEX = ir.IntType(32)


def padded(count: int) -> int:
    """`count` rounded up to whole lanes."""
    return -(-count // WIDTH) * WIDTH


def aligned(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line. Lanes that straddle two lines cost twice as much."""
    room = np.zeros(prod(shape) + WIDTH, dtype)
    start = -room.ctypes.data // 4 % WIDTH
    return room[start : start + prod(shape)].reshape(shape)


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, WIDTH))


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(Lanes(array_type.dtype))
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def _less(builder: Any, lanes: Lanes, a: Any, b: Any) -> Any:
    compare = builder.fcmp_ordered if lanes.dtype == types.float32 else builder.icmp_unsigned
    return compare("<", a, b)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, WIDTH), order))


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """The lanes that start at a flat `offset` of a C-ordered array."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=4)

    return Lanes(array.dtype)(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """Write lanes at a flat `offset` of a C-ordered array."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=4)

    return types.void(array, types.intp, Lanes(array.dtype)), emit


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """One number in every lane: float32 for a float, uint32 for an integer."""
    dtype = types.float32 if isinstance(number, types.Float) else types.uint32

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        empty = cgutils.get_null_value(context.get_value_type(Lanes(dtype)))
        return _shuffle(builder, builder.insert_element(empty, args[0], _INDEX(0)), [0] * WIDTH)

    return Lanes(dtype)(dtype), emit


@intrinsic
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if a < b else otherwise`."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.select(_less(builder, a, *args[:2]), *args[2:])

    return then(a, a, then, then), emit


@intrinsic
def smallest(_: Any, lanes: Any) -> Any:
    """The least of the lanes."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        least = args[0]
        for half in (8, 4, 2, 1):
            other = _shuffle(builder, least, [lane ^ half for lane in range(WIDTH)])
            least = builder.select(_less(builder, lanes, other, least), other, least)
        return builder.extract_element(least, _INDEX(0))

    return lanes.dtype(lanes), emit


def _exchange(builder: Any, vector: Any, pairing: int) -> Any:
    """A layer of a sorting network: lanes i and i ^ pairing put the lesser in the lower one."""
    other = _shuffle(builder, vector, [lane ^ pairing for lane in range(WIDTH)])
    less = builder.icmp_unsigned("<", other, vector)
    low, high = builder.select(less, other, vector), builder.select(less, vector, other)
    order = [lane + WIDTH * (lane > lane ^ pairing) for lane in range(WIDTH)]
    return builder.shuffle_vector(low, high, ir.Constant(ir.VectorType(_INDEX, WIDTH), order))


@intrinsic
def least_of(_: Any, ordered: Any, others: Any) -> Any:
    """The sixteen least of two sets of integers, in order, as the first is. A bitonic network."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        held, new = args
        for pairing in (1, 3, 1, 7, 2, 1, 15, 4, 2, 1):
            new = _exchange(builder, new, pairing)
        new = _shuffle(builder, new, list(reversed(range(WIDTH))))
        held = builder.select(builder.icmp_unsigned("<", new, held), new, held)
        for pairing in (8, 4, 2, 1):
            held = _exchange(builder, held, pairing)
        return held

    return ordered(ordered, ordered), emit


def _define(symbol: Callable[..., Any], for_integers: str, for_floats: str = "") -> None:
    @type_callable(symbol)
    def infer(_: Any) -> Any:
        return lambda a, b: a if isinstance(a, Lanes) and a == b else None

    @lower_builtin(symbol, Lanes, Lanes)
    def emit(_: Any, builder: Any, signature: Any, args: Any) -> Any:
        if signature.return_type.dtype == types.float32:
            return getattr(builder, for_floats)(*args, flags=("contract",))
        return getattr(builder, for_integers)(*args)


_define(operator.add, "add", "fadd")
_define(operator.sub, "sub", "fsub")
_define(operator.mul, "mul", "fmul")
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.rshift, "lshr")
