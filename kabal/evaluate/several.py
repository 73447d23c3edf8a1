"""The same agents in several games, each saved in a folder of its own."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from kabal.agents.trained_runs import networks_for
from kabal.core.errors import InputError
from kabal.core.folders import EVALUATION, manifest_of
from kabal.deals.sets import DealSpec
from kabal.evaluate.evaluation import (
    Evaluation,
    Progress,
    evaluation_for,
    no_progress,
    with_warnings,
)
from kabal.evaluate.options import Options, split_options
from kabal.evaluate.players.player import Agents, named_agents
from kabal.evaluate.result import Result
from kabal.games.catalogue import GAMES, rules_for

ALL = "all"


def evaluate_games(
    games: str | Iterable[str], agents: Agents, deals: DealSpec = "1-10000", **keywords: Any
) -> dict[str, Result]:
    """`evaluate` in each of several games, or in `"all"`. Each is saved in `out/GAME`.

    `{game}` in an agent stands for the game's name. Every game is checked before any is played.
    """
    options, switches = split_options(keywords)
    folders = folders_for(games, options.out)
    evaluations = evaluations_for(folders, switches, agents, deals, options)
    with all_saved_in(evaluations, folders):
        return {game: with_warnings(each.run(), game) for game, each in evaluations.items()}


def folders_for(
    games: str | Iterable[str], out: str | PathLike[str] | None
) -> dict[str, Path | None]:
    """By game. `games` may be a comma list."""
    if out is not None and EVALUATION in manifest_of(Path(out)):
        raise InputError(f"{out} holds an evaluation of one game; choose another folder")
    if isinstance(games, str):
        games = GAMES if games == ALL else filter(None, map(str.strip, games.split(",")))
    if not np.iterable(games) or not (names := list(games)) or set(map(type, names)) != {str}:
        raise InputError(f"name the games, such as golf,pyramid, or give {ALL}")
    return {name: None if out is None else Path(out, name) for name in names}


def evaluations_for(
    games: Collection[str],
    switches: Mapping[str, Any],
    agents: Agents,
    deals: DealSpec,
    options: Options,
) -> dict[str, Evaluation]:
    named, evaluations = {}, {}
    agents = list(agents) if isinstance(agents, Iterator) else agents
    for game in games:
        with _naming(game, games):
            named[game] = named_agents(agents, game)
    everyone = [agent for own in named.values() for agent in own.values()]
    options = replace(options, network=networks_for(everyone, options.network))
    for game, own in named.items():
        with _naming(game, games):
            evaluations[game] = evaluation_for(rules_for(game, **switches), own, deals, options)
    return evaluations


@contextmanager
def all_saved_in(
    evaluations: Mapping[str, Evaluation],
    folders: Mapping[str, Path | None],
    progress: Progress = no_progress,
) -> Iterator[None]:
    """`Evaluation.saved_in` for each game. New folders come last, so a refusal leaves none."""
    with ExitStack() as held:
        for game in sorted(folders, key=lambda game: not os.path.exists(folders[game] or "")):
            with _naming(game, folders):
                held.enter_context(evaluations[game].saved_in(folders[game], progress))
        yield


@contextmanager
def _naming(game: str, games: Collection[str]) -> Iterator[None]:
    """Says which of several games a refusal is about."""
    try:
        yield
    except InputError as error:
        if len(games) == 1 or game not in GAMES:
            raise
        raise InputError(f"in {game}: {error}") from error
