"""`rank-mixer`, the network of some saved runs. They play and resume, and no new run uses it.

Each rank's units are mixed with those of the ranks that it plays with.
"""

from types import ModuleType
from typing import Any

import numpy as np

from kabal.agents.afterstates.features import feature_shape
from kabal.agents.networks.compiled_ranks import Layers, head_layers
from kabal.agents.networks.dense import Weights
from kabal.games.layouts import Family

MIXER = "rank-mixer"
MIXER_FEATURES = 1


def mixer_layers(family: Family, width: int, depth: int) -> Layers:
    _, rank_features, table_features = feature_shape(family, MIXER_FEATURES)
    mixing = {f"mix{index}": (_mates(family).shape[1] * width, width) for index in range(depth)}
    return {"rank": (rank_features, width), **mixing, **head_layers(table_features, width)}


def mixer_forward(xp: ModuleType, family: Family, weights: Weights, ranks: Any, table: Any) -> Any:
    """In NumPy or in torch, whichever `xp` is."""

    def dense(name: str, inputs: Any) -> Any:
        return inputs @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    units = dense("rank", ranks).clip(min=0)
    for index in range(sum(name.startswith("mix") for name in weights) // 2):
        seen = units[:, _mates(family)].reshape(*units.shape[:2], -1)
        mixed = dense(f"mix{index}", seen).clip(min=0)
        units = units + mixed if index else mixed
    whole = xp.concatenate([units.sum(1) * 0.3, table], 1)[:, None]
    summary = dense("summary", dense("table", whole).clip(min=0)).clip(min=0)
    return xp.concatenate([dense("critic", summary), dense("actor", summary)], 2)[:, 0]


def _mates(family: Family) -> np.ndarray:
    own = np.arange(feature_shape(family)[0])
    golf = family == Family.GOLF
    return np.column_stack([np.roll(own, 1), own, np.roll(own, -1)] if golf else [own, own[::-1]])
