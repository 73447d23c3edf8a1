"""Where a game lost its last win, for someone who sees every card, and whether that was a fault."""

from collections.abc import Sequence
from dataclasses import dataclass

from kabal.evaluate.reports.fair_play import solver_is_fair
from kabal.games.game import Game
from kabal.regrets.decisions import LEAST_MISTAKE
from kabal.regrets.values import Certainty, Judge, Loss, loses_every_order
from kabal.render.scene import move_label
from kabal.replay.odds import Odds, cost_of
from kabal.replay.remarks import Remark, Verdict, mistake, points
from kabal.solvers.fair.optimum import has_fair_optimum
from kabal.solvers.solution import Budget

BUDGET = Budget(nodes=20_000_000)
"""For each of the solver's searches: a viewer is waiting."""
_FINDINGS = {
    Certainty.PROVEN: "no win is left",
    Certainty.UNPROVEN: "no win is left as the hidden cards lie",
    Certainty.UNDECIDED: "the solver finds no win within its budget",
}


@dataclass(frozen=True)
class Hindsight:
    words: str
    turn: Remark | None = None
    """On the move after which the solver finds no win."""
    win: Game | None = None
    """The same game up to its last winnable position, and won from there."""
    parted: int = 0
    """How many moves `win` shares with the game as it was played."""


def hindsight_of(
    game: Game, budget: Budget = BUDGET, along: Sequence[Odds] | None = None, noun: str = "deal"
) -> Hindsight | None:
    """None for a game that was won. `noun` is what its cards are called."""
    if game.won:
        return None
    loss = Judge(budget).loss(game)
    if loss is None:
        return Hindsight(f"This {noun} cannot be won, even with every card known.")
    if not loss.line:
        return Hindsight(f"The solver ran out of budget before it could decide this {noun}.")
    before, win = game.after(loss.kept), game.after(loss.kept)
    for action in loss.line:
        win.step(action)
    if loss.played is None:
        return Hindsight("The game could still be won when play stopped.", None, win, loss.kept)
    odds = along[loss.kept] if along else None
    turn, reason = _judged(game, loss, loss.played, odds)
    words = (
        f"After move {loss.kept + 1} ({move_label(before, loss.played)}) "
        f"{_FINDINGS[loss.certainty]}. {reason} "
        f"The solver would {move_label(before, loss.line[0])} instead."
    )
    return Hindsight(words, turn, win, loss.kept)


def _judged(game: Game, loss: Loss, played: int, odds: Odds | None) -> tuple[Remark, str]:
    """The verdict on the losing move, from the most that is known to the least, and its reason."""
    at, before, rules = loss.kept, game.after(loss.kept), game.rules
    move, ours = f"Move {at + 1}", move_label(before, played)
    if loss.certainty == Certainty.UNDECIDED:
        words = f"{move} may lose: after {ours} the solver runs out of budget."
        return Remark(Verdict.UNCLEAR, at, words), "That proves no mistake."
    if loss.certainty == Certainty.PROVEN:
        reason = "No card was hidden, so that is a proven mistake."
        return mistake(before, played, loss.line[0], 1.0), reason
    if odds and (found := cost_of(before, odds, played)):
        cost, better = found
        if cost > LEAST_MISTAKE:
            reason = f"Even with the stock hidden it was a mistake, by {points(cost)}."
            return mistake(before, played, better, cost), reason
        words = f"{move} is a gamble that fails: {ours} has the best odds, {odds[played]:.1%}."
        reason = "That was bad luck: no move was better for a player who cannot see the stock."
        return Remark(Verdict.GAMBLE, at, words), reason
    if loses_every_order(game, loss):
        remark = mistake(before, played, loss.line[0], None, "loses however the stock lies")
        return remark, "It loses under every order of the stock, so it is a mistake, not bad luck."
    if solver_is_fair(rules):
        words = f"{move} is a needless gamble: {ours} loses. Better: see the stock first."
        reason = (
            "Looking through the stock before the first removal is free, so it is not bad luck."
        )
        return Remark(Verdict.MISTAKE, at, words, f"{ours}; better: see the stock first"), reason
    words = f"{move} is a mistake or bad luck: {ours} loses as the hidden cards lie."
    known = "--odds tells which" if has_fair_optimum(rules) else "which it was is not known"
    reason = f"Cards were hidden, so it may be a mistake or bad luck: {known}."
    return Remark(Verdict.UNCLEAR, at, words), reason
