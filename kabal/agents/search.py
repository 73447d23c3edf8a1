"""`search`: expectimax over a network's values. It is also the example of how to plan in Kabal.

It uses only the public API: `kabal.afterstates`, and the `values` of an agent from `load_agent`.

A node is an afterstate that the network scores. The best few choices get equal budgets. A choice
hands its budget to its chance outcomes by their probabilities, and an outcome hands what is left
to its own choices, most to the best. So the search is wide where cards are turned up, and deep
where none are.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kabal.agents.afterstates.listing import Afterstates, afterstates
from kabal.core.errors import InputError
from kabal.games.rules import Rules

Floats = NDArray[np.floating]

WIDE_NODES, DEEP_NODES = 700, 2000
"""The default budgets: in a game with one pass through a stock, and in any other."""
MOST_NODES = 10**6
_NODES_AT_ONCE = 200_000  # over all the games that are searched together, to bound the memory
_SHARPNESS = 2.0  # of the softmax over value logits that shares out a budget
_CANDIDATES = 3
_LEAST_SHARE = 0.05  # of a candidate, against that of the best choice
_SURE = 0.01  # a value this near to 0 or 1 needs no search
_WON = 0.9999
_MOST_CHOICES = 32
_DEEPEST = 100
_REMEMBERED = 50_000


class Search:
    """`values` gives the value of afterstates' cells, and a move scores at most `nodes`."""

    def __init__(
        self, rules: Rules, values: Callable[[ArrayLike], Floats], nodes: int | None = None
    ) -> None:
        self.rules, self.values = rules, values
        # Where the stock comes round again, the nodes are better spent once it is known.
        self._waits = rules.passes not in (None, 1)
        usual = DEEP_NODES if self._waits or not rules.layout.stock_size else WIDE_NODES
        self.nodes = usual if nodes is None else nodes
        if not 1 <= self.nodes <= MOST_NODES:
            raise InputError(f"search takes from 1 to {MOST_NODES:,} nodes, not {nodes}")
        self._searched: dict[tuple[bytes, float], np.floating] = {}

    def __call__(self, observations: ArrayLike, masks: ArrayLike) -> NDArray[np.int64]:
        """A finished game gets action 0."""
        after = afterstates(self.rules, observations, max_choices=self.nodes, long_choices=True)
        allowed = after.allowed(masks)
        values = self.values(after.cells) * allowed
        candidates = _candidates(after, values) & allowed
        if self._waits:
            candidates &= (_sums(after, after.outcome_counts() > 1) == 0)[after.owners]
        # The favourite goes first, since a sure win leaves its rivals nothing to prove.
        favourites = candidates & (after.best(values)[after.owners] == np.arange(len(after)))
        self._search(after, values, favourites)
        settled = _sums(after, favourites & (values > _WON))[after.owners] > 0
        self._search(after, values, candidates & ~favourites & ~settled)
        # A searched value is not compared with one that is not.
        return after.best_actions(values + candidates, masks)

    def _search(self, after: Afterstates, values: Floats, chosen: NDArray[np.bool_]) -> None:
        """A searched value depends only on its afterstate and budget, so it is kept for later."""
        choices, scored = np.flatnonzero(chosen), np.diff(after.offsets).clip(min=_MOST_CHOICES)
        each = (self.nodes - scored[after.owners]) / _CANDIDATES
        known = self._searched if len(self._searched) < _REMEMBERED else {}
        keys = [(after.cells[choice].tobytes(), each[choice]) for choice in choices]
        new = {key: choice for key, choice in zip(keys, choices, strict=True) if key not in known}
        waiting, together = list(new.values()), max(1, _NODES_AT_ONCE // self.nodes)
        for first in range(0, len(waiting), together):
            budgets, some = np.zeros(len(after)), waiting[first : first + together]
            budgets[some] = each[some]
            self._deepen(after, values, budgets, depth=1)
        known |= {key: values[choice] for key, choice in new.items()}
        self._searched, values[choices] = known, [known[key] for key in keys]

    def _deepen(self, after: Afterstates, values: Floats, budgets: Floats, depth: int) -> None:
        """Replace the value of each choice that can afford it by the mean over what may follow."""
        choices = np.flatnonzero((budgets >= 1) & ~after.ends_game)
        choices = choices[after.outcome_counts(choices) <= budgets[choices]]
        if not len(choices) or depth == _DEEPEST:
            return
        offsets, observations, probabilities = after.outcomes(choices)
        parents = np.repeat(choices, np.diff(offsets))
        below = afterstates(self.rules, observations, max_choices=_MOST_CHOICES, long_choices=True)
        costs = np.maximum(np.diff(below.offsets), 1)
        spare = (budgets - np.bincount(parents, costs, len(after)))[parents]
        kept = spare >= 0
        theirs, scored = np.zeros(len(below)), kept[below.owners]
        theirs[scored] = self.values(below.cells[scored])
        handed_down = (spare * probabilities)[below.owners] * _shares(below, theirs)
        self._deepen(below, theirs, handed_down, depth + 1)
        best = below.best(theirs)
        found, over = np.append(theirs, 0)[best], kept & (best < 0)
        if over.any():
            found[over] = self.values(observations[over])
        means = np.bincount(parents, probabilities * found, len(after))
        values[parents[kept]] = means[parents[kept]]


def _candidates(after: Afterstates, values: Floats) -> NDArray[np.bool_]:
    """The best few choices, wherever the game is open and they differ in their first move."""
    shares, best = _shares(after, values), after.best(values)[after.owners]
    places = np.lexsort((-values, after.owners)).argsort() - after.offsets[after.owners]
    close = (places < _CANDIDATES) & (shares >= _LEAST_SHARE * shares[best])
    rivals = _sums(after, close & (after.first_actions != after.first_actions[best]))
    still_open = (values[best] > _SURE) & (values[best] < 1 - _SURE)
    return close & still_open & (rivals[after.owners] > 0)


def _shares(after: Afterstates, values: Floats) -> Floats:
    odds = (values + 1e-9) / (1 - values + 1e-9)
    return odds**_SHARPNESS / _sums(after, odds**_SHARPNESS)[after.owners]


def _sums(after: Afterstates, amounts: NDArray) -> Floats:
    """By observation, over its choices."""
    return np.bincount(after.owners, amounts, len(after.offsets) - 1).astype(float)
