"""The features of a position, made from nothing but what the player knows."""

from functools import cache
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from kabal.agents.afterstates import golf_features, golf_graph, pyramid_features, pyramid_graph
from kabal.core.jit import kernel
from kabal.core.memory import Buffers
from kabal.games.engine.position import Positions
from kabal.games.layouts import Family, Layout
from kabal.games.rules import PackedArray, Rules

VERSIONS = (1, 2)
"""Saved weights name the features that they read. Each version adds columns after the last's."""
VERSION = VERSIONS[-1]

_CONE = np.dtype([("over", np.int64), ("under", np.int64), ("right_under", np.int64)])


class Features(NamedTuple):
    ranks: NDArray[np.float32]
    """Shape (positions, ranks, features per rank)."""
    table: NDArray[np.float32]
    """Shape (positions, features of the whole table)."""


class Graph(NamedTuple):
    """The features, with the relations between the ranks."""

    ranks: NDArray[np.float32]
    table: NDArray[np.float32]
    relations: NDArray[np.float32]
    """Shape (positions, ranks, relations, ranks): how much the last rank is that to the first."""


_PARTS = {
    Family.GOLF: (golf_features, golf_graph),
    Family.PYRAMID: (pyramid_features, pyramid_graph),
}
"""The module that each version added."""


def feature_shape(family: Family, version: int = VERSION) -> tuple[int, int, int]:
    """The ranks, the features per rank, and the features of the whole table."""
    parts = _PARTS[family][:version]
    per_rank = sum(part.RANK_ROW.itemsize for part in parts) // 4
    return parts[0].RANKS, per_rank, sum(part.TABLE_ROW.itemsize for part in parts) // 4


def relation_names(family: Family) -> tuple[str, ...]:
    return _PARTS[family][1].RELATIONS


def encode_features(
    rules: Rules, positions: Positions, buffers: Buffers | None = None, version: int = VERSION
) -> Graph:
    """Version 1 has no relations. With `buffers`, the arrays last only until the next call."""
    family, count, buffers = rules.layout.family, len(positions), buffers or Buffers()
    (first, second), golf = _PARTS[family], family == Family.GOLF
    given = rules.packed, _cones(rules.layout), positions

    def zeros(name: str, dtype: DTypeLike, *shape: int) -> NDArray:
        array = buffers.take(name, (count, *shape), dtype)
        array.view(np.uint8).fill(0)
        return array

    ranks = zeros("ranks", first.RANK_ROW, first.RANKS, 1)
    table = zeros("table", first.TABLE_ROW, 1)
    encode = _encode_golf if golf else _encode_pyramid
    encode(*given, ranks[..., 0], table[..., 0], _scratch(first, rules).copy())
    if version == 1:
        return Graph(ranks.view(np.float32), table.view(np.float32), np.empty(0, np.float32))
    more_ranks = zeros("more ranks", second.RANK_ROW, first.RANKS, 1)
    more_table = zeros("more table", second.TABLE_ROW, 1)
    relations = zeros("relations", np.float32, first.RANKS, len(second.RELATIONS), first.RANKS)
    encode = _encode_golf_graph if golf else _encode_pyramid_graph
    encode(
        *given, more_ranks[..., 0], more_table[..., 0], relations, _scratch(second, rules).copy()
    )
    return Graph(_joined(ranks, more_ranks), _joined(table, more_table), relations)


def _joined(*rows: NDArray[np.void]) -> NDArray[np.float32]:
    return np.concatenate([row.view(np.float32) for row in rows], -1)


@cache
def _scratch(part: ModuleType, rules: Rules) -> NDArray[np.void]:
    return part.new_scratch(rules)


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


@kernel
def _encode_golf_graph(
    rules: PackedArray,
    cones: NDArray,
    positions: Positions,
    ranks: NDArray,
    table: NDArray,
    relations: NDArray,
    scratch: NDArray,
) -> None:
    for i in range(len(positions)):
        golf_graph.encode(
            rules[0], cones, positions[i], ranks[i], table[i], relations[i], scratch[0]
        )


@kernel
def _encode_pyramid_graph(
    rules: PackedArray,
    cones: NDArray,
    positions: Positions,
    ranks: NDArray,
    table: NDArray,
    relations: NDArray,
    scratch: NDArray,
) -> None:
    for i in range(len(positions)):
        pyramid_graph.encode(
            rules[0], cones, positions[i], ranks[i], table[i], relations[i], scratch[0]
        )
