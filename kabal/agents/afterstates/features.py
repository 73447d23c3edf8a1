"""The features of a position, made from nothing but what the player knows."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import from_dtype, typeof
from numba.extending import intrinsic
from numpy.typing import NDArray

from kabal.agents.afterstates.golf import columns as golf
from kabal.agents.afterstates.golf.encoding import encode as encode_golf
from kabal.agents.afterstates.pyramid import columns as pyramid
from kabal.agents.afterstates.pyramid.encoding import encode as encode_pyramid
from kabal.core.jit import compile_aside, kernel
from kabal.games.engine.observation import Observations, decode_observation, observation_size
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


_COLUMNS = {Family.GOLF: golf, Family.PYRAMID: pyramid}


@cache
def feature_shape(family: Family, version: int = VERSION) -> tuple[int, int, int]:
    """The ranks, the features per rank, and the features of the whole table."""
    columns = _COLUMNS[family]
    per_rank, per_table = (
        (row.fields[added][1] if version == 1 else row.itemsize) // 4
        for row, added in zip(rows_of(family), columns.FIRST_OF_VERSION_2, strict=True)
    )
    return columns.RANKS, per_rank, per_table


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
    ranks, table, relations = _room(rules, len(cells))
    encode(*Encoder.of(rules), cells, ranks, table, relations)
    _, per_rank, per_table = feature_shape(rules.layout.family, version)
    return Inputs(ranks[..., :per_rank], table[:, :per_table], cells, relations)


def compile_features_aside(rules: Rules) -> None:
    """For an agent that will need them. They are a third of all that its first game compiles."""
    cells = np.empty((0, observation_size(rules.layout)), np.int16)
    compile_aside(encode, *Encoder.of(rules), cells, *_room(rules, 0))


def _room(rules: Rules, positions: int) -> list[NDArray[np.float32]]:
    count, per_rank, per_table = feature_shape(rules.layout.family)
    shapes = (count, per_rank), (per_table,), (count, RELATIONS, count)
    return [np.empty((positions, *shape), np.float32) for shape in shapes]


def rows_of(family: Family) -> tuple[Any, Any]:
    """The dtypes of a rank's features and of the table's, with the fields of every version."""
    return _COLUMNS[family].RANK_ROW, _COLUMNS[family].TABLE_ROW


@cache
def _tables(rules: Rules) -> tuple[NDArray[np.void], NDArray[np.void]]:
    return _cones(rules.layout), _COLUMNS[rules.layout.family].new_scratch(rules)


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
        rows, whole, edges = ranks[row].reshape(-1), table[row], relations[row]
        for array in (rows, whole, edges.reshape(-1)):
            for index in range(len(array)):
                array[index] = 0
        _for_family(scratch)(packed[0], cones, position[0], rows, whole, edges, scratch[0])


@intrinsic
def _for_family(_typing: Any, scratch: Any) -> Any:
    """The type of the scratch tells the family, so that only its code is compiled."""
    chosen = encode_golf if scratch.dtype == from_dtype(golf.SCRATCH) else encode_pyramid
    return typeof(chosen)(scratch), lambda context, *_: context.get_dummy_value()
