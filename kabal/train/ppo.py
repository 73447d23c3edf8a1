"""PPO over afterstates, from top to bottom: collect, advantages, loss, update.

The network scores the afterstate of every choice, and the policy is a softmax over the best two.
One of those is sampled and played. The other is played on a copy of the game, so that both meet the
same next card and the difference between them has little luck in it.
"""

from time import perf_counter
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.type_aliases import MaybeCallback
from stable_baselines3.common.utils import explained_variance
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from kabal.agents.afterstates.listing import Afterstates
from kabal.agents.networks.objective import MAX_LOSS_REWARD
from kabal.agents.networks.scoring import Scorer, sigmoid
from kabal.train.afterstate_env import Step
from kabal.train.algorithm import AfterstateAlgorithm

_LARGEST_GAP = 1.5  # a second choice further than this below the best logit gets no probability
_PLAYS_ON = 8  # one env in so many never resigns, so that lost games are still learnt
_NEVER = -1e9  # the logit of a choice that has no probability


class Shortlist(NamedTuple):
    """Each position's best two choices, best first. Arrays have the shape (positions, 2)."""

    choices: NDArray[np.int64]
    cells: NDArray[np.int16]
    values: NDArray[np.float64]
    probabilities: NDArray[np.float64]


class Rollout(NamedTuple):
    """Arrays have the shape (steps, envs), and those about a shortlist have its axis too."""

    cells: NDArray[np.int16]
    values: NDArray[np.float64]
    probabilities: NDArray[np.float64]
    outcomes: NDArray[np.float64]
    """What came of each choice: the game's reward, or the value of the best choice after it."""
    picks: NDArray[np.int64]
    """Which of the two was played in the game itself."""
    dones: NDArray[np.bool_]


class Batch(NamedTuple):
    """What the loss needs, with a row for each position and a column for each of its choices."""

    cells: NDArray[np.int16]
    probabilities: NDArray[np.float64]
    advantages: NDArray[np.float64]
    returns: NDArray[np.float64]

    def take(self, rows: NDArray) -> "Batch":
        return Batch(*(array[rows] for array in self))


class AfterstatePPO(AfterstateAlgorithm):
    """`num_timesteps` includes the moves that are made on the copies."""

    @property
    def shaping(self) -> float:
        """How much of the reward shaping is left, from 1 to 0.

        It lasts for its share of the run, and beyond that until there are wins to learn from.
        """
        settings = self.settings
        if not settings.shaping or settings.objective != "win":
            return 0
        won = self.envs.wins / settings.shaping_wins if settings.shaping_wins else 1
        return 1 - min(self.progress / settings.shaping, won, 1)

    def learn(self, callback: MaybeCallback = None) -> Self:  # type: ignore[override]
        """Until the budget is spent, or to the end of the update in which a callback says stop."""
        total_timesteps, going = self.settings.steps, True  # for callbacks, through `locals`
        callback = self._init_callback(callback)
        callback.on_training_start(locals(), globals())
        while going and self.progress < 1:
            callback.on_rollout_start()
            began = perf_counter()
            self._follow_schedules()
            # Randomness comes from the seed and the update's number, so no generator needs saving.
            random = np.random.default_rng([self.settings.seed, self._n_updates])
            rollout, going = self.collect_rollouts(random, callback)
            callback.on_rollout_end()
            self.train(self.advantages(rollout), random)
            self.seconds += perf_counter() - began
        callback.on_training_end()
        return self

    def _follow_schedules(self) -> None:
        self._current_progress_remaining = 1 - self.progress
        self._update_learning_rate(self.optimizer)
        # Reward shaping: random play hardly ever wins, so near misses pay at first.
        self.policy.objective.max_loss_reward = MAX_LOSS_REWARD ** (1 - self.shaping)

    # Collect

    def collect_rollouts(
        self, random: np.random.Generator, callback: BaseCallback
    ) -> tuple[Rollout, bool]:
        """Play `rollout` choices in each env. Also says whether the callbacks want to go on."""
        scorer, envs = self.policy.scorer(), np.arange(self.n_envs)
        now, steps, going = shortlist(self.after, scorer), [], True
        for _ in range(self.settings.rollout):
            resign = self._hopeless(now.values[:, 0]) & (envs % _PLAYS_ON > 0)
            probabilities = now.probabilities * ~resign[:, None]
            picks = (random.random(self.n_envs) < probabilities[:, 1]).astype(np.int64)
            outcomes = now.values.copy()

            paired = np.flatnonzero(probabilities[:, 1])
            others = paired, 1 - picks[paired]
            outcomes[others], _ = self._look_ahead(self.envs.peek(now.choices[others]), scorer)

            step = self.envs.step(now.choices[envs, picks], resign=resign)
            played, following = self._look_ahead(step, scorer)
            outcomes[envs, picks] = np.where(resign, now.values[:, 0], played)
            dones = step.terminated | step.truncated
            steps.append((now.cells, now.values, probabilities, outcomes, picks, dones))
            now, self.after = following, step.after

            callback.update_locals(locals())
            going = going and callback.on_step()
        return Rollout(*map(np.stack, zip(*steps, strict=True))), going

    def _hopeless(self, values: NDArray[np.float64]) -> NDArray[np.bool_]:
        """A game is worth giving up only if the agent expects far more of the others."""
        settings = self.settings
        return (values < settings.resign) & (settings.resign_ratio * values <= values.mean())

    def _look_ahead(self, step: Step, scorer: Scorer) -> tuple[NDArray[np.float64], Shortlist]:
        """What came of a step, and the choices that follow it."""
        self.num_timesteps += int(step.info["moves"].sum())
        following = shortlist(step.after, scorer)
        rewards = self.policy.objective.rewards(step.info["cards_left"], step.info["score"])
        return np.where(step.terminated, rewards, following.values[:, 0]), following

    # Advantages

    def advantages(self, rollout: Rollout) -> Batch:
        """The advantage of each choice for the actor, and its return for the critic."""
        cells, values, probabilities, outcomes, picks, dones = rollout
        advantages = outcomes - (probabilities * outcomes).sum(2, keepdims=True)

        # The played choice gets a lambda-return. As in Watkins's Q(lambda), a trace stops at a
        # second choice, so that the critic learns the value of the best play that it knows.
        returns, error, envs = outcomes.copy(), np.zeros(self.n_envs), np.arange(self.n_envs)
        for t in reversed(range(len(picks))):
            returns[t, envs, picks[t]] += self.settings.gae_lambda * error * ~dones[t]
            error = (returns[t, :, 0] - values[t, :, 0]) * (picks[t] == 0)
        returns = returns.clip(0, 1)

        tried = probabilities > 0
        fit = explained_variance(values[tried], returns[tried])
        self.logger.record_mean("train/explained_variance", fit)
        not_resigned = tried[..., 0]
        return Batch(cells, probabilities, advantages, returns).take(not_resigned)

    # Loss

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """The `loss` that is minimised, its two terms, and measures of the policy's health."""
        settings, tried = self.settings, batch.probabilities > 0
        value_logits, policy_logits = self.policy(batch.cells[tried])
        old, advantages, returns = (self._tensor(array) for array in batch[1:])
        logits = torch.full_like(old, _NEVER).masked_scatter(old > 0, policy_logits)
        log_new, log_old = logits.log_softmax(1), old.log().clamp(min=_NEVER)

        # PPO's clipped loss. Both choices have an advantage, so its mean over them is exact.
        ratio = torch.where(old > 0, log_new - log_old, 0).exp()
        clipped = ratio.clamp(1 - settings.clip_range, 1 + settings.clip_range)
        policy_loss = -(old * torch.min(ratio * advantages, clipped * advantages)).sum(1).mean()

        # Cross-entropy tells 1% from 2% far better than squared error does.
        errors = binary_cross_entropy_with_logits(value_logits, returns[old > 0], reduction="sum")
        value_loss = errors / len(old)

        return {
            "loss": settings.policy_weight * policy_loss + settings.value_weight * value_loss,
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": -(log_new.exp() * log_new).sum(1).mean(),
            "approx_kl": (old * (log_old - log_new)).sum(1).mean(),
            "clip_fraction": (old * (ratio != clipped)).sum(1).mean(),
        }

    def _tensor(self, array: NDArray) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self.device)

    # Update

    def train(self, batch: Batch, random: np.random.Generator) -> None:
        count = -(-len(batch.cells) // self.settings.minibatch)
        for _ in range(self.settings.epochs):
            for rows in np.array_split(random.permutation(len(batch.cells)), count):
                self.optimizer.zero_grad()
                losses = self.policy.backward(lambda some: self.losses(batch.take(some)), rows)
                self.optimizer.step()
                for name, value in losses.items():
                    self.logger.record_mean(f"train/{name}", value)
        self._n_updates += 1


def shortlist(after: Afterstates, scorer: Scorer) -> Shortlist:
    """The policy: a softmax over the two choices with the highest logits."""
    value_logits, logits = scorer(after.cells).T
    first = after.best(logits)
    rest = logits.copy()
    rest[first] = -np.inf
    second = after.best(rest)
    gap = logits[first].astype(float) - rest[second]
    chance = np.where(gap <= _LARGEST_GAP, sigmoid(-gap), 0)
    choices = np.column_stack([first, second])
    values = sigmoid(value_logits[choices])
    return Shortlist(choices, after.cells[choices], values, np.column_stack([1 - chance, chance]))
