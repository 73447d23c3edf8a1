"""How the policy sees a Golf-family position: a row of numbers for each rank.

Every rank is described in the same terms, so one small network can read them all. A card needs
a neighbouring rank to be played on: its "leads" are the cards that could still do that for it.
"""

import numpy as np
from numpy.typing import NDArray

from kabal.agents.runs import longest_run
from kabal.core.bits import count_bits, lowest_bit
from kabal.core.jit import Record, compiled
from kabal.games.cards import ACE, KING
from kabal.games.engine.position import (
    Position,
    is_free,
    known_rank,
    lowest_slot,
    stock_top,
    waste_top,
)
from kabal.games.rules import Packed, Rules

_LONGEST_NOTED = 8

RANK_ROW = np.dtype(
    [
        (name, np.float32, shape)
        for name, shape in {
            "in_tableau": 4,  # at least one, two, three, four
            "to_come": 4,  # likewise, in the stock or face down
            "nearby_in_tableau": 4,  # of the ranks two below, one below, one above, two above
            "nearby_to_come": 4,
            "by_cards_over": 5,  # how many of this rank lie under 0, 1, ... cards
            "by_cards_under": 5,
            "by_leads": 4,  # how many have 0, 1, 2, 3 leads
            "right_over": 4,  # covering cards of the rank below, above, the same, two away
            "anywhere_over": 4,
            "right_under": 4,
            "anywhere_under": 4,
            "spare_leads": 2,  # once the lower ranks have had theirs; once the higher have
            "risk_over": (),  # how short of leads the cards over this rank are
            "risk_under": (),
            "run": (),  # the longest run that could be played on this rank
            "likely_run": (),  # the same, weighted by the chance of drawing it
            "starts_run": (),  # the longest run that a free card of this rank starts
            "on_waste": (),
            "next_in_stock": (),
            "end_rank": 2,  # nothing below leads to it; nothing above does
            "stock": (),
            "tableau": (),
        }.items()
    ]
)
TABLE_ROW = np.dtype(
    [
        (name, np.float32, shape)
        for name, shape in {
            "stock": 12,  # at least 1, 2, 3, 4, 6, 8, ... cards
            "tableau": (),
            "tableau_per_draw": (),
            "face_down": (),
            "lanes_by_height": 6,
            "mean_run": (),
            "must_draw": (),
            "stranded": (),  # some card has no lead left
            "free": (),
        }.items()
    ]
)
_NOTES = np.dtype(
    [
        ("next_rank", np.uint8, (16, 2)),  # by rank, the one below and the one above; 0 if none
        ("lead_rank", np.uint8, (16, 2)),  # the same, but 0 unless it may be played on
        ("slots", np.int64, 16),  # by rank, the slots in view
        ("face_down", np.int64),
        ("to_come", np.int64, 16),
        ("supply", np.int64, 16),  # every card of the rank that can still be the waste's top
        ("spare", np.int64, 16),
        ("risk", np.float32, 64),  # by slot
    ],
    align=True,
)
RANKS = KING


_DOWN, _UP = 0, 1


def new_notes(rules: Rules) -> NDArray[np.void]:
    notes = np.zeros(1, _NOTES)
    plays_on = rules.packed["plays_on"][0]
    for rank in range(ACE, KING + 1):
        for way, other in ((_DOWN, rank - 1), (_UP, rank + 1)):
            other = (other - 1) % KING + 1 if rules.kings == "wrap" else other % (KING + 1)
            notes["next_rank"][0, rank, way] = other
            notes["lead_rank"][0, rank, way] = other * (plays_on[other] >> rank & 1)
    return notes


@compiled
def describe(
    rules: Packed,
    cones: NDArray,
    position: Position,
    ranks: NDArray,
    table: Record,
    notes: Record,
    stack: NDArray,
) -> None:
    """Fill in `ranks` and `table`, which start as zeros. `notes` and `stack` are scratch."""
    _count(rules, position, notes)
    for rank in range(ACE, KING + 1):
        _describe_counts(position, rank, ranks[rank - 1], notes)
        _describe_cards(rules, cones, position, rank, ranks[rank - 1], notes)
        table.stranded = max(table.stranded, min(ranks[rank - 1].by_leads[0], 1))
    _describe_risks(cones, position, ranks, notes)
    _describe_spare_leads(ranks, notes, _UP)
    _describe_spare_leads(ranks, notes, _DOWN)
    _describe_runs(rules, position, ranks, table, notes, stack)
    _describe_table(rules, position, table, notes)


@compiled
def _count(rules: Packed, position: Position, notes: Record) -> None:
    for rank in range(KING + 1):
        notes.slots[rank], notes.to_come[rank] = 0, position.unseen[rank]
    for slot in range(rules.slots):
        notes.slots[known_rank(position.tableau[slot])] |= 1 << slot
    for index in range(position.stock_size if rules.reveal else 0):
        notes.to_come[known_rank(position.stock[index])] += 1
    notes.face_down = notes.slots[0] & position.present
    notes.slots[0] = notes.to_come[0] = 0
    top = known_rank(waste_top(position, 0))
    for rank in range(KING + 1):
        on_waste = rank > 0 and rank == top
        notes.supply[rank] = count_bits(notes.slots[rank]) + notes.to_come[rank] + on_waste


@compiled
def _nearby(notes: Record, rank: int) -> tuple[int, int, int, int]:
    below, above = notes.next_rank[rank, _DOWN], notes.next_rank[rank, _UP]
    return notes.next_rank[below, _DOWN], below, above, notes.next_rank[above, _UP]


@compiled
def _describe_counts(position: Position, rank: int, row: Record, notes: Record) -> None:
    nearby = _nearby(notes, rank)
    for index in range(4):
        row.in_tableau[index] = count_bits(notes.slots[rank]) > index
        row.to_come[index] = notes.to_come[rank] > index
        row.nearby_in_tableau[index] = count_bits(notes.slots[nearby[index]]) / 2
        row.nearby_to_come[index] = notes.to_come[nearby[index]] / 2
    row.on_waste = rank == known_rank(waste_top(position, 0))
    row.next_in_stock = rank == known_rank(stock_top(position))
    for way in (_DOWN, _UP):
        row.end_rank[way] = notes.lead_rank[rank, way] == 0
    row.stock = position.stock_size * 0.1
    row.tableau = count_bits(position.present) * 0.05


@compiled
def _describe_cards(
    rules: Packed, cones: NDArray, position: Position, rank: int, row: Record, notes: Record
) -> None:
    two_below, below, above, two_above = _nearby(notes, rank)
    slots = notes.slots[rank]
    two_away = notes.slots[two_below] | notes.slots[two_above]
    kin = (notes.slots[below], notes.slots[above], slots, two_away)
    low, high = notes.lead_rank[rank, _DOWN], notes.lead_rank[rank, _UP]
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
        buried = under & (notes.slots[low] | notes.slots[high])
        leads = notes.supply[low] + notes.supply[high] - count_bits(buried)
        row.by_leads[min(leads, 3)] += np.float32(leads < 4)
        notes.risk[slot] = count_bits(notes.slots[rank]) / (2 + 2 * leads)


@compiled
def _describe_risks(cones: NDArray, position: Position, ranks: NDArray, notes: Record) -> None:
    slots = in_view = position.present & ~notes.face_down
    while slots:
        slot = np.uint64(lowest_bit(slots))
        slots &= slots - 1
        row, over = ranks[known_rank(position.tableau[slot]) - 1], in_view & cones[slot].over
        while over:
            cover = np.uint64(lowest_bit(over))
            over &= over - 1
            row.risk_over += notes.risk[cover]
            ranks[known_rank(position.tableau[cover]) - 1].risk_under += notes.risk[slot]


@compiled
def _describe_spare_leads(ranks: NDArray, notes: Record, way: int) -> None:
    """Hand out leads rank by rank from one end, and note what each rank has to spare."""
    for rank in range(KING + 1):
        notes.spare[rank] = notes.supply[rank]
    for step in range(KING):
        rank = ACE + step if way == _UP else KING - step
        behind, ahead = notes.lead_rank[rank, 1 - way], notes.lead_rank[rank, way]
        needed = count_bits(notes.slots[rank])
        spare = notes.spare[behind] + notes.spare[ahead] - needed
        notes.spare[ahead] = max(0, min(spare, notes.spare[ahead]))
        ranks[rank - 1].spare_leads[way] = 2 * (needed > 0) / (2 + max(spare, -1))


@compiled
def _describe_runs(
    rules: Packed,
    position: Position,
    ranks: NDArray,
    table: Record,
    notes: Record,
    stack: NDArray,
) -> None:
    # With no stock the look-ahead is spent on the choice itself, so only free cards are noted.
    limit = _LONGEST_NOTED if rules.stock_size else 1
    for lane in range(rules.lanes):
        slot = lowest_slot(rules, position.present, lane)
        if slot >= 0 and is_free(rules, position.present, slot):
            table.free += 1 / 4
            rank = known_rank(position.tableau[slot])
            if rank:
                run = longest_run(rules, position, lane, limit, stack) / 3
                ranks[rank - 1].starts_run = max(ranks[rank - 1].starts_run, run)
    to_come = 0
    for rank in range(ACE, KING + 1):
        to_come += notes.to_come[rank]
    for rank in range(ACE, KING + 1):
        row = ranks[rank - 1]
        for way in (_DOWN, _UP):
            played = notes.next_rank[rank, way]
            if rules.plays_on[rank] >> played & 1:
                row.run = max(row.run, ranks[played - 1].starts_run)
        row.likely_run = 4 * row.run * notes.to_come[rank] / max(to_come, 1)
        table.mean_run += row.likely_run / 2


@compiled
def _describe_table(rules: Packed, position: Position, table: Record, notes: Record) -> None:
    for index in range(len(table.stock)):
        table.stock[index] = position.stock_size > max(index, 2 * index - 3)
    left = count_bits(position.present)
    table.tableau = left / 10
    table.tableau_per_draw = left / (position.stock_size + 2) / 2
    table.face_down = count_bits(notes.face_down) / 10
    for lane in range(rules.lanes):
        table.lanes_by_height[min(count_bits(position.present & rules.lane_slots[lane]), 5)] += 0.5
    table.must_draw = known_rank(waste_top(position, 0)) == 0
