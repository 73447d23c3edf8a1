"""What the ranks alone demand of a run that takes every card.

Set the 13 ranks round a circle. A run is a walk on it, and each play crosses the gap between two
neighbours. Every card is entered once and, but for the last, left once, so the crossings of the
two gaps beside a rank have a known sum. On a circle of odd length those sums have one solution:
given the rank on which the run ends, the number of crossings of every gap is fixed.

So an ending is ruled out once a gap has been crossed too often, once the gaps still to be crossed
no longer join up with the waste's rank, or once no card of its rank is left that covers nothing.
A position with no ending left is lost.

Gap g lies between rank g + 1 and the next rank up. Counts by gap are packed four bits to each.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.core.bits import lowest_bit
from kabal.core.jit import kernel
from kabal.games.cards import ACE, KING
from kabal.games.rules import Rules
from kabal.solvers.golf.board import Board, Boards

_GAPS = KING
_ONES = int("1" * _GAPS, 16)


class Crossings(NamedTuple):
    ends: int
    """The ranks on which the run can end, as bits."""
    needed: NDArray[np.int64]
    """By that rank: the crossings of each gap."""


def plan_crossings(rules: Rules, boards: Boards) -> Crossings:
    board = boards[0]
    sums = [2 * slots.bit_count() for slots in board["of_rank"][ACE:].tolist()]
    sums[board["top"] - ACE] += 1
    needed = (np.array(sums) - np.eye(_GAPS, dtype=np.int64)) @ _doubled_inverse() // 2
    possible = (needed >= 0).all(axis=1) & (board["of_rank"][ACE:] & board["bottom"] != 0)
    if not rules.packed["plays_on"][0, ACE] >> KING & 1:
        possible &= needed[:, -1] == 0
    ranks = np.arange(ACE, KING + 1)
    return Crossings(int(possible @ (1 << ranks)), np.r_[0, needed @ (16 ** (ranks - ACE))])


@cache
def _doubled_inverse() -> NDArray[np.int64]:
    """Twice a gap's crossings is the alternating sum round the circle, from the rank above it."""
    index = np.arange(_GAPS)
    return (-1) ** ((index[:, None] - index - 1) % _GAPS)


@kernel(forceinline=True)
def cross(crossings: Crossings, board: Board, step: Any, after: Any) -> bool:
    """Carry `ends` and `crossed` over a play, and say whether any ending is left."""
    upward = after.top == step.top % KING + 1
    gap = (step.top if upward else after.top) - ACE
    after.crossed = step.crossed + (1 << 4 * gap)
    ends = step.ends
    if after.present and not after.present & board.bottom & board.of_rank[after.top]:
        ends &= ~(1 << after.top)
    untested = ends
    while untested:
        end = lowest_bit(untested)
        untested &= untested - 1
        left = crossings.needed[end] - step.crossed
        times = left >> 4 * gap & 15
        if times == 0 or (times == 1 and not _joined(left, gap, upward)):
            ends ^= 1 << end
    after.ends = ends
    return ends != 0


@kernel(forceinline=True)
def _joined(left: int, gap: int, upward: bool) -> bool:
    """With `gap` crossed for the last time, whether the others left lie in a row straight ahead."""
    wanted = (left | left >> 1 | left >> 2 | left >> 3) & _ONES
    # Turn the circle so that the gaps above this one come first, and drop this one.
    others = (wanted >> 4 * (gap + 1) | wanted << 4 * (_GAPS - 1 - gap)) & _ONES >> 4
    first_ones = (others if upward else others ^ _ONES >> 4) * 15
    return first_ones & first_ones + 1 == 0
