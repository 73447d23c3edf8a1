"""From afterstates to value logits and policy logits: the same in training and in play."""

from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from kabal.agents.networks.dense import Floats
from kabal.agents.networks.objective import Objective
from kabal.core.workers import ALONE, Threads
from kabal.games.engine.observation import Observations
from kabal.games.rules import Rules

Forward = Callable[[Rules, Observations], Floats]
"""A network: its two outputs for each afterstate."""


def logits_of(xp: ModuleType, heads: Any, known: Any, sharpness: float) -> tuple[Any, Any]:
    """The value logits and the policy logits, in NumPy or in torch, whichever `xp` is.

    `heads` is the network's output, and `known` replaces its value where that is not NaN. The
    policy prefers afterstates of high value, and the actor's logit corrects that.
    """
    value_logits = xp.where(xp.isnan(known), heads[:, 0], known)
    return value_logits, sharpness * value_logits + heads[:, 1]


def sigmoid(logits: Floats) -> np.ndarray:
    """By squaring, since the last bit of NumPy's `exp` and `tanh` depends on the processor."""
    small = logits.astype(float).clip(-40, 40) / 2**20
    odds = 1 + small + small * small / 2
    for _ in range(20):
        odds *= odds
    return odds / (1 + odds)


@dataclass(frozen=True)
class Scorer:
    forward: Forward
    sharpness: float
    objective: Objective
    at_once: int = 256
    """The most afterstates in one call of `forward`."""
    threads: Threads = ALONE

    def __call__(self, cells: Observations) -> Floats:
        """A row per afterstate: its value logit and its policy logit."""
        size = min(self.at_once, len(cells) // self.threads.count + 1)
        slices = [cells[at : at + size] for at in range(0, len(cells), size)]
        return np.concatenate([np.empty((0, 2), np.float32), *self.threads.share(self._of, slices)])

    def _of(self, cells: Observations) -> Floats:
        heads, known = self.forward(self.objective.rules, cells), self.objective.known_logits(cells)
        return np.column_stack(logits_of(np, heads, known, self.sharpness))
