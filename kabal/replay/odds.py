"""The exact win probability along a game of Golf, which tells mistakes from bad luck.

A mistake is the gap between the best move and the one played. Luck is the gap between what a
draw was worth before its card was seen, and after.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

from kabal.games.game import Game
from kabal.render.scene import move_label
from kabal.solvers.fair.optimum import DEFAULT_MEMORY, Odds, Oracle, Progress

_NOTICEABLE = 0.0005  # the least that shows when chances are given to a tenth of a percent


@dataclass(frozen=True)
class Mistake:
    move: int
    """Counted from 1."""
    cost: float
    played: str
    better: str

    @property
    def words(self) -> str:
        return f"{self.played}; better: {self.better}"


@dataclass(frozen=True)
class Account:
    """The first win probability, plus the luck, less the regret, is the last."""

    start: float
    luck: float
    regret: float
    end: float
    mistakes: list[Mistake]
    """The costliest first."""

    @property
    def words(self) -> str:
        return (
            f"Best play wins {self.start:.1%} from the deal. The draws "
            f"{'added' if self.luck >= 0 else 'took'} {100 * abs(self.luck):.1f} points and "
            f"mistakes took {100 * self.regret:.1f}, which left {self.end:.0%}."
        )


def odds_along(
    games: Sequence[Game], memory: int = DEFAULT_MEMORY, progress: Progress | None = None
) -> list[list[Odds]]:
    """For games on one tableau, by one search: the odds before each move and after the last."""
    histories = [game.history() for game in games]
    odds = iter(Oracle(memory).odds(list(chain(*histories)), progress))
    return [list(islice(odds, len(history))) for history in histories]


def account_of(along: Sequence[Odds], game: Game) -> Account:
    luck, costs = 0.0, []
    for move, (before, action) in enumerate(zip(game.history(), game.actions, strict=False)):
        values = along[move].moves
        best = max(values, key=values.__getitem__)
        labels = move_label(before, action), move_label(before, best)
        costs.append(Mistake(move + 1, values[best] - values[action], *labels))
        luck += along[move + 1].win_probability - values[action]
    return Account(
        start=along[0].win_probability,
        luck=luck,
        regret=sum(each.cost for each in costs),
        end=along[-1].win_probability,
        mistakes=sorted((m for m in costs if m.cost > _NOTICEABLE), key=lambda m: -m.cost),
    )
