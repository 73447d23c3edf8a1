"""Run folders of format 1, read as those of today."""

from typing import Any

from kabal.agents.ppo.network import Shape, Weights
from kabal.agents.ppo.weights import NETWORK, SHARPNESS
from kabal.train.ppo.learner import OPTIMIZER
from kabal.train.settings import Settings


def settings_of_format_1(saved: dict[str, Any]) -> dict[str, Any]:
    """The policy gradient grows with the sharpness, which such a run starts far higher."""
    usual = Settings.policy_weight * Settings.sharpness
    return saved | {"policy_weight": usual / max(saved["sharpness"], Settings.sharpness)}


def checkpoint_of_format_1(arrays: Weights, shape: Shape) -> Weights:
    """Its optimiser's state went by place: among Muon's matrices, or among Adam's other tensors."""
    sizes = {SHARPNESS: (1,)} | {NETWORK + name: size for name, size in shape.tensors().items()}
    matrices = [name for name, size in sizes.items() if len(size) == 2 and min(size) > 1]
    others = [name for name in sizes if name not in matrices]
    renamed = {}
    for name, array in arrays.items():
        match name.split("."):
            case ["muon", place] if min(array.shape) > 2:
                renamed[f"{OPTIMIZER}{matrices[int(place)]}.momentum"] = array
            case ["adam", place, key]:
                renamed[f"{OPTIMIZER}{others[int(place)]}.{key}"] = array
            case [_, "weight" | "bias"]:
                renamed[NETWORK + name] = array
            case [_]:
                renamed[name] = array
    return renamed
