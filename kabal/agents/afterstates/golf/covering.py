"""Which cards lie over which, and how short of leads that leaves them."""

import numpy as np
from numpy.typing import NDArray

from kabal.agents.afterstates.golf.columns import DOWN, OVER, UNDER, UP
from kabal.agents.afterstates.golf.counts import nearby_ranks
from kabal.core.bits import count_bits, lowest_bit
from kabal.core.jit import Record, kernel
from kabal.games.cards import ACE, KING
from kabal.games.engine.position import (
    Position,
    known_rank,
)
from kabal.games.rules import Packed


@kernel(forceinline=True)
def encode_covering(
    rules: Packed,
    cones: NDArray,
    position: Position,
    ranks: NDArray,
    table: Record,
    relations: NDArray,
    scratch: Record,
) -> None:
    for rank in range(ACE, KING + 1):
        _encode_cards(rules, cones, position, rank, ranks[rank - 1], scratch)
        table.stranded = max(table.stranded, min(ranks[rank - 1].by_leads[0], 1))
    slots = in_view = position.present & ~scratch.face_down
    while slots:
        slot = np.uint64(lowest_bit(slots))
        slots &= slots - 1
        ours, over = known_rank(position.tableau[slot]) - 1, in_view & cones[slot].over
        while over:
            cover = lowest_bit(over)
            over &= over - 1
            theirs = known_rank(position.tableau[cover]) - 1
            ranks[ours].risk_over += scratch.risk[cover]
            ranks[theirs].risk_under += scratch.risk[slot]
            weight = 0.4 if rules.covered_by[slot] >> cover & 1 else 0.2
            relations[ours, OVER, theirs] += weight
            relations[theirs, UNDER, ours] += weight


@kernel(forceinline=True)
def _encode_cards(
    rules: Packed, cones: NDArray, position: Position, rank: int, row: Record, scratch: Record
) -> None:
    two_below, below, above, two_above = nearby_ranks(scratch, rank)
    slots = scratch.slots[rank]
    two_away = scratch.slots[two_below] | scratch.slots[two_above]
    kin = (scratch.slots[below], scratch.slots[above], slots, two_away)
    low, high = scratch.lead_rank[rank, DOWN], scratch.lead_rank[rank, UP]
    while slots:
        slot = np.uint64(lowest_bit(slots))
        slots &= slots - 1
        cone = cones[slot]
        over, under = position.present & cone.over, position.present & cone.under
        row.by_cards_over[min(count_bits(over), 4)] += 1
        row.by_cards_under[min(count_bits(under), 4)] += 1
        for index in range(4):
            row.right_over[index] += np.float32(count_bits(rules.covered_by[slot] & kin[index]))
            row.anywhere_over[index] += np.float32(count_bits(over & kin[index]))
            row.right_under[index] += np.float32(count_bits(cone.right_under & kin[index]))
            row.anywhere_under[index] += np.float32(count_bits(under & kin[index]))
        buried = under & (scratch.slots[low] | scratch.slots[high])
        leads = scratch.supply[low] + scratch.supply[high] - count_bits(buried)
        row.by_leads[min(leads, 3)] += np.float32(leads < 4)
        scratch.risk[slot] = count_bits(scratch.slots[rank]) / (2 + 2 * leads)
