"""A tournament: a round of holes on the same deals, scored against par."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from kabal.agents.calling import AgentError
from kabal.core.errors import InputError
from kabal.deals.sets import DealSet, DealSpec, FreshDeals, ListedDeals, deal_set
from kabal.evaluate.players.player import Player
from kabal.evaluate.players.playing import solve_deals
from kabal.evaluate.saved.reading import GAMES, load_result
from kabal.evaluate.saved.rows import read_actions
from kabal.evaluate.spec import EvaluationSpec, about
from kabal.games.game import Game
from kabal.games.rules import Rules

MOST_HOLES = 72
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

    def mark(self, game: Game, score: int) -> None:
        """Enter a hole. The game alone does not give its `score`: a person's goes by the clock."""
        if game.position["cleared_in"][0]:
            self.cleared += 1
            score += self.cleared * (game.rules.round_bonus or 0)
        self.scores.append(score)
        self.won.append(game.won)

    def first(self, holes: int) -> "Scorecard":
        return replace(self, scores=self.scores[:holes], won=self.won[:holes])


def _first_of(deals: DealSet, count: int) -> DealSet:
    if isinstance(deals, FreshDeals):
        return replace(deals, count=count)
    if isinstance(deals, ListedDeals):
        return replace(deals, deals=deals.deals[:count])
    return deal_set(deals.layout, deals.numbers(np.arange(count)).tolist())


class Tournament:
    """The holes are the first of `deals`, by default from deal 1. `par` is for one hole."""

    def __init__(
        self, rules: Rules, deals: DealSpec | None, seed: int, holes: int | None, par: int | None
    ) -> None:
        usual = _USUAL_HOLES[rules.scoring]
        given = deal_set(rules.layout, f"1-{holes or usual}" if deals is None else deals, seed)
        holes = holes or min(usual, len(given))
        if holes > len(given):
            raise InputError(f"{holes} holes need {holes} deals, and only {len(given)} were given")
        self.spec = EvaluationSpec(rules, _first_of(given, holes), seed)
        self.rules, self.seed, self.holes = rules, seed, self.spec.batch(np.arange(holes))
        self.par = _USUAL_PAR[rules.scoring] if par is None else par
        self.cards: dict[str, Scorecard] = {}
        self.failed: dict[str, str] = {}

    @property
    def scores_best(self) -> bool:
        """Whether the solver's score is a ceiling. In Golf, the shortest line has the best one."""
        return self.rules.scoring == "golf"

    @property
    def lowest_wins(self) -> bool:
        return self.rules.scoring == "golf"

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
            game = Game(self.rules, cards, line[:moves].tolist())
            card.mark(game, game.score())
        self.cards[player.name] = card

    def enter_saved(self, folder: Path) -> None:
        """All who compete in an evaluation of these holes. Its solver has played only to win."""
        for name, totals in load_result(folder).by_agent.items():
            if not totals.ceiling:
                card = self.cards[name] = Scorecard(illegal=totals.sum("illegal"))
                lines, scores = read_actions(folder / GAMES, name), totals.column("score").tolist()
                for cards, line, score in zip(self.holes.cards, lines, scores, strict=False):
                    card.mark(Game(self.rules, cards, line), score)

    def against_par(self, card: Scorecard) -> int | None:
        return None if self.par is None else card.total - self.par * len(card.scores)

    def ranking(self) -> list[str]:
        """The best first. The solver sees every card, so it does not compete."""
        totals = {name: card.total for name, card in self.cards.items() if not card.ceiling}
        return sorted(totals, key=totals.__getitem__, reverse=not self.lowest_wins)

    def winners(self) -> list[str]:
        """More than one is a tie."""
        names = self.ranking()
        return [name for name in names if self.cards[name].total == self.cards[names[0]].total]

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
