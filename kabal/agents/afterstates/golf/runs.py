"""The runs that can be played now, and what each draw would let the player do."""

from numpy.typing import NDArray

from kabal.agents.afterstates.golf.columns import DOWN, LONGEST_NOTED, RUN, UP
from kabal.core.bits import count_bits, lowest_bit
from kabal.core.jit import Record, kernel
from kabal.games.cards import ACE, KING
from kabal.games.engine.golf import playable_lanes
from kabal.games.engine.position import Position, is_free, known_rank, lowest_slot
from kabal.games.rules import Packed


@kernel(forceinline=True)
def encode_runs(
    rules: Packed, position: Position, ranks: NDArray, table: Record, scratch: Record
) -> None:
    for lane in range(rules.lanes):
        slot = lowest_slot(rules, position.present, lane)
        if slot >= 0 and is_free(rules, position.present, slot):
            table.free += 1 / 4
            _follow_runs(rules, position, lane, scratch)
    to_come = 0
    for rank in range(ACE, KING + 1):
        ranks[rank - 1].starts_run = count_bits(scratch.longest[rank]) / 3
        to_come += scratch.to_come[rank]
    for rank in range(ACE, KING + 1):
        row = ranks[rank - 1]
        for way in (DOWN, UP):
            played = scratch.next_rank[rank, way]
            if rules.plays_on[rank] >> played & 1:
                row.run = max(row.run, ranks[played - 1].starts_run)
        row.likely_run = 4 * row.run * scratch.to_come[rank] / max(to_come, 1)
        table.mean_run += row.likely_run / 2


@kernel(forceinline=True)
def encode_draws(
    rules: Packed,
    cones: NDArray,
    position: Position,
    ranks: NDArray,
    relations: NDArray,
    scratch: Record,
) -> None:
    """From the runs that `encode_runs` has noted."""
    unseen = 0
    for rank in range(ACE, KING + 1):
        unseen += position.unseen[rank]
    for rank in range(ACE, KING + 1):
        run = reach = 0
        for way in (DOWN, UP):
            played = scratch.next_rank[rank, way]
            if rules.plays_on[rank] >> played & 1:
                reach |= scratch.reach[played]
                if count_bits(scratch.longest[played]) > count_bits(run):
                    run = scratch.longest[played]
        row, left = ranks[rank - 1], position.present ^ run
        row.chance = 4 * position.unseen[rank] / max(unseen, 1)
        row.reaches, row.plays, row.clears = count_bits(reach) / 4, reach != 0, left == 0
        while reach:
            slot = lowest_bit(reach)
            reach &= reach - 1
            other = known_rank(position.tableau[slot])
            ranks[other - 1].reached += row.chance / 2
            if run >> slot & 1:
                relations[rank - 1, RUN, other - 1] += 0.5
                row.uncovers += count_bits(cones[slot].under & left) / 4


@kernel(forceinline=True)
def _follow_runs(rules: Packed, position: Position, lane: int, scratch: Record) -> None:
    """Note the runs that start with the lane's free card, under its rank."""
    slot, stack = lowest_slot(rules, position.present, lane), scratch.stack
    # With no stock the look-ahead is spent on the choice itself, so only free cards are noted.
    rank, limit = known_rank(position.tableau[slot]), LONGEST_NOTED if rules.stock_size else 1
    depth, stack[0].present, stack[0].untried = 0, position.present, (rank > 0) << lane
    while depth >= 0:
        step = stack[depth]
        if step.untried == 0:
            depth -= 1
            continue
        slot = lowest_slot(rules, step.present, lowest_bit(step.untried))
        step.untried &= step.untried - 1
        present = step.present ^ 1 << slot
        depth += 1
        scratch.reach[rank] |= 1 << slot
        if depth > count_bits(scratch.longest[rank]):
            scratch.longest[rank] = present ^ position.present
        if depth == limit or present == 0:
            break
        top = known_rank(position.tableau[slot])
        stack[depth].present = present
        stack[depth].untried = playable_lanes(rules, position, present, top)
