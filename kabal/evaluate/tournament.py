"""A tournament: a round of holes on the same deals, scored against par."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kabal.agents.calling import AgentError
from kabal.core.errors import InputError
from kabal.deals.sets import DealSpec, deal_set
from kabal.evaluate.players.player import Player
from kabal.evaluate.players.playing import solve_deals
from kabal.evaluate.spec import EvaluationSpec, about
from kabal.games.game import Game
from kabal.games.rules import Rules

_USUAL_HOLES = {"golf": 9, "par": 6, "arcade": 9}
_USUAL_PAR = {"golf": 4, "par": 0, "arcade": None}


@dataclass
class Scorecard:
    """One player's round."""

    ceiling: bool = False
    scores: list[int] = field(default_factory=list)
    """By hole, with any round bonus."""
    won: list[bool] = field(default_factory=list)
    cleared: int = 0
    illegal: int = 0
    undecided: int = 0

    @property
    def total(self) -> int:
        return sum(self.scores)

    def mark(self, game: Game, seconds: int | None = None) -> None:
        """Enter a hole. A person's time bonus goes by `seconds`, and an agent's by its moves."""
        score = game.score(seconds)
        if game.position["cleared_in"][0]:
            self.cleared += 1
            score += self.cleared * (game.rules.round_bonus or 0)
        self.scores.append(score)
        self.won.append(game.won)


class Tournament:
    """The holes are the first of `deals`, by default from deal 1. `par` is for one hole."""

    def __init__(
        self, rules: Rules, deals: DealSpec | None, seed: int, holes: int | None, par: int | None
    ) -> None:
        usual = _USUAL_HOLES[rules.scoring]
        deals = f"1-{holes or usual}" if deals is None else deals
        spec = EvaluationSpec(rules, deal_set(rules.layout, deals, seed), seed)
        holes = holes or min(usual, spec.games)
        if holes > spec.games:
            raise InputError(f"{holes} holes need {holes} deals, and only {spec.games} were given")
        self.rules, self.seed, self.holes = rules, seed, spec.batch(np.arange(holes))
        self.par = _USUAL_PAR[rules.scoring] if par is None else par
        self.cards: dict[str, Scorecard] = {}
        self.failed: dict[str, str] = {}

    @property
    def scores_best(self) -> bool:
        """Whether the solver's score is a ceiling. In Golf, the shortest line has the best one."""
        return self.rules.scoring == "golf"

    def games(self) -> list[Game]:
        """Each hole, freshly dealt."""
        return [Game(self.rules, cards) for cards in self.holes.cards]

    def enter(self, player: Player) -> None:
        """Play the agent's round, or note why it failed."""
        if ceiling := player.ceiling:
            played = solve_deals(self.rules, self.holes.cards, player.budget, self.scores_best)
        else:
            try:
                played = player.play(self.holes, self.seed)
            except AgentError as error:
                self.failed[player.name] = str(error)
                return
        card = Scorecard(
            ceiling, illegal=int(played.illegal.sum()), undecided=int(played.undecided.sum())
        )
        for cards, line, moves in zip(self.holes.cards, played.actions, played.moves, strict=True):
            card.mark(Game(self.rules, cards, line[:moves].tolist()))
        self.cards[player.name] = card

    def against_par(self, card: Scorecard) -> int | None:
        return None if self.par is None else card.total - self.par * len(card.scores)

    def winners(self) -> list[str]:
        """More than one is a tie. The solver sees every card, so it does not compete."""
        sign = -1 if self.rules.scoring == "golf" else 1
        signed = {name: sign * card.total for name, card in self.cards.items() if not card.ceiling}
        return [name for name, total in signed.items() if total == max(signed.values())]

    def to_json(self) -> dict[str, Any]:
        holes = len(self.holes.numbers)
        return {
            **about(self.rules),
            "seed": self.seed,
            "holes": holes,
            "deals": self.holes.numbers.tolist(),
            "par": None if self.par is None else self.par * holes,
            "agents": {
                name: {
                    "scores": card.scores,
                    "total": card.total,
                    "against_par": self.against_par(card),
                    "wins": sum(card.won),
                    "illegal": card.illegal,
                    "undecided": card.undecided,
                    "ceiling": card.ceiling,
                }
                for name, card in self.cards.items()
            },
            "winners": self.winners(),
            "failed": self.failed,
        }
