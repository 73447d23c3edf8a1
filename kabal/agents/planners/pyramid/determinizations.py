"""Scoring Pyramid moves by narrow beam searches on determinizations of the unseen cards."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.core.bits import count_bits
from kabal.core.jit import compiled
from kabal.core.keys import derive
from kabal.games.actions import NO_SOURCE
from kabal.games.engine import pyramid
from kabal.games.engine.batch import Actions
from kabal.games.engine.position import Positions
from kabal.games.engine.unseen import determinize
from kabal.games.rules import Packed, Rules
from kabal.solvers.pyramid.beam import forget_line, sweep
from kabal.solvers.pyramid.board import BOARD, Board, set_root, set_tableau
from kabal.solvers.pyramid.buffers import (
    SEARCH_STATE,
    SearchBuffers,
    SearchState,
    clear,
    new_buffers,
)
from kabal.solvers.pyramid.relaxed import may_be_won

# A fixed key, so that a decision depends on nothing but the observation.
_KEY = np.uint64(13)
_ROOM = 32  # buffers for this width have a memo that lasts through many samples
_MAX_DETERMINIZATIONS = 400
_WIDTH = 4
# A win is worth 1 and a little for each draw to spare; a loss, less for each card left.
_SPARE_DRAW, _NEAR_MISS, _CARD_LEFT = 0.005, 0.5, 0.8
# For a pair with none, one or two cards from the tableau. See `_prior`.
_PRIORS = (0.5, 0.0, -0.6)


class MoveScores(NamedTuple):
    wins: NDArray[np.float64]
    """For each move, the share of the determinizations that were won."""
    value: NDArray[np.float64]
    """The same with credit for near misses and for quick wins, which steadies a small sample."""


def determinized(rules: Rules, position: Positions) -> Positions:
    """A decoded position with ranks in its blanks."""
    filled = position.copy()
    determinize(rules.packed[0], filled[0], _KEY)
    return filled


def score_moves(
    rules: Rules, position: Positions, moves: Actions, nodes: int, *, must_rate: bool = True
) -> MoveScores:
    """Try every move on the same determinizations, as many as `nodes` allows.

    Unless it `must_rate`, it stops at once if only one move leaves a win probability.
    """
    board, state = np.empty(1, BOARD)[0], np.zeros(1, SEARCH_STATE)[0]
    buffers, scores = (
        new_buffers(rules, _ROOM),
        MoveScores(np.zeros(len(moves)), np.zeros(len(moves))),
    )
    set_tableau(board, rules.packed[0], position[0], False)
    state["limit"] = 2**62  # a determinization is tried on every move or on none
    _score_moves(board, buffers, state, position, moves, nodes, must_rate, scores)
    return scores


@compiled
def _score_moves(
    board: Board,
    buffers: SearchBuffers,
    state: SearchState,
    position: Positions,
    moves: Actions,
    nodes: int,
    must_rate: bool,
    scores: MoveScores,
) -> None:
    clear(buffers, state)
    world = position.copy()
    hopeful = np.zeros(len(moves), np.bool_)
    for index in range(len(moves)):
        _set_determinization(board, state, position, world, moves[index], 0)
        tableau, spares = state.root.tableau, state.root.spares
        hopeful[index] = may_be_won(board, tableau, spares, buffers.memo, buffers.stack, state)
    hopes = hopeful.sum()
    most = _MAX_DETERMINIZATIONS if hopes > 1 or (hopes == 1 and must_rate) else 1
    samples = 0
    while samples == 0 or (samples < most and state.nodes < nodes):
        if 2 * state.remembered >= len(buffers.memo):
            clear(buffers, state)
        for index in range(len(moves)):
            # In a lost game every move is tried, unpruned, for the fewest cards left.
            if hopeful[index] or hopes == 0:
                _set_determinization(board, state, position, world, moves[index], samples)
                sweep(board, buffers, state, _WIDTH, hopes > 0)
                scores.wins[index] += state.cards_left == 0
                scores.value[index] += _value(board, state)
        samples += 1
    for index in range(len(moves)):
        scores.wins[index] /= samples
        scores.value[index] += _prior(board.rules, moves[index])
        scores.value[index] /= samples
        if hopes > 0 and not hopeful[index]:
            scores.value[index] = -np.inf


@compiled
def _prior(rules: Packed, move: int) -> float:
    """A head start, which tells only where the nodes allow few samples.

    When every card must go and later passes are coming, tableau cards are worth keeping as
    partners for the talon, which seldom clears by itself.
    """
    first, second = rules.first_source[move], rules.second_source[move]
    if second == NO_SOURCE or rules.passes == 1 or not rules.goal_all:
        return 0.0
    return _PRIORS[(first < rules.lanes) + (second < rules.lanes)]


@compiled
def _set_determinization(
    board: Board, state: SearchState, position: Positions, world: Positions, move: int, number: int
) -> None:
    """Make the root the position after `move`, in determinization `number`."""
    world[0] = position[0]
    determinize(board.rules, world[0], derive(_KEY, number))
    pyramid.move(board.rules, world[0], move)
    set_root(board, state.root, world[0])
    forget_line(board, state)


@compiled
def _value(board: Board, state: SearchState) -> float:
    if state.cards_left:
        return _NEAR_MISS * _CARD_LEFT**state.cards_left
    spare = board.rules.stock_size * min(state.end.turns, 2) + count_bits(state.end.stock)
    return 1 + _SPARE_DRAW * spare
