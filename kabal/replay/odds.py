"""The exact win probability along a game of Golf, which tells mistakes from bad luck.

A mistake is the gap between the best move and the one played. Luck is the gap between what a
draw was worth before its card was seen, and after.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

from kabal.games.game import Game
from kabal.solvers.fair.optimum import DEFAULT_MEMORY, Odds, Oracle, Progress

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
    games: Sequence[Game], memory: int = DEFAULT_MEMORY, progress: Progress | None = None
) -> list[list[Odds]]:
    """For games on one tableau, by one search: the odds before each move and after the last."""
    histories = [game.history() for game in games]
    odds = iter(Oracle(memory).odds(list(chain(*histories)), progress))
    return [list(islice(odds, len(history))) for history in histories]


def account_of(along: Sequence[Odds], actions: Sequence[int]) -> Account:
    played = [odds.moves[action] for odds, action in zip(along[:-1], actions, strict=True)]
    costs = [odds.win_probability - chance for odds, chance in zip(along[:-1], played, strict=True)]
    luck = sum(odds.win_probability for odds in along[1:]) - sum(played)
    worst = 1 + costs.index(max(costs)) if max(costs, default=0) > _NOTICEABLE else None
    return Account(along[0].win_probability, sum(costs), luck, worst)
