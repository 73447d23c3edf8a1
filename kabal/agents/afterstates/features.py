"""The features of a position, made from nothing but what the player knows."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import from_dtype
from numba.extending import overload
from numpy.typing import NDArray

from kabal.agents.afterstates import golf_features, golf_graph, pyramid_features, pyramid_graph
from kabal.core.jit import kernel
from kabal.games.engine.observation import Observations, decode_observation
from kabal.games.engine.position import POSITION, Positions
from kabal.games.layouts import Family, Layout
from kabal.games.rules import PackedArray, Rules

VERSIONS = (1, 2)
"""Saved weights name the features that they read. Each version adds columns after the last's."""
VERSION = VERSIONS[-1]
RELATIONS = 5
"""The kinds of edge between two ranks, in either family."""

_CONE = np.dtype([("over", np.int64), ("under", np.int64), ("right_under", np.int64)])


class Features(NamedTuple):
    ranks: NDArray[np.float32]
    """Shape (positions, ranks, features per rank)."""
    table: NDArray[np.float32]
    """Shape (positions, features of the whole table)."""


class Inputs(NamedTuple):
    """All that a network may read of some afterstates."""

    ranks: NDArray[np.float32]
    table: NDArray[np.float32]
    cells: Observations
    relations: NDArray[np.float32]
    """Shape (positions, ranks, relations, ranks): how much the last rank is that to the first."""


_PARTS = {
    Family.GOLF: (golf_features, golf_graph),
    Family.PYRAMID: (pyramid_features, pyramid_graph),
}
"""The module that each version added."""


@cache
def feature_shape(family: Family, version: int = VERSION) -> tuple[int, int, int]:
    """The ranks, the features per rank, and the features of the whole table."""
    parts = _PARTS[family][:version]
    per_rank = sum(part.RANK_ROW.itemsize for part in parts) // 4
    return parts[0].RANKS, per_rank, sum(part.TABLE_ROW.itemsize for part in parts) // 4


class Encoder(NamedTuple):
    """What `encode` needs besides the cells. It is written to, so a thread needs its own."""

    packed: PackedArray
    cones: NDArray[np.void]
    position: Positions
    scratch: NDArray[np.void]

    @classmethod
    def of(cls, rules: Rules) -> "Encoder":
        cones, scratch = _tables(rules)
        return cls(rules.packed, cones, np.zeros(1, POSITION), scratch.copy())


def network_inputs(rules: Rules, cells: Observations, version: int = VERSION) -> Inputs:
    """Of afterstates that are known to be sound."""
    count, per_rank, per_table = feature_shape(rules.layout.family)
    ranks, table, relations = (
        np.empty((len(cells), *shape), np.float32)
        for shape in ((count, per_rank), (per_table,), (count, RELATIONS, count))
    )
    encode(*Encoder.of(rules), cells, ranks, table, relations)
    _, per_rank, per_table = feature_shape(rules.layout.family, version)
    return Inputs(ranks[..., :per_rank], table[:, :per_table], cells, relations)


@cache
def rows_of(family: Family) -> tuple[np.dtype, np.dtype]:
    """A rank's features and the table's, as records with the fields of every version."""
    first, second = _PARTS[family]
    return (
        np.dtype(first.RANK_ROW.descr + second.RANK_ROW.descr),
        np.dtype(first.TABLE_ROW.descr + second.TABLE_ROW.descr),
    )


@cache
def _tables(rules: Rules) -> tuple[NDArray[np.void], NDArray[np.void]]:
    return _cones(rules.layout), _PARTS[rules.layout.family][0].new_scratch(rules)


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
def encode(
    packed: PackedArray,
    cones: NDArray,
    position: Positions,
    scratch: NDArray,
    cells: Observations,
    ranks: NDArray,
    table: NDArray,
    relations: NDArray,
) -> None:
    """Fill in the first rows of the last three, one for each of the cells."""
    for row in range(len(cells)):
        decode_observation(packed[0], position[0], cells[row])
        ours = ranks[row].reshape(-1), table[row], relations[row]
        for array in (ours[0], ours[1], ours[2].reshape(-1)):
            for index in range(len(array)):
                array[index] = 0
        _encode_one(scratch[0], packed[0], cones, position[0], *ours)


def _encode_one(*_arguments: Any) -> None:
    """Numba picks the family by the type of its scratch, and so compiles only that one."""


@overload(_encode_one, jit_options={"_nrt": False, "error_model": "numpy"})
def _for_a_family(scratch: Any, *arguments: Any) -> Any:
    family = Family.GOLF if scratch == from_dtype(golf_features.SCRATCH) else Family.PYRAMID
    (first, second), (rank_row, table_row) = (
        (part.encode for part in _PARTS[family]),
        rows_of(family),
    )

    def encode_one(scratch: Any, *arguments: Any) -> Any:
        rules, cones, position, ranks, table, relations = arguments
        rows, whole = ranks.view(rank_row), table.view(table_row)[0]
        first(rules, cones, position, rows, whole, scratch)
        second(rules, cones, position, rows, whole, relations, scratch)

    return encode_one
