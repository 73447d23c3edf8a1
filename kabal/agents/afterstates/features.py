"""The features of a position, made from nothing but what the player knows."""

from functools import cache
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.agents.afterstates import golf_features, pyramid_features
from kabal.core.jit import kernel
from kabal.core.memory import Buffers
from kabal.games.engine.position import Positions
from kabal.games.layouts import Family, Layout
from kabal.games.rules import PackedArray, Rules

VERSION = 1
"""Saved weights name the features that they read, so a change to those is a new version."""

_CONE = np.dtype([("over", np.int64), ("under", np.int64), ("right_under", np.int64)])


class Features(NamedTuple):
    ranks: NDArray[np.float32]
    """Shape (positions, ranks, features per rank)."""
    table: NDArray[np.float32]
    """Shape (positions, features of the whole table)."""


def feature_shape(family: Family) -> tuple[int, int, int]:
    """The ranks, the features per rank, and the features of the whole table."""
    module = _module(family)
    return module.RANKS, module.RANK_ROW.itemsize // 4, module.TABLE_ROW.itemsize // 4


def encode_features(rules: Rules, positions: Positions, buffers: Buffers | None = None) -> Features:
    """With `buffers`, the features last only until the next call."""
    family, count, buffers = rules.layout.family, len(positions), buffers or Buffers()
    module, (rank_count, rank_width, table_width) = _module(family), feature_shape(family)
    ranks = buffers.take("ranks", (count, rank_count, rank_width), np.float32)
    table = buffers.take("table", (count, table_width), np.float32)
    ranks.fill(0)
    table.fill(0)
    rows = ranks.view(module.RANK_ROW)[..., 0], table.view(module.TABLE_ROW)[..., 0]
    encode = _encode_golf if family == Family.GOLF else _encode_pyramid
    encode(rules.packed, _cones(rules.layout), positions, *rows, _scratch(rules).copy())
    return Features(ranks, table)


def _module(family: Family) -> ModuleType:
    return golf_features if family == Family.GOLF else pyramid_features


@cache
def _scratch(rules: Rules) -> NDArray[np.void]:
    return _module(rules.layout.family).new_scratch(rules)


@cache
def _cones(layout: Layout) -> NDArray[np.void]:
    """For each slot, the slots that must go before it, and those that must wait for it."""
    cones = np.zeros(len(layout.slots), _CONE)
    for slot in reversed(range(len(cones))):
        for cover in layout.slots[slot].covered_by:
            cones[slot]["over"] |= 1 << cover | cones[cover]["over"]
            cones[cover]["right_under"] |= 1 << slot
        cones["under"] |= (cones[slot]["over"] >> np.arange(len(cones)) & 1) << slot
    return cones


@kernel
def _encode_golf(
    rules: PackedArray,
    cones: NDArray,
    positions: Positions,
    ranks: NDArray,
    table: NDArray,
    scratch: NDArray,
) -> None:
    for i in range(len(positions)):
        golf_features.encode(
            rules[0], cones, positions[i], ranks[i], table[i], scratch[0], scratch[0].stack
        )


@kernel
def _encode_pyramid(
    rules: PackedArray,
    cones: NDArray,
    positions: Positions,
    ranks: NDArray,
    table: NDArray,
    scratch: NDArray,
) -> None:
    for i in range(len(positions)):
        pyramid_features.encode(rules[0], cones, positions[i], ranks[i], table[i], scratch[0])
