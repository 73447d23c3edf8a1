"""The network as a policy for sb3-contrib's MaskablePPO.

The critic values the position that each choice leaves, and the policy's logits are those values,
sharpened, plus a correction. PPO's clipped loss trains the sharpness and the correction. The
shared layers learn from the value loss alone: luck dwarfs the difference between two moves, so
the policy gradient would mostly shake them, and it would need a backward pass for every choice.
"""

import math
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from kabal.agents.afterstates.choices import list_choices
from kabal.agents.afterstates.features import GOES_ON, describe, positions_left
from kabal.agents.ppo.network import Shape, ending_odds, head, preferences, summarise
from kabal.games.engine.batch import decode_observations
from kabal.train.ppo.muon import MuonWithAdam
from kabal.train.ppo.rollouts import Weighed
from kabal.train.ppo.turns import TurnEnv
from kabal.train.settings import Settings

_SLICE = 256  # choices at a time, so that the network's working stays in the cache
_NEVER = -1e9


class ChoicePolicy(MaskableActorCriticPolicy):
    optimizer: MuonWithAdam
    latest: Weighed
    """What the last `forward` worked out, for the rollout buffer to keep."""

    def __init__(
        self,
        observation_space: spaces.Space,
        action_space: spaces.Space,
        lr_schedule: Schedule,
        *,
        env: TurnEnv,
        settings: Settings,
        device: torch.device,
    ) -> None:
        self.env, self.settings, self.home = env, settings, device
        super().__init__(observation_space, action_space, lr_schedule)

    def _build(self, lr_schedule: Schedule) -> None:
        settings = self.settings
        self.shape = Shape(self.env.rules.layout.family, settings.width, settings.depth)
        self.weights = {
            name: nn.Parameter(_initial(name, size, settings).to(self.home))
            for name, size in self.shape.tensors().items()
        }
        self.registered = nn.ParameterList(self.weights.values())
        self.optimizer = MuonWithAdam(self.parameters(), lr_schedule(1), settings.weight_decay)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        rules = self.env.rules
        known = decode_observations(rules, obs.cpu().numpy())
        choices = list_choices(rules, known)
        left, ending = positions_left(rules, known, choices)
        ranks, table = map(self._tensor, describe(rules, left))
        parts = zip(ranks.split(_SLICE), table.split(_SLICE), strict=True)
        summary = torch.cat([summarise(torch, self.shape, self.weights, *part) for part in parts])
        sure = self._tensor(ending_odds(rules.layout, ending, self.env.consolation))
        odds = head(self.weights, "critic", summary)
        odds = odds.where(self._tensor(ending == GOES_ON), sure)
        starts = self._tensor(choices.starts)
        weighed = Weighed(summary, odds, starts[:-1], starts.diff(), ranks, table)

        log_shares, places = self._log_shares(weighed)
        shares = log_shares.exp()
        actions = shares.argmax(1, keepdim=True) if deterministic else shares.multinomial(1)
        made = weighed.first + actions[:, 0]
        self.latest = weighed._replace(ranks=ranks[made], table=table[made])
        values = (shares * odds.sigmoid()[places]).sum(1)
        return actions[:, 0], values, log_shares.gather(1, actions)[:, 0]

    def predict_values(self, obs: Any) -> Tensor:
        return self.forward(obs, deterministic=True)[1]

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """`obs` is a `Weighed`. The value is the choice's own: the return is a sample of that."""
        summary = summarise(torch, self.shape, self.weights, obs.ranks, obs.table)
        odds = head(self.weights, "critic", summary)
        # Squared error on this value has the gradient of cross-entropy on the log-odds, which
        # learns small chances far better. It is how PPO's fixed value loss is made to do so.
        values = odds.sigmoid().detach() + (odds - odds.detach())
        log_shares, _ = self._log_shares(obs)
        entropy = -(log_shares.exp() * log_shares).sum(1)
        return values, log_shares.gather(1, actions[:, None])[:, 0], entropy

    def _log_shares(self, weighed: Weighed) -> tuple[Tensor, Tensor]:
        """The log-probabilities, a row per position, and which choice each one is for."""
        offsets = torch.arange(int(weighed.counts.max()), device=self.home)
        real = offsets < weighed.counts[:, None]
        places = weighed.first[:, None] + offsets * real
        chosen = places[real]
        correction = head(self.weights, "actor", weighed.summary[chosen])
        logits = preferences(torch, self.weights, weighed.odds[chosen], correction)
        blank = torch.full(real.shape, _NEVER, device=self.home)
        return blank.masked_scatter(real, logits).log_softmax(1), places

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.home)


def _initial(name: str, size: tuple[int, ...], settings: Settings) -> Tensor:
    if name == "log_sharpness":
        return torch.full(size, math.log(settings.sharpness))
    if name.endswith("bias") or name.startswith("actor"):
        return torch.zeros(size)
    return (2 * torch.rand(size) - 1) / math.sqrt(size[0])
