"""The weights format: `weights.safetensors`, and `weights.json` to say what they are."""

import hashlib
import json
import math
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from kabal.agents.afterstates import features
from kabal.agents.networks.compiled_cards import CARDS, RAW_CARDS, card_tensors
from kabal.agents.networks.compiled_ranks import GRAPH, graph_layers
from kabal.agents.networks.dense import Weights
from kabal.agents.networks.mixer import MIXER, MIXER_FEATURES, mixer_layers
from kabal.agents.networks.objective import OBJECTIVES
from kabal.core.errors import InputError, unknown
from kabal.core.files import read_json, write_atomically, write_json
from kabal.games.catalogue import rules_from_json
from kabal.games.engine.views import MEMORY, checked_view
from kabal.games.layouts import Family
from kabal.games.rules import Rules

FORMAT = 3
TENSORS, DESCRIPTION = "weights.safetensors", "weights.json"
CUSTOM = "custom"
"""The architecture of a user's network."""
SHARPNESS, NETWORK = "log_sharpness", "network."
"""The name of the policy's one tensor, and how the names of the network's begin."""
TRAINABLE = (GRAPH, CARDS, RAW_CARDS)
"""The built-in architectures that a new run may have."""
MAX_WIDTH, MAX_DEPTH = 1024, 16


@dataclass(frozen=True)
class Shape:
    """Of a built-in network."""

    architecture: str
    width: int
    """Hidden units per node."""
    depth: int
    """Rounds of messages between the nodes."""

    @property
    def features(self) -> int:
        return MIXER_FEATURES if self.architecture == MIXER else features.VERSION

    def tensors(self, family: Family) -> dict[str, tuple[int, ...]]:
        if self.architecture in (CARDS, RAW_CARDS):
            return card_tensors(family, self.width, self.depth, self.architecture == CARDS)
        if self.architecture == MIXER:
            layers = mixer_layers(family, self.width, self.depth)
        else:
            layers = graph_layers(*features.feature_shape(family)[1:], self.width, self.depth)
        shapes: dict[str, tuple[int, ...]] = {}
        for name, (inputs, outputs) in layers.items():
            shapes |= {f"{name}.weight": (inputs, outputs), f"{name}.bias": (outputs,)}
        return shapes


@dataclass(frozen=True)
class Trained:
    rules: Rules
    objective: str
    view: str
    network: Shape | str
    """A built-in architecture's size, or a user's network's name, which is never imported."""
    weights: Weights
    log_sharpness: NDArray[np.float32]
    features: int
    """Their version."""
    long_choices: bool
    calibrated: bool
    """Whether its values may be read as win probabilities."""
    runs: tuple[Any, ...] = ()
    """Of saved weights: what `weights.json` says of each run that made them, the first first."""

    @property
    def sharpness(self) -> float:
        return sharpness_of(self.log_sharpness)

    def tensors(self) -> Weights:
        return {SHARPNESS: self.log_sharpness} | {NETWORK + n: w for n, w in self.weights.items()}


def sharpness_of(log_sharpness: NDArray[np.float32]) -> float:
    """Rounded from double precision, so that every processor gives the same."""
    return float(np.float32(math.exp(log_sharpness[0])))


def save_weights(folder: Path, trained: Trained, training: dict[str, Any]) -> None:
    """`training` says how they were made. It is for people, and is not needed to load them."""
    if isinstance(shape := trained.network, Shape):
        network = asdict(shape)
    else:
        network = {"architecture": CUSTOM, "name": shape}
    about: dict[str, Any] = {"rules": trained.rules.to_json(), "objective": trained.objective}
    network["features"] = trained.features
    about |= {"view": trained.view, "long_choices": trained.long_choices}
    about["calibrated"] = trained.calibrated
    write_tensors(folder / TENSORS, trained.tensors(), {"format": FORMAT})
    description = {"format": FORMAT, **about, "network": network, "training": training}
    write_json(folder / DESCRIPTION, description)


def load_weights(folder: Path) -> Trained:
    if not (folder / TENSORS).exists():
        raise InputError(f"{folder} holds no {TENSORS}; give a folder made by `kabal train`")
    description = read_json(folder / DESCRIPTION, "weights description", FORMAT)
    try:
        rules = rules_from_json(description.get("rules"))
        # Format 1 had one objective, view, architecture and set of features, and named none.
        objective, view = (
            description.get("objective", "win"),
            checked_view(description.get("view", MEMORY)),
        )
        saved = {"architecture": MIXER, "features": 1} | description["network"]
        network, long_choices = _network(saved), bool(description.get("long_choices"))
        if objective not in OBJECTIVES:
            raise unknown("objective", objective, OBJECTIVES)
        calibrated = objective == "win" and bool(
            description["calibrated"] if description["format"] > 2 else _past_shaping(description)
        )
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / DESCRIPTION} is damaged: {error}") from error
    tensors, _ = read_tensors(folder / TENSORS)
    if any(np.isnan(tensor).any() for tensor in tensors.values()):
        raise InputError(f"{folder / TENSORS} is damaged: it holds NaN")
    sharpness = tensors.pop(SHARPNESS, np.empty(0))
    weights = {name.removeprefix(NETWORK): tensor for name, tensor in tensors.items()}
    fits = sharpness.shape == (1,)
    if isinstance(network, Shape):
        weights = without_luck(weights)
        shapes = {name: tensor.shape for name, tensor in weights.items()}
        fits &= shapes == network.tensors(rules.layout.family)
    if not fits:
        raise InputError(f"{folder / TENSORS} does not hold the network that {DESCRIPTION} names")
    manner = int(saved["features"]), long_choices, calibrated
    return Trained(rules, objective, view, network, weights, sharpness, *manner, _runs(description))


def _runs(description: dict[str, Any]) -> tuple[Any, ...]:
    match description.get("training"):
        case {"earlier_runs": [*earlier], **last}:
            return *earlier, last
        case only:
            return (only,)


def without_luck(tensors: Weights) -> Weights:
    """In format 2, a `rank-graph` had a layer called `luck`, which played no part in its moves."""
    return {name: tensor for name, tensor in tensors.items() if "luck" not in name.split(".")}


def _past_shaping(description: dict[str, Any]) -> bool:
    """Before format 3, only the command and the cost tell whether near misses had ceased to pay."""
    training = description.get("training", {"command": ""})
    given = dict(re.findall(r"(steps|minutes|shaping)[ =]([0-9.e+-]+)", training["command"]))
    shaping = float(given.get("shaping", 0.5))
    if "steps" in given:
        return training["steps"] >= shaping * float(given["steps"])
    return "minutes" in given and training["cpu_seconds"] >= shaping * 60 * float(given["minutes"])


def _network(saved: dict[str, Any]) -> Shape | str:
    if saved["features"] not in features.VERSIONS:
        raise unknown("version of the features", saved["features"], features.VERSIONS)
    if saved["architecture"] == CUSTOM:
        return str(saved["name"])
    if saved["architecture"] not in (*TRAINABLE, MIXER):
        raise unknown("architecture", saved["architecture"], (*TRAINABLE, MIXER, CUSTOM))
    width, depth = saved["width"], saved["depth"]
    if width not in range(1, MAX_WIDTH + 1) or depth not in range(1, MAX_DEPTH + 1):
        raise InputError("its network has an impossible size")
    shape = Shape(saved["architecture"], int(width), int(depth))
    if saved["features"] != shape.features:
        raise InputError(f"{shape.architecture} reads version {shape.features} of the features")
    return shape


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
