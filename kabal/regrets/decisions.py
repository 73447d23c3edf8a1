"""The decisions of games that have been played, and what their action values say of them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.core.errors import InputError
from kabal.evaluate.players.playing import Flags, allowed_by
from kabal.evaluate.saved.reading import saved_actions
from kabal.evaluate.saved.rows import DEAL_AS_TEXT
from kabal.evaluate.spec import Batch, EvaluationSpec
from kabal.games.engine.batch import move_all, observe_all, outcomes, start_all
from kabal.games.engine.position import Positions
from kabal.games.rules import Rules
from kabal.regrets.stages import stages_of

Decisions = NDArray[np.void]

NO_MOVE = -1
"""In place of an action, where an agent forfeited its game or a person gave it up."""
LEAST_MISTAKE = 1e-5
"""The values are good to five decimals, so a smaller regret may be rounding."""


class Played(NamedTuple):
    """Every agent's games on some deals."""

    batch: Batch
    """A row per game."""
    lines: dict[str, list[list[int]]]
    """By agent and game: the actions."""


class Replayed(NamedTuple):
    """A row per decision, game by game."""

    positions: Positions
    decisions: Decisions
    """Without their values."""
    games: list[slice]
    """The rows of each game."""
    won: Flags


def decision_dtype(rules: Rules, long_numbers: bool = False) -> np.dtype:
    """`move` counts from 1, `stage` is as `stages_of` counts it, and illegal actions are NaN."""
    counts: list[Any] = [("deal", DEAL_AS_TEXT if long_numbers else np.int64), ("repeat", np.int32)]
    counts += [(name, np.int16) for name in ("move", "stage", "action")]
    return np.dtype([*counts, ("values", np.float32, len(rules.action_names))])


def games_in(
    folder: Path, spec: EvaluationSpec, names: Sequence[str], deals: int, first: int = 0
) -> Iterator[Played]:
    """From a saved evaluation, so many `deals` at a time, leaving out the `first` few."""
    start = first * spec.repeats
    rows = {name: islice(saved_actions(folder, spec, name), start, None) for name in names}
    for batch in spec.batches(deals * spec.repeats, start):
        yield Played(batch, {name: list(islice(rows[name], len(batch.cards))) for name in names})


def replay(rules: Rules, batch: Batch, lines: list[list[int]]) -> Replayed:
    actions = np.full((len(lines), 1 + max(map(len, lines))), NO_MOVE)
    for row, line in zip(actions, lines, strict=True):
        row[: len(line)] = line
    games, positions = np.arange(len(lines)), start_all(rules, batch.cards)
    steps, played, won = [], [], np.zeros(len(lines), bool)
    for column in actions.T:
        masks = observe_all(rules, positions)[1]
        going, moving = masks.any(axis=1), column[games] != NO_MOVE
        if len(wrong := games[moving & ~allowed_by(masks, column[games])]):
            deal = batch.numbers[wrong[0]]
            raise InputError(f"a saved game of deal {deal} holds an illegal move")
        steps.append(positions[going])
        played.append(games[going])
        if not going.all():
            won[games] = outcomes(rules, positions).cards_left == 0
        games, positions = games[moving], positions[moving]
        move_all(rules, positions, column[games])
    order = np.concatenate(played).argsort(kind="stable")
    games, positions = np.concatenate(played)[order], np.concatenate(steps)[order]
    decisions = np.zeros(len(games), decision_dtype(rules, batch.numbers.dtype == object))
    decisions["deal"], decisions["repeat"] = batch.numbers[games], batch.repeats[games]
    decisions["move"] = positions["moves"] + 1
    decisions["action"] = actions[games, positions["moves"]]
    decisions["stage"] = stages_of(rules).count_in(positions)
    starts = games.searchsorted(np.arange(len(lines) + 1)).tolist()
    return Replayed(positions, decisions, list(map(slice, starts, starts[1:])), won)


def games_of(spec: EvaluationSpec, decisions: Decisions) -> NDArray[np.int64]:
    """Which of the spec's games each is from."""
    deals = spec.deals.numbers(np.arange(len(spec.deals))).astype(decisions["deal"].dtype)
    order = deals.argsort()
    places = order[np.searchsorted(deals, decisions["deal"], sorter=order)]
    return places * spec.repeats + decisions["repeat"]


def best_values(decisions: Decisions) -> NDArray[np.float64]:
    return np.nanmax(decisions["values"], axis=1).astype(float)


def optima_in(decisions: Decisions) -> NDArray[np.float64]:
    """The value of each deal, from every decision of one agent."""
    return best_values(decisions[(decisions["move"] == 1) & (decisions["repeat"] == 0)])


def regrets(decisions: Decisions) -> NDArray[np.float64]:
    """Making no move loses the game, so it gives up all that was left."""
    actions = decisions["action"]
    chosen = decisions["values"][np.arange(len(decisions)), actions]
    return best_values(decisions) - np.where(actions == NO_MOVE, 0, chosen)


def gaps(decisions: Decisions) -> NDArray[np.float64]:
    """The regret of the worst legal action."""
    return best_values(decisions) - np.nanmin(decisions["values"], axis=1)


def matters(decisions: Decisions) -> NDArray[np.bool_]:
    """Whether some legal action would be a mistake."""
    return gaps(decisions) > LEAST_MISTAKE
