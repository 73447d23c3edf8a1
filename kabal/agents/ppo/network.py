"""The built-in architectures: from an afterstate's features to its value logit and a policy logit.

In both, one small layer reads each rank's row, further layers let the ranks see each other, and a
short stack turns their sum into the two logits. In `rank-mixer` a rank sees those that it plays
with. In `rank-graph`, a relational graph network, it gets a message along each of its relations.

This is the form for play, in NumPy, which spares the import of torch and, multiplying one position
at a time, gives the same bits whatever the batch. `kabal.train.ppo.network` has the twins in torch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from kabal.agents.afterstates.features import Graph, feature_shape, relation_names
from kabal.core.memory import Buffers
from kabal.games.layouts import Family

Array = Any
"""A NumPy array or a torch tensor."""
Weights = dict[str, Array]
Floats = NDArray[np.float32]

Dense = Callable[..., Floats]
_SUMMARY, _MESSAGE = 32, 16


@dataclass(frozen=True)
class Shape:
    """Of a `rank-mixer`."""

    name: ClassVar = "rank-mixer"
    features: ClassVar = 1
    sum_scale: ClassVar = 0.3
    """Brings a sum over the ranks back to about the size of one."""

    family: Family
    width: int
    """Hidden units per rank."""
    depth: int
    """Layers in which the ranks see each other."""

    def layers(self) -> dict[str, tuple[int, int]]:
        """Each dense layer's inputs and outputs."""
        _, rank_inputs, table_inputs = feature_shape(self.family, self.features)
        return {
            "rank": (rank_inputs, self.width),
            **self._inner_layers(),
            "table": (self.width + table_inputs, 2 * self.width),
            "summary": (2 * self.width, _SUMMARY),
            "critic": (_SUMMARY, 1),
            "actor": (_SUMMARY, 1),
        }

    def tensors(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for name, (inputs, outputs) in self.layers().items():
            shapes |= {f"{name}.weight": (inputs, outputs), f"{name}.bias": (outputs,)}
        return shapes

    def _inner_layers(self) -> dict[str, tuple[int, int]]:
        seen = 3 if self.family == Family.GOLF else 2
        return {f"mix{index}": (seen * self.width, self.width) for index in range(self.depth)}

    def mixed(self, units: Floats, _graph: Graph, dense: Dense, buffers: Buffers) -> Floats:
        """The ranks' units, once they have seen each other."""
        count, ranks, width = units.shape
        own = np.arange(ranks)
        golf = self.family == Family.GOLF
        mates = np.column_stack(
            [np.roll(own, 1), own, np.roll(own, -1)] if golf else [own, own[::-1]]
        )
        for index in range(self.depth):
            seen = buffers.take("seen", (count, *mates.shape, width), np.float32)
            units.take(mates, axis=1, out=seen, mode="wrap")  # the default mode makes a copy
            mixed = _relu(dense(f"mix{index}", seen.reshape(count, ranks, -1)))
            units = np.add(units, mixed, out=mixed) if index else mixed
        return units


class GraphShape(Shape):
    """Of a `rank-graph`. Its `luck` layer is used only in training."""

    name, features, sum_scale = "rank-graph", 2, 0.15

    def _inner_layers(self) -> dict[str, tuple[int, int]]:
        layers = {"luck": (self.width, 1)}
        for index in range(self.depth):
            layers[f"send{index}"] = self.width, _MESSAGE
            layers[f"receive{index}"] = len(relation_names(self.family)) * _MESSAGE, self.width
            layers[f"own{index}"] = self.width, self.width
        return layers

    def mixed(self, units: Floats, graph: Graph, dense: Dense, buffers: Buffers) -> Floats:
        count, ranks, _ = units.shape
        edges = graph.relations.reshape(count, -1, ranks)
        messages = buffers.take("messages", (*edges.shape[:2], _MESSAGE), np.float32)
        for index in range(self.depth):
            np.matmul(edges, dense(f"send{index}", units), out=messages)
            update = dense(f"receive{index}", messages.reshape(count, ranks, -1))
            update += dense(f"own{index}", units)
            units += _relu(update)
        return units


ARCHITECTURES = {shape.name: shape for shape in (Shape, GraphShape)}


def logits_of(xp: ModuleType, heads: Array, known: Array, sharpness: Array) -> tuple[Array, Array]:
    """Any network's value logits and policy logits, in training and in play.

    `heads` is its output, and `known` replaces its value where that is not NaN. The policy prefers
    afterstates of high value, and the network's own policy logit corrects that.
    """
    value_logits = xp.where(xp.isnan(known), heads[:, 0], known)
    return value_logits, sharpness * value_logits + heads[:, 1]


def forward(shape: Shape, weights: Weights, graph: Graph, buffers: Buffers) -> Floats:
    """The two heads' outputs, of shape (positions, 2)."""

    def dense(name: str, inputs: Floats) -> Floats:
        bias = weights[f"{name}.bias"]
        units = buffers.take(f"{name} units", (*inputs.shape[:2], len(bias)), np.float32)
        np.matmul(inputs, weights[f"{name}.weight"], out=units)
        units += bias + _zeros(units)
        return units

    units = shape.mixed(_relu(dense("rank", graph.ranks)), graph, dense, buffers)
    whole = np.concatenate([np.einsum("nru->nu", units) * shape.sum_scale, graph.table], 1)
    summary = _relu(dense("summary", _relu(dense("table", whole[:, None]))))
    return np.concatenate([dense("critic", summary), dense("actor", summary)], 2)[:, 0]


def _zeros(units: Floats) -> Floats:
    """NumPy's loops are fastest when they span a whole position, not one rank or one number."""
    return np.zeros(units.shape[1:], np.float32)


def _relu(units: Floats) -> Floats:
    return np.maximum(units, _zeros(units), out=units)
