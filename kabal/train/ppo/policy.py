"""The policy and the rollout buffer that sb3-contrib's MaskablePPO is given.

The network scores each choice's afterstate, and the policy is a softmax over the best few. An
update runs the live network on that shortlist again, so both losses reach every weight, and no
backward pass is spent on a choice that had no probability.
"""

import math
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from kabal.agents.afterstates.choices import MAX_CHOICES
from kabal.agents.afterstates.features import encode_features
from kabal.agents.ppo.agent import SLICE
from kabal.agents.ppo.module import Network
from kabal.agents.ppo.network import logits_of
from kabal.core.memory import Buffers
from kabal.games.cards import ACE, KING
from kabal.games.engine.batch import decode_observations
from kabal.games.engine.observation import observation_slices
from kabal.train.ppo.env import SHORTLIST, AfterstateEnv
from kabal.train.ppo.muon import MuonWithAdam
from kabal.train.settings import Settings

_LEAST_ODDS = 0.05
"""Against the best choice. One with less is left off the shortlist."""
_NEVER = -1e9


class AfterstatePolicy(MaskableActorCriticPolicy):
    def __init__(
        self,
        observation_space: spaces.Space,
        action_space: spaces.Space,
        lr_schedule: Schedule,
        *,
        network: Network,
        env: AfterstateEnv,
        settings: Settings,
    ) -> None:
        # The base class's own layers are of no use here, so they are made empty and then dropped.
        super().__init__(
            observation_space, action_space, lr_schedule, net_arch=[], ortho_init=False
        )
        del self.action_net, self.value_net
        self.network, self.objective, self.settings = network, env.objective, settings
        self._env = env
        self.log_sharpness = nn.Parameter(torch.full((1,), math.log(settings.sharpness)))
        self.optimizer = MuonWithAdam(self.parameters(), lr_schedule(1), settings.weight_decay)
        self._scratch = Buffers()
        self.policy_weight = settings.policy_weight
        """For now: a run may start with the policy loss off."""

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Sample a choice in each env. A position's value is the mean of its afterstates'."""
        cells = obs.cpu().numpy()
        listed: Any = cells.any(axis=2) if action_masks is None else action_masks[:, :MAX_CHOICES]
        _, value_logits, policy_logits = self._score(cells, listed)
        logits, shortlist = policy_logits.topk(SHORTLIST)
        kept = logits >= logits[:, :1] + math.log(_LEAST_ODDS)
        log_probs = logits.where(kept, _NEVER).log_softmax(1)
        values = (log_probs.exp() * value_logits.gather(1, shortlist).sigmoid()).sum(1)
        self._env.values = values.detach().cpu().numpy()
        picks = (
            log_probs.argmax(1, keepdim=True) if deterministic else log_probs.exp().multinomial(1)
        )
        chosen = shortlist.gather(1, picks)
        actions = shortlist.where(kept, chosen).scatter(1, picks, shortlist[:, :1])
        actions[:, :1] = chosen
        return actions, values, log_probs.gather(1, picks)[:, 0]

    def predict_values(self, obs: Any) -> Tensor:
        return self.forward(obs, deterministic=True)[1]

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """`obs` holds the shortlists' afterstates. The return samples the first one's value."""
        listed = (actions != actions[:, :1]).cpu().numpy() & (self.policy_weight > 0)
        listed[:, 0] = True
        rows = obs.cpu().numpy()
        heads, _, policy_logits = self._score(rows[:, :SHORTLIST], listed)
        log_probs = policy_logits.log_softmax(1)
        entropy = -(log_probs.exp() * log_probs).sum(1).detach()
        # MaskablePPO's losses are fixed, so each is steered through its gradient. Squared error on
        # this value has the gradient of cross-entropy, which learns small probabilities far better.
        played = heads[listed.sum(1).cumsum() - listed.sum(1)]
        shift, luck = self._luck(played, rows) if self.settings.luck else (0, 0)
        values = _with_gradient_of(played[:, 0] + shift, played[:, 0].sigmoid() + luck)
        log_prob = _with_gradient_of(self.policy_weight * log_probs[:, 0], log_probs[:, 0])
        return values, log_prob, entropy

    def _luck(self, heads: Tensor, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        """What the card that turned up did to the value logit, and to the value.

        It averages zero whatever the network says, so it is a control variate: it takes the luck of
        the draw out of the value's target, and adds no bias. Learning it is an auxiliary task.
        """
        unseen = rows[:, 0, observation_slices(self.objective.rules.layout)["unseen"]]
        ranks = torch.as_tensor(rows[:, SHORTLIST, :1].astype(np.int64), device=self.device)
        counts = torch.as_tensor(unseen, device=self.device).float()
        chances = counts / counts.sum(1, keepdim=True).clamp(min=1)
        shifts = nn.functional.pad(heads[:, 2:], (0, KING + 2 - heads.shape[1]))  # Pyramid's kings
        shifts = shifts - (chances * shifts).sum(1, keepdim=True)
        values = (heads[:, :1] + shifts).detach().sigmoid()
        lucks = values - (chances * values).sum(1, keepdim=True)
        came = (ranks == torch.arange(ACE, KING + 1, device=self.device)) & (counts > 0)
        return (came * shifts).sum(1), (came * lucks).sum(1)

    def _score(self, rows: np.ndarray, listed: np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
        """The network's rows; and, laid out as `listed` is, the value and policy logits."""
        rules, cells, device = self.objective.rules, rows[listed], self.device
        positions = decode_observations(rules, cells)
        # A backward pass needs all its inputs kept. Without one, slices stay in the cache.
        whole = torch.is_grad_enabled() or device.type != "cpu"
        size = len(cells) if whole else SLICE * torch.get_num_threads()
        parts = [slice(first, first + size) for first in range(0, len(cells), size)]
        heads = torch.cat(
            [
                self.network(
                    encode_features(rules, positions[part], self._scratch, self.network.features),
                    cells[part],
                    device,
                )
                for part in parts
            ]
        )
        known = torch.as_tensor(self.objective.known_logits(positions), device=device)
        logits = torch.stack(logits_of(torch, heads, known, self.log_sharpness.exp()))
        places = torch.as_tensor(np.flatnonzero(listed), device=device)
        padded = logits.new_full((2, listed.size), _NEVER).index_copy(1, places, logits)
        return heads, *padded.view(2, *listed.shape).unbind()  # type: ignore[return-value]


class ShortlistBuffer(MaskableRolloutBuffer):
    """Of each observation it keeps the rows that the action names, and one for what turned up."""

    def __init__(
        self,
        buffer_size: int,
        observation_space: spaces.Box,
        *args: Any,
        env: AfterstateEnv,
        **kwargs: Any,
    ) -> None:
        self._env = env
        low, high = observation_space.low[: SHORTLIST + 1], observation_space.high[: SHORTLIST + 1]
        super().__init__(buffer_size, spaces.Box(low, high, dtype=np.int8), *args, **kwargs)

    def add(self, obs: np.ndarray, action: np.ndarray, *args: Any, **kwargs: Any) -> None:  # type: ignore[override]
        kept = obs[np.arange(len(obs))[:, None], np.column_stack([action, action[:, 0]])]
        kept[:, SHORTLIST] = self._env.turned_up[:, None]
        super().add(kept, action, *args, **kwargs)


def _with_gradient_of(source: Tensor, value: Tensor) -> Tensor:
    return value.detach() + (source - source.detach())
