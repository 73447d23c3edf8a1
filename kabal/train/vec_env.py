"""Batched envs in the form that Stable-Baselines3 wants."""

from abc import abstractmethod
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from kabal.core.errors import InputError
from kabal.envs.vector import SolitaireVectorEnv
from kabal.games.engine.observation import Observations
from kabal.games.rules import Rules


class BatchVecEnv(VecEnv):
    """A VecEnv that is one object, not a list of envs: it answers for each of them."""

    @abstractmethod
    def action_masks(self) -> NDArray[np.bool_]: ...

    def step_async(self, actions: NDArray[Any]) -> None:
        self.actions = actions

    def close(self) -> None:
        pass

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Only a method that answers with a row per env, as `action_masks` does."""
        rows = getattr(self, method_name)(*args, **kwargs)
        return [rows[index] for index in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


class SolitaireVecEnv(BatchVecEnv):
    """The native batched env for Stable-Baselines3. It takes `SolitaireEnv`'s arguments."""

    def __init__(self, game: str | Rules = "golf", num_envs: int = 1, **arguments: Any) -> None:
        envs = SolitaireVectorEnv(
            game, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **arguments
        )
        self._envs, self.render_mode = envs, envs.render_mode
        super().__init__(num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata["render_fps"] = envs.metadata["render_fps"]

    def reset(self) -> Observations:
        options = self._options[0]
        if any(other != options for other in self._options):
            raise InputError("reset options must be the same for every env; use deals= instead")
        observations, _ = self._envs.reset(seed=self._seeds[0], options=options)
        self._reset_seeds()
        self._reset_options()
        return observations

    def action_masks(self) -> NDArray[np.bool_]:
        return self._envs.action_masks()

    def step_wait(self) -> tuple[Any, ...]:
        observations, rewards, dones, _, info = self._envs.step(self.actions)
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": False} for _ in dones]
        for row in np.flatnonzero(dones):
            final = {name: column[row] for name, column in info["final_info"].items()}
            infos[row] |= {n: v.item() for n, v in final.items() if n[0] != "_" and v.ndim == 0}
            infos[row]["terminal_observation"] = info["final_obs"][row]
        return observations, rewards.astype(np.float32), dones, infos

    def get_images(self) -> list[Any]:
        return list(self._envs.render() or ())

    def render(self, mode: str | None = None) -> Any:
        """Pictures are tiled, and texts are joined."""
        if self.render_mode not in ("ansi", "human"):
            return super().render(mode)
        tables = self._envs.render() or ()
        return "\n".join(tables) if self.render_mode == "ansi" else None

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Its own, or the env's, such as `rules`."""
        owner = self if hasattr(self, attr_name) else self._envs
        return [getattr(owner, attr_name)] * len(list(self._get_indices(indices)))
