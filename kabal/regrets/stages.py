"""The stages of a game: its passes if it has several, else quarters of its stock or tableau."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.games.engine.position import Positions
from kabal.games.rules import Rules

_STAGES = 4


class Stages(NamedTuple):
    column: str
    """What is counted, as a saved column is named."""
    words: str
    count_in: Callable[[Positions], NDArray]
    firsts: dict[str, int]
    """Each stage's name, with its lowest count."""

    def names(self, counts: NDArray) -> NDArray[np.str_]:
        places = np.searchsorted(list(self.firsts.values()), counts, "right") - 1
        return np.array(list(self.firsts))[places]


def stages_of(rules: Rules) -> Stages:
    stock, slots = rules.layout.stock_size, len(rules.layout.slots)
    if not stock:
        return Stages(
            "removed",
            "cards removed",
            lambda at: slots - np.count_nonzero(at["tableau"][:, :slots], axis=1),
            _quarters(slots),
        )
    if rules.passes in (None, 1):
        return Stages("drawn", "cards drawn", lambda at: stock - at["stock_size"], _quarters(stock))
    passes = rules.passes if isinstance(rules.passes, int) else np.inf
    numbers = range(1, int(min(passes, _STAGES)) + 1)
    firsts = {f"pass {n}{'+' * (n == _STAGES < passes)}": n for n in numbers}
    return Stages("pass", "pass", lambda at: at["passes_done"] + 1, firsts)


def _quarters(cards: int) -> dict[str, int]:
    """Such as `4-7`."""
    firsts = sorted({cards * part // _STAGES for part in range(_STAGES)})
    lasts = [*(first - 1 for first in firsts[1:]), cards]
    return {f"{first}-{last}": first for first, last in zip(firsts, lasts, strict=True)}
