"""Eight single-precision numbers that compiled code handles as one value.

Numba only vectorises simple loops. The fair-play search hops from one live block of stocks to the
next, and a network's layer must keep its sums in registers. These few operations are plain LLVM
vector instructions, so they work on any processor, in one step where it has registers that wide.
Each rounds in the same way everywhere, so that an agent plays the same games on any machine.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

CELLS = 8
VECTOR_BYTES = 4 * CELLS

Vector = Any
Vectors = NDArray[np.float32]
"""A C-ordered array with a vector in each row."""

_FLOATS = ir.VectorType(ir.FloatType(), CELLS)
_INDICES = ir.VectorType(ir.IntType(32), CELLS)
_DOUBLES = ir.VectorType(ir.DoubleType(), CELLS)
_BITS = ir.VectorType(ir.IntType(64), CELLS)
_ZERO = ir.Constant(_FLOATS, None)


class _Vector(types.Type):
    def __init__(self) -> None:
        super().__init__(name="kabal_vector")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


_VECTOR = _Vector()


def new_vectors(count: int) -> Vectors:
    """Zeros, aligned so that no vector straddles two cache lines."""
    raw = np.zeros((count + 1) * CELLS, np.float32)
    skip = -raw.ctypes.data % VECTOR_BYTES // raw.itemsize
    return raw[skip : skip + count * CELLS].reshape(count, CELLS)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(builder.bitcast(array.data, _FLOATS.as_pointer()), [arguments[1]])


@intrinsic
def load(_typing: Any, vectors: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _VECTOR(vectors, types.int64), generate


@intrinsic
def store(_typing: Any, vectors: Any, row: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.void(vectors, types.int64, _VECTOR), generate


@intrinsic
def stream(_typing: Any, vectors: Any, row: Any, vector: Any) -> Any:
    """`store`, past the cache, into an array whose vectors are aligned."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        stored = builder.store(arguments[2], address, align=VECTOR_BYTES)
        stored.set_metadata("nontemporal", builder.module.add_metadata([ir.IntType(32)(1)]))
        return context.get_dummy_value()

    return types.void(vectors, types.int64, _VECTOR), generate


@intrinsic
def zeros(_typing: Any) -> Any:
    return _VECTOR(), lambda *_: _ZERO


@intrinsic
def add(_typing: Any, left: Any, right: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.fadd(*arguments)

    return _VECTOR(_VECTOR, _VECTOR), generate


@intrinsic
def multiply(_typing: Any, left: Any, right: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.fmul(*arguments)

    return _VECTOR(_VECTOR, _VECTOR), generate


@intrinsic
def add_product(_typing: Any, total: Any, number: Any, vector: Any) -> Any:
    """`total + number * vector`, rounded once."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        total, number, vector = arguments
        terms = _spread(builder, number), vector, total
        triple, _, features = context.codegen().magic_tuple()
        if triple.startswith("x86") and "+fma" not in features.split(","):
            return _fused_in_doubles(builder, *terms)
        kind = ir.FunctionType(_FLOATS, [_FLOATS] * 3)
        return builder.call(get_or_insert_function(builder.module, kind, "llvm.fma.v8f32"), terms)

    return _VECTOR(_VECTOR, types.float32, _VECTOR), generate


def _fused_in_doubles(builder: Any, *terms: Any) -> Any:
    """For a processor without the instruction, where LLVM would call C's slow `fmaf` for each cell.

    The product is exact. Rounding an inexact sum to an odd double makes rounding it again harmless.
    """
    left, right, addend = (builder.fpext(term, _DOUBLES) for term in terms)
    product = builder.fmul(left, right)
    near = builder.fadd(product, addend)
    share = builder.fsub(near, product)  # Knuth's TwoSum
    lost = builder.fsub(product, builder.fsub(near, share)), builder.fsub(addend, share)
    side = builder.fmul(builder.fadd(*lost), near)  # negative if `near` is too far from zero
    too_far, inexact = (
        builder.zext(builder.fcmp_ordered(test, side, _DOUBLES(None)), _BITS)
        for test in ("<", "!=")
    )
    odd = builder.or_(builder.sub(builder.bitcast(near, _BITS), too_far), inexact)
    return builder.fptrunc(builder.bitcast(odd, _DOUBLES), _FLOATS)


def _spread(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_ZERO, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, _ZERO, _INDICES(None))


@intrinsic
def sum_cells(_typing: Any, vector: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for bit in (4, 2, 1):
            others = _INDICES([cell ^ bit for cell in range(CELLS)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, _ZERO, others))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float32(_VECTOR), generate


@intrinsic
def where_above(_typing: Any, tested: Any, limit: Any, vector: Any) -> Any:
    """`vector` in the cells where `tested > limit`. Elsewhere zero."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        tested, limit, vector = arguments
        above = builder.fcmp_ordered(">", tested, _spread(builder, limit))
        return builder.select(above, vector, _ZERO)

    return _VECTOR(_VECTOR, types.float32, _VECTOR), generate


@intrinsic
def larger(_typing: Any, left: Any, right: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return _VECTOR(_VECTOR, _VECTOR), generate


@intrinsic(prefer_literal=True)
def without(_typing: Any, vector: Any, bit: Any) -> Any:
    """In each cell whose index has the constant `bit`, the cell without it. Elsewhere zero."""
    if not isinstance(bit, types.IntegerLiteral):
        return None
    sources = [c ^ bit.literal_value if c & bit.literal_value else CELLS for c in range(CELLS)]

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.shuffle_vector(arguments[0], _ZERO, ir.Constant(_INDICES, sources))

    return _VECTOR(_VECTOR, bit), generate
