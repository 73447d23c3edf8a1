"""What a replay says about one move, in the same words in every view."""

from dataclasses import dataclass
from enum import StrEnum

from kabal.games.game import Game
from kabal.render.scene import move_label


class Verdict(StrEnum):
    MISTAKE = "mistake"
    """Another move had a better chance, on what the player could know."""
    GAMBLE = "gamble"
    """The best move, which lost the last win as the hidden cards lay."""
    UNCLEAR = "unclear"
    """It may have been either."""
    LUCK = "luck"
    """A draw, whose card changed the odds."""


@dataclass(frozen=True)
class Remark:
    verdict: Verdict
    at: int
    """How many moves have been made in the position where it is shown."""
    words: str
    brief: str = ""
    """A mistake, for a list of them."""
    cost: float | None = None
    """The win probability that a mistake gave up, if that is known."""
    better: int | None = None
    """The action to make instead."""


def mistake(
    before: Game, played: int, better: int, cost: float | None, harm: str | None = None
) -> Remark:
    """`harm` is what the move does, where there is no cost to tell it."""
    at, ours, other = len(before.actions), move_label(before, played), move_label(before, better)
    if cost is not None:
        harm = "throws away a sure win" if cost == 1 else f"costs {points(cost)}"
    words = f"Move {at + 1} is a mistake: {ours} {harm}. Better: {other}."
    return Remark(Verdict.MISTAKE, at, words, f"{ours}; better: {other}", cost, better)


def points(probability: float) -> str:
    figure = f"{100 * abs(probability):.1f}"
    return f"{'under 0.1' if probability and figure == '0.0' else figure} points"
