"""`search`: expectimax over a network's values. It is also the example of how to plan in Kabal.

It uses only the public API: `kabal.afterstates`, and the `values` of an agent from `load_agent`.

A node is an afterstate that the network scores. A position hands what is left of its budget to its
choices, most to the best, and a choice hands it to its chance outcomes by their probabilities. So
the search is wide where cards are turned up, and deep where none are.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kabal.agents.afterstates.listing import Afterstates, afterstates
from kabal.core.errors import InputError
from kabal.games.rules import Rules

Floats = NDArray[np.floating]

DEFAULT_NODES = 400
MOST_NODES = 10**6
_NODES_AT_ONCE = 200_000  # over all the games that are searched together, to bound the memory
_SHARPNESS = 2.0  # of the softmax over value logits that shares out a budget
_CLEAR_LEAD = 0.95  # the share of that softmax at which a move needs no search
_DEEPEST = 100


class Search:
    """`values` gives the value of afterstates' cells, and `nodes` is the budget per move."""

    def __init__(
        self, rules: Rules, values: Callable[[ArrayLike], Floats], nodes: int | None = None
    ) -> None:
        self.rules, self.values, self.nodes = (
            rules,
            values,
            DEFAULT_NODES if nodes is None else nodes,
        )
        if not 1 <= self.nodes <= MOST_NODES:
            raise InputError(f"search takes from 1 to {MOST_NODES:,} nodes, not {nodes}")

    def __call__(self, observations: ArrayLike, masks: ArrayLike) -> NDArray[np.int64]:
        """The masks follow from the observations. A finished game gets action 0."""
        after = afterstates(self.rules, observations)
        if (shape := np.asarray(masks, object).shape) != (
            len(after.capped),
            len(self.rules.action_names),
        ):
            raise InputError(f"masks of shape {shape} do not go with these observations")
        values = self.values(after.cells)
        shares = _shares(after, values)
        leading = after.first_actions == after.first_actions[after.best(values)[after.owners]]
        in_doubt = _sums(after, shares * leading) < _CLEAR_LEAD
        budgets = (in_doubt * (self.nodes - np.diff(after.offsets)))[after.owners] * shares
        together = max(1, _NODES_AT_ONCE // self.nodes)
        for first in range(0, len(in_doubt), together):
            rows = (first <= after.owners) & (after.owners < first + together)
            self._deepen(after, values, budgets * rows, depth=1)
        return np.append(after.first_actions, 0)[after.best(values)]

    def _deepen(self, after: Afterstates, values: Floats, budgets: Floats, depth: int) -> None:
        """Replace the value of each choice that can afford it by the mean over what may follow."""
        choices = np.flatnonzero((budgets >= 1) & ~after.ends_game)
        choices = choices[after.outcome_counts(choices) <= budgets[choices]]
        if not len(choices) or depth == _DEEPEST:
            return
        offsets, observations, probabilities = after.outcomes(choices)
        parents = np.repeat(choices, np.diff(offsets))
        costs = np.maximum(np.diff(afterstates(self.rules, observations).offsets), 1)
        spare = (budgets - np.bincount(parents, costs, len(after)))[parents]
        kept = spare >= 0
        found = self._best_values(observations[kept], (spare * probabilities)[kept], depth)
        means = np.bincount(parents[kept], probabilities[kept] * found, len(after))
        values[parents[kept]] = means[parents[kept]]

    def _best_values(self, observations: NDArray, budgets: Floats, depth: int) -> Floats:
        after = afterstates(self.rules, observations)
        values = self.values(after.cells)
        self._deepen(after, values, budgets[after.owners] * _shares(after, values), depth + 1)
        best = after.best(values)
        found = np.append(values, 0)[best]
        found[best < 0] = self.values(observations[best < 0])
        return found


def _shares(after: Afterstates, values: Floats) -> Floats:
    odds = (values + 1e-9) / (1 - values + 1e-9)
    return odds**_SHARPNESS / _sums(after, odds**_SHARPNESS)[after.owners]


def _sums(after: Afterstates, amounts: Floats) -> Floats:
    """By observation, over its choices."""
    return np.bincount(after.owners, amounts, len(after.offsets) - 1).astype(float)
