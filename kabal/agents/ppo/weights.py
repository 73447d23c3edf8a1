"""The weights format: `weights.safetensors`, and `weights.json` to say what they are."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from kabal.agents.ppo.network import Shape, Weights
from kabal.core.errors import InputError
from kabal.core.files import read_json, write_atomically, write_json
from kabal.games.catalogue import rules_from_json
from kabal.games.rules import Rules

FORMAT = 1
TENSORS, DESCRIPTION = "weights.safetensors", "weights.json"
_MAX_WIDTH, _MAX_DEPTH = 1024, 16


@dataclass(frozen=True)
class Trained:
    rules: Rules
    shape: Shape
    weights: Weights


def save_weights(folder: Path, trained: Trained, training: dict[str, Any]) -> None:
    """`training` says how they were made. It is for people, and is not needed to load them."""
    network = {"width": trained.shape.width, "depth": trained.shape.depth}
    write_tensors(folder / TENSORS, trained.weights, {"format": FORMAT})
    write_json(
        folder / DESCRIPTION,
        {"format": FORMAT, "rules": trained.rules.to_json(), "network": network, **training},
    )


def load_weights(folder: Path) -> Trained:
    if not (folder / TENSORS).exists():
        raise InputError(f"{folder} holds no {TENSORS}; give a folder made by `kabal train`")
    description = read_json(folder / DESCRIPTION, "weights description", FORMAT)
    try:
        rules = rules_from_json(description.get("rules"))
        width, depth = (description["network"][size] for size in ("width", "depth"))
        if width not in range(1, _MAX_WIDTH + 1) or depth not in range(1, _MAX_DEPTH + 1):
            raise InputError("its network has an impossible size")
    except (InputError, KeyError, TypeError) as error:
        raise InputError(f"{folder / DESCRIPTION} is damaged: {error}") from error
    shape = Shape(rules.layout.family, int(width), int(depth))
    weights, _ = read_tensors(folder / TENSORS)
    if {name: tensor.shape for name, tensor in weights.items()} != shape.tensors():
        raise InputError(f"{folder / TENSORS} does not hold the network that {DESCRIPTION} names")
    if not all(np.isfinite(tensor).all() for tensor in weights.values()):
        raise InputError(f"{folder / TENSORS} is damaged: it holds numbers that are not finite")
    return Trained(rules, shape, weights)


def write_tensors(path: Path, tensors: Weights, notes: dict[str, Any]) -> None:
    """The checksum lies in the same file, so that the two are replaced in one step."""
    text = json.dumps(notes)
    signed = json.dumps({"sha256": _checksum(tensors, text), "notes": text})
    write_atomically(path, safetensors.numpy.save(tensors, {"kabal": signed}))


def read_tensors(path: Path) -> tuple[Weights, dict[str, Any]]:
    try:
        with safe_open(path, "np") as file:
            tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
            signed = json.loads((file.metadata() or {})["kabal"])
        intact = signed["sha256"] == _checksum(tensors, signed["notes"])
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged, or was not saved by Kabal: {error}") from error
    if not intact:
        raise InputError(f"{path} is damaged: its checksum does not match")
    return tensors, json.loads(signed["notes"])


def _checksum(tensors: Weights, notes: str) -> str:
    digest = hashlib.sha256(str(notes).encode())
    for name in sorted(tensors):
        digest.update(f"{name}{tensors[name].dtype}".encode() + tensors[name].tobytes())
    return digest.hexdigest()
