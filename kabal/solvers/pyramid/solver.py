"""The exact solver of the Pyramid family, with every card known.

It is a beam search that widens until it either wins or drops nothing. Most wins are found by the
first, narrowest rounds, and most losses are proved at the root by the relaxed game. The parts:

    board     a position as bitmasks
    relaxed   the game with the whole talon live: lost there is lost here
    bounds    what counting cards tells about a node
    moves     a node's children
    buffers   the search's memory, and which of two like nodes is kept
    beam      one round
    line      steps back into actions
"""

from functools import partial

import numpy as np

from kabal.core.signals import interruptibly
from kabal.games.engine.position import Positions
from kabal.games.rules import MAX_ACTIONS, Rules
from kabal.solvers.pyramid.beam import forget_line, sweep
from kabal.solvers.pyramid.board import BOARD, Board, set_root, set_tableau
from kabal.solvers.pyramid.buffers import (
    SEARCH_STATE,
    SearchState,
    buffer_bytes,
    clear,
    new_buffers,
)
from kabal.solvers.pyramid.line import MAX_ACTIONS_PER_GAME, write_line
from kabal.solvers.solution import Budget, Solution, Verdict

_FIRST_WIDTH = 4
_GROWTH = 4
_SLOW_WIDTH = 4096
"""From here on a round lasts long enough that Ctrl-C must not wait for it."""
_LOST_DEAL_WIDTH = 16


def solve_position(
    rules: Rules, position: Positions, *, shortest: bool, budget: Budget
) -> Solution:
    """Solve from `position`, an array of one. With `shortest`, a win has the fewest actions.

    A win that the budget does not suffice to prove shortest is `undecided`, with its line.
    """
    board, state = np.empty(1, BOARD)[0], np.zeros(1, SEARCH_STATE)[0]
    start = position.copy()[0]
    set_tableau(board, rules.packed[0], start, shortest)
    set_root(board, state["root"], start)
    forget_line(board, state)
    state["limit"] = min(budget.nodes, 2**62)
    verdict = _widen(rules, board, state, budget.memory)
    if verdict == "loss":  # pruning may have stopped it at the first move, with no line to show
        _round(rules, board, state, _LOST_DEAL_WIDTH, prune=False)
    line = np.empty(MAX_ACTIONS_PER_GAME, np.uint8)
    length = write_line(board, state, start, line, np.empty(MAX_ACTIONS, np.int8))
    return Solution(verdict, tuple(line[:length].tolist()), int(state["nodes"]))


def _widen(rules: Rules, board: Board, state: SearchState, memory: int) -> Verdict:
    width, last = _FIRST_WIDTH, 0
    while width > last and state["nodes"] < state["limit"]:
        _round(rules, board, state, width, prune=True)
        if state["cards_left"] == 0 and (state["complete"] or not board["shortest"]):
            return "win"
        if state["complete"]:
            return "loss"
        last, width = width, width * _GROWTH
        while width > last and buffer_bytes(rules, width) > memory:
            width = width * 7 // 8
    return "undecided"


def _round(rules: Rules, board: Board, state: SearchState, width: int, *, prune: bool) -> None:
    buffers = new_buffers(rules, width)
    clear(buffers, state)
    if width < _SLOW_WIDTH:
        sweep(board, buffers, state, width, prune)
        return
    try:
        interruptibly(partial(sweep, board, buffers, state, width, prune))
    except KeyboardInterrupt:
        state["limit"] = 0  # which ends the search
        raise
