"""The exact solver for the Golf family: every card known, the stock's order included.

With a stock, `draws` sweeps the tableaux draw by draw. Without one the whole game is a
single run, and `run` looks for it depth first.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kabal.core.bits import lowest_bit
from kabal.core.jit import compiled
from kabal.games.actions import DRAW
from kabal.games.engine import golf
from kabal.games.engine.position import Positions, known_rank, waste_top
from kabal.games.rules import PackedArray, Rules
from kabal.solvers.golf.board import read_board
from kabal.solvers.golf.draws import sweep_draws
from kabal.solvers.golf.run import find_run
from kabal.solvers.solution import Budget, Solution


def solve_position(
    rules: Rules, position: Positions, *, shortest: bool, budget: Budget
) -> Solution:
    """With `shortest`, the line makes the best Golf score that the position allows.

    That is the fewest draws if it can be won, and the fewest cards left if it can't.
    """
    boards = read_board(rules, position)
    if rules.layout.stock_size:
        solution = sweep_draws(rules, boards, budget)  # which gives the best score unasked
    else:
        solution = find_run(rules, boards, shortest, budget)
    if solution.verdict == "win":
        return solution
    layout = rules.layout
    line = np.empty(len(layout.slots) + layout.stock_size, np.int64)
    line[: len(solution.actions)] = solution.actions
    moves = _play_on(rules.packed, position.copy(), line, len(solution.actions))
    return replace(solution, actions=tuple(line[:moves].tolist()))


@compiled
def _play_on(packed: PackedArray, positions: Positions, line: NDArray[np.int64], moves: int) -> int:
    """Make the line's first `moves`, add plays or else draws to the game's end, and count all."""
    rules, position = packed[0], positions[0]
    for index in range(moves):
        golf.move(rules, position, line[index])
    while position.present:
        top = known_rank(waste_top(position, 0))
        lanes = golf.playable_lanes(rules, position, position.present, top)
        if not lanes and not position.stock_size:
            break
        line[moves] = 1 + lowest_bit(lanes) if lanes else DRAW
        golf.move(rules, position, line[moves])
        moves += 1
    return moves
