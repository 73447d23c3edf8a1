"""Refusing arrays that no game could have given. Compiled code checks no bounds, so this must."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kabal.core.errors import InputError
from kabal.core.jit import kernel
from kabal.games.actions import DRAW
from kabal.games.cards import EMPTY, KING
from kabal.games.catalogue import title
from kabal.games.engine.batch import decode_observations, observe_all
from kabal.games.engine.observation import (
    MANY_PASSES,
    UNSEEN,
    Observations,
    observation_slices,
)
from kabal.games.engine.position import Mask
from kabal.games.engine.step import GOLF
from kabal.games.engine.views import MEMORY, TABLE, view_sizes
from kabal.games.rules import UNLIMITED, Packed, PackedArray, Rules

_FAULTS = (
    "a cell is outside the observation space",
    "a tableau card is missing from under one that covers it",
    "a card is unseen where these rules show it",
    "a pile has a gap in it",
    "the piles hold more cards than the deal leaves for them",
    "the waste is empty",
    "some rank has more cards than the pack",
    "the counts of unseen cards do not add up to the cells that are unseen",
    "it has more passes left than these rules give",
)
_RANGE, _COVERED, _HIDDEN, _GAP, _CROWDED, _NO_WASTE, _RANK, _COUNTS, _PASSES = range(len(_FAULTS))
_SOUND = -1


def checked_observations(
    rules: Rules, observations: ArrayLike, view: str = MEMORY, *, afterstates: bool = False
) -> Observations:
    """A batch as int16. In `afterstates`, a card that has just been turned up may be unseen."""
    sizes = _cell_sizes(rules, view, afterstates)
    given = whole_numbers("observations", observations, len(sizes), f" for {title(rules)}")
    # Clipped so that a value too large for int16 stays out of range.
    narrow = given if given.dtype == np.int16 else np.clip(given.astype(np.float64), -1, 99)
    cells = np.require(narrow, np.int16, ["C", "W"])
    copies, counts = 4 * rules.layout.decks, np.empty(UNSEEN + 1, np.int64)
    row, fault = _first_fault(
        rules.packed, sizes, copies, afterstates, view == MEMORY, cells, counts
    )
    if fault != _SOUND:
        waste = cells[row, observation_slices(rules.layout)["waste"]]
        if fault == _RANGE and view == MEMORY and not afterstates and (waste == UNSEEN).any():
            raise InputError(f'observation {row} has view="table", and this needs view="memory"')
        raise InputError(f"observation {row} is impossible in {title(rules)}: {_FAULTS[fault]}")
    return cells


def checked_batch(
    rules: Rules, observations: ArrayLike, masks: ArrayLike, view: str = MEMORY
) -> tuple[Observations, Mask]:
    """What an agent is called with. A mask may leave out legal actions, but may add none."""
    cells = checked_observations(rules, observations, view)
    given = whole_numbers("masks", masks, len(rules.action_names), f" for {title(rules)}") != 0
    if len(given) != len(cells):
        raise InputError(f"{len(cells):,} observations need as many masks, not {len(given):,}")
    legal = observe_all(rules, decode_observations(rules, cells))[1]
    extra = given > legal
    extra[:, DRAW] &= legal.any(axis=1)  # an env offers the draw in a finished game
    if extra.any():
        row, action = np.argwhere(extra)[0]
        raise InputError(f"mask {row} allows action {action}, which is illegal in its observation")
    return cells, legal & given


def numbers(what: str, given: ArrayLike) -> NDArray:
    try:
        array = np.asarray(given)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{what} must be an array of numbers: {error}") from error
    if array.dtype.kind not in "iubf":
        raise InputError(f"{what} must be an array of numbers, not of {array.dtype}")
    return array


def whole_numbers(what: str, given: ArrayLike, width: int | None, whose: str = "") -> NDArray:
    """A 2-D array of whole numbers, which may be held as floats."""
    array = numbers(what, given)
    if array.ndim != 2 or width not in (None, array.shape[1]):
        one = "; for one game, add an axis with [None]" * (array.ndim == 1)
        shape = f"(n, {width or 'actions'})"
        raise InputError(f"{what}{whose} must have shape {shape}, not {array.shape}{one}")
    if array.dtype.kind == "f" and (array != array.round()).any():
        raise InputError(f"{what} must be whole numbers, and these are {array.dtype}")
    return array


@cache
def _cell_sizes(rules: Rules, view: str, afterstates: bool) -> Observations:
    return view_sizes(rules, TABLE if afterstates else view)


@kernel
def _first_fault(
    packed: PackedArray,
    sizes: NDArray,
    copies: int,
    afterstates: bool,
    counted: bool,
    cells: Observations,
    counts: NDArray,
) -> tuple[int, int]:
    for row in range(len(cells)):
        fault = _fault(packed[0], sizes, copies, afterstates, counted, cells[row], counts)
        if fault != _SOUND:
            return row, fault
    return 0, _SOUND


@kernel
def _fault(
    rules: Packed,
    sizes: NDArray,
    copies: int,
    afterstates: bool,
    counted: bool,
    cells: Observations,
    counts: NDArray,
) -> int:
    outside = False
    for index in range(len(cells)):
        outside |= (cells[index] < 0) | (cells[index] >= sizes[index])
    if outside:
        return _RANGE
    present = 0
    for slot in range(rules.slots - 1, -1, -1):
        covered = present & rules.covered_by[slot] != 0
        if cells[slot] == EMPTY and covered:
            return _COVERED
        if cells[slot] == UNSEEN and not (rules.face_down and (covered or afterstates)):
            return _HIDDEN
        present |= (cells[slot] != EMPTY) << slot
    fault = _pile_fault(rules, afterstates, cells)
    if fault != _SOUND:
        return fault
    cards = rules.slots + rules.wastes * rules.waste_size + rules.stock_size
    for rank in range(UNSEEN + 1):
        counts[rank] = 0
    for index in range(cards):
        counts[np.uint64(cells[index])] += 1
    if rules.family == GOLF and cards - counts[EMPTY] > rules.waste_size:
        return _CROWDED
    if counted and rules.reveal and counts[UNSEEN]:
        return _HIDDEN
    for index in range(KING):
        if counts[index + 1] + cells[cards + index] > copies:
            return _RANK
        counts[UNSEEN] -= cells[cards + index]
    if counted and counts[UNSEEN]:
        return _COUNTS
    most = MANY_PASSES if rules.passes == UNLIMITED else rules.passes - 1
    return _PASSES if cells[cards + KING] > most else _SOUND


@kernel
def _pile_fault(rules: Packed, afterstates: bool, cells: Observations) -> int:
    stock_at = rules.slots + rules.wastes * rules.waste_size
    stock = _size(cells, stock_at, rules.stock_size)
    if stock < 0:
        return _GAP
    if stock and rules.stock_live and cells[stock_at] == UNSEEN and not afterstates:
        return _HIDDEN
    for pile in range(rules.wastes):
        size = _size(cells, rules.slots + pile * rules.waste_size, rules.waste_size)
        if size < 0:
            return _GAP
        if size == 0 and rules.family == GOLF:
            return _NO_WASTE
        to_come = (stock + rules.wastes - 1 - pile) // rules.wastes
        if size + to_come > rules.waste_size:
            return _CROWDED
    return _SOUND


@kernel
def _size(cells: Observations, at: int, room: int) -> int:
    """Of a pile, or -1 if it has a gap."""
    size, gap = 0, False
    for index in range(room):
        gap |= (cells[np.uint64(at + index)] != EMPTY) & (size < index)
        size += cells[np.uint64(at + index)] != EMPTY
    return -1 if gap else size
