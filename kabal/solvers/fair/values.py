"""The backing up of fair-play values, a vector of eight stocks at a time.

A value here is a count: of the distinct orders of a stock, how many the best player wins. Counts
need no weights. The orders won by drawing are the sum, over the ranks that may come, of the
orders won with that rank on the waste; and with a rank on the waste the player takes the larger
of drawing again and the best play.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.core.bits import highest_bit, lowest_bit
from kabal.core.jit import kernel
from kabal.games.cards import KING
from kabal.solvers.fair.pruning import DRAWING, Live, live_plays
from kabal.solvers.fair.stocks import INNER_CARDS, WORD, Stocks
from kabal.solvers.fair.vectors import Vectors, add, larger, load, store, without, zeros
from kabal.solvers.golf.tableaux import START, Ranks, Tableaux

DRAWS = KING + 1
"""The scratch's plane for drawing. Planes 1 to 13 are for the best play on each rank."""
SCRATCH_PLANES = DRAWS + 1


class Values(NamedTuple):
    """For each way into each tableau, a vector for each of its live blocks, in order."""

    vectors: Vectors
    starts: NDArray[np.int64]
    """By row and the lane just played."""


class ThreadScratch(NamedTuple):
    """Where one thread works out one tableau: planes with a vector for every block."""

    vectors: Vectors
    """All zeros between tableaux."""
    plane: int
    """The length of a plane."""
    drawn: NDArray[np.int32]
    """By block and outer rank: the block left by drawing it, or one that is never used."""


@kernel
def back_up(
    first: int,
    end: int,
    step: int,
    tableaux: Tableaux,
    ranks: Ranks,
    stocks: Stocks,
    live: Live,
    values: Values,
    scratch: ThreadScratch,
) -> None:
    """Work out some rows of one layer from the next. The start's planes are left on the scratch."""
    for row in range(first, end, step):
        plays = live_plays(tableaux, live, row)
        cleared = row == len(tableaux.free) - 1
        if not plays and not cleared:
            continue
        _note_plays(tableaux, ranks, live, values, scratch, row, plays, False)
        if live.sizes[row, DRAWING]:
            _count_draws(stocks, live, scratch, row, cleared)
        for lane in range(tableaux.free.shape[1]):
            if live.sizes[row, lane]:
                _hand_on(live, values, scratch, row, lane, ranks.of_slot[tableaux.last[row, lane]])
        if row != START:
            _note_plays(tableaux, ranks, live, values, scratch, row, plays, True)
            if live.sizes[row, DRAWING]:
                _wipe_draws(live, scratch, row)


@kernel(forceinline=True)
def _note_plays(
    tableaux: Tableaux,
    ranks: Ranks,
    live: Live,
    values: Values,
    scratch: ThreadScratch,
    row: int,
    plays: int,
    wipe: bool,
) -> None:
    """Enter each play on the planes of the ranks (two at most) that its card goes on."""
    while plays:
        lane = lowest_bit(plays)
        plays &= plays - 1
        goes_on, after = ranks.goes_on[tableaux.free[row, lane]], tableaux.after[row, lane]
        low, high = lowest_bit(goes_on) * scratch.plane, highest_bit(goes_on) * scratch.plane
        blocks, at = live.blocks[lane, after], values.starts[after, lane]
        for word in range(len(blocks)):
            bits = np.int64(blocks[word])
            while bits:
                block = word * WORD + lowest_bit(bits)
                bits &= bits - 1
                for place in (low + block, high + block):
                    if wipe:
                        store(scratch.vectors, place, zeros())
                    else:
                        best = larger(load(values.vectors, at), load(scratch.vectors, place))
                        store(scratch.vectors, place, best)
                at += 1


@kernel(forceinline=True)
def _count_draws(
    stocks: Stocks, live: Live, scratch: ThreadScratch, row: int, cleared: bool
) -> None:
    vectors, draws, blocks = scratch.vectors, DRAWS * scratch.plane, live.blocks[DRAWING, row]
    for word in range(len(blocks)):
        bits = np.int64(blocks[word])
        while bits:
            block = word * WORD + lowest_bit(bits)
            bits &= bits - 1
            outer = zeros()
            if cleared and block == 0:  # the one order of the empty stock, from which all follow
                vectors[draws, 0] = 1
                outer = load(vectors, draws)
            for index in range(len(stocks.outer)):
                left = scratch.drawn[block, index]
                play = load(vectors, stocks.outer[index] * scratch.plane + left)
                outer = add(outer, larger(load(vectors, draws + left), play))
            # Drawing an inner card leads to another cell of the same vector. Each round settles
            # the cells with one more inner card.
            first = load(vectors, stocks.inner[0] * scratch.plane + block)
            second = load(vectors, stocks.inner[1] * scratch.plane + block)
            third = load(vectors, stocks.inner[2] * scratch.plane + block)
            won = outer
            for _ in range(INNER_CARDS):
                won = add(
                    add(without(larger(won, first), 1), without(larger(won, second), 2)),
                    add(without(larger(won, third), 4), outer),
                )
            store(vectors, draws + block, won)


@kernel(forceinline=True)
def _hand_on(
    live: Live, values: Values, scratch: ThreadScratch, row: int, lane: int, top: int
) -> None:
    """Save what it is worth to arrive by `lane`, which leaves rank `top` on the waste."""
    blocks, at = live.blocks[lane, row], values.starts[row, lane]
    for word in range(len(blocks)):
        bits = np.int64(blocks[word])
        while bits:
            block = word * WORD + lowest_bit(bits)
            bits &= bits - 1
            draw = load(scratch.vectors, DRAWS * scratch.plane + block)
            store(
                values.vectors, at, larger(draw, load(scratch.vectors, top * scratch.plane + block))
            )
            at += 1


@kernel(forceinline=True)
def _wipe_draws(live: Live, scratch: ThreadScratch, row: int) -> None:
    blocks = live.blocks[DRAWING, row]
    for word in range(len(blocks)):
        bits = np.int64(blocks[word])
        while bits:
            store(scratch.vectors, DRAWS * scratch.plane + word * WORD + lowest_bit(bits), zeros())
            bits &= bits - 1
