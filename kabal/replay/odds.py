"""The exact win probability along a game, which tells mistakes from bad luck.

A mistake is the gap between the best move and the one played. Luck is the gap between what a
draw was worth before its card was seen, and after. Golf has these odds throughout, and any other
game has them once no card is hidden, when each is 1 or 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from math import isnan

from kabal.games.game import Game
from kabal.regrets.values import Certainty, Judge, hides_cards
from kabal.replay.remarks import Remark, Verdict, mistake, points
from kabal.solvers.fair.optimum import Progress, has_fair_optimum

Odds = dict[int, float | None]
"""For each legal action, the win probability after it under best play, if that is known."""

_NOTICEABLE = 0.0005  # the least that shows when chances are given to a tenth of a percent
_NOTABLE_LUCK = 0.02


@dataclass(frozen=True)
class Account:
    words: str
    remarks: list[Remark]
    """The mistakes, and the draws that changed the odds most."""


def odds_along(
    games: Sequence[Game], judge: Judge | None = None, progress: Progress | None = None
) -> list[list[Odds]]:
    """For games of one deal: the odds before each move and after the last."""
    judge, histories = judge or Judge(), [game.history() for game in games]
    positions = list(chain(*histories))
    if has_fair_optimum(games[0].rules):  # one search serves them all
        values = iter(judge.values(positions, progress))
        return [[dict(each.moves) for each in islice(values, len(one))] for one in histories]
    along: list[list[Odds]] = []
    for history in histories:
        along.append([dict.fromkeys(game.legal_actions()) for game in history])
        # From the end, since what comes before a position that is too hard is harder still.
        for done, (game, odds) in enumerate(zip(history[::-1], along[-1][::-1], strict=True), 1):
            if hides_cards(game.position).any():
                break
            (found,) = judge.values([game])
            odds.update({a: value for a, value in found.moves.items() if not isnan(value)})
            if progress:
                progress((len(along) - 1 + done / len(history)) / len(histories))
            if found.certainty == Certainty.UNDECIDED:
                break
    if progress:
        progress(1.0)
    return along


def chance_of(game: Game, odds: Odds) -> float | None:
    """The win probability of the position itself."""
    known = [value for value in odds.values() if value is not None]
    best = max(known, default=float(game.won))
    return best if best == 1 or len(known) == len(odds) else None


def cost_of(before: Game, odds: Odds, played: int) -> tuple[float, int] | None:
    """What the move gave up, and the best action, if both are known."""
    best, value = chance_of(before, odds), odds[played]
    if best is None or value is None:
        return None
    return best - value, next(action for action in odds if odds[action] == best)


def account_of(game: Game, along: Sequence[Odds]) -> Account:
    """The first win probability, plus the luck, less the mistakes, is the last."""
    history, luck, regret, remarks = game.history(), 0.0, 0.0, []
    chances = list(map(chance_of, history, along))
    for at, action in enumerate(game.actions):
        if found := cost_of(history[at], along[at], action):
            cost, better = found
            regret += cost
            if cost > _NOTICEABLE:
                remarks.append(mistake(history[at], action, better, cost))
        expected, came = along[at][action], chances[at + 1]
        if expected is not None and came is not None:
            luck += came - expected
            if abs(came - expected) >= _NOTABLE_LUCK:
                kind = "Good" if came > expected else "Bad"
                words = f"{kind} luck: the card just drawn {_change(came - expected)}."
                remarks.append(Remark(Verdict.LUCK, at + 1, words))
    known_from = max((at + 1 for at, chance in enumerate(chances) if chance is None), default=0)
    if not known_from and hides_cards(history[0].position).any():
        words = (
            f"Best play wins {chances[0]:.1%} from the deal. The draws {_change(luck)} and "
            f"mistakes took {100 * regret:.1f}, which left {chances[-1]:.0%}."
        )
    else:
        words = _known_in_part(history, known_from)
    return Account(words, remarks)


def _known_in_part(history: Sequence[Game], known_from: int) -> str:
    if not known_from:
        return "No card is hidden, so there is no luck: each move keeps a win or loses it."
    hidden = hides_cards(history[known_from - 1].position).any()
    cause = "cards were hidden" if hidden else "the solver ran out of budget"
    if known_from >= len(history) - 1:
        return f"No move has exact odds, since {cause}."
    return f"The odds are exact from move {known_from + 1} on. Before that, {cause}."


def _change(luck: float) -> str:
    return f"{'added' if luck >= 0 else 'took'} {points(luck)}"
