"""Sets of tableau slots as the bits of an int64, for compiled code."""

from typing import Any

from numba import types
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numba.extending import intrinsic

from kabal.core.jit import kernel


def _count_bits(_context: Any, bits: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


count_bits: Any = intrinsic(_count_bits)
"""The number of set bits, in one instruction."""


@kernel
def highest_bit(bits: int) -> int:
    """The index of the highest set bit, or -1 if there is none."""
    return 63 - leading_zeros(bits)


@kernel
def lowest_bit(bits: int) -> int:
    """The index of the lowest set bit, or 64 if there is none."""
    return trailing_zeros(bits)
