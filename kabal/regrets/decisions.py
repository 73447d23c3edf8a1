"""The decisions of games that have been played, labelled with exact action values."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.core.errors import InputError
from kabal.evaluate.players.playing import allowed_by
from kabal.evaluate.saved.rows import DEAL_AS_TEXT, read_actions
from kabal.evaluate.spec import Batch, EvaluationSpec
from kabal.games.actions import DRAW
from kabal.games.engine.batch import move_all, observe_all, start_all
from kabal.games.engine.position import Positions
from kabal.games.rules import Rules
from kabal.solvers.fair.optimum import Oracle

Decisions = NDArray[np.void]

ILLEGAL = -1
"""In place of the action with which an agent forfeited its game."""
KINDS = ("drew_too_soon", "played_on_too_long", "wrong_card", "illegal")
LEAST_MISTAKE = 1e-5
"""The values are good to five decimals, so a smaller regret may be rounding."""


class Tableau(NamedTuple):
    """The games on one tableau."""

    batch: Batch
    """A row per reshuffle."""
    lines: dict[str, list[list[int]]]
    """By agent and reshuffle: the actions."""


def decision_dtype(rules: Rules, long_numbers: bool = False) -> np.dtype:
    """`move` counts from 1, `drawn` is the draws before it, and illegal actions are NaN."""
    counts: list[Any] = [("deal", DEAL_AS_TEXT if long_numbers else np.int64), ("repeat", np.int32)]
    counts += [(name, np.int8) for name in ("move", "drawn", "action")]
    return np.dtype([*counts, ("values", np.float32, len(rules.action_names))])


def tableaux_in(
    games: Path, spec: EvaluationSpec, names: Sequence[str], first: int = 0
) -> Iterator[Tableau]:
    """From an evaluation's games.csv, starting at its tableau number `first`."""
    start = first * spec.repeats
    rows = {name: islice(read_actions(games, name), start, None) for name in names}
    for batch in spec.batches(spec.repeats, start):
        yield Tableau(batch, {name: list(islice(rows[name], spec.repeats)) for name in names})


def label(rules: Rules, oracle: Oracle, tableau: Tableau) -> dict[str, Decisions]:
    """Every agent's decisions on a tableau, by one search."""
    replays = {name: replay(rules, tableau.batch, lines) for name, lines in tableau.lines.items()}
    values = oracle.action_values(rules, np.concatenate([seen for seen, _ in replays.values()]))
    for _, decisions in replays.values():
        decisions["values"], values = np.split(values, [len(decisions)])
    return {name: decisions for name, (_, decisions) in replays.items()}


def replay(rules: Rules, batch: Batch, lines: list[list[int]]) -> tuple[Positions, Decisions]:
    """The position before each decision, and the decisions without their values, game by game."""
    actions = np.full((len(lines), 1 + max(map(len, lines))), ILLEGAL)
    for row, line in zip(actions, lines, strict=True):
        row[: len(line)] = line
    games, positions = np.arange(len(lines)), start_all(rules, batch.cards)
    steps, played = [], []
    for column in actions.T:
        masks = observe_all(rules, positions)[1]
        going, moving = masks.any(axis=1), column[games] != ILLEGAL
        if not allowed_by(masks, column[games])[moving].all():
            raise InputError(f"a saved game of deal {batch.numbers[0]} holds an illegal move")
        steps.append(positions[going])
        played.append(games[going])
        games, positions = games[moving], positions[moving]
        move_all(rules, positions, column[games])
    order = np.concatenate(played).argsort(kind="stable")
    games, positions = np.concatenate(played)[order], np.concatenate(steps)[order]
    decisions = np.zeros(len(games), decision_dtype(rules, batch.numbers.dtype == object))
    decisions["deal"], decisions["repeat"] = batch.numbers[games], batch.repeats[games]
    decisions["move"], decisions["action"] = (
        positions["moves"] + 1,
        actions[games, positions["moves"]],
    )
    decisions["drawn"] = rules.layout.stock_size - positions["stock_size"]
    return positions, decisions


def best_values(decisions: Decisions) -> NDArray[np.float64]:
    return np.nanmax(decisions["values"], axis=1).astype(float)


def regrets(decisions: Decisions) -> NDArray[np.float64]:
    """An illegal action loses the game, so it gives up all that was left."""
    actions = decisions["action"]
    chosen = decisions["values"][np.arange(len(decisions)), actions]
    return best_values(decisions) - np.where(actions == ILLEGAL, 0, chosen)


def gaps(decisions: Decisions) -> NDArray[np.float64]:
    """The regret of the worst legal action."""
    return best_values(decisions) - np.nanmin(decisions["values"], axis=1)


def matters(decisions: Decisions) -> NDArray[np.bool_]:
    """Whether some legal action would be a mistake."""
    return gaps(decisions) > LEAST_MISTAKE


def kinds(decisions: Decisions) -> NDArray[np.int64]:
    """The kind of mistake that each would be, as an index into KINDS."""
    actions, best = decisions["action"], np.nanargmax(decisions["values"], axis=1)
    return np.select([actions == ILLEGAL, actions == DRAW, best == DRAW], [3, 0, 1], 2)
