"""The network's answers for recent afterstates, to spare asking again.

Each step of a choice is a move, and each of those moves scores the same afterstates once more.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from kabal.core.keys import keys_from
from kabal.games.engine.observation import Observations, observation_size, observation_slices
from kabal.games.layouts import Family, Layout

Answers = NDArray[np.float32]
"""Two numbers per afterstate, which together fill 64 bits."""
_BITS = 18


class ValueCache:
    """A transposition table. It holds each key XOR its answers, so that threads need no lock."""

    def __init__(self, layout: Layout) -> None:
        self._checks, self._answers = np.zeros((2, 2**_BITS), np.uint64)
        # An afterstate's key is a weighted sum of its cells, less those that no feature reads.
        self._weights = keys_from(np.arange(observation_size(layout)))
        if layout.family == Family.GOLF:
            slices = observation_slices(layout)
            self._weights[slices["waste"]][1:] = self._weights[slices["removed"]] = 0

    def get(self, cells: Observations, ask: Callable[[Observations], Answers]) -> Answers:
        """`ask(cells)`, a row per afterstate, asking only about those that are new."""
        keys = ~np.einsum("nc,c->n", cells.view(np.uint16), self._weights)
        places = keys >> np.uint64(64 - _BITS)
        answers = self._answers[places]
        missed = np.flatnonzero(self._checks[places] ^ answers != keys)
        _, first, twins = np.unique(keys[missed], return_index=True, return_inverse=True)
        answers[missed] = ask(cells[missed[first]]).view(np.uint64)[twins, 0]
        self._answers[places[missed]] = answers[missed]
        self._checks[places[missed]] = keys[missed] ^ answers[missed]
        return answers[:, None].view(np.float32)
