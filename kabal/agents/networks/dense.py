"""Dense layers in compiled code. They give the same bits whatever the batch, unlike a BLAS."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kabal.core.jit import kernel
from kabal.core.vectors import CELLS, Vector, add_product, larger, load, store, zeros
from kabal.core.vectors import add as vector_sum

Floats = NDArray[np.float32]
Weights = dict[str, Any]
AT_ONCE = 64
"""Afterstates whose features are made together: few enough that they stay in the cache."""
_TILE = 2 * CELLS  # outputs that are summed together


def padded(layer: NDArray) -> Floats:
    """A matrix of inputs by outputs, with its bias as a last row, as `dense` needs it."""
    return np.ascontiguousarray(np.pad(layer, [(0, 0), (0, -layer.shape[1] % _TILE)]), np.float32)


def applied(layers: Sequence[Floats], units: Floats) -> Floats:
    """Layers one after another, with a ReLU between each two."""
    for layer in layers:
        given, units = units, np.empty((len(units), layer.shape[1]), np.float32)
        apply(layer, given, units, layer is not layers[-1])
    return units


@kernel
def apply(layer: Floats, inputs: Floats, outputs: Floats, relu: bool) -> None:
    dense(inputs, layer[:-1], layer[-1:], outputs, relu)


@kernel
def add(total: Floats, more: Floats) -> None:
    for at in range(total.size // CELLS):
        store(total, at, vector_sum(load(total, at), load(more, at)))


@kernel
def add_rows(total: Floats, rows: Floats, scale: float) -> None:
    for row in range(len(rows)):
        for index in range(len(total)):
            total[index] += np.float32(scale) * rows[row, index]


@kernel
def dense(inputs: Floats, weights: Floats, start: Floats, outputs: Floats, relu: bool) -> None:
    """`start + inputs @ weights`, four rows at a time. A `start` of one row serves for all."""
    last, vectors, each = len(outputs) - 1, outputs.shape[1] // CELLS, len(start) > 1
    for a in range(0, len(outputs), 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        for column in range(0, vectors, 2):
            sums_a = _pair(start, each * a * vectors + column)
            sums_b = _pair(start, each * b * vectors + column)
            sums_c = _pair(start, each * c * vectors + column)
            sums_d = _pair(start, each * d * vectors + column)
            for index in range(len(weights)):
                tile = _pair(weights, index * vectors + column)
                sums_a = _grown(sums_a, inputs[a, index], tile)
                sums_b = _grown(sums_b, inputs[b, index], tile)
                sums_c = _grown(sums_c, inputs[c, index], tile)
                sums_d = _grown(sums_d, inputs[d, index], tile)
            _put(outputs, a * vectors + column, sums_a, relu)
            _put(outputs, b * vectors + column, sums_b, relu)
            _put(outputs, c * vectors + column, sums_c, relu)
            _put(outputs, d * vectors + column, sums_d, relu)


Pair = tuple[Vector, Vector]


@kernel(forceinline=True)
def _pair(array: Floats, at: int) -> Pair:
    return load(array, at), load(array, at + 1)


@kernel(forceinline=True)
def _grown(sums: Pair, number: float, tile: Pair) -> Pair:
    return add_product(sums[0], number, tile[0]), add_product(sums[1], number, tile[1])


@kernel(forceinline=True)
def _put(array: Floats, at: int, sums: Pair, relu: bool) -> None:
    store(array, at, larger(sums[0], zeros()) if relu else sums[0])
    store(array, at + 1, larger(sums[1], zeros()) if relu else sums[1])
