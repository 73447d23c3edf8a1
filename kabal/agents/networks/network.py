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
from kabal.agents.networks.dense import add_scaled, applied, dense, padded
from kabal.core.jit import compiled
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
            return padded(joined)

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
        dense(flat_ranks, rank[:-1], rank[-1:], units, True)
        for layer in range(len(own)):
            dense(units, send[layer, :-1], send[layer, -1:], sent[: len(units)], False)
            for index in range(block):
                theirs = sent[index * rows : (index + 1) * rows]
                dense(edges[index], theirs, nothing, messages[index], False)
            dense(units, own[layer, :-1], own[layer, -1:], update[: len(units)], False)
            dense(received, receive[layer, :-1], update, update[: len(units)], True)
            add_scaled(units.reshape(-1), update.reshape(-1), 1)
        for index in range(block):
            for row in range(index * rows, (index + 1) * rows):
                add_scaled(pooled[first + index, :width], units[row], SUM_SCALE)
            add_scaled(pooled[first + index, width:], table[index], 1)
    return applied(applied(applied(pooled, whole, True), summary, True), heads, False)
