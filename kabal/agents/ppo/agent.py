"""`ppo`: the trained network alone. It weighs the position that each of its choices leaves."""

import warnings
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kabal.agents.afterstates.choices import Choices, list_choices
from kabal.agents.afterstates.features import GOES_ON, describe, positions_left
from kabal.agents.ppo.cache import Memory
from kabal.agents.ppo.network import CONSOLATION, ending_odds, head, preferences, summarise
from kabal.agents.ppo.weights import Trained, load_weights
from kabal.core.errors import InputError
from kabal.games.actions import action_sources
from kabal.games.catalogue import title
from kabal.games.engine.batch import Actions, decode_observations, outcomes
from kabal.games.engine.observation import Observations, observation_slices
from kabal.games.engine.position import Mask, Positions
from kabal.games.layouts import Family
from kabal.games.rules import Rules

_SLICE = 256  # positions at a time, so that the network's working stays in the cache
_WORKING_BYTES = 16 * 2**20

Floats = NDArray[np.floating]


class TrainedAgent:
    """Makes the first move of its best choice. It uses no randomness."""

    def __init__(self, rules: Rules, trained: Trained) -> None:
        self.rules, self.trained = rules, trained
        # Each card of a run is a move, and each of those moves weighs the same ends again.
        self._memory = Memory(rules) if rules.layout.family == Family.GOLF else None
        # glibc hands freed memory back to the system, and faulting it in again for every slice
        # doubles the time. Once it has seen a block this large freed, it keeps that much at hand.
        np.empty(_WORKING_BYTES, np.uint8)

    def __call__(self, observations: Observations, masks: Mask) -> Actions:
        legal = np.asarray(masks) != 0
        actions = legal.argmax(1)
        open_rows = np.flatnonzero(legal.sum(1) > 1)
        known = decode_observations(self.rules, np.asarray(observations)[open_rows])
        choices, logits, _ = self._weigh(known)
        actions[open_rows] = choices.lines["actions"][choices.best(logits), 0]
        return actions

    def explain(self, observations: Observations, masks: Mask) -> tuple[Floats, Floats]:
        """A move's probability is the sum over the choices that start with it."""
        known = decode_observations(self.rules, observations)
        choices, logits, odds = self._weigh(known)
        probabilities = np.zeros(np.shape(masks))
        chances = (outcomes(self.rules, known).cards_left == 0).astype(float)
        for row, (first, end) in enumerate(pairwise(choices.starts)):
            if first < end:
                best = first + logits[first:end].argmax()
                shares = np.exp(logits[first:end] - logits[best], dtype=float)
                moves = choices.lines["actions"][first:end, 0]
                np.add.at(probabilities[row], moves, shares / shares.sum())
                chances[row] = (1 + np.tanh(odds[best] / 2)) / 2
        return probabilities, chances

    def _weigh(self, known: Positions) -> tuple[Choices, Floats, Floats]:
        """Each choice's logit, and the critic's log-odds for it."""
        choices = list_choices(self.rules, known)
        left, ending = positions_left(self.rules, known, choices)
        heads = self._memory.recall(left, self._heads) if self._memory else self._heads(left)
        critic, actor = heads.T
        sure = ending_odds(self.rules.layout, ending, CONSOLATION)
        odds: Floats = np.where(ending == GOES_ON, critic, sure)
        return choices, preferences(np, self.trained.weights, odds, actor), odds

    def _heads(self, positions: Positions) -> Floats:
        """A row per position: what the critic says, and what the actor says."""
        shape, weights = self.trained.shape, self.trained.weights
        heads = np.empty((len(positions), 2), np.float32)
        for first in range(0, len(positions), _SLICE):
            part = slice(first, first + _SLICE)
            summary = summarise(np, shape, weights, *describe(self.rules, positions[part]))
            heads[part] = np.transpose([head(weights, n, summary) for n in ("critic", "actor")])
        return heads


def trained_agent(name: str, folder: Path, rules: Rules) -> TrainedAgent:
    trained = load_weights(folder)
    ours, theirs = rules.layout, trained.rules.layout
    fits = observation_slices(ours) == observation_slices(theirs)
    if not fits or action_sources(ours) != action_sources(theirs):
        raise InputError(
            f"{name} was trained on {title(trained.rules)}, "
            f"whose observation and actions do not fit {title(rules)}"
        )
    if trained.rules != rules:
        message = f"{name} was trained on {title(trained.rules)}, not {title(rules)}"
        warnings.warn(message, stacklevel=2)
    return TrainedAgent(rules, trained)
