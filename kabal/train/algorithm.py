"""The trainer as a Stable-Baselines3 algorithm: all that a callback may ask of its model."""

from os import PathLike
from pathlib import Path
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import get_device

from kabal.agents.custom import NetworkSpec
from kabal.agents.networks.objective import MAX_LOSS_REWARD
from kabal.agents.networks.weights import load_weights
from kabal.core.errors import InputError
from kabal.games.engine.batch import Actions
from kabal.train.afterstate_env import AfterstateVectorEnv
from kabal.train.muon import Muon
from kabal.train.policy import AfterstatePolicy
from kabal.train.settings import Settings, inherited, settings_for

Folder = str | PathLike[str]


class AfterstateAlgorithm(BaseAlgorithm):
    """`num_timesteps` counts card moves. A saved model is a folder of weights, never a pickle."""

    policy: Any

    def __init__(self, policy: AfterstatePolicy, settings: Settings) -> None:
        # The base class wraps only envs with fixed spaces, so it is not handed ours.
        super().__init__(type(policy), None, settings.learning_rate_at, device=policy.device)  # type: ignore[arg-type]
        self.policy, self.settings, self.seconds = policy, settings, 0.0
        self.set_logger(Logger(None, []))
        self._setup_model()

    def _setup_model(self) -> None:
        settings, policy = self.settings, self.policy
        self._setup_lr_schedule()
        self.optimizer = Muon(
            policy.network.parameters().values(), settings.learning_rate, settings.weight_decay
        )
        self.envs = AfterstateVectorEnv(
            policy.rules,
            settings.envs,
            deals=settings.deals,
            view=settings.view,
            long_choices=settings.long_choices > 0,
        )
        self.env, self.n_envs = self.envs, settings.envs  # type: ignore[assignment]
        self.after, _ = self.envs.reset(seed=settings.seed)

    @property
    def progress(self) -> float:
        """The share of the run's budget that is spent, from 0 to 1."""
        return self.settings.progress(self.seconds, self.num_timesteps, self.envs.games)

    def predict(  # type: ignore[override]
        self, observation: ArrayLike, *_: Any, action_masks: ArrayLike | None = None, **__: Any
    ) -> tuple[Actions, None]:
        """The best move. Without `action_masks`, the legal moves follow from the rules."""
        if action_masks is None:
            return self.policy.predict(observation)
        actions = self.policy.agent()(np.atleast_2d(observation), np.atleast_2d(action_masks))
        return actions.reshape(np.shape(observation)[:-1]), None

    def dump_logs(self) -> None:
        self.logger.record("time/total_timesteps", self.num_timesteps, exclude="tensorboard")
        self.logger.dump(self.num_timesteps)

    def save(self, path: Any, *_: Any, **__: Any) -> None:
        shaped = self.policy.objective.max_loss_reward > MAX_LOSS_REWARD
        training = {"progress": self.progress, "shaped": shaped, "steps": self.num_timesteps}
        self.policy.save(path, training | {"earlier_runs": self.policy.earlier_runs})

    @classmethod
    def load(  # type: ignore[override]
        cls,
        path: Folder,
        *,
        device: str = "cpu",
        network: NetworkSpec | None = None,
        **changes: Any,
    ) -> Self:
        """A model that plays as the saved weights do, and whose `learn` fine-tunes them."""
        folder = _folder(path)
        start = load_weights(folder)
        settings = settings_for(
            start.rules, **inherited(start, network, changes | {"init": folder})
        )
        policy = AfterstatePolicy(
            start.rules, settings, get_device(device), network, start.features
        )
        policy.start_from(start, str(folder))
        return cls(policy, settings)

    def get_parameters(self) -> dict[str, Any]:
        return {
            "policy": self.policy.network.module.state_dict(),
            "policy.optimizer": self.optimizer.state_dict(),
        }

    def set_parameters(  # type: ignore[override]
        self, load_path_or_dict: Folder | dict[str, Any], exact_match: bool = True, **_: Any
    ) -> None:
        """From what `get_parameters` gave, or from a folder of weights."""
        if not isinstance(load_path_or_dict, dict):
            folder = _folder(load_path_or_dict)
            return self.policy.start_from(load_weights(folder), str(folder))
        given, names = load_path_or_dict, self.get_parameters().keys()
        if given.keys() - names or (exact_match and names - given.keys()):
            raise InputError(f"set_parameters takes {list(names)}, not {list(given)}")
        if "policy" in given:
            self.policy.network.module.load_state_dict(given["policy"], strict=exact_match)
        if "policy.optimizer" in given:
            self.optimizer.load_state_dict(given["policy.optimizer"])

    def set_env(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError("a run keeps its env; to change the deals, set `model.env.deals`")

    def set_random_seed(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError("a run keeps its seed; give it as `train(seed=)`")


def _folder(path: Folder) -> Path:
    """Callbacks name what they save as if it were an archive."""
    return Path(str(path).removesuffix(".zip"))
