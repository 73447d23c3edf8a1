"""`ppo`: the trained network alone. It scores the afterstate of each of its choices."""

import warnings
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kabal.agents.afterstates.agent import AfterstateAgent
from kabal.agents.afterstates.features import compile_features_aside, network_inputs
from kabal.agents.afterstates.listing import Afterstates
from kabal.agents.custom import NetworkSpec, network_factory
from kabal.agents.networks.cache import ValueCache
from kabal.agents.networks.compiled_cards import CARDS, RAW_CARDS, CompiledCards
from kabal.agents.networks.compiled_ranks import CompiledGraph
from kabal.agents.networks.mixer import MIXER, mixer_forward
from kabal.agents.networks.objective import Objective
from kabal.agents.networks.scoring import Forward, Scorer, sigmoid
from kabal.agents.networks.weights import TRAINABLE, Shape, Trained, load_weights
from kabal.core.errors import InputError
from kabal.games.actions import action_sources
from kabal.games.catalogue import title
from kabal.games.engine.batch import decode_observations, outcomes
from kabal.games.engine.checks import checked_observations
from kabal.games.engine.observation import Observations, observation_slices
from kabal.games.rules import Rules

if TYPE_CHECKING:
    from torch.nn import Module

Floats = NDArray[np.floating]


class TrainedAgent(AfterstateAgent):
    """Makes the first move of its best choice. It uses no randomness.

    A user's network comes as `own_forward`. A built-in architecture needs only the weights.
    """

    def __init__(self, rules: Rules, trained: Trained, own_forward: Forward | None = None) -> None:
        super().__init__(rules, self._policy_logits, trained.view, trained.long_choices)
        self.trained = trained
        compile_features_aside(rules)
        self._scorer = Scorer(
            own_forward or built_in_forward(trained),
            trained.sharpness,
            Objective(rules, trained.objective),
        )
        self._cache = None if own_forward else ValueCache(rules.layout)

    def explain(self, observations: ArrayLike, masks: ArrayLike) -> tuple[Floats, Floats | None]:
        """A softmax over the moves, each by the best choice that it begins; and the chance to win.

        A network whose values are not win probabilities gives none.
        """
        observations, legal = self._seen(observations, masks)
        after = self._choices(observations)
        value_logits, policy_logits = self._logits(after.cells).T
        policy_logits = np.where(after.allowed(legal), policy_logits, -1e30)
        best = after.best(policy_logits)
        odds = np.zeros(legal.shape)
        shares = np.exp(policy_logits - policy_logits[best[after.owners]], dtype=float)
        np.maximum.at(odds, (after.owners, after.first_actions), shares)
        odds = np.where((odds * legal).any(1, keepdims=True), odds * legal, legal)
        left = outcomes(self.rules, decode_observations(self.rules, observations)).cards_left
        estimates = (left == 0).astype(float)
        estimates[best >= 0] = sigmoid(value_logits[best[best >= 0]])
        probabilities = odds / odds.sum(1, keepdims=True).clip(min=1)
        return probabilities, estimates if self.trained.calibrated else None

    def values(self, cells: ArrayLike) -> Floats:
        """The reward that it expects, from 0 to 1, for afterstates' cells or for finished games."""
        checked = checked_observations(self.rules, cells, self.view, afterstates=True)
        return sigmoid(self._logits(checked)[:, 0])

    def to_torch(self) -> "Module":
        """A `RankGraph` or a `CardGraph`, whichever it is, with a copy of its weights."""
        shape = self.trained.network
        if not isinstance(shape, Shape) or shape.architecture not in TRAINABLE:
            name = shape.architecture if isinstance(shape, Shape) else shape
            raise InputError(f"to_torch is for {', '.join(TRAINABLE)}, and these are of {name}")
        import torch

        from kabal.agents.networks.network import built_in_module

        with torch.random.fork_rng(devices=[]):
            network = built_in_module(shape, self.rules)
        network.load_state_dict({n: torch.tensor(w) for n, w in self.trained.weights.items()})
        return network

    def _policy_logits(self, after: Afterstates) -> Floats:
        return self._logits(after.cells)[:, 1]

    def _logits(self, cells: Observations) -> Floats:
        return self._cache.get(cells, self._scorer) if self._cache else self._scorer(cells)


def built_in_forward(trained: Trained) -> Forward:
    """Without torch."""
    assert isinstance(trained.network, Shape)
    architecture = trained.network.architecture
    if architecture in (CARDS, RAW_CARDS):
        return CompiledCards(trained.weights, architecture == CARDS)
    return partial(_mix, trained) if architecture == MIXER else CompiledGraph(trained.weights)


def _mix(trained: Trained, rules: Rules, cells: Observations) -> NDArray[np.float32]:
    ranks, table, *_ = network_inputs(rules, cells, trained.features)
    return mixer_forward(np, rules.layout.family, trained.weights, ranks, table)


def trained_agent(
    name: str, folder: Path, rules: Rules, network: NetworkSpec | None
) -> TrainedAgent:
    """`network` is used only if the weights are not of a built-in architecture."""
    trained = load_weights(folder)
    ours, theirs = rules.layout, trained.rules.layout
    fits = observation_slices(ours) == observation_slices(theirs)
    fits = fits and action_sources(ours) == action_sources(theirs)
    # A built-in architecture has no weight for a place, so it plays a layout at any size.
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
    from kabal.agents.networks.network import Network

    module = Network(*network_factory(network), rules, trained.features)
    module.load_arrays(trained.weights, name)
    return TrainedAgent(rules, trained, module.play)
