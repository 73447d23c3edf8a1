"""Which tableau cards lie over which, and how short of partners that leaves them.

A card's *partners* are the cards that could still pair with it: not those over or under it.
"""

import numpy as np
from numpy.typing import NDArray

from kabal.agents.afterstates.pyramid.columns import OVER, PARTNER, RIGHT_OVER, RIGHT_UNDER, UNDER
from kabal.agents.afterstates.pyramid.counts import thermometer
from kabal.core.bits import count_bits, highest_bit, lowest_bit
from kabal.core.jit import Record, kernel
from kabal.games.cards import ACE, KING
from kabal.games.engine.position import (
    Position,
)
from kabal.games.rules import Packed

_BY_CARDS_OVER = np.searchsorted([1, 2, 3, 5, 9, 15], np.arange(64), side="right")
_BY_CARDS_UNDER = np.searchsorted([1, 3, 7, 12], np.arange(64), side="right")


@kernel(forceinline=True)
def encode_tableau(
    rules: Packed,
    cones: NDArray,
    position: Position,
    ranks: NDArray,
    table: Record,
    relations: NDArray,
    scratch: Record,
) -> None:
    for rank in range(ACE, KING):
        _encode_cards(rules, cones, position, rank, ranks[rank - 1], scratch)
        table.stranded = max(table.stranded, ranks[rank - 1].spare_partners[0])
    for rank in range(ACE, KING):
        _encode_covering(rules, cones, rank, ranks, relations, scratch)


@kernel(forceinline=True)
def _encode_cards(
    rules: Packed, cones: NDArray, position: Position, rank: int, row: Record, scratch: Record
) -> None:
    present, mates = position.present, scratch.slots[KING - rank]
    in_piles = scratch.in_stock[KING - rank] + scratch.in_waste[KING - rank]
    slots, alone, reached = scratch.slots[rank], 0, 0
    while slots:
        slot = highest_bit(slots)
        slots ^= 1 << slot
        cone = cones[slot]
        over, under = present & cone.over, present & cone.under
        row.by_cards_over[_BY_CARDS_OVER[count_bits(over)]] += 1
        row.by_cards_under[_BY_CARDS_UNDER[count_bits(under)]] += 1
        row.over_own_rank += count_bits(under & scratch.slots[rank]) / 2
        row.over_partner += count_bits(under & mates) / 2
        if over == 0:
            row.free_covering += count_bits(under) / 10
            row.frees += _held_down(rules, present, slot, cone.right_under)

        partners = mates & ~(over | under)
        if rules.overlap:
            partners |= mates & (rules.covered_by[slot] | cone.right_under)
        count = count_bits(partners)
        if count < 3:
            row.by_tableau_partners[count] += 1
        if count + in_piles < 3:
            row.by_partners[count + in_piles] += 1
        if partners:
            row.wait += count_bits(present & cones[highest_bit(partners)].over & ~over) / 8
        if rules.goal_slots >> slot & 1:
            alone += count == 0
            reached |= partners

    needed = count_bits(scratch.slots[rank] & rules.goal_slots)
    needs_pile = max(alone, needed - count_bits(reached))
    spare = in_piles - needs_pile
    thermometer(row.needs_pile, needs_pile)
    if needed and spare < 2:
        row.spare_partners[max(spare, -1) + 1] = 1
    scratch.risk[rank] = (1 + needs_pile) / (2 + max(spare, 0))


@kernel(forceinline=True)
def _held_down(rules: Packed, present: int, slot: int, covered: int) -> int:
    count = 0
    while covered:
        other = highest_bit(covered)
        covered ^= 1 << other
        count += present & rules.covered_by[other] == 1 << slot
    return count


@kernel(forceinline=True)
def _encode_covering(
    rules: Packed, cones: NDArray, rank: int, ranks: NDArray, relations: NDArray, scratch: Record
) -> None:
    relations[rank - 1, PARTNER, KING - rank - 1] = 1
    slots, over, right_over = scratch.slots[rank], 0, 0
    while slots:
        slot = lowest_bit(slots)
        slots &= slots - 1
        over, right_over = over | cones[slot].over, right_over | rules.covered_by[slot]
    for other in range(ACE, KING if over else ACE):
        far, near = count_bits(over & scratch.slots[other]), right_over & scratch.slots[other]
        ranks[rank - 1].risk_over += far / 6 * scratch.risk[other]
        ranks[other - 1].risk_under += far / 6 * scratch.risk[rank]
        ours, theirs = relations[rank - 1], relations[other - 1]
        ours[OVER, other - 1] = theirs[UNDER, rank - 1] = far * 0.15
        ours[RIGHT_OVER, other - 1] = theirs[RIGHT_UNDER, rank - 1] = count_bits(near) * 0.5
