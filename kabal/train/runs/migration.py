"""Run folders of earlier formats, read as those of today."""

from typing import Any

import numpy as np

from kabal.agents.networks.dense import Weights
from kabal.agents.networks.mixer import MIXER
from kabal.agents.networks.network import uncompiled_name
from kabal.agents.networks.weights import NETWORK, SHARPNESS, without_luck
from kabal.train.ppo import AfterstatePPO
from kabal.train.runs.checkpoint import ENVS, OPTIMIZER

Notes = dict[str, Any]

_UNSAID = {"architecture": MIXER, "objective": "win", "view": "memory", "mirror": 0}
_UNSAID |= {"long_choices": 0, "epochs": 1, "value_weight": 1, "shaping": 0.5, "shaping_wins": 0}
_UNSAID |= {"resign": 0, "resign_ratio": 0}
"""How a run was trained if its settings do not say. These must not follow today's defaults."""


def migrated_settings(saved: dict[str, Any], format: int) -> dict[str, Any]:
    if format > 3:
        return saved
    if format == 1:  # the policy gradient grows with the sharpness, which started far higher
        saved = saved | {"policy_weight": 0.5 / max(saved["sharpness"], 50)}
    return _UNSAID | {name: saved[name] for name in saved.keys() - {"luck", "policy_start"}}


def migrated_checkpoint(
    arrays: Weights, notes: Notes, model: AfterstatePPO
) -> tuple[Weights, Notes]:
    if notes["format"] > 2:
        return arrays, notes
    if (shape := model.policy.shape) and notes["format"] == 1:
        arrays = _named(arrays, shape.tensors(model.policy.rules.layout.family))
    arrays = without_luck(arrays) if shape else {uncompiled_name(n): a for n, a in arrays.items()}
    counts, status = notes["counts"], notes["status"]
    arrays |= {
        f"{ENVS}positions": arrays["positions"],
        f"{ENVS}dealt": np.ones(model.n_envs, np.int64),
        f"{ENVS}counts": np.array([counts["moves"], counts["games"], counts["wins"]]),
    }
    status.pop("before_ppo", None)
    scored = [row["steps"] for row in status["log"] if row["validation_win_rate"] is not None]
    status |= {"games": counts["games"], "validated_at": max(scored, default=0)}
    counts |= {"steps": counts["moves"], "seconds": status["seconds"], "calibrated": False}
    return arrays, notes


def _named(arrays: Weights, tensors: dict[str, tuple[int, ...]]) -> Weights:
    """In format 1 the optimiser's state went by place: among Muon's matrices, or among the rest."""
    sizes = {SHARPNESS: (1,)} | {NETWORK + name: size for name, size in tensors.items()}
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
