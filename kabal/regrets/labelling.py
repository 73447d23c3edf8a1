"""The three ways to give action values to the decisions of played games."""

import numpy as np

from kabal.games.engine.batch import observe_all
from kabal.games.rules import Rules
from kabal.regrets.decisions import NO_MOVE, Decisions, Played, Replayed, replay
from kabal.regrets.values import UNDECIDED, Certainty, Judge, Loss, hides_cards

Labelled = dict[str, Decisions]
"""By agent."""


def with_certainty(decision: np.dtype) -> np.dtype:
    """A losing move is a decision and its `Certainty`."""
    return np.dtype([*decision.descr, ("certainty", f"U{max(map(len, Certainty))}")])


def fair_decisions(rules: Rules, judge: Judge, played: Played) -> Labelled:
    """Every decision on one tableau, by one search for the fair-play optimum."""
    replays = {name: replay(rules, played.batch, lines) for name, lines in played.lines.items()}
    positions = np.concatenate([games.positions for games in replays.values()])
    values = judge.oracle.action_values(rules, positions)
    for games in replays.values():
        games.decisions["values"], values = np.split(values, [len(games.decisions)])
    return {name: games.decisions for name, games in replays.items()}


def open_decisions(rules: Rules, judge: Judge, played: Played) -> Labelled:
    """Every decision with nothing hidden, by the solver. Only one that can win needs a search."""
    labelled = {}
    for name, lines in played.lines.items():
        games = replay(rules, played.batch, lines)
        hidden, values = hides_cards(games.positions), games.decisions["values"]
        values[:] = np.where(observe_all(rules, games.positions)[1], 0, np.nan)
        for whole, won in zip(games.games, games.won, strict=True):
            rows = slice(whole.start + int(hidden[whole].sum()), whole.stop)
            known = [{action: 1.0} for action in games.decisions["action"][rows].tolist()]
            if not won:
                if not (loss := _loss(rules, judge, games, rows)):
                    continue
                if loss.certainty == Certainty.UNDECIDED:
                    values[rows][loss.kept :] += UNDECIDED
                known[loss.kept :] = [_known(loss)] * bool(loss.line)
            rows = slice(rows.start, rows.start + len(known))
            values[rows] = judge.solved_values(rules, games.positions[rows], known)
        labelled[name] = games.decisions[~hidden]
    return labelled


def losing_moves(rules: Rules, judge: Judge, played: Played) -> Labelled:
    """The move that lost the last win, in each lost game that had one, by the solver."""
    labelled = {}
    for name, lines in played.lines.items():
        games = replay(rules, played.batch, lines)
        lost = (rows for rows, won in zip(games.games, games.won, strict=True) if not won)
        found = ((rows.start, _loss(rules, judge, games, rows)) for rows in lost)
        losses = {start + loss.kept: loss for start, loss in found if loss}
        moves = games.decisions[list(losses)]
        labelled[name] = np.zeros(len(moves), with_certainty(moves.dtype))
        for move, (row, loss) in zip(moves, losses.items(), strict=True):
            position = games.positions[row : row + 1]
            if loss.line:
                move["values"] = judge.solved_values(rules, position, [_known(loss)])[0]
            else:
                move["values"] = np.where(observe_all(rules, position)[1][0], UNDECIDED, np.nan)
        labelled[name][list(moves.dtype.names or ())] = moves
        labelled[name]["certainty"] = [loss.certainty.value for loss in losses.values()]
    return labelled


def _loss(rules: Rules, judge: Judge, games: Replayed, rows: slice) -> Loss | None:
    actions = games.decisions["action"][rows]
    if not len(actions):
        return None
    return judge.loss_along(rules, games.positions[rows], actions[actions != NO_MOVE].tolist())


def _known(loss: Loss) -> dict[int, float]:
    """The values that the bisection has found at the losing move."""
    known = dict.fromkeys(loss.line[:1], 1.0)
    if loss.played is not None:
        known[loss.played] = UNDECIDED if loss.certainty == Certainty.UNDECIDED else 0.0
    return known
