"""The relaxed game: Pyramid as if every talon card, and any outside the goal, were always live.

A win of the real game is a win of this one, so a position that is lost here is lost. And this
one is tiny, because the order of the talon drops out. All that is left of it is, for each two
ranks that add up to 13, a *need*: how many pairs must be made inside the tableau because the
talon holds too few partners. A card that cannot help to meet a need goes as soon as it is free.
"""

from typing import Any

import numpy as np

from kabal.core.bits import count_bits, lowest_bit
from kabal.core.jit import kernel
from kabal.games.cards import KING
from kabal.solvers.pyramid.board import (
    LOW_RANKS,
    Board,
    free_cards,
    mates,
    mixed,
    nibble,
    one_at,
)

UNKNOWN, WON, LOST = 0, 1, 2

# `needs` holds a nibble for each of the low ranks. `mark` is the verdict in the memo, and on the
# stack says whether the position's children are above it.
RELAXED = np.dtype([("tableau", np.int64), ("needs", np.int32), ("mark", np.int32)])
ON_PATH = 1

# No line is longer than 56 moves, and no position has 80 of them.
STACK_SIZE = 56 * 80


@kernel
def _needs(board: Board, tableau: int, spares: int) -> int:
    """The pairs that must be made inside the tableau, given the talon's count of each rank."""
    needs = 0
    for rank in range(1, LOW_RANKS + 1):
        low = count_bits(tableau & board.of_rank[rank]) - nibble(spares, KING - rank)
        high = count_bits(tableau & board.of_rank[KING - rank]) - nibble(spares, rank)
        needs += max(low, high, 0) * one_at(rank)
    return needs


@kernel
def _settled(board: Board, tableau: int, needs: int) -> int:
    """The cards that could meet a need and those under them; none, if a need cannot be met."""
    kept = 0
    for rank in range(1, LOW_RANKS + 1):
        need = nibble(needs, rank)
        if need == 0:
            continue
        lows = highs = 0
        cards = tableau & board.of_rank[rank]
        while cards:
            slot = lowest_bit(cards)
            cards &= cards - 1
            if board.partners[slot] & tableau:
                lows |= 1 << slot
                highs |= board.partners[slot] & tableau
        if count_bits(lows) < need or count_bits(highs) < need:
            return 0
        kept |= lows | highs
    cards = kept
    while cards:
        kept |= board.buries[lowest_bit(cards)]
        cards &= cards - 1
    return tableau & kept


@kernel
def _push(stack: Any, size: int, tableau: int, needs: int) -> int:
    stack[size].tableau = tableau
    stack[size].needs = needs
    stack[size].mark = UNKNOWN
    return size + 1


@kernel
def _push_children(board: Board, stack: Any, size: int, tableau: int, needs: int) -> int:
    """Put the positions one move on onto the stack, pairs uppermost, and return its size."""
    bottom = size
    free = cards = free_cards(board, tableau)
    while cards:
        slot = lowest_bit(cards)
        cards &= cards - 1
        rank = board.ranks[slot]
        if count_bits(tableau & board.of_rank[rank]) > nibble(needs, min(rank, KING - rank)):
            size = _push(stack, size, tableau ^ (1 << slot), needs)
    cards = free
    while cards:
        slot = lowest_bit(cards)
        cards &= cards - 1
        low = min(board.ranks[slot], KING - board.ranks[slot])
        others = mates(board, tableau, free, slot)
        while others:
            left = tableau ^ (1 << slot) ^ (others & -others)
            others &= others - 1
            if nibble(needs, low) == 1:
                # This pair lets every other card of its two ranks go too: nothing is better.
                return _push(stack, bottom, left, needs - one_at(low))
            size = _push(stack, size, left, needs - one_at(low))
    return size


@kernel
def _look_up(memo: Any, tableau: int, needs: int) -> Any:
    """The memo's entry for a position, or the empty one where it belongs."""
    last = len(memo) - 1
    index = mixed(tableau, needs) & last
    while memo[index].mark != UNKNOWN and (
        memo[index].tableau != tableau or memo[index].needs != needs
    ):
        index = (index + 1) & last
    return memo[index]


@kernel
def _remember(memo: Any, state: Any, position: Any, verdict: int) -> None:
    entry = _look_up(memo, position.tableau, position.needs)
    entry.tableau = position.tableau
    entry.needs = position.needs
    entry.mark = verdict
    state.remembered += 1


@kernel
def may_be_won(board: Board, tableau: int, spares: int, memo: Any, stack: Any, state: Any) -> bool:
    """False only if the relaxed game is lost. Out of nodes or memo it gives up, and says true.

    The memo's length is a power of two. Only half is used, so that the last path always fits.
    """
    tableau &= board.rules.goal_slots
    size = _push(stack, 0, tableau, _needs(board, tableau, spares))
    while size:
        top = stack[size - 1]
        if top.mark == ON_PATH:
            _remember(memo, state, top, LOST)
            size -= 1
            continue
        verdict = WON
        if top.needs:
            top.tableau = _settled(board, top.tableau, top.needs)
            verdict = _look_up(memo, top.tableau, top.needs).mark if top.tableau else LOST
        if verdict == WON:
            for index in range(size - 1):
                if stack[index].mark == ON_PATH:
                    _remember(memo, state, stack[index], WON)
            return True
        if verdict == LOST:
            size -= 1
        elif 2 * state.remembered >= len(memo) or state.nodes >= state.limit:
            return True
        else:
            state.nodes += 1
            top.mark = ON_PATH
            size = _push_children(board, stack, size, top.tableau, top.needs)
    return False
