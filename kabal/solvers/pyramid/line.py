"""Turning the search's steps into actions, by playing them through the ordinary rules."""

import numpy as np
from numpy.typing import NDArray

from kabal.core.bits import count_bits
from kabal.core.jit import kernel
from kabal.games.actions import DRAW, NO_SOURCE
from kabal.games.cards import KING, RANK
from kabal.games.engine import pyramid
from kabal.games.engine.position import Mask, Position, waste_count, waste_top
from kabal.games.rules import Packed
from kabal.solvers.pyramid.board import Board
from kabal.solvers.pyramid.buffers import SearchState

Line = NDArray[np.uint8]

_KINGS = DRAW + 1  # the actions that take a king, one for each source

MAX_ACTIONS_PER_GAME = 105 * 50  # a pass for each card, or the most that `passes` allows


@kernel
def write_line(board: Board, state: SearchState, position: Position, line: Line, mask: Mask) -> int:
    """Play the state's line in `position`, then on to the game's end. Returns its length."""
    rules = board.rules
    length = _take_kings(board, position, line, 0)
    for back in range(state.steps - 1, -1, -1):
        step = state.line[back]
        draws = step.draws
        while draws:
            length = _play(rules, position, DRAW, line, length)
            # The search never saw the kings that it skips, so drawing one does not count.
            draws -= not (board.skips_kings and waste_top(position, 0) & RANK == KING)
            length = _take_kings(board, position, line, length)
        length = _play(rules, position, _action(rules, step.first, step.second), line, length)
        length = _take_kings(board, position, line, length)
    while not _is_won(rules, position) and pyramid.legal(rules, position, mask):
        action = rules.actions - 1
        while not mask[action]:
            action -= 1
        length = _play(rules, position, action, line, length)
    return length


@kernel
def _action(rules: Packed, first: int, second: int) -> int:
    return _KINGS + first if second == NO_SOURCE else rules.pair_action[first, second]


@kernel
def _is_won(rules: Packed, position: Position) -> bool:
    talon = position.stock_size + waste_count(position)
    return count_bits(position.present & rules.goal_slots) + rules.goal_all * talon == 0


@kernel
def _take_kings(board: Board, position: Position, line: Line, length: int) -> int:
    """Take every king that the search takes for granted."""
    rules, source = board.rules, 0
    while source < rules.sources and not _is_won(rules, position):
        sure = board.skips_kings
        if source < rules.lanes:
            sure = board.sure_kings & position.present & rules.lane_slots[source] != 0
        if sure and pyramid.live_card(rules, position, source) & RANK == KING:
            length = _play(rules, position, _KINGS + source, line, length)
            source = 0
        else:
            source += 1
    return length


@kernel
def _play(rules: Packed, position: Position, action: int, line: Line, length: int) -> int:
    pyramid.move(rules, position, action)
    line[length] = action
    return length + 1
