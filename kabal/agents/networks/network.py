"""`rank-graph`, the built-in network: from an afterstate's features to two logits.

It is a relational graph network. One small layer reads each rank's row of features. In each
further layer, a rank gets a message along each of its relations. A short stack then turns the sum
over the ranks into the critic's value logit and the actor's logit.

This is the compiled form, for play and for rollouts. It spares the import of torch, takes half the
time, and gives the same bits whatever the batch, which a BLAS does not promise. `rank_graph.py` has
the twin that is trained.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kabal.agents.afterstates.features import RELATIONS, Encoder, encode, feature_shape
from kabal.core.jit import compiled, kernel
from kabal.core.vectors import CELLS, Vector, add_product, larger, load, store, zeros
from kabal.games.engine.observation import Observations
from kabal.games.rules import Rules

Floats = NDArray[np.float32]
Weights = dict[str, Any]
Layers = dict[str, tuple[int, int]]
"""Each dense layer's inputs and outputs, by name."""

GRAPH = "rank-graph"
SUM_SCALE = 0.15
"""Brings a sum over the ranks back to about the size of one."""
SUMMARY, _MESSAGE = 32, 16
_TILE = 2 * CELLS  # outputs that are summed together; every layer is padded to a multiple of it
_BLOCK = 4  # positions at a time, so that their features and units stay in the fastest cache


def graph_layers(rank_features: int, table_features: int, width: int, depth: int) -> Layers:
    layers = {"rank": (rank_features, width)}
    for index in range(depth):
        layers[f"send{index}"] = width, _MESSAGE
        layers[f"receive{index}"] = RELATIONS * _MESSAGE, width
        layers[f"own{index}"] = width, width
    return layers | head_layers(table_features, width)


def head_layers(table_features: int, width: int) -> Layers:
    return {
        "table": (width + table_features, 2 * width),
        "summary": (2 * width, SUMMARY),
        "critic": (SUMMARY, 1),
        "actor": (SUMMARY, 1),
    }


class CompiledGraph:
    """Each layer is a matrix, with its bias as a last row. The inner ones are stacked by depth."""

    def __init__(self, weights: Weights) -> None:
        def layer(*names: str) -> Floats:
            joined = np.hstack(
                [np.vstack([weights[f"{n}.weight"], weights[f"{n}.bias"]]) for n in names]
            )
            padded = np.pad(joined, [(0, 0), (0, -joined.shape[1] % _TILE)])
            return np.ascontiguousarray(padded, np.float32)

        depth = sum(name.startswith("own") for name in weights) // 2
        send, receive, own = (
            np.stack([layer(f"{name}{index}") for index in range(depth)])
            for name in ("send", "receive", "own")
        )
        own[:, -1] += receive[:, -1]  # the two are added, so one bias does for both
        last = layer("table"), layer("summary"), layer("critic", "actor")
        self._layers = layer("rank"), send, receive, own, *last

    def __call__(self, rules: Rules, cells: Observations) -> Floats:
        """The two heads' outputs for afterstates that are known to be sound: shape (n, 2)."""
        shape = feature_shape(rules.layout.family)
        return _forward(*Encoder.of(rules), cells, *shape, *self._layers)[:, :2]


@compiled
def _forward(
    packed: NDArray,
    cones: NDArray,
    position: NDArray,
    scratch: NDArray,
    cells: Observations,
    rows: int,
    rank_features: int,
    table_features: int,
    rank: Floats,
    send: Floats,
    receive: Floats,
    own: Floats,
    whole: Floats,
    summary: Floats,
    heads: Floats,
) -> Floats:
    count, width = len(cells), own.shape[1] - 1
    ranks = np.empty((_BLOCK, rows, rank_features), np.float32)
    table = np.empty((_BLOCK, table_features), np.float32)
    relations = np.empty((_BLOCK, rows, RELATIONS, rows), np.float32)
    flat_ranks, edges = ranks.reshape(-1, rank_features), relations.reshape(_BLOCK, -1, rows)
    all_units = np.empty((_BLOCK * rows, rank.shape[1]), np.float32)
    update = np.empty_like(all_units)
    sent = np.empty((_BLOCK * rows, _MESSAGE), np.float32)
    messages = np.empty((_BLOCK, rows * RELATIONS, _MESSAGE), np.float32)
    received, nothing = messages.reshape(_BLOCK * rows, -1), np.zeros((1, _MESSAGE), np.float32)
    pooled = np.zeros((count, width + table.shape[1]), np.float32)
    for first in range(0, count, _BLOCK):
        block = min(_BLOCK, count - first)
        units = all_units[: block * rows]
        encode(packed, cones, position, scratch, cells[first:][:block], ranks, table, relations)
        _dense(flat_ranks, rank[:-1], rank[-1:], units, True)
        for layer in range(len(own)):
            _dense(units, send[layer, :-1], send[layer, -1:], sent[: len(units)], False)
            for index in range(block):
                theirs = sent[index * rows : (index + 1) * rows]
                _dense(edges[index], theirs, nothing, messages[index], False)
            _dense(units, own[layer, :-1], own[layer, -1:], update[: len(units)], False)
            _dense(received, receive[layer, :-1], update, update[: len(units)], True)
            _add(units.reshape(-1), update.reshape(-1), 1)
        for index in range(block):
            for row in range(index * rows, (index + 1) * rows):
                _add(pooled[first + index, :width], units[row], SUM_SCALE)
            _add(pooled[first + index, width:], table[index], 1)
    return _layer(_layer(_layer(pooled, whole, True), summary, True), heads, False)


@compiled
def _layer(inputs: Floats, layer: Floats, relu: bool) -> Floats:
    outputs = np.empty((len(inputs), layer.shape[1]), np.float32)
    _dense(inputs, layer[:-1], layer[-1:], outputs, relu)
    return outputs


@kernel(forceinline=True)
def _add(total: Floats, more: Floats, scale: float) -> None:
    for index in range(len(total)):
        total[index] += np.float32(scale) * more[index]


@kernel
def _dense(inputs: Floats, weights: Floats, start: Floats, outputs: Floats, relu: bool) -> None:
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
