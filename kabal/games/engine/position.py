"""A position, and the handling of cards that both families share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kabal.core.bits import highest_bit
from kabal.core.jit import compiled
from kabal.games.cards import EMPTY, HIDDEN, RANK
from kabal.games.rules import MAX_SLOTS, MAX_STOCK, Packed

POSITION = np.dtype(
    [
        ("present", np.int64),  # a bit for each tableau slot that still holds its card
        ("moves", np.int16),
        ("passes_done", np.int16),  # how often the waste has been turned over
        ("cleared_in", np.int16),  # the pass in which the pyramid was cleared, or 0
        ("removed", np.bool_),  # whether this pass has removed anything
        ("pairs", np.uint8),
        ("kings", np.uint8),
        ("stock_size", np.int8),
        ("waste_size", np.int8, 3),
        ("unseen", np.int8, 14),  # by rank, how many cards are HIDDEN
        ("tableau", np.uint8, MAX_SLOTS),
        ("stock", np.uint8, MAX_STOCK),  # bottom card first; stale above stock_size
        ("waste", np.uint8, (3, 52)),  # likewise
    ],
    align=True,
)

Position = Any
"""One POSITION record. Compiled functions get it by reference, and may change it."""
Positions = NDArray[np.void]
Mask = NDArray[np.int8]


@compiled
def lowest_slot(rules: Packed, present: int, lane: int) -> int:
    """The only slot of the lane that can be free, or -1 if the lane is empty."""
    return highest_bit(present & rules.lane_slots[lane])


@compiled
def is_free(rules: Packed, present: int, slot: int) -> bool:
    return present & rules.covered_by[slot] == 0


@compiled
def known_rank(card: int) -> int:
    """The card's rank if the player has seen it, else 0."""
    return 0 if card & HIDDEN else card & RANK


@compiled
def turned_up(position: Position, card: int) -> int:
    """The card, now seen. A position made from an observation has blanks, which stay hidden."""
    if card & HIDDEN and card & RANK:
        position.unseen[card & RANK] -= 1
        return card & ~HIDDEN
    return card


@compiled
def take_from_lane(rules: Packed, position: Position, lane: int) -> int:
    slot = lowest_slot(rules, position.present, lane)
    card = position.tableau[slot]
    position.tableau[slot] = EMPTY
    position.present &= ~(1 << slot)
    return card


@compiled
def take_from_stock(position: Position) -> int:
    position.stock_size -= 1
    return turned_up(position, position.stock[position.stock_size])


@compiled
def take_from_waste(position: Position, pile: int) -> int:
    position.waste_size[pile] -= 1
    return position.waste[pile, position.waste_size[pile]]


@compiled
def put_on_waste(position: Position, pile: int, card: int) -> None:
    position.waste[pile, position.waste_size[pile]] = card
    position.waste_size[pile] += 1


@compiled
def waste_top(position: Position, pile: int) -> int:
    size = position.waste_size[pile]
    return position.waste[pile, size - 1] if size else EMPTY


@compiled
def stock_top(position: Position) -> int:
    return position.stock[position.stock_size - 1] if position.stock_size else EMPTY


@compiled
def waste_count(position: Position) -> int:
    """The number of cards in all the wastes."""
    return position.waste_size[0] + position.waste_size[1] + position.waste_size[2]
