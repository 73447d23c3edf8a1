"""PPO, one update at a time, with a state that can be saved and loaded again exactly."""

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import set_random_seed

from kabal.agents.afterstates.features import encode_features
from kabal.agents.afterstates.listing import afterstates
from kabal.agents.custom import NetworkSpec, network_factory
from kabal.agents.ppo.agent import TrainedAgent
from kabal.agents.ppo.module import Network
from kabal.agents.ppo.network import ARCHITECTURES, Shape, Weights
from kabal.agents.ppo.objective import MAX_LOSS_REWARD, Objective
from kabal.agents.ppo.weights import NETWORK, SHARPNESS, Trained
from kabal.core.errors import InputError
from kabal.core.keys import keys_from
from kabal.games.engine.batch import decode_observations, observe_all
from kabal.games.engine.position import POSITION
from kabal.games.rules import Rules
from kabal.train.ppo.env import COUNTS, AfterstateEnv
from kabal.train.ppo.network import built_in
from kabal.train.ppo.policy import AfterstatePolicy, ShortlistBuffer
from kabal.train.settings import Settings

OPTIMIZER = "optimizer."
"""The optimiser's state is saved as `optimizer.PARAMETER.KEY`."""


class Learner:
    """Each update's randomness comes from the seed and its number, so no generator needs saving."""

    def __init__(
        self,
        rules: Rules,
        settings: Settings,
        device: torch.device,
        network: NetworkSpec | None = None,
    ) -> None:
        self.rules, self.settings, self.updates = rules, settings, 0
        self._rate = settings.learning_rate
        if network and settings.architecture != Settings.architecture:
            raise InputError(f"a network of your own cannot also be a {settings.architecture}")
        self._seed()
        family = rules.layout.family
        shape = ARCHITECTURES[settings.architecture](family, settings.width, settings.depth)
        own = Network(*network_factory(network), family) if network else None
        self.architecture: Shape | str = own.name if own else shape
        self.network = (own or built_in(shape, bool(settings.mirror))).to(device)
        self.objective = Objective(rules, settings.objective)
        self._warm_up()
        self.env = AfterstateEnv(self.objective, settings.envs, settings)
        self.model = MaskablePPO(
            AfterstatePolicy,
            self.env,
            learning_rate=lambda _: self._rate,
            n_steps=settings.rollout,
            batch_size=settings.minibatch,
            n_epochs=settings.epochs,
            gamma=1.0,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            # Both losses then scale with the TD error. Normalised, the policy's drowns the value's
            # for as long as wins are rare.
            normalize_advantage=False,
            vf_coef=settings.value_weight / 2,  # the squared error's gradient has a factor of 2
            max_grad_norm=float("inf"),  # Muon and Adam both set the step's size themselves
            rollout_buffer_class=ShortlistBuffer,
            rollout_buffer_kwargs={"env": self.env},
            policy_kwargs={"network": self.network, "env": self.env, "settings": settings},
            device=device,
        )
        self.model.set_logger(Logger(None, []))
        assert isinstance(self.model.policy, AfterstatePolicy)
        self.policy: AfterstatePolicy = self.model.policy

    def update(self, progress: float) -> dict[str, float | None]:
        """One rollout and its gradient steps. `progress` is the share of the run done, 0 to 1."""
        self._rate = self.settings.learning_rate * min(1, (1 - progress) / 0.8)
        # Reward shaping: random play hardly ever wins, so near misses pay at first.
        self.objective.max_loss_reward = MAX_LOSS_REWARD ** min(1, progress / self.settings.shaping)
        started = progress >= self.settings.policy_start
        self.policy.policy_weight = self.settings.policy_weight * started
        self.updates += 1
        self._seed()
        self.model.learn(
            self.settings.envs * self.settings.rollout,
            reset_num_timesteps=False,
        )
        logged = {
            name.removeprefix("train/"): float(value)
            for name, value in self.model.logger.name_to_value.items()
        }
        # With the policy loss off, an update does not look at the other choices.
        of_policy = logged if self.policy.policy_weight else {}
        return {
            "learning_rate": self._rate,
            "value_loss": logged["value_loss"],
            "entropy": -logged["entropy_loss"] if of_policy else None,
            "sharpness": self.policy.log_sharpness.exp().item(),
            "approx_kl": of_policy.get("approx_kl"),
            "clip_fraction": of_policy.get("clip_fraction"),
            "explained_variance": logged["explained_variance"],
        }

    def trained(self) -> Trained:
        weights, sharpness = self.network.arrays(), _array(self.policy.log_sharpness)
        return Trained(
            self.rules,
            self.settings.objective,
            self.settings.view,
            self.architecture,
            weights,
            sharpness,
            self.network.features,
            bool(self.settings.long_choices),
        )

    def agent(self) -> TrainedAgent:
        """The agent that its weights would now load as."""
        own = None if isinstance(self.architecture, Shape) else self.network.play
        return TrainedAgent(self.rules, self.trained(), own)

    def state_dict(self) -> tuple[Weights, dict[str, int]]:
        arrays, names = self.trained().tensors(), self._parameter_names()
        for index, state in self.policy.optimizer.state_dict()["state"].items():
            arrays |= {f"{OPTIMIZER}{names[index]}.{key}": _array(t) for key, t in state.items()}
        counts = {name: getattr(self.env, name) for name in COUNTS} | {"updates": self.updates}
        return arrays | {"positions": self.env.positions.view(np.uint8)}, counts

    def load_state_dict(self, arrays: Weights, counts: dict[str, int]) -> None:
        """For a learner that has made no update."""
        self.network.load_arrays(_under(NETWORK, arrays), "the checkpoint")
        self.policy.log_sharpness.data.copy_(torch.tensor(arrays[SHARPNESS]))
        states = {
            index: {
                key: torch.tensor(array)
                for key, array in _under(f"{OPTIMIZER}{name}.", arrays).items()
            }
            for index, name in enumerate(self._parameter_names())
        }
        self.policy.optimizer.load_state_dict(
            self.policy.optimizer.state_dict() | {"state": states}
        )
        self.env.positions[:] = arrays["positions"].view(POSITION)
        self.updates = counts["updates"]
        for name in COUNTS:
            setattr(self.env, name, counts[name])

    def _parameter_names(self) -> list[str]:
        """In the optimiser's order, as they are saved."""
        return [
            name.replace("network.module.", NETWORK, 1)
            for name, _ in self.policy.named_parameters()
        ]

    def _warm_up(self) -> None:
        """Refuse a bad network now, and have Numba compile before any clock starts."""
        env = AfterstateEnv(self.objective, 3, self.settings)
        env.reset()
        env.step(np.zeros((env.num_envs, 1), np.int64))
        cells = afterstates(self.rules, observe_all(self.rules, env.positions)[0]).cells
        positions = decode_observations(self.rules, cells)
        self.network.play(
            encode_features(self.rules, positions, None, self.network.features), cells
        )
        if not any(weight.requires_grad for weight in self.network.parameters()):
            raise self.network.fault("has no parameter to train")

    def _seed(self) -> None:
        set_random_seed(int(keys_from(self.settings.seed, self.updates)[0]) % 2**32)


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


def _array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy().copy()


def _under(prefix: str, arrays: Weights) -> Weights:
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}
