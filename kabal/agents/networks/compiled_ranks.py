"""`rank-graph`, the default network: from an afterstate's features to two logits.

It is a relational graph network. One small layer reads each rank's row of features. In each
further layer, a rank gets a message along each of its relations. A short stack then turns the sum
over the ranks into the critic's value logit and the actor's logit.

This is the compiled form, for play and for rollouts. It spares the import of torch, takes half the
time, and gives the same bits whatever the batch, which a BLAS does not promise. `rank_graph.py` has
the twin that is trained.
"""

import numpy as np

from kabal.agents.afterstates.features import RELATIONS, feature_shape, network_inputs
from kabal.agents.networks.dense import (
    AT_ONCE,
    Floats,
    Weights,
    add,
    add_rows,
    applied,
    apply,
    dense,
    padded,
)
from kabal.core.jit import kernel
from kabal.games.engine.observation import Observations
from kabal.games.rules import Rules

Layers = dict[str, tuple[int, int]]
"""Each dense layer's inputs and outputs, by name."""

GRAPH = "rank-graph"
SUM_SCALE = 0.15
"""Brings a sum over the ranks back to about the size of one."""
SUMMARY, _MESSAGE = 32, 16
_BLOCK = 4  # positions at a time, so that their units stay in the fastest cache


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
        self._layers = layer("rank"), send, receive, own
        self._last = layer("table"), layer("summary"), layer("critic", "actor")

    def __call__(self, rules: Rules, cells: Observations) -> Floats:
        """The two heads' outputs for afterstates that are known to be sound: shape (n, 2)."""
        pooled = np.zeros((len(cells), len(self._last[0]) - 1), np.float32)
        rows, room = feature_shape(rules.layout.family)[0], self._layers[0].shape[1]
        units = np.empty((2, _BLOCK * rows, room), np.float32)
        sent = np.empty((_BLOCK * rows, _MESSAGE), np.float32)
        messages = np.empty((_BLOCK, rows * RELATIONS, _MESSAGE), np.float32)
        scratch = *units, sent, messages, messages.reshape(len(sent), -1), np.zeros_like(sent[:1])
        for first in range(0, len(cells), AT_ONCE):
            ranks, table, _, relations = network_inputs(rules, cells[first:][:AT_ONCE])
            sums = pooled[first:][:AT_ONCE]
            sums[:, -table.shape[1] :], edges = table, relations.reshape(len(sums), -1, rows)
            _pool(ranks.reshape(-1, ranks.shape[2]), edges, *self._layers, *scratch, sums)
        return applied(self._last, pooled)[:, :2]


@kernel
def _pool(
    ranks: Floats,
    edges: Floats,
    rank: Floats,
    send: Floats,
    receive: Floats,
    own: Floats,
    all_units: Floats,
    all_updates: Floats,
    sent: Floats,
    messages: Floats,
    received: Floats,
    nothing: Floats,
    pooled: Floats,
) -> None:
    """All but the head: add the sum over the ranks to the first columns of `pooled`."""
    rows, width = edges.shape[2], own.shape[1] - 1
    for first in range(0, len(pooled), _BLOCK):
        block = min(_BLOCK, len(pooled) - first)
        units, update = all_units[: block * rows], all_updates[: block * rows]
        apply(rank, ranks[first * rows :], units, True)
        for layer in range(len(own)):
            apply(send[layer], units, sent[: len(units)], False)
            for index in range(block):
                theirs = sent[index * rows : (index + 1) * rows]
                dense(edges[first + index], theirs, nothing, messages[index], False)
            apply(own[layer], units, update, False)
            dense(received, receive[layer][:-1], update, update, True)
            add(units, update)
        for index in range(block):
            theirs = units[index * rows : (index + 1) * rows]
            add_rows(pooled[first + index][:width], theirs, SUM_SCALE)
