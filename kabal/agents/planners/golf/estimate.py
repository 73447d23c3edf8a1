"""Action values for a player who forgets the draws.

Suppose that every draw were an independent pick from the unseen cards, and that before each the
stock might run out, always with the same probability. Then a position is only a tableau and the
waste's rank, and the whole game is solved by one pass over the tableaux. The values rank moves
well, but they are not win probabilities.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.core.bits import highest_bit, lowest_bit
from kabal.core.jit import kernel
from kabal.core.vectors import CELLS, add, load, multiply, sum_cells, where_above
from kabal.games.cards import KING
from kabal.games.rules import MAX_SLOTS
from kabal.solvers.golf.tableaux import START, Ranks, Tableaux

Floats = NDArray[np.float32]

_RANKS = 2 * CELLS
"""Room for ranks 1 to 13, as whole vectors."""
_NOWHERE = _RANKS - 1
_ROUNDS = 2
_CARDS_LEFT = np.arange(MAX_SLOTS + 1)


class Objective(NamedTuple):
    payoffs: Floats
    """By the cards left when the game ends. None is negative."""
    exhaustion_rate: float
    """The stock is taken to last for its size over this. Chosen on validation deals."""


FOR_THE_WIN = Objective((_CARDS_LEFT == 0).astype(np.float32), exhaustion_rate=2)
FOR_THE_CARDS = Objective((MAX_SLOTS - _CARDS_LEFT).astype(np.float32), exhaustion_rate=0.5)


class Estimate(NamedTuple):
    moves: Floats
    """By action. It means nothing for an illegal one."""
    arriving: Floats
    """By row and the lane just played."""


def estimate(
    tableaux: Tableaux, ranks: Ranks, unseen: NDArray[np.int8], objective: Objective
) -> Estimate:
    """The payoff to expect when the `unseen` cards are the stock."""
    stock = int(unseen.sum())
    probabilities = np.zeros(_RANKS, np.float32)
    probabilities[: KING + 1] = unseen / (stock + objective.exhaustion_rate)
    runs_out = np.float32(objective.exhaustion_rate / (stock + objective.exhaustion_rate))
    arriving, best = np.zeros(tableaux.free.shape, np.float32), np.empty(_RANKS, np.float32)
    draw = _back_up(tableaux, ranks, probabilities, runs_out, objective.payoffs, arriving, best)
    plays = arriving[tableaux.after[START], np.arange(len(tableaux.after[START]))]
    return Estimate(np.append(draw, plays), arriving)


@kernel
def _back_up(
    tableaux: Tableaux,
    ranks: Ranks,
    probabilities: Floats,
    runs_out: np.float32,
    payoffs: Floats,
    arriving: Floats,
    best: Floats,
) -> np.float32:
    """Fill in the value of arriving at each row by each lane. Gives that of the first draw."""
    cards, lanes = len(tableaux.layers) - 2, tableaux.free.shape[1]
    draw = payoffs[0]
    for layer in range(cards, -1, -1):
        for row in range(tableaux.layers[layer], tableaux.layers[layer + 1]):
            for rank in range(_RANKS):
                best[rank] = 0
            for lane in range(lanes):
                value = arriving[tableaux.after[row, lane], lane]
                goes_on = ranks.goes_on[tableaux.free[row, lane]] or 1 << _NOWHERE
                for rank in (lowest_bit(goes_on), highest_bit(goes_on)):  # there are two at most
                    best[rank] = max(best[rank], value)
            draw = _draw_value(best, probabilities, runs_out, payoffs[cards - layer])
            for lane in range(lanes):
                arriving[row, lane] = max(draw, best[ranks.of_slot[tableaux.last[row, lane]]])
    return draw


@kernel(forceinline=True)
def _draw_value(
    best: Floats, probabilities: Floats, runs_out: np.float32, payoff: np.float32
) -> np.float32:
    """Draw until the stock runs out or a rank comes whose `best` play beats drawing again.

    Which ranks those are depends on the answer, so each round uses the last one's.
    """
    draw, low, high = payoff, load(best, 0), load(best, 1)
    for _ in range(_ROUNDS):
        taken_low = where_above(low, draw, load(probabilities, 0))
        taken_high = where_above(high, draw, load(probabilities, 1))
        value = sum_cells(add(multiply(taken_low, low), multiply(taken_high, high)))
        draw = (runs_out * payoff + value) / (runs_out + sum_cells(add(taken_low, taken_high)))
    return draw
