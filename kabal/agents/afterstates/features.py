"""Describing the position that each choice leaves, from nothing but what the player knows."""

from functools import cache
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.agents.afterstates import golf_features, pyramid_features
from kabal.agents.afterstates.choices import Choices, follow
from kabal.agents.runs import new_stack
from kabal.core.jit import compiled
from kabal.games import engine
from kabal.games.engine.position import POSITION, Positions
from kabal.games.layouts import Family, Layout
from kabal.games.rules import PackedArray, Rules

GOES_ON = -1

_CONE = np.dtype([("over", np.int64), ("under", np.int64), ("right_under", np.int64)])


class Left(NamedTuple):
    """What each choice leaves."""

    positions: Positions
    ending: NDArray[np.int64]
    """The cards left if the choice is sure to end the game, else GOES_ON."""


class Features(NamedTuple):
    ranks: NDArray[np.float32]
    """Shape (positions, ranks, numbers per rank)."""
    table: NDArray[np.float32]
    """Shape (positions, numbers for the whole table)."""


def feature_shape(family: Family) -> tuple[int, int, int]:
    """The ranks, the numbers per rank, and the numbers for the whole table."""
    module = _module(family)
    return module.RANKS, module.RANK_ROW.itemsize // 4, module.TABLE_ROW.itemsize // 4


def positions_left(rules: Rules, known: Positions, choices: Choices) -> Left:
    """`known` comes from observations, so a card that a choice turns up stays blank."""
    left = Left(np.empty(len(choices.lines), POSITION), np.empty(len(choices.lines), np.int64))
    _follow_all(rules.packed, known, choices.starts, choices.lines, *left)
    return left


def describe(rules: Rules, positions: Positions) -> Features:
    family, count = rules.layout.family, len(positions)
    module, (rank_count, rank_width, table_width) = _module(family), feature_shape(family)
    ranks = np.zeros((count, rank_count), module.RANK_ROW)
    table = np.zeros(count, module.TABLE_ROW)
    fill = _describe_golf if family == Family.GOLF else _describe_pyramid
    fill(rules.packed, _cones(rules.layout), positions, ranks, table, _notes(rules).copy())
    return Features(
        ranks.view(np.float32).reshape(count, rank_count, rank_width),
        table.view(np.float32).reshape(count, table_width),
    )


def _module(family: Family) -> ModuleType:
    return golf_features if family == Family.GOLF else pyramid_features


@cache
def _notes(rules: Rules) -> NDArray[np.void]:
    return _module(rules.layout.family).new_notes(rules)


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


@compiled
def _follow_all(
    packed: PackedArray,
    known: Positions,
    starts: NDArray,
    lines: NDArray,
    left: Positions,
    ending: NDArray,
) -> None:
    rules = packed[0]
    mask = np.empty(rules.actions, np.int8)
    for row in range(len(known)):
        all_seen = not known[row].unseen.any()
        for choice in range(starts[row], starts[row + 1]):
            left[choice] = known[row]
            follow(rules, left[choice], lines[choice])
            cards = engine.cards_left(rules, left[choice])
            over = cards == 0 or (all_seen and not engine.legal(rules, left[choice], mask))
            ending[choice] = cards if over else GOES_ON


@compiled
def _describe_golf(
    rules: PackedArray,
    cones: NDArray,
    left: Positions,
    ranks: NDArray,
    table: NDArray,
    notes: NDArray,
) -> None:
    stack = new_stack()
    for i in range(len(left)):
        golf_features.describe(rules[0], cones, left[i], ranks[i], table[i], notes[0], stack)


@compiled
def _describe_pyramid(
    rules: PackedArray,
    cones: NDArray,
    left: Positions,
    ranks: NDArray,
    table: NDArray,
    notes: NDArray,
) -> None:
    for i in range(len(left)):
        pyramid_features.describe(rules[0], cones, left[i], ranks[i], table[i], notes[0])
