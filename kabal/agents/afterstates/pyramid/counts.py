"""How many cards of each rank are where, and how far the passes have come."""

from numpy.typing import NDArray

from kabal.core.bits import count_bits, highest_bit
from kabal.core.jit import Record, kernel
from kabal.games.cards import ACE, HIDDEN, KING, RANK
from kabal.games.engine.position import (
    Position,
    known_rank,
    stock_top,
    waste_count,
    waste_top,
)
from kabal.games.rules import UNLIMITED, Packed


@kernel(forceinline=True)
def encode_counts(
    rules: Packed, position: Position, ranks: NDArray, table: Record, scratch: Record
) -> None:
    """It leaves the counts in `scratch`, for the other features."""
    _count(rules, position, scratch)
    _encode_table(rules, position, table, scratch)
    for rank in range(ACE, KING):
        row = ranks[rank - 1]
        thermometer(row.in_tableau, count_bits(scratch.slots[rank]))
        thermometer(row.in_stock, scratch.in_stock[rank])
        thermometer(row.in_waste, scratch.in_waste[rank])
        row.unseen = position.unseen[rank] / 2
        row.passes_left[0], row.passes_left[1] = table.passes_left[0], table.passes_left[1]
        row.stock, row.tableau = table.stock, table.tableau


@kernel(forceinline=True)
def thermometer(cells: NDArray, count: int) -> None:
    last = len(cells) - 1
    for index in range(last):
        cells[index] = count > index
    cells[last] = max(0, count - last)


@kernel(forceinline=True)
def _count(rules: Packed, position: Position, scratch: Record) -> None:
    for rank in range(KING + 1):
        scratch.slots[rank] = scratch.in_waste[rank] = 0
        scratch.in_stock[rank] = position.unseen[rank]
    for slot in range(rules.slots):
        scratch.slots[position.tableau[slot] & RANK] |= 1 << slot
    for index in range(position.stock_size):
        scratch.in_stock[known_rank(position.stock[index])] += 1
    for pile in range(rules.wastes):
        for index in range(position.waste_size[pile]):
            scratch.in_waste[known_rank(position.waste[pile, index])] += 1


@kernel(forceinline=True)
def _encode_table(rules: Packed, position: Position, table: Record, scratch: Record) -> None:
    unlimited = rules.passes == UNLIMITED
    passes_left = 3 if unlimited else rules.passes - 1 - position.passes_done
    stock, waste = position.stock_size, waste_count(position)
    for index in range(3):
        table.passes_left[index] = passes_left > index
        table.stock_low[index] = stock <= (0, 3, 9)[index]
    for index in range(2):
        table.stock_by_threes[index] = rules.draw == 3 and stock % 3 == index
        table.waste_by_threes[index] = rules.draw == 3 and waste % 3 == index
    table.stock, table.waste = stock / 12, waste / 12
    table.stock_in_last_pass = table.stock * (passes_left == 0)
    table.tableau = count_bits(position.present) / 14
    table.must_remove = unlimited and position.passes_done > 0 and not position.removed
    for lane in range(rules.lanes):
        slots = position.present & rules.lane_slots[lane]
        table.lanes_by_height[min((count_bits(slots) + 1) // 2, 3)] += 1 / 4
        if slots and position.present & rules.covered_by[highest_bit(slots)] == 0:
            table.free += 1 / 4
            table.kings_free += scratch.slots[KING] >> highest_bit(slots) & 1
    table.kings_in_tableau = count_bits(scratch.slots[KING]) / 2
    table.kings_in_piles = (scratch.in_stock[KING] + scratch.in_waste[KING]) / 2
    table.king_on_top = rules.stock_live and known_rank(stock_top(position)) == KING
    for pile in range(rules.wastes):
        table.king_on_top += known_rank(waste_top(position, pile)) == KING
    table.unseen = stock > 0 and position.stock[0] & HIDDEN != 0
