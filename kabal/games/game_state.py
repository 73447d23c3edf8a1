"""One position under its rules, and all that can be read off it."""

from numbers import Real

import numpy as np

from kabal.core.errors import InputError
from kabal.games.actions import NO_SOURCE
from kabal.games.engine import batch
from kabal.games.engine.observation import Observations
from kabal.games.engine.position import Mask, Positions
from kabal.games.rules import Rules


class GameState:
    """A `Game` without its deal and its past."""

    def __init__(self, rules: Rules, position: Positions) -> None:
        self.rules, self.position = rules, position

    def observation(self) -> Observations:
        return batch.observe_all(self.rules, self.position)[0][0]

    def mask(self) -> Mask:
        """A 1 for each legal action; all zeros once the game is over."""
        return batch.observe_all(self.rules, self.position)[1][0]

    def legal_actions(self) -> list[int]:
        return np.flatnonzero(self.mask()).tolist()

    @property
    def over(self) -> bool:
        return not self.mask().any()

    @property
    def won(self) -> bool:
        return self.cards_left == 0

    @property
    def cards_left(self) -> int:
        """The cards between the player and the goal."""
        return int(batch.outcomes(self.rules, self.position).cards_left[0])

    def score(self, seconds: int | None = None) -> int:
        """The score so far. The time bonus is charged by the move, or for a person's `seconds`."""
        if seconds is not None and not (isinstance(seconds, Real) and 0 <= seconds < 2**62):
            raise InputError(f"seconds must be a number from 0, not {seconds!r}")
        return int(batch.outcomes(self.rules, self.position, seconds).score[0])

    def cards_of(self, action: int) -> list[int]:
        """The cards that a legal action plays or removes; none for the draw."""
        packed, position = self.rules.packed[0], self.position[0]
        lanes, present = int(packed["lanes"]), int(position["present"])
        cards = []
        for source in (int(packed["first_source"][action]), int(packed["second_source"][action])):
            if source == NO_SOURCE:
                continue
            if source < lanes:
                slot = (present & int(packed["lane_slots"][source])).bit_length() - 1
                present ^= 1 << slot
                cards.append(position["tableau"][slot])
            elif (pile := source - lanes) < packed["wastes"]:
                cards.append(position["waste"][pile, position["waste_size"][pile] - 1])
            else:
                cards.append(position["stock"][position["stock_size"] - 1])
        return [int(card) for card in cards]
