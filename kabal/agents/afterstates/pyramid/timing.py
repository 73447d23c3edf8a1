"""When each tableau card could go. Time is counted in the cards drawn from now on.

A card's time is the earliest at which it could go if partners were never used up, as in a relaxed
planning graph. Unseen cards are taken to be spread evenly through the stock.
"""

from numpy.typing import NDArray

from kabal.agents.afterstates.pyramid.piles import shows
from kabal.core.bits import count_bits, highest_bit, lowest_bit
from kabal.core.jit import Record, kernel
from kabal.games.cards import ACE, KING, RANK
from kabal.games.engine.position import (
    Position,
    known_rank,
    waste_top,
)
from kabal.games.rules import UNLIMITED, Packed

_NEVER, _SWEEPS = 999, 6


@kernel(forceinline=True)
def encode_timing(
    rules: Packed,
    cones: NDArray,
    position: Position,
    count: int,
    ranks: NDArray,
    table: Record,
    scratch: Record,
) -> None:
    """`scratch.next_pass` has been listed, and holds `count` cards."""
    for rank in range(KING + 1):
        scratch.this_pass[rank] = scratch.later_passes[rank] = 0
    for slot in range(rules.slots):
        scratch.free_at[slot] = scratch.gone_at[slot] = _NEVER
    _time_the_piles(rules, position, count, scratch)
    for _ in range(_SWEEPS):
        if not _time_the_tableau(rules, cones, position, count, scratch):
            break
    _encode_times(rules, cones, position, count, ranks, table, scratch)


@kernel(forceinline=True)
def _time_the_piles(rules: Packed, position: Position, count: int, scratch: Record) -> None:
    size, hidden = position.stock_size, 0
    for depth in range(size):
        rank = known_rank(position.stock[size - 1 - depth])
        hidden += rank == 0
        scratch.this_pass[rank] |= shows(rules, depth, size) << depth + 1
    for pile in range(rules.wastes):
        scratch.this_pass[known_rank(waste_top(position, pile))] |= 1
    for place in range(count):
        scratch.later_passes[scratch.next_pass[place]] |= shows(rules, place, count) << place + 1
    for rank in range(ACE, KING):
        for copy in range(position.unseen[rank]):
            from_end = hidden * (copy + 1) // (position.unseen[rank] + 1)
            scratch.this_pass[rank] |= 1 << size - from_end
            scratch.later_passes[rank] |= 1 << count - from_end


@kernel(forceinline=True)
def _next_live(position: Position, count: int, rank: int, time: int, scratch: Record) -> int:
    """When a pile next offers the rank, from `time` on."""
    now, later, start = scratch.this_pass[rank], scratch.later_passes[rank], position.stock_size
    if time <= start and now >> time:
        return time + lowest_bit(now >> time)
    if later == 0:
        return _NEVER
    place = max(time - start, 1)
    while place > max(count, 1):
        place, start = place - max(count, 1), start + count
    return start + (
        place + lowest_bit(later >> place) if later >> place else count + lowest_bit(later)
    )


@kernel(forceinline=True)
def _time_the_tableau(
    rules: Packed, cones: NDArray, position: Position, count: int, scratch: Record
) -> bool:
    """One sweep from the free cards inward. Says whether any card's time came forward."""
    slots, changed = position.present, False
    while slots:
        slot = highest_bit(slots)
        slots ^= 1 << slot
        free_at, covers = 0, position.present & rules.covered_by[slot]
        while covers:
            free_at = max(free_at, scratch.gone_at[lowest_bit(covers)])
            covers &= covers - 1
        if free_at == _NEVER:
            continue
        scratch.free_at[slot] = gone_at = free_at
        mate = KING - (position.tableau[slot] & RANK)
        if mate:
            gone_at = _next_live(position, count, mate, free_at, scratch)
            scratch.paired_in_piles_at[slot] = gone_at
            partners = scratch.slots[mate] & ~(cones[slot].over | cones[slot].under)
            while partners:
                gone_at = min(gone_at, max(free_at, scratch.free_at[lowest_bit(partners)]))
                partners &= partners - 1
        if gone_at < scratch.gone_at[slot]:
            scratch.gone_at[slot], changed = gone_at, True
    return changed


@kernel(forceinline=True)
def _encode_times(
    rules: Packed,
    cones: NDArray,
    position: Position,
    count: int,
    ranks: NDArray,
    table: Record,
    scratch: Record,
) -> None:
    passes = 2 if rules.passes == UNLIMITED else min(rules.passes - 1 - position.passes_done, 2)
    size, per_pass = position.stock_size, 1 / max(count, 6)
    slots, end, last = position.present, size + passes * count, 0
    while slots:
        slot = lowest_bit(slots)
        slots &= slots - 1
        rank, free_at = position.tableau[slot] & RANK, scratch.free_at[slot]
        time = scratch.gone_at[slot]
        table.never_go[1] += (time == _NEVER) / 10
        table.too_late[1] += (time > end) / 10
        last = max(last, time * (time < _NEVER))
        if rank == KING or free_at == _NEVER:
            continue
        row = ranks[rank - 1]
        if time == _NEVER:
            row.never_goes += 1
            continue
        wait, gain = min((time - free_at) * per_pass, 1), scratch.paired_in_piles_at[slot] - time
        row.waits += wait
        row.holds_up += wait * count_bits(cones[slot].under & position.present) / 6
        row.last_time = max(row.last_time, min(time * per_pass, 3) / 2)
        row.in_this_pass += (time <= size) / 2
        row.too_late += time > end
        row.sooner_in_tableau[0] += (gain > 0) / 2
        row.sooner_in_tableau[1] += min(gain * per_pass, 1)
    table.never_go[0], table.too_late[0] = table.never_go[1] > 0, table.too_late[1] > 0
    table.last_time = min(last * per_pass, 3)
    if not table.never_go[0]:
        table.time_to_spare = max(-1, min((end - last) * per_pass, 2))
        table.done_by[0], table.done_by[1] = last <= size, last <= size + count
