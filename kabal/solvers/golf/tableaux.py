"""Every tableau that a Golf-family position can still become, as a table.

Cards leave a lane from its low end, so a tableau is the height of each lane: at most 6**7 of them
in Golf. Which tableaux there are, and which play leads where, does not depend on the ranks.
"""

from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.core.jit import kernel
from kabal.games.cards import KING, RANK
from kabal.games.engine.position import Positions, is_free, lowest_slot
from kabal.games.rules import MAX_SLOTS, PackedArray, Rules

START = 0
"""The row of the tableau that the others come from. The last row is the cleared one."""
NO_SLOT = MAX_SLOTS
WASTE_SLOT = NO_SLOT + 1
"""The start counts as just reached by a play: of the waste's top, from this slot of lane 0."""

Arrival = tuple[int, int]
"""A row, and the lane just played."""
OPENING: Arrival = (START, 0)


class Tableaux(NamedTuple):
    """Rows are in order of the cards played, so that a play always leads to a later row."""

    free: NDArray[np.uint8]
    """By row and lane: the slot of the free card, or NO_SLOT."""
    after: NDArray[np.int32]
    """By row and lane: the row that playing that card leads to; with none, the same row."""
    last: NDArray[np.uint8]
    """By row and lane: the slot whose card, played last, leads to this row; or NO_SLOT."""
    layers: NDArray[np.int64]
    """The first row with 0, 1, 2, ... cards played, and then the number of rows."""
    row_of: NDArray[np.int32]
    """By the tableau's number, as `lane_strides` counts."""


class Ranks(NamedTuple):
    of_slot: NDArray[np.int64]
    goes_on: NDArray[np.int64]
    """By slot: the ranks that its card goes on, as bits."""


def read_ranks(rules: Rules, position: Positions) -> Ranks:
    record = position[0]
    of_slot = np.zeros(WASTE_SLOT + 1, np.int64)
    of_slot[:NO_SLOT] = record["tableau"] & RANK
    takes = rules.packed["plays_on"][0, : KING + 1]
    goes_on = (takes >> of_slot[:, None] & 1) @ (1 << np.arange(KING + 1))
    of_slot[WASTE_SLOT] = record["waste"][0, record["waste_size"][0] - 1] & RANK
    return Ranks(of_slot, goes_on)


def next_plays(tableaux: Tableaux, ranks: Ranks, arrival: Arrival) -> list[Arrival]:
    """Where each play that goes on with the run arrives."""
    row, top = arrival[0], ranks.of_slot[tableaux.last[arrival]]
    lanes = np.flatnonzero(ranks.goes_on[tableaux.free[row]] >> top & 1).tolist()
    return [(int(tableaux.after[row, lane]), lane) for lane in lanes]


def lane_strides(rules: Rules, present: int) -> tuple[NDArray[np.int64], int]:
    """Number tableaux by the cards gone from each lane: what a card adds, and how many numbers."""
    lanes = rules.packed["lane_slots"][0, : rules.layout.lanes].tolist()
    heights = [(present & slots).bit_count() + 1 for slots in lanes]
    return np.array([prod(heights[:lane]) for lane in range(len(lanes))]), prod(heights)


def rows_of(rules: Rules, tableaux: Tableaux, start: int, present: NDArray[np.int64]) -> NDArray:
    """The rows of some tableaux, given as the slots present, in the table made from `start`."""
    lanes = rules.packed["lane_slots"][0, : rules.layout.lanes]
    gone = np.bitwise_count((start ^ present)[:, None] & lanes)
    return tableaux.row_of[gone @ lane_strides(rules, start)[0]]


def list_tableaux(rules: Rules, present: int) -> Tableaux:
    strides, numbers = lane_strides(rules, present)
    shape = numbers, len(strides)
    room = Tableaux(
        free=np.empty(shape, np.uint8),
        after=np.empty(shape, np.int32),
        last=np.empty(shape, np.uint8),
        layers=np.zeros(present.bit_count() + 2, np.int64),
        row_of=np.zeros(numbers, np.int32),
    )
    scratch = np.empty(numbers, np.int64), np.empty(numbers, np.int32)
    rows = _list(rules.packed, present, strides, room, *scratch)
    return Tableaux(room.free[:rows], room.after[:rows], room.last[:rows], room.layers, room.row_of)


@kernel
def _list(
    packed: PackedArray,
    present: int,
    strides: NDArray[np.int64],
    tableaux: Tableaux,
    present_in: NDArray[np.int64],
    number_of: NDArray[np.int32],
) -> int:
    rules, lanes, row_of = packed[0], len(strides), tableaux.row_of
    present_in[START], number_of[START] = present, 0
    for lane in range(lanes):
        tableaux.last[START, lane] = NO_SLOT if lane else WASTE_SLOT
    rows = 1
    for layer in range(len(tableaux.layers) - 1):
        tableaux.layers[layer + 1] = rows
        for row in range(tableaux.layers[layer], rows):
            for lane in range(lanes):
                slot = lowest_slot(rules, present_in[row], lane)
                if slot < 0 or not is_free(rules, present_in[row], slot):
                    tableaux.free[row, lane], tableaux.after[row, lane] = NO_SLOT, row
                    continue
                number = number_of[row] + strides[lane]
                if row_of[number] == START:
                    row_of[number], number_of[rows] = rows, number
                    present_in[rows] = present_in[row] ^ 1 << slot
                    for other in range(lanes):
                        tableaux.last[rows, other] = NO_SLOT
                    rows += 1
                tableaux.free[row, lane], tableaux.after[row, lane] = slot, row_of[number]
                tableaux.last[row_of[number], lane] = slot
    return rows
