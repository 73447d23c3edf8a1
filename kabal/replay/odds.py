"""The exact win probability along a game of Golf, which tells mistakes from bad luck.

A mistake is the gap between the best move and the one played. Luck is the gap between what a
draw was worth before its card was seen, and after.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kabal.games.game import Game
from kabal.solvers.fair.optimum import DEFAULT_MEMORY, Odds, fair_optimum

_NOTICEABLE = 0.0005  # the least that shows when chances are given to a tenth of a percent


@dataclass(frozen=True)
class Account:
    """The first chance, less the mistakes, plus the luck, is the last chance."""

    start: float
    mistakes: float
    luck: float
    worst_move: int | None
    """The costliest mistake, counted from 1."""

    @property
    def words(self) -> str:
        worst = f" The worst was move {self.worst_move}." if self.worst_move else ""
        return (
            f"Best play wins this tableau {self.start:.1%} of the time. Mistakes cost "
            f"{100 * self.mistakes:.1f} points of that chance.{worst} The draws "
            f"{'added' if self.luck >= 0 else 'took'} {100 * abs(self.luck):.1f}."
        )


def odds_along(
    game: Game, memory: int = DEFAULT_MEMORY, progress: Callable[[], object] = lambda: None
) -> list[Odds]:
    """The odds before each move and after the last. `progress` is called for each."""
    position = Game(game.rules, game.cards)
    along: list[Odds] = []
    for action in [*game.actions, None]:
        if along and along[-1].win_probability == 0:
            odds = Odds(0.0, dict.fromkeys(position.legal_actions(), 0.0))
        else:
            odds = fair_optimum(position, memory=memory)
        along.append(odds)
        progress()
        if action is not None:
            position.step(action)
    return along


def account_of(along: Sequence[Odds], actions: Sequence[int]) -> Account:
    played = [odds.moves[action] for odds, action in zip(along[:-1], actions, strict=True)]
    costs = [odds.win_probability - chance for odds, chance in zip(along[:-1], played, strict=True)]
    luck = sum(odds.win_probability for odds in along[1:]) - sum(played)
    worst = 1 + costs.index(max(costs)) if max(costs, default=0) > _NOTICEABLE else None
    return Account(along[0].win_probability, sum(costs), luck, worst)
