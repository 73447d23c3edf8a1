"""The shipped architecture: from an afterstate's features to its value logit and a policy logit.

One small layer reads each rank's row. Mixing layers then let each rank see the ranks that it
plays with (its two neighbours in Golf, its partner in Pyramid). The ranks are summed, and a short
stack turns the sum into the two logits.

This is the form for play, in NumPy, which spares the import of torch and, multiplying one position
at a time, gives the same bits whatever the batch. `kabal.train.ppo.network` is its twin in torch.
"""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kabal.agents.afterstates.features import Features, feature_shape
from kabal.core.memory import Buffers
from kabal.games.layouts import Family

Array = Any
"""A NumPy array or a torch tensor."""
Weights = dict[str, Array]
Floats = NDArray[np.float32]

SUM_SCALE = 0.3
"""Brings a sum over the ranks back to about the size of one."""
_SUMMARY = 32


@dataclass(frozen=True)
class Shape:
    family: Family
    width: int
    """Hidden units per rank."""
    depth: int
    """Mixing layers."""

    def layers(self) -> dict[str, tuple[int, int]]:
        """Each dense layer's inputs and outputs."""
        _, rank_inputs, table_inputs = feature_shape(self.family)
        seen = 3 if self.family == Family.GOLF else 2
        return {
            "rank": (rank_inputs, self.width),
            **{f"mix{index}": (seen * self.width, self.width) for index in range(self.depth)},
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


def logits_of(xp: ModuleType, heads: Array, known: Array, sharpness: Array) -> tuple[Array, Array]:
    """Any network's value logits and policy logits, in training and in play.

    `heads` is its output, and `known` replaces its value where that is not NaN. The policy prefers
    afterstates of high value, and the network's own policy logit corrects that.
    """
    value_logits = xp.where(xp.isnan(known), heads[:, 0], known)
    return value_logits, sharpness * value_logits + heads[:, 1]


def forward(shape: Shape, weights: Weights, features: Features, buffers: Buffers) -> Floats:
    """The two heads' outputs, of shape (positions, 2)."""

    def dense(name: str, inputs: Floats) -> Floats:
        bias = weights[f"{name}.bias"]
        units = buffers.take(f"{name} units", (*inputs.shape[:2], len(bias)), np.float32)
        np.matmul(inputs, weights[f"{name}.weight"], out=units)
        # NumPy's loops are fastest when they span a whole position, not one rank or one number.
        zeros = np.zeros(units.shape[1:], np.float32)
        units += bias + zeros
        return np.maximum(units, zeros, out=units)

    units = dense("rank", features.ranks)
    count, ranks, width = units.shape
    own = np.arange(ranks)
    golf = shape.family == Family.GOLF
    mates = np.column_stack([np.roll(own, 1), own, np.roll(own, -1)] if golf else [own, own[::-1]])
    for index in range(shape.depth):
        seen = buffers.take("seen", (count, *mates.shape, width), np.float32)
        units.take(mates, axis=1, out=seen, mode="wrap")  # the default mode makes a copy
        mixed = dense(f"mix{index}", seen.reshape(count, ranks, -1))
        units = np.add(units, mixed, out=mixed) if index else mixed
    whole = np.concatenate([np.einsum("nru->nu", units) * SUM_SCALE, features.table], 1)
    summary = dense("summary", dense("table", whole[:, None]))
    heads = [summary @ weights[f"{n}.weight"] + weights[f"{n}.bias"] for n in ("critic", "actor")]
    return np.concatenate(heads, 2)[:, 0]
