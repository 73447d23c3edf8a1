"""The solver's lines, replayed through the ordinary rules a batch at a time.

Compiled, since stepping a `Game` would hold the GIL for as long as the search itself runs.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.core.jit import compiled
from kabal.games import engine
from kabal.games.actions import DRAW, NO_SOURCE, move_words
from kabal.games.cards import EMPTY, FACE, Cards
from kabal.games.engine.batch import start_all
from kabal.games.engine.position import Position, Positions, lowest_slot, stock_top, waste_top
from kabal.games.layouts import Family
from kabal.games.rules import Packed, PackedArray, Rules
from kabal.solvers.solution import Solution

_TURN_OVER = -1
_SECOND = FACE + 1


class Lines(NamedTuple):
    """A row for each deal."""

    actions: NDArray[np.uint8]
    taken: NDArray[np.int16]
    """For each move, its first card plus _SECOND times its second, or _TURN_OVER."""
    ends: Positions

    def moves(self, row: int, family: Family) -> list[str]:
        """In the words of `Game.describe`."""
        return [_words(family, t) for t in self.taken[row, : self.ends["moves"][row]].tolist()]


def follow(rules: Rules, cards: Cards, solutions: Sequence[Solution]) -> Lines:
    lengths = np.array([len(solution.actions) for solution in solutions])
    actions = np.zeros((len(cards), lengths.max()), np.uint8)
    for line, solution in zip(actions, solutions, strict=True):
        line[: len(solution.actions)] = solution.actions
    lines = Lines(actions, np.zeros(actions.shape, np.int16), start_all(rules, cards))
    _follow(rules.packed, lengths, *lines)
    return lines


@cache
def _words(family: Family, taken: int) -> str:
    cards = [card for card in divmod(max(taken, EMPTY), _SECOND)[::-1] if card]
    return move_words(family, cards, taken == _TURN_OVER)


@compiled
def _follow(
    packed: PackedArray, lengths: NDArray, actions: NDArray, taken: NDArray, positions: Positions
) -> None:
    rules = packed[0]
    mask = np.empty(rules.actions, np.int8)
    for row in range(len(positions)):
        for move in range(lengths[row]):
            position, action = positions[row], np.int64(actions[row, move])
            engine.legal(rules, position, mask)
            if not mask[action]:
                raise AssertionError("the solver's line holds an illegal move")
            taken[row, move] = _taken(rules, position, action)
            engine.move(rules, position, action)


@compiled
def _taken(rules: Packed, position: Position, action: int) -> int:
    if action == DRAW:
        return EMPTY if position.stock_size else _TURN_OVER
    first, second = rules.first_source[action], rules.second_source[action]
    card = _top(rules, position, position.present, first)
    if second == NO_SOURCE:
        return card
    present = position.present
    if second == first:  # an overlap within one diagonal
        present ^= 1 << lowest_slot(rules, present, first)
    return card + _SECOND * _top(rules, position, present, second)


@compiled
def _top(rules: Packed, position: Position, present: int, source: int) -> int:
    if source < rules.lanes:
        return position.tableau[lowest_slot(rules, present, source)] & FACE
    pile = source - rules.lanes
    return (waste_top(position, pile) if pile < rules.wastes else stock_top(position)) & FACE
