"""How an agent in training does on the validation deals, and whether it knows its chances."""

from dataclasses import replace
from typing import Any

import numpy as np

from kabal.deals.sets import deal_set
from kabal.evaluate.players.playing import play_deals
from kabal.games.dealing import FIRST_VALIDATION_DEAL
from kabal.games.engine.batch import observe_all, start_all
from kabal.games.rules import Rules
from kabal.train.policy import AfterstatePolicy

_BATCH = 2048
_LEEWAY = 0.02  # besides three standard errors; a lost game alone may pay up to half of this


class Validation:
    def __init__(self, rules: Rules, deals: int) -> None:
        self.rules, self.numbers = rules, FIRST_VALIDATION_DEAL + np.arange(deals)
        self.cards = deal_set(rules.layout, self.numbers).cards(np.arange(deals))

    def measure(self, policy: AfterstatePolicy) -> tuple[float, bool]:
        """The share of the games won, and whether the agent said as much when they were dealt."""
        agent, won, said = policy.agent(), [], list[Any]()
        agent.trained = replace(agent.trained, calibrated=True)  # for the sake of asking it
        for first in range(0, len(self.cards), _BATCH):
            cards, numbers = self.cards[first:][:_BATCH], self.numbers[first:][:_BATCH]
            said.append(agent.explain(*observe_all(self.rules, start_all(self.rules, cards)))[1])
            won.append(play_deals(self.rules, agent, cards, numbers).won)
        rate, estimate = np.concatenate(won).mean(), np.concatenate(said).mean()
        error = np.sqrt(rate * (1 - rate) / len(self.cards))
        true = policy.objective.name == "win" and abs(estimate - rate) <= _LEEWAY + 3 * error
        return float(rate), bool(true)
