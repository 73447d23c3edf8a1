"""With no stock, one run must take every card. Leave aside which card covers which.

The ranks form a ring of odd length, so the rank on which the run ends fixes how often it steps
between each two neighbours. No count may be negative, and the steps must hang together.
"""

from numpy.typing import NDArray

from kabal.agents.afterstates.golf.columns import DOWN, UP
from kabal.core.bits import lowest_bit
from kabal.core.jit import Record, kernel
from kabal.games.cards import ACE, KING
from kabal.games.engine.position import (
    Position,
    known_rank,
    waste_top,
)


@kernel(forceinline=True)
def encode_last_run(
    cones: NDArray, position: Position, ranks: NDArray, table: Record, scratch: Record
) -> None:
    top, slots, bottoms = known_rank(waste_top(position, 0)), position.present, 0
    while top > 0 and slots != 0:
        slot = lowest_bit(slots)
        slots &= slots - 1
        bottoms |= (cones[slot].under == 0) << known_rank(position.tableau[slot])
    steps, ends = scratch.steps, 0
    while bottoms:
        end = lowest_bit(bottoms)
        bottoms &= bottoms - 1
        fewest = _count_steps(top, end, scratch)
        if fewest >= 0:
            ends += 1
            ranks[end - 1].may_end = 1
            table.fewest_steps = max(table.fewest_steps, fewest / 2)
            for rank in range(ACE, KING + 1):
                row = ranks[rank - 1]
                for way in (DOWN, UP):
                    row.mean_steps[way] += steps[rank - 1 + way] / 4
                    row.most_steps[way] = max(row.most_steps[way], steps[rank - 1 + way] / 4)
    table.no_end, table.one_end, table.ends = top > 0 and ends == 0, ends == 1, ends / 4
    for rank in range(KING):
        ranks[rank].ends = table.ends
        for way in (DOWN, UP):
            ranks[rank].mean_steps[way] /= max(ends, 1)


@kernel(forceinline=True)
def _count_steps(top: int, end: int, scratch: Record) -> int:
    """Into `steps`, by the lower rank. Gives the fewest between two ranks in play, or -1."""
    steps, count, twice = scratch.steps, scratch.count, 0
    for rank in range(ACE, KING + 1):
        steps[rank] = 2 * count[rank] + (rank == top) - (rank == end)  # to it and from it
        twice = steps[rank] - twice
    steps[0], fewest, stretches = twice // 2, 4, 0
    for rank in range(ACE, KING + 1):
        steps[rank] -= steps[rank - 1]
        stretches += steps[rank] == 0 and (count[rank] > 0 or rank == top)
        if steps[rank] < 0 or stretches > 1:
            return -1
        if count[rank] and count[scratch.next_rank[rank, UP]]:
            fewest = min(fewest, steps[rank])
    return fewest
