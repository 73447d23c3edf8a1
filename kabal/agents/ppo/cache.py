"""The network's answers for the last batch of Golf-family positions, to spare asking again."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from kabal.core.jit import compiled
from kabal.core.keys import Keys, derive
from kabal.games.cards import KING
from kabal.games.engine.position import Positions, waste_top
from kabal.games.rules import PackedArray, Rules

Answers = NDArray[np.floating]


class Memory:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._last: tuple[Keys, Answers] | None = None

    def recall(self, positions: Positions, ask: Callable[[Positions], Answers]) -> Answers:
        """`ask(positions)`, a row per position, asking only about those that are new."""
        keys = _fingerprints(self.rules.packed, positions)
        if self._last is None:
            answers = ask(positions)
        else:
            known, their_answers = self._last
            nearest = np.searchsorted(known[:-1], keys)
            answers, new = their_answers[nearest], np.flatnonzero(known[nearest] != keys)
            answers[new] = ask(positions.take(new))
        if len(keys):
            order = keys.argsort()
            self._last = keys[order], answers[order]
        return answers


@compiled
def _fingerprints(rules: PackedArray, positions: Positions) -> Keys:
    """Of all that bears on the rest of a game, which is everything but the buried waste."""
    keys = np.empty(len(positions), np.uint64)
    for row in range(len(positions)):
        position = positions[row]
        key = derive(np.uint64(waste_top(position, 0)), np.int64(position.stock_size))
        for slot in range(rules[0].slots):
            key = _mixed(key, position.tableau[slot])
        for index in range(position.stock_size):
            key = _mixed(key, position.stock[index])
        for rank in range(1, KING + 1):
            key = _mixed(key, position.unseen[rank])
        keys[row] = key
    return keys


@compiled
def _mixed(key: np.uint64, byte: int) -> np.uint64:
    key = (key ^ np.uint64(byte)) * np.uint64(0x9E3779B97F4A7C15)
    return key ^ key >> np.uint64(32)
