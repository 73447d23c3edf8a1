"""Masked PPO on the batched env, in the manner of CleanRL. Run it: `python cleanrl_ppo.py`."""

from collections.abc import Callable

import gymnasium
import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from kabal.evaluate import evaluate

ENVS, STEPS, MINIBATCH, EPOCHS = 256, 16, 512, 2
LEARNING_RATE, GAE_LAMBDA, CLIP, ENTROPY_WEIGHT, VALUE_WEIGHT = 1e-3, 0.9, 0.2, 0.01, 0.5


class Agent(nn.Module):
    def __init__(self, sizes: np.ndarray, actions: int) -> None:
        super().__init__()
        self.offsets = torch.tensor(sizes.cumsum() - sizes)
        self.embedding = nn.EmbeddingBag(int(sizes.sum()), 64, mode="sum")  # a layer on one-hots
        nn.init.normal_(self.embedding.weight, std=0.05)
        self.head = nn.Sequential(
            nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, actions + 1)
        )

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Categorical, Tensor]:
        outputs = self.head(self.embedding(observations + self.offsets))
        return Categorical(logits=outputs[:, 1:].masked_fill(masks == 0, -1e9)), outputs[:, 0]


def train(env_id: str = "kabal/Golf-v0", updates: int = 300, seed: int = 0) -> Callable:
    torch.manual_seed(seed)
    envs = gymnasium.make_vec(env_id, ENVS, autoreset_mode="SameStep")
    agent = Agent(envs.single_observation_space.nvec, envs.single_action_space.n)
    optimizer = torch.optim.Adam(agent.parameters(), LEARNING_RATE)
    observations, info = envs.reset(seed=seed)
    for _ in range(updates):
        steps = []
        with torch.no_grad():
            for _ in range(STEPS):
                seen = torch.tensor(observations), torch.tensor(info["action_mask"])
                policy, values = agent(*seen)
                actions = policy.sample()
                observations, rewards, ended, _, info = envs.step(actions.numpy())
                outcome = torch.tensor(rewards).float(), torch.tensor(~ended)
                steps.append((*seen, actions, policy.log_prob(actions), values, *outcome))
            _, next_values = agent(torch.tensor(observations), torch.tensor(info["action_mask"]))

        advantages = [torch.zeros(ENVS)]
        for *_, values, rewards, goes_on in reversed(steps):
            ahead = goes_on * (next_values + GAE_LAMBDA * advantages[0])
            advantages.insert(0, rewards + ahead - values)
            next_values = values
        batch = [torch.cat(column) for column in [*zip(*steps, strict=True)][:5]]
        batch.append(torch.cat(advantages[:-1]))

        for _ in range(EPOCHS):
            for rows in torch.randperm(ENVS * STEPS).split(MINIBATCH):
                *seen, actions, old_log_probs, old_values, advantage = (x[rows] for x in batch)
                policy, values = agent(*seen)
                ratio = (policy.log_prob(actions) - old_log_probs).exp()
                scaled = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
                gain = torch.min(ratio * scaled, ratio.clamp(1 - CLIP, 1 + CLIP) * scaled)
                value_loss = (values - old_values - advantage) ** 2
                loss = VALUE_WEIGHT * value_loss - gain - ENTROPY_WEIGHT * policy.entropy()
                optimizer.zero_grad()
                loss.mean().backward()
                optimizer.step()

    @torch.no_grad()
    def act(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return agent(torch.tensor(observations), torch.tensor(masks))[0].mode.numpy()

    return act


if __name__ == "__main__":
    for name, standing in evaluate("golf", ["random", "greedy", train()], "1-2000").agents.items():
        print(f"{name}: wins {standing.win_rate:.1%}, leaves {standing.cards_left:.1f} cards")
