"""A model's whole state as arrays and counts, from which it goes on exactly as it would have."""

from typing import Any

import torch

from kabal.agents.networks.dense import Weights
from kabal.agents.networks.weights import NETWORK, SHARPNESS
from kabal.train.ppo import AfterstatePPO

OPTIMIZER, ENVS = "optimizer.", "envs."
"""The optimiser's state is saved as `optimizer.network.PARAMETER.KEY`."""


def checkpoint_of(model: AfterstatePPO) -> tuple[Weights, dict[str, Any]]:
    arrays = model.policy.trained().tensors()
    for name, weight in model.policy.network.parameters().items():
        for key, tensor in model.optimizer.state.get(weight, {}).items():
            arrays[f"{OPTIMIZER}{NETWORK}{name}.{key}"] = tensor.cpu().numpy().copy()
    arrays |= {ENVS + name: array for name, array in model.envs._state_dict().items()}
    counts = {"updates": model._n_updates, "steps": model.num_timesteps, "seconds": model.seconds}
    about = {"calibrated": model.policy.calibrated, "earlier_runs": model.policy.earlier_runs}
    return arrays, counts | about


def restore(model: AfterstatePPO, arrays: Weights, counts: dict[str, Any]) -> None:
    policy = model.policy
    policy.network.load_arrays(_under(NETWORK, arrays), "the checkpoint")
    policy.log_sharpness, policy.calibrated = arrays[SHARPNESS], counts["calibrated"]
    policy.earlier_runs, states = tuple(counts.get("earlier_runs", ())), {}
    for index, name in enumerate(policy.network.parameters()):
        saved = _under(f"{OPTIMIZER}{NETWORK}{name}.", arrays)
        states[index] = {key: torch.tensor(array) for key, array in saved.items()}
    model.optimizer.load_state_dict(model.optimizer.state_dict() | {"state": states})
    model.after = model.envs._load_state_dict(_under(ENVS, arrays))
    model._n_updates, model.num_timesteps = counts["updates"], counts["steps"]
    model.seconds = counts["seconds"]


def _under(prefix: str, arrays: Weights) -> Weights:
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}
