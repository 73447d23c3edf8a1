"""Action values when tableau cards are face down: Monte Carlo rollouts on determinizations.

The rollout policy looks only at cards already turned up, so no determinization of the unseen cards
lends the player a foresight that the real game won't.
"""

import numpy as np
from numpy.typing import NDArray

from kabal.core.bits import count_bits, highest_bit, lowest_bit
from kabal.core.jit import kernel
from kabal.core.keys import derive, shuffle
from kabal.games.actions import DRAW
from kabal.games.cards import HIDDEN, KING, Cards
from kabal.games.engine.position import Positions, lowest_slot
from kabal.games.rules import MAX_SLOTS, PackedArray, Rules
from kabal.solvers.golf.board import Board, Boards, free_after, read_board

_BRANCH = np.dtype(
    [
        ("present", np.int64),
        ("free", np.int64),
        ("slot", np.int64),  # to be played next
        ("first", np.int64),  # the slot that began the run
    ]
)
_NO_PLAY = -1
"""In place of a slot: draw. It is also the highest bit of an empty set."""
_WIN = 4
"""What a win adds to the return, beyond its Golf score."""


def rollout_returns(
    rules: Rules, position: Positions, legal: NDArray[np.int64], samples: int, seed: int
) -> NDArray[np.int64]:
    """For each legal move, its total return over the same determinizations of the unseen cards."""
    face_down = np.flatnonzero(position["tableau"][0] & HIDDEN)
    unseen = np.repeat(np.arange(KING + 1, dtype=np.uint8), position["unseen"][0])
    boards, returns = read_board(rules, position), np.zeros(len(legal), np.int64)
    branches = np.empty(8 * MAX_SLOTS, _BRANCH)
    _roll_out(rules.packed, boards, face_down, unseen, legal, samples, seed, branches, returns)
    return returns


@kernel
def _roll_out(
    packed: PackedArray,
    boards: Boards,
    face_down: NDArray[np.int64],
    unseen: Cards,
    legal: NDArray[np.int64],
    samples: int,
    seed: int,
    branches: NDArray[np.void],
    returns: NDArray[np.int64],
) -> None:
    rules, board = packed[0], boards[0]
    for sample in range(samples):
        shuffle(unseen, len(unseen), derive(np.uint64(seed), sample))
        for index in range(board.stock_size):
            board.stock[index] = unseen[len(face_down) + index]
        for index, slot in enumerate(face_down):
            board.rank[slot] = rank = unseen[index]
            for top in range(1, KING + 1):
                fits = rules.plays_on[top] >> rank & 1
                board.takes[top] = board.takes[top] & ~(1 << slot) | fits << slot
        for index, action in enumerate(legal):
            slot = _NO_PLAY if action == DRAW else lowest_slot(rules, board.present, action - 1)
            returns[index] += _play_on(board, slot, branches)


@kernel(forceinline=True)
def _play_on(board: Board, slot: int, branches: NDArray[np.void]) -> int:
    """Play `slot` or draw, go on to the end of the game, and give the return."""
    present, free, drawn = board.present, board.free, 0
    while slot != _NO_PLAY or drawn < board.stock_size:
        if slot == _NO_PLAY:
            top = board.stock[drawn]
            drawn += 1
        else:
            present ^= 1 << slot
            free, top = free_after(board, present, free, slot), board.rank[slot]
            if not present:
                return _WIN + board.stock_size - drawn
        playable = free & board.takes[top]
        slot = highest_bit(playable)
        if playable & playable - 1:
            slot = _best_start(board, present, free, playable, branches)
    return -count_bits(present)


@kernel(forceinline=True)
def _best_start(
    board: Board, present: int, in_view: int, playable: int, branches: NDArray[np.void]
) -> int:
    """The first card of the run, through the cards in view, that takes and turns up most."""
    waiting, best, best_first = 0, 0, _NO_PLAY
    while playable:
        branch = branches[waiting]
        branch.present, branch.free = present, in_view
        branch.slot = branch.first = lowest_bit(playable)
        playable &= playable - 1
        waiting += 1
    while waiting:
        waiting -= 1
        branch = branches[waiting]
        slot, first = branch.slot, branch.first
        left = branch.present ^ 1 << slot
        free = free_after(board, left, branch.free, slot)
        gain = 2 * count_bits(present ^ left) + count_bits(free & ~in_view)
        if gain > best:
            best, best_first = gain, first
        playable = free & in_view & board.takes[board.rank[slot]]
        while playable:
            branch = branches[waiting]
            branch.present, branch.free, branch.first = left, free, first
            branch.slot = lowest_bit(playable)
            playable &= playable - 1
            waiting += 1
    return best_first
