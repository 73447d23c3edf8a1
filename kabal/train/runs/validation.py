"""How an agent in training does on the validation deals, and whether it knows its chances."""

from dataclasses import replace
from typing import Any

import numpy as np

from kabal.deals.sets import DealSet, NumberedDeals, deal_set
from kabal.evaluate.players.playing import play_deals
from kabal.games.cards import RANK
from kabal.games.dealing import FIRST_VALIDATION_DEAL
from kabal.games.engine.batch import observe_all, start_all
from kabal.games.rules import Rules
from kabal.train.policy import AfterstatePolicy

_BATCH = 2048
_LEEWAY = 0.02  # besides three standard errors; a lost game alone may pay up to half of this


class Validation:
    """On the first validation deals that the run has not trained on."""

    def __init__(self, rules: Rules, count: int) -> None:
        self.rules, self.count = rules, count
        self._trained_numbers: set[range] = set()
        self._trained_cards: set[bytes] = set()
        self._choose()

    def avoid(self, trained: DealSet | None) -> None:
        """From now on. Shuffles need no avoiding."""
        if isinstance(trained, NumberedDeals):
            self._trained_numbers.update(trained.ranges)
        elif trained is not None and trained.listed:
            self._trained_cards.update(_ranks(trained))
        else:
            return
        self._choose()

    def _choose(self) -> None:
        numbers, first = list[int](), FIRST_VALIDATION_DEAL
        for taken in sorted(self._trained_numbers, key=lambda span: span.start):
            numbers += range(first, taken.start)[: self.count - len(numbers)]
            first = max(first, taken.stop)
        numbers += range(first, first + self.count - len(numbers))
        self.deals = deal_set(self.rules.layout, numbers)
        if self._trained_cards:
            dealt = zip(numbers, _ranks(self.deals), strict=True)
            if seen := [range(n, n + 1) for n, ranks in dealt if ranks in self._trained_cards]:
                self._trained_numbers.update(seen)
                self._choose()

    def measure(self, policy: AfterstatePolicy) -> tuple[float, bool]:
        """The share of the games won, and whether the agent said as much when they were dealt."""
        agent, won, said = policy.agent(), [], list[Any]()
        agent.trained = replace(agent.trained, calibrated=True)  # for the sake of asking it
        for cards in self.deals.in_blocks(_BATCH):
            said.append(agent.explain(*observe_all(self.rules, start_all(self.rules, cards)))[1])
            won.append(play_deals(self.rules, agent, cards, 0).won)
        rate, estimate = np.concatenate(won).mean(), np.concatenate(said).mean()
        error = np.sqrt(rate * (1 - rate) / self.count)
        true = policy.objective.name == "win" and abs(estimate - rate) <= _LEEWAY + 3 * error
        return float(rate), bool(true)


def _ranks(deals: DealSet) -> list[bytes]:
    """Suits never matter."""
    return [deal.tobytes() for cards in deals.in_blocks() for deal in cards & RANK]
