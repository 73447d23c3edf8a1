"""`ppo`: the trained network alone. It scores the afterstate of each of its choices."""

import threading
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kabal.agents.afterstates.features import Graph, encode_features
from kabal.agents.afterstates.listing import Afterstates
from kabal.agents.custom import NetworkSpec, network_factory
from kabal.agents.ppo.cache import Answers, ValueCache
from kabal.agents.ppo.network import Shape, forward, logits_of
from kabal.agents.ppo.objective import Objective
from kabal.agents.ppo.weights import Trained, load_weights
from kabal.core.errors import InputError
from kabal.core.memory import Buffers
from kabal.games.actions import action_sources
from kabal.games.catalogue import title
from kabal.games.engine.batch import Actions, decode_observations, outcomes
from kabal.games.engine.checks import checked_batch, checked_observations
from kabal.games.engine.observation import Observations, observation_slices
from kabal.games.engine.position import Mask
from kabal.games.engine.views import in_view
from kabal.games.rules import Rules

SLICE = 128
"""Afterstates at a time, so that the network's working stays in the cache."""

Floats = NDArray[np.floating]
Forward = Callable[[Graph, Observations], Floats]


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.buffers = Buffers()


_thread = _PerThread()


class TrainedAgent:
    """Makes the first move of its best choice. It uses no randomness.

    A user's network comes as `own_forward`. A built-in architecture needs only the weights.
    """

    def __init__(self, rules: Rules, trained: Trained, own_forward: Forward | None = None) -> None:
        self.rules, self.trained, self._own_forward = rules, trained, own_forward
        self.view = trained.view
        """All that it looks at, whatever it is shown."""
        self._objective = Objective(rules, trained.objective)
        self._cache = None if own_forward else ValueCache(rules.layout)

    def __call__(self, observations: ArrayLike, masks: ArrayLike) -> Actions:
        observations, legal = self._seen(observations, masks)
        actions, open_rows = legal.argmax(1), np.flatnonzero(legal.sum(1) > 1)
        after = self._choices(observations[open_rows])
        best = after.best(self._score(after.cells)[:, 1])
        actions[open_rows[best >= 0]] = after.first_actions[best[best >= 0]]
        return actions

    def explain(self, observations: ArrayLike, masks: ArrayLike) -> tuple[Floats, Floats | None]:
        """A move's probability is the sum over the choices that start with it.

        A network that was trained for the score has no win probability to give.
        """
        observations, legal = self._seen(observations, masks)
        probabilities = np.zeros(legal.shape)
        after = self._choices(observations)
        value_logits, policy_logits = self._score(after.cells).T
        best = after.best(policy_logits)
        shares = np.exp(policy_logits - policy_logits[best[after.owners]], dtype=float)
        shares /= np.bincount(after.owners, shares)[after.owners]
        np.add.at(probabilities, (after.owners, after.first_actions), shares)
        left = outcomes(self.rules, decode_observations(self.rules, observations)).cards_left
        estimates = (left == 0).astype(float)
        estimates[best >= 0] = _sigmoid(value_logits[best[best >= 0]])
        return probabilities, estimates if self.trained.objective == "win" else None

    def values(self, cells: ArrayLike) -> Floats:
        """The reward that it expects, from 0 to 1, for afterstates' cells or for finished games."""
        return _sigmoid(
            self._score(checked_observations(self.rules, cells, self.view, afterstates=True))[:, 0]
        )

    def _seen(self, observations: ArrayLike, masks: ArrayLike) -> tuple[Observations, Mask]:
        cells, legal = checked_batch(self.rules, observations, masks, self.view)
        return in_view(self.rules, cells, self.view), legal

    def _choices(self, observations: Observations) -> Afterstates:
        long = self.trained.long_choices
        return Afterstates(self.rules, observations, view=self.view, long_choices=long)

    def _score(self, cells: Observations) -> Floats:
        return self._cache.get(cells, self._ask) if self._cache else self._ask(cells)

    def _ask(self, cells: Observations) -> Answers:
        """A row per afterstate: its value logit and its policy logit."""
        positions, heads = (
            decode_observations(self.rules, cells),
            np.empty((len(cells), 2), np.float32),
        )
        for first in range(0, len(cells), SLICE):
            part = slice(first, first + SLICE)
            heads[part] = self._forward(
                encode_features(
                    self.rules, positions[part], _thread.buffers, self.trained.features
                ),
                cells[part],
            )
        known, sharpness = (
            self._objective.known_logits(positions),
            np.exp(self.trained.log_sharpness),
        )
        return np.column_stack(logits_of(np, heads, known, sharpness))

    def _forward(self, graph: Graph, cells: Observations) -> Floats:
        if self._own_forward:
            return self._own_forward(graph, cells)
        assert isinstance(self.trained.network, Shape)
        return forward(self.trained.network, self.trained.weights, graph, _thread.buffers)


def _sigmoid(logits: Floats) -> Floats:
    return (1 + np.tanh(logits.astype(float) / 2)) / 2


def trained_agent(
    name: str, folder: Path, rules: Rules, network: NetworkSpec | None
) -> TrainedAgent:
    """`network` is used only if the weights are not of a built-in architecture."""
    trained = load_weights(folder)
    ours, theirs = rules.layout, trained.rules.layout
    fits = observation_slices(ours) == observation_slices(theirs)
    fits = fits and action_sources(ours) == action_sources(theirs)
    # A built-in architecture reads ranks and not cells, so it plays a layout at any size.
    if not fits and not (ours.name == theirs.name and isinstance(trained.network, Shape)):
        raise InputError(
            f"{name} was trained on {title(trained.rules)}, "
            f"whose observation and actions do not fit {title(rules)}"
        )
    if trained.rules != rules:
        message = f"{name} was trained on {title(trained.rules)}, not {title(rules)}"
        warnings.warn(message, stacklevel=2)
    if isinstance(trained.network, Shape):
        return TrainedAgent(rules, trained)
    if network is None:
        raise InputError(
            f"{name} was trained with a network of its own, {trained.network!r}; "
            "name it again with --network module:callable, or network= in Python"
        )
    from kabal.agents.ppo.module import Network

    module = Network(*network_factory(network), ours.family, trained.features)
    module.load_arrays(trained.weights, name)
    return TrainedAgent(rules, trained, module.play)
