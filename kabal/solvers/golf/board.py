"""A Golf-family position with every card known, as the solvers read it."""

import numpy as np

from kabal.core.bits import highest_bit, lowest_bit
from kabal.core.jit import kernel
from kabal.games.cards import KING, RANK
from kabal.games.engine.position import Position, Positions
from kabal.games.rules import MAX_SLOTS, Packed, PackedArray, Rules

BOARD = np.dtype(
    [
        # Sets of slots are bitmasks.
        ("present", np.int64),
        ("free", np.int64),
        ("bottom", np.int64),  # the slots that cover nothing
        ("top", np.int64),  # the waste's rank
        ("takes", np.int64, KING + 1),  # by the waste's rank, the slots that go on it
        ("of_rank", np.int64, KING + 1),
        ("covers", np.int64, MAX_SLOTS),
        ("covered_by", np.int64, MAX_SLOTS),
        ("rank", np.int8, MAX_SLOTS),
        ("lane", np.int8, MAX_SLOTS),
        ("stock_size", np.int64),
        ("stock", np.int8, 48),  # ranks, in the order of drawing
    ],
    align=True,
)

Board = Position
"""One BOARD record."""
Boards = Positions
"""A BOARD array of length one."""


def read_board(rules: Rules, position: Positions) -> Boards:
    boards = np.zeros(1, BOARD)
    _read(rules.packed, position, boards)
    return boards


@kernel
def _read(packed: PackedArray, positions: Positions, boards: Boards) -> None:
    rules, position, board = packed[0], positions[0], boards[0]
    board.present = position.present
    board.top = position.waste[0, position.waste_size[0] - 1] & RANK
    board.stock_size = position.stock_size
    for draw in range(position.stock_size):
        board.stock[draw] = position.stock[position.stock_size - 1 - draw] & RANK
    for slot in range(rules.slots):
        if position.present >> slot & 1:
            _read_slot(rules, board, slot, position.tableau[slot] & RANK)


@kernel
def _read_slot(rules: Packed, board: Board, slot: int, rank: int) -> None:
    board.rank[slot], board.lane[slot] = rank, rules.lane_of[slot]
    board.of_rank[rank] |= 1 << slot
    for top in range(1, KING + 1):
        board.takes[top] |= (rules.plays_on[top] >> rank & 1) << slot
    board.covered_by[slot] = covers = rules.covered_by[slot] & board.present
    board.free |= (covers == 0) << slot
    board.bottom |= (board.covers[slot] == 0) << slot  # what it covers was dealt, and read, before
    while covers:
        board.covers[lowest_bit(covers)] |= 1 << slot
        covers &= covers - 1


@kernel(forceinline=True)
def free_after(board: Board, present: int, free: int, slot: int) -> int:
    """The free slots once `slot` is played, leaving `present`."""
    free ^= 1 << slot
    under = board.covers[slot]
    while under:
        below = highest_bit(under)
        under ^= 1 << below
        free |= (present & board.covered_by[below] == 0) << below
    return free
