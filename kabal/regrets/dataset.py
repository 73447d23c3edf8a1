"""Positions with exact action values, for offline RL, value networks and language models."""

import warnings
from dataclasses import replace
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kabal.core.files import write_atomically, write_json
from kabal.core.ownership import write_output
from kabal.deals.sets import DealSpec, for_training
from kabal.evaluate.evaluation import Evaluation, Progress, no_progress
from kabal.evaluate.options import split_options
from kabal.evaluate.players.player import Agents
from kabal.evaluate.spec import spec_for
from kabal.games.catalogue import rules_for
from kabal.games.engine.batch import observe_all
from kabal.games.engine.position import Positions
from kabal.games.engine.views import in_view
from kabal.games.rules import Rules
from kabal.regrets.decisions import Decisions, games_in, games_of, matters, replay
from kabal.regrets.labels import DECISIONS, Labels
from kabal.regrets.measuring import AGENTS, fair_players, labelled
from kabal.regrets.prompts import prompt_rows
from kabal.regrets.summary import FORMAT
from kabal.regrets.values import has_fair_values

DATASET, DESCRIPTION, PROMPTS = "dataset.npz", "dataset.json", "prompts.jsonl"
RESHUFFLES = 16
_GAMES_AT_ONCE = 512
_REMEDY = "give train:N, or pass --test-deals if this data is for testing"


def usual_reshuffles(rules: Rules) -> int | None:
    """In Golf the search is nearly all the cost, and it is the same for any number of games."""
    return RESHUFFLES if has_fair_values(rules) else None


def dataset(
    game: str | Rules,
    deals: DealSpec,
    out: str | PathLike[str],
    *,
    agents: Agents = AGENTS,
    prompts: bool = False,
    test_deals: bool = False,
    progress: Progress = no_progress,
    **keywords: Any,
) -> Path:
    """Save the positions of the agents' games as `kabal dataset` does, and return the file.

    It is taken to be for training, unless `test_deals` lets it hold deals that are for testing.
    The keywords are those of `evaluate`.
    """
    options, switches = split_options(keywords | {"out": out})
    rules = rules_for(game, **switches)
    players = fair_players(agents, rules, options)
    reshuffles = keywords.get("reshuffles", usual_reshuffles(rules))
    spec = spec_for(rules, deals, options.seed, reshuffles, options.view)
    if not test_deals:
        spec = replace(spec, deals=for_training(spec.deals, _REMEDY))
    evaluation, written = Evaluation(spec, players, options), [DATASET, DESCRIPTION]
    with labelled(evaluation, DECISIONS, written + [PROMPTS] * prompts, progress) as (labels, _):
        folder = evaluation.folder
        positions, decisions, agent = labelled_positions(labels)
        about = {"format": FORMAT, "agents": labels.names, "positions": len(decisions)}
        about |= {"useful": int(matters(decisions).sum()), "prompts": None}
        if prompts or PROMPTS in folder.files:  # which would otherwise be of earlier games
            rows = list(prompt_rows(rules, positions, decisions))
            about["prompts"] = len(rows)
            with folder.writing(PROMPTS):
                write_atomically(folder.path / PROMPTS, rows)
        observations, masks = observe_all(rules, positions)
        arrays = as_npz(
            observations=in_view(rules, observations, spec.view),
            masks=masks,
            action_values=decisions["values"],
            actions=decisions["action"],
            agent=agent,
            **{name: decisions[name] for name in ("deal", "repeat", "move")},
        )
        with folder.writing(*written):
            write_output(folder.path / DATASET, arrays)
            write_json(folder.path / DESCRIPTION, spec.to_json() | about)
    if labels.undecided_with:
        message = "positions that the solver could not decide are left out; raise --nodes for them"
        warnings.warn(message, stacklevel=2)
    if not (about["useful"] or has_fair_values(rules)):
        warnings.warn(
            "the choice matters in none of these positions, since it takes a game that can be "
            "won once no card is hidden; give more deals, or `--rule reveal=true`",
            stacklevel=2,
        )
    return folder.path / DATASET


def as_npz(**arrays: Any) -> bytes:
    np.savez_compressed(packed := BytesIO(), **arrays)
    return packed.getvalue()


def labelled_positions(labels: Labels) -> tuple[Positions, Decisions, NDArray[np.int16]]:
    """Agent by agent, game by game, in the order of play; with each row's agent, by its index."""
    spec, positions, parts = labels.spec, [], []
    deals = max(_GAMES_AT_ONCE // spec.repeats, 1)
    for name in labels.names:
        parts.append(labels.decisions(name))
        games, moves, first = games_of(spec, parts[-1]), parts[-1]["move"], 0
        for batch, lines in games_in(labels.path, spec, [name], deals):
            replayed = replay(spec.rules, batch, lines[name])
            starts = np.array([rows.start for rows in replayed.games])
            rows = slice(*games.searchsorted([first, first + len(starts)]))
            positions.append(replayed.positions[starts[games[rows] - first] + moves[rows] - 1])
            first += len(starts)
    agent = np.repeat(np.arange(len(parts), dtype=np.int16), list(map(len, parts)))
    return np.concatenate(positions), np.concatenate(parts), agent
