"""How many cards of each rank are where, and whether there are enough to play them all.

A card needs a neighbouring rank to be played on. Its *leads* are the cards that could still do
that for it.
"""

from numpy.typing import NDArray

from kabal.agents.afterstates.golf.columns import BELOW, DOWN, UP
from kabal.core.bits import count_bits
from kabal.core.jit import Record, kernel
from kabal.games.cards import ACE, KING
from kabal.games.engine.position import (
    Position,
    known_rank,
    stock_top,
    waste_top,
)
from kabal.games.rules import Packed


@kernel(forceinline=True)
def encode_counts(
    rules: Packed,
    position: Position,
    ranks: NDArray,
    table: Record,
    relations: NDArray,
    scratch: Record,
) -> None:
    """It leaves the counts in `scratch`, for the other features."""
    _count(rules, position, scratch)
    for rank in range(ACE, KING + 1):
        _encode_rank(position, rank, ranks[rank - 1], scratch)
        for way in (DOWN, UP):
            other = scratch.next_rank[rank, way]
            if other:
                relations[rank - 1, BELOW + way, other - 1] = 1
    _encode_spare_leads(ranks, scratch, UP)
    _encode_spare_leads(ranks, scratch, DOWN)
    _encode_table(rules, position, table, scratch)


@kernel(forceinline=True)
def _count(rules: Packed, position: Position, scratch: Record) -> None:
    for rank in range(KING + 1):
        scratch.slots[rank], scratch.to_come[rank] = 0, position.unseen[rank]
        scratch.longest[rank] = scratch.reach[rank] = 0
    for slot in range(rules.slots):
        scratch.slots[known_rank(position.tableau[slot])] |= 1 << slot
    for index in range(position.stock_size if rules.reveal else 0):
        scratch.to_come[known_rank(position.stock[index])] += 1
    scratch.face_down = scratch.slots[0] & position.present
    scratch.slots[0] = scratch.to_come[0] = 0
    top = known_rank(waste_top(position, 0))
    for rank in range(KING + 1):
        on_waste = rank > 0 and rank == top
        scratch.count[rank] = count_bits(scratch.slots[rank])
        scratch.supply[rank] = scratch.count[rank] + scratch.to_come[rank] + on_waste


@kernel(forceinline=True)
def nearby_ranks(scratch: Record, rank: int) -> tuple[int, int, int, int]:
    below, above = scratch.next_rank[rank, DOWN], scratch.next_rank[rank, UP]
    return scratch.next_rank[below, DOWN], below, above, scratch.next_rank[above, UP]


@kernel(forceinline=True)
def _encode_rank(position: Position, rank: int, row: Record, scratch: Record) -> None:
    nearby = nearby_ranks(scratch, rank)
    for index in range(4):
        row.in_tableau[index] = count_bits(scratch.slots[rank]) > index
        row.to_come[index] = scratch.to_come[rank] > index
        row.nearby_in_tableau[index] = count_bits(scratch.slots[nearby[index]]) / 2
        row.nearby_to_come[index] = scratch.to_come[nearby[index]] / 2
    row.on_waste = rank == known_rank(waste_top(position, 0))
    row.next_in_stock = rank == known_rank(stock_top(position))
    for way in (DOWN, UP):
        row.end_rank[way] = scratch.lead_rank[rank, way] == 0
    row.stock = position.stock_size * 0.1
    row.tableau = count_bits(position.present) * 0.05


@kernel(forceinline=True)
def _encode_spare_leads(ranks: NDArray, scratch: Record, way: int) -> None:
    """Hand out leads rank by rank from one end, and note what each rank has to spare."""
    for rank in range(KING + 1):
        scratch.spare[rank] = scratch.supply[rank]
    for step in range(KING):
        rank = ACE + step if way == UP else KING - step
        behind, ahead = scratch.lead_rank[rank, 1 - way], scratch.lead_rank[rank, way]
        needed = count_bits(scratch.slots[rank])
        spare = scratch.spare[behind] + scratch.spare[ahead] - needed
        scratch.spare[ahead] = max(0, min(spare, scratch.spare[ahead]))
        ranks[rank - 1].spare_leads[way] = 2 * (needed > 0) / (2 + max(spare, -1))


@kernel(forceinline=True)
def _encode_table(rules: Packed, position: Position, table: Record, scratch: Record) -> None:
    for index in range(len(table.stock)):
        table.stock[index] = position.stock_size > max(index, 2 * index - 3)
    left = count_bits(position.present)
    table.tableau = left / 10
    table.tableau_per_draw = left / (position.stock_size + 2) / 2
    table.face_down = count_bits(scratch.face_down) / 10
    for lane in range(rules.lanes):
        table.lanes_by_height[min(count_bits(position.present & rules.lane_slots[lane]), 5)] += 0.5
    table.must_draw = known_rank(waste_top(position, 0)) == 0
