"""The network: from the description of a position to the win probability it.

One small layer reads each rank's row. Mixing layers then let each rank see the ranks that it
plays with (its two neighbours in Golf, its partner in Pyramid). The ranks are summed, and a
short stack turns the sum into two numbers: the critic's log-odds, and the actor's correction.

It is written once, for NumPy and torch alike. Training runs it in torch. Play runs it in NumPy,
which spares the import of torch and, multiplying one position at a time, gives the same bits
whatever the batch.
"""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kabal.agents.afterstates.features import feature_shape
from kabal.games.layouts import Family, Layout

Array = Any
"""A NumPy array or a torch tensor."""
Weights = dict[str, Array]

CONSOLATION = 0.01
"""The most that a loss is worth. It keeps the policy clearing cards once the win is gone."""
_SUMMARY = 32
_SUM_SCALE = 0.3  # brings a sum over the ranks back to about the size of one
_SURE = 15.0  # the log-odds of a certain win


@dataclass(frozen=True)
class Shape:
    family: Family
    width: int
    """Hidden units per rank."""
    depth: int
    """Mixing layers."""

    def tensors(self) -> dict[str, tuple[int, ...]]:
        _, rank_inputs, table_inputs = feature_shape(self.family)
        seen = 3 if self.family == Family.GOLF else 2
        layers = {
            "rank": (rank_inputs, self.width),
            **{f"mix{index}": (seen * self.width, self.width) for index in range(self.depth)},
            "table": (self.width + table_inputs, 2 * self.width),
            "summary": (2 * self.width, _SUMMARY),
            "critic": (_SUMMARY, 1),
            "actor": (_SUMMARY, 1),
        }
        shapes: dict[str, tuple[int, ...]] = {"log_sharpness": (1,)}
        for name, (inputs, outputs) in layers.items():
            shapes |= {f"{name}.weight": (inputs, outputs), f"{name}.bias": (outputs,)}
        return shapes


def summarise(xp: ModuleType, shape: Shape, weights: Weights, ranks: Array, table: Array) -> Array:
    """What both heads read, of shape (positions, 1, units). `xp` is numpy or torch."""
    units = _layer(xp, weights, "rank", ranks)
    for index in range(shape.depth):
        if shape.family == Family.GOLF:
            seen = [xp.roll(units, 1, 1), units, xp.roll(units, -1, 1)]
        else:
            seen = [units, xp.flip(units, (1,))]
        mixed = _layer(xp, weights, f"mix{index}", xp.concatenate(seen, 2))
        units = units + mixed if index else mixed
    whole = xp.concatenate([xp.einsum("nru->nu", units) * _SUM_SCALE, table], 1)[:, None]
    return _layer(xp, weights, "summary", _layer(xp, weights, "table", whole))


def head(weights: Weights, name: str, summary: Array) -> Array:
    return (summary @ weights[f"{name}.weight"] + weights[f"{name}.bias"])[:, 0, 0]


def preferences(xp: ModuleType, weights: Weights, odds: Array, correction: Array) -> Array:
    """The policy's logits: the critic's log-odds, sharpened, plus the actor's correction."""
    return xp.exp(weights["log_sharpness"]) * odds + correction


def worth(layout: Layout, cards_left: NDArray[np.int64], consolation: float) -> NDArray[np.float64]:
    """What a finished game is worth: 1 for a win, and for a loss less with each card left."""
    return np.where(cards_left == 0, 1.0, consolation * np.exp(-8.5 * cards_left / layout.cards))


def ending_odds(
    layout: Layout, cards_left: NDArray[np.int64], consolation: float
) -> NDArray[np.float32]:
    """`worth` as log-odds, to stand in for the critic where a choice is sure to end the game."""
    loss = worth(layout, np.maximum(cards_left, 1), consolation)
    return np.where(cards_left == 0, _SURE, np.log(loss / (1 - loss))).astype(np.float32)


def _layer(xp: ModuleType, weights: Weights, name: str, inputs: Array) -> Array:
    weight, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
    if xp is np:
        # NumPy's loops are fastest when they span a whole position, not one rank or one number.
        units = inputs @ weight
        zeros = np.zeros(units.shape[1:], np.float32)
        units += bias + zeros
        return np.maximum(units, zeros, out=units)
    return xp.addmm(bias, inputs.flatten(0, 1), weight).relu_().unflatten(0, inputs.shape[:2])
