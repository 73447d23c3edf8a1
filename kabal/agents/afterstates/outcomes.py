"""Chance outcomes: the observations that can follow an afterstate, once its cards are seen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.core.jit import compiled
from kabal.games.cards import EMPTY, KING
from kabal.games.engine.observation import UNSEEN, Observations
from kabal.games.rules import MAX_SLOTS, Packed, PackedArray, Rules

MOST_TURNED_UP = 3
"""By one choice: a draw of three."""


class Outcomes(NamedTuple):
    offsets: NDArray[np.int64]
    """Afterstate i has the outcomes from offsets[i] up to offsets[i + 1]."""
    observations: Observations
    probabilities: NDArray[np.float64]


def count_outcomes(rules: Rules, cells: Observations) -> NDArray[np.int64]:
    return np.diff(_listed(rules, cells, 0).offsets)


def list_outcomes(rules: Rules, cells: Observations) -> Outcomes:
    return _listed(rules, cells, int(count_outcomes(rules, cells).sum()))


def _listed(rules: Rules, cells: Observations, room: int) -> Outcomes:
    observations = np.empty((room, cells.shape[1]), np.int16)
    outcomes = Outcomes(np.zeros(len(cells) + 1, np.int64), observations, np.empty(room))
    _list(rules.packed, cells, *outcomes)
    return outcomes


@compiled
def turned_up(rules: Packed, cells: Observations, in_sight: int, places: NDArray) -> int:
    """List the cells of the cards that lie face up but are not known yet, and count them.

    `in_sight` is how many cards of a waste may be such.
    """
    count, present = 0, 0
    for slot in range(rules.slots * rules.face_down - 1, -1, -1):
        present |= (cells[slot] != EMPTY) << slot
        places[count] = slot
        count += cells[slot] == UNSEEN and present & rules.covered_by[slot] == 0
    for pile in range(rules.wastes):
        for depth in range(min(in_sight, rules.waste_size)):
            places[count] = rules.slots + pile * rules.waste_size + depth
            count += cells[places[count]] == UNSEEN
    places[count] = rules.slots + rules.wastes * rules.waste_size
    return count + (rules.stock_live and cells[places[count]] == UNSEEN)


@compiled
def _list(
    packed: PackedArray,
    cells: Observations,
    offsets: NDArray,
    observations: Observations,
    probabilities: NDArray,
) -> None:
    """Without room for the outcomes, they are only counted."""
    rules, count, places = packed[0], 0, np.empty(MAX_SLOTS, np.int64)
    unseen_at = rules.slots + rules.wastes * rules.waste_size + rules.stock_size
    for row in range(len(cells)):
        turned, unseen = turned_up(rules, cells[row], MOST_TURNED_UP, places), 0
        for rank in range(KING):
            unseen += cells[row, unseen_at + rank]
        outcome = cells[row].copy()
        for ranks in range(KING**turned):  # a digit for each card
            probability = 1.0
            for card in range(turned):
                rank = ranks // KING**card % KING
                probability *= max(outcome[unseen_at + rank], 0) / (unseen - card)
                outcome[places[card]] = rank + 1
                outcome[unseen_at + rank] -= 1
            if probability > 0 and len(probabilities):
                probabilities[count] = probability
                for index in range(len(outcome)):
                    observations[count, index] = outcome[index]
            count += probability > 0
            for card in range(turned):
                outcome[unseen_at + outcome[places[card]] - 1] += 1
        offsets[row + 1] = count
