"""A GRU that sees only the table, trained by actor-critic on whole games.

Run it: `python recurrent_policy.py`.
"""

import gymnasium
import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from kabal.evaluate import evaluate

ENVS, HIDDEN = 128, 64


class Recurrent(nn.Module):
    def __init__(self, sizes: np.ndarray, actions: int) -> None:
        super().__init__()
        self.offsets = torch.tensor(sizes.cumsum() - sizes)
        self.embedding = nn.EmbeddingBag(int(sizes.sum()), HIDDEN, mode="sum")
        nn.init.normal_(self.embedding.weight, std=0.05)
        self.gru, self.head = nn.GRUCell(HIDDEN, HIDDEN), nn.Linear(HIDDEN, actions + 1)

    def forward(
        self, observations: np.ndarray, masks: np.ndarray, state: Tensor | None
    ) -> tuple[Categorical, Tensor, Tensor]:
        state = self.gru(self.embedding(torch.tensor(observations) + self.offsets), state)
        outputs = self.head(state)
        logits = outputs[:, 1:].masked_fill(torch.tensor(masks == 0), -1e9)
        return Categorical(logits=logits), outputs[:, 0], state

    @torch.no_grad()
    def act(
        self, observations: np.ndarray, masks: np.ndarray, state: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """The agent. Its state has a row per game, and Kabal drops those of finished games."""
        policy, _, state = self(observations, masks, state)
        return policy.mode, state


def train(updates: int = 300, seed: int = 0) -> Recurrent:
    torch.manual_seed(seed)
    envs = gymnasium.make_vec("kabal/Golf-v0", ENVS, view="table", autoreset_mode="Disabled")
    model = Recurrent(envs.single_observation_space.nvec, envs.single_action_space.n)
    optimizer = torch.optim.Adam(model.parameters(), 3e-3)
    envs.reset(seed=seed)
    for _ in range(updates):
        (observations, info), state, ended, steps = envs.reset(), None, np.zeros(ENVS, bool), []
        while not ended.all():
            policy, values, state = model(observations, info["action_mask"], state)
            actions, playing = policy.sample(), torch.tensor(~ended)
            observations, rewards, ended, _, info = envs.step(actions.numpy())
            steps.append((policy.log_prob(actions), values, torch.tensor(rewards), playing))
        log_probs, values, rewards, playing = map(torch.stack, zip(*steps, strict=True))
        advantages = rewards.flip(0).cumsum(0).flip(0) - values
        optimizer.zero_grad()
        (advantages**2 / 2 - log_probs * advantages.detach())[playing].mean().backward()
        optimizer.step()
    return model


if __name__ == "__main__":
    result = evaluate("golf", ["random", "greedy", train().act], "1-2000", view="table")
    for name, standing in result.agents.items():
        print(f"{name}: wins {standing.win_rate:.1%}, leaves {standing.cards_left:.1f} cards")
