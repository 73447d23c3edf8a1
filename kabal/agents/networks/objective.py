"""What a finished game pays, from 0 to 1: for the win, or for the score."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kabal.core.jit import compiled
from kabal.games import engine
from kabal.games.cards import HIDDEN
from kabal.games.engine.batch import decode_observations, outcomes
from kabal.games.engine.observation import Observations, decode_observation
from kabal.games.engine.position import POSITION, Positions, stock_top, waste_top
from kabal.games.points import PAR_BONUS
from kabal.games.rules import PackedArray, Rules

OBJECTIVES = ("win", "score")
MAX_LOSS_REWARD = 0.01
"""When playing to win. It keeps the policy clearing cards once the win is gone."""
_CERTAIN = 15.0  # the logit of a reward of 1


@dataclass
class Objective:
    rules: Rules
    name: str = "win"
    max_loss_reward: float = MAX_LOSS_REWARD
    """Reward shaping raises this early in training."""

    def rewards(self, cards_left: NDArray, score: NDArray) -> NDArray[np.float64]:
        """Of finished games."""
        if self.name == "score":
            worst, best = _score_range(self.rules)
            return (score - worst) / (best - worst or 1)
        near_miss = np.exp(-8.5 * cards_left / self.rules.layout.cards)
        return np.where(cards_left == 0, 1.0, self.max_loss_reward * near_miss)

    def known_logits(self, cells: Observations) -> NDArray[np.float32]:
        """The value logit of each afterstate whose reward is known, and NaN for the others."""
        logits = np.full(len(cells), np.nan, np.float32)
        # Par and Arcade scores depend on past moves, which an observation does not show.
        if self.name == "win" or self.rules.scoring == "golf":
            ended = np.flatnonzero(_surely_over(self.rules.packed, cells, np.zeros(1, POSITION)))
            positions = decode_observations(self.rules, cells[ended])
            rewards = self.rewards(*outcomes(self.rules, positions))
            with np.errstate(divide="ignore"):
                logits[ended] = np.log(rewards / (1 - rewards)).clip(-_CERTAIN, _CERTAIN)
        return logits


def _score_range(rules: Rules) -> tuple[int, int]:
    """The worst and the best."""
    layout, packed = rules.layout, rules.packed[0]
    if rules.scoring == "golf":
        return len(layout.slots), -layout.stock_size
    if rules.scoring == "par":
        return -layout.cards, max(PAR_BONUS)
    per_deck = 24 * packed["pair_points"] + 4 * packed["king_points"]
    return 0, int(layout.decks * per_deck + packed["clear_points"] + packed["time_bonus"])


@compiled
def _surely_over(packed: PackedArray, cells: Observations, scratch: Positions) -> NDArray[np.bool_]:
    rules = packed[0]
    over, mask = np.empty(len(cells), np.bool_), np.empty(rules.actions, np.int8)
    for row in range(len(cells)):
        position, unseen = scratch[0], 0
        decode_observation(rules, position, cells[row])
        for count in position.unseen:
            unseen += count
        # The table view has no counts, so an unseen card that is in play shows only by its flag.
        for slot in range(rules.slots * rules.face_down):
            unseen += position.tableau[slot] & HIDDEN
        for pile in range(rules.wastes):
            unseen += waste_top(position, pile) & HIDDEN
        unseen += stock_top(position) & HIDDEN
        won = engine.cards_left(rules, position) == 0
        over[row] = won or (unseen == 0 and not engine.legal(rules, position, mask))
    return over
