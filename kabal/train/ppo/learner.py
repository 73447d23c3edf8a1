"""PPO, one update at a time, with a state that can be saved and taken up again exactly."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import set_random_seed

from kabal.agents.ppo.network import CONSOLATION, Weights
from kabal.agents.ppo.weights import Trained
from kabal.core.errors import InputError
from kabal.core.keys import keys_from
from kabal.games.engine.position import POSITION
from kabal.games.rules import Rules
from kabal.train.ppo.policy import ChoicePolicy
from kabal.train.ppo.rollouts import WeighedBuffer
from kabal.train.ppo.turns import TurnEnv
from kabal.train.settings import Settings

_COUNTS = ("dealt", "moves", "games", "wins")
_GENERATORS = threading.Lock()  # SB3 uses the global ones, and a Dask worker runs seeds in threads


class Learner:
    def __init__(self, rules: Rules, settings: Settings, device: torch.device) -> None:
        self.settings, self.updates, self._rate = settings, 0, settings.learning_rate
        self.env = TurnEnv(rules, settings.envs, settings.seed)
        with self._seeded():
            self.model = self._new_model(device)
        self.model.set_logger(Logger(None, []))
        assert isinstance(self.model.policy, ChoicePolicy)
        self.policy: ChoicePolicy = self.model.policy

    def _new_model(self, device: torch.device) -> MaskablePPO:
        settings = self.settings
        return MaskablePPO(
            ChoicePolicy,
            self.env,
            learning_rate=lambda _: self._rate,
            n_steps=settings.rollout,
            batch_size=settings.minibatch,
            n_epochs=1,  # new games are cheaper than a second look at old ones
            gamma=1.0,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            max_grad_norm=float("inf"),  # Muon and Adam both set the step's size themselves
            rollout_buffer_class=WeighedBuffer,
            rollout_buffer_kwargs={"latest": lambda: self.policy.latest},
            policy_kwargs={"env": self.env, "settings": settings, "device": device},
            device=device,
        )

    def compile(self) -> None:
        """Have Numba do its work now, on a table of its own, so that no clock need count it."""
        env = TurnEnv(self.env.rules, 1, self.settings.seed)
        with torch.no_grad():
            self.policy.predict_values(torch.as_tensor(env.reset()))
        env.step(np.zeros(1, np.int64))

    def update(self, progress: float) -> dict[str, float]:
        """One rollout and one epoch over it. `progress` is the share of the run done, 0 to 1."""
        self._rate = self.settings.learning_rate * min(1, (1 - progress) / 0.8)
        # Random play hardly ever wins, so near misses count at first, and fade by half way.
        self.env.consolation = CONSOLATION ** min(1, 2 * progress)
        self.updates += 1
        with self._seeded():
            self.model.learn(self.settings.envs * self.settings.rollout, reset_num_timesteps=False)
        logged = self.model.logger.name_to_value
        return {
            "learning_rate": self._rate,
            "value_loss": float(logged["train/value_loss"]),
            "entropy": -float(logged["train/entropy_loss"]),
            "sharpness": self.policy.weights["log_sharpness"].exp().item(),
        }

    def trained(self) -> Trained:
        return Trained(self.env.rules, self.policy.shape, _arrays(self.policy.weights))

    def state(self) -> tuple[Weights, dict[str, int]]:
        arrays = _arrays(self.policy.weights | self.policy.optimizer.memory())
        counts = {name: getattr(self.env, name) for name in _COUNTS} | {"updates": self.updates}
        return arrays | {"positions": self.env.positions.view(np.uint8)}, counts

    def take_up(self, arrays: Weights, counts: dict[str, int]) -> None:
        """The inverse of `state`, for a learner that has made no update."""
        self.env.positions[:] = arrays["positions"].view(POSITION)
        tensors = {name: torch.tensor(a) for name, a in arrays.items() if name != "positions"}
        for name, weight in self.policy.weights.items():
            weight.data.copy_(tensors.pop(name))
        self.policy.optimizer.recall(tensors)
        self.updates = counts["updates"]
        for name in _COUNTS:
            setattr(self.env, name, counts[name])

    @contextmanager
    def _seeded(self) -> Iterator[None]:
        """Each update's chance comes from the seed and its number: no generator needs saving."""
        with _GENERATORS:
            set_random_seed(int(keys_from(self.settings.seed, self.updates)[0]) % 2**32)
            yield


def checked_device(name: str) -> torch.device:
    """`auto` is a GPU if there is one."""
    try:
        device = torch.device(
            ("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name
        )
        torch.ones(1, device=device).item()
    except Exception as error:  # torch has a different error for each missing backend
        cause = str(error).strip().splitlines()[0].split(". ")[0]
        raise InputError(f"cannot use the device {name!r}: {cause}; try cpu or auto") from error
    return device


def _arrays(tensors: dict[str, Any]) -> Weights:
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}
