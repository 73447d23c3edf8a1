"""The network's answers for the last batch of Golf-family afterstates, to spare asking again.

Each card of a run is a move, and each of those moves scores the same afterstates once more.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from kabal.core.keys import Keys, keys_from
from kabal.games.engine.observation import Observations, observation_size, observation_slices
from kabal.games.layouts import Layout

Answers = NDArray[np.floating]


class ValueCache:
    def __init__(self, layout: Layout) -> None:
        self._last: tuple[Keys, Answers] | None = None
        # An afterstate's key is a weighted sum of its cells, less those that no feature reads.
        self._weights, slices = (
            keys_from(np.arange(observation_size(layout))),
            observation_slices(layout),
        )
        self._weights[slices["waste"]][1:] = self._weights[slices["removed"]] = 0

    def get(self, cells: Observations, ask: Callable[[Observations], Answers]) -> Answers:
        """`ask(cells)`, a row per afterstate, asking only about those that are new."""
        keys = np.einsum("nc,c->n", cells.view(np.uint16), self._weights)
        if self._last is None:
            answers = ask(cells)
        else:
            known, their_answers = self._last
            nearest = np.searchsorted(known[:-1], keys)
            answers, new = their_answers[nearest], np.flatnonzero(known[nearest] != keys)
            answers[new] = ask(cells[new])
        if len(keys):
            order = keys.argsort()
            self._last = keys[order], answers[order]
        return answers
