"""Regret from start to finish: on shipped positions, in agents' own games, or of a saved folder."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kabal.core.errors import InputError, unknown
from kabal.core.files import locked, reading, write_json
from kabal.core.folders import ANSWERS, EVALUATION, MANIFEST, RUN, SavedFolder, manifest_of
from kabal.core.workers import ordered_map
from kabal.deals.sets import DealSpec
from kabal.evaluate.evaluation import Evaluation, Progress, no_progress
from kabal.evaluate.options import Options, split_options
from kabal.evaluate.players.player import Agents, Player, named_agents, players_for, refuse_failures
from kabal.evaluate.result import Result
from kabal.evaluate.saved.reading import evaluations_in, load_result
from kabal.evaluate.spec import EvaluationSpec, spec_for
from kabal.games.catalogue import GAMES, rules_for, rules_from_json
from kabal.games.game import Game
from kabal.games.rules import Rules
from kabal.regrets.answers import Answers, SavedAnswers
from kabal.regrets.asking import regret_on_positions
from kabal.regrets.labels import DECISIONS, Labels, judge_for, table_for
from kabal.regrets.own_games import regret_in_games
from kabal.regrets.sampling import shipped_for
from kabal.regrets.summary import Regret
from kabal.regrets.values import has_fair_values
from kabal.solvers.fair.optimum import Oracle

AGENTS = ("greedy", "ppo")
"""By default."""
SEARCHING = "exact values"
"""What `progress` is told in place of an agent's name, once they have all played."""
_REGRET, _CHART = _WRITTEN = "regret.json", "regret.png"
_OF_THE_SEARCH = {"jobs", "scheduler", "nodes", "memory"}
_NO_REGRET = "solver sees every card, so it has no regret against fair play"


def regret(
    game: str | Rules | PathLike[str],
    agents: Agents | None = None,
    deals: DealSpec | None = None,
    *,
    positions: int | None = None,
    bounds: bool = False,
    progress: Progress = no_progress,
    **keywords: Any,
) -> Regret:
    """The wins that each agent loses against perfect play, as `kabal regret` measures them.

    With `deals` the agents play their own games. Without, they are asked about the shipped
    positions, or a sample of that many `positions`. If `game` is a saved folder, no agent is
    called. The keywords are those of `evaluate`.
    """
    options, switches = split_options(keywords)
    if isinstance(game, PathLike) or (isinstance(game, str) and game not in GAMES):
        if not os.path.isdir(game):
            raise unknown("game", os.fspath(game), [*GAMES, "or a folder of saved games"])
        _refuse_for_a_folder(options, deals=deals, positions=positions, **switches)
        return _of_folder(Path(game), agents, bounds, options, progress)
    rules = rules_for(game, **switches)
    players = fair_players(AGENTS if agents is None else agents, rules, options)
    if deals is None:
        if options.reshuffles or bounds:
            flag = "--bounds" if bounds else "--reshuffles"
            raise InputError(f"{flag} is for the agents' own games; add --deals")
        return _on_positions(rules, players, positions, options, progress)
    if positions is not None:
        raise InputError("--positions samples the shipped positions, so leave out --deals")
    spec = spec_for(rules, deals, options.seed, options.reshuffles, options.view)
    evaluation = Evaluation(spec, players, options)
    with labelled(evaluation, table_for(rules, bounds), _WRITTEN, progress) as (labels, result):
        found = regret_in_games(labels, result, labels.names)
        return found if options.out is None else _saved(found, evaluation.folder)


def fair_players(agents: Agents, rules: Rules, options: Options) -> list[Player]:
    players = players_for(agents, rules, options)
    if any(player.ceiling for player in players):
        raise InputError(_NO_REGRET)
    return players


@contextmanager
def labelled(
    evaluation: Evaluation, table: str, written: Iterable[str], progress: Progress
) -> Iterator[tuple[Labels, Result]]:
    """Play and label whatever the folder lacks. The caller will add the files `written`."""
    options = evaluation.options
    _check_search(evaluation.spec, table, options)
    with (
        TemporaryDirectory() if options.out is None else nullcontext(options.out) as out,
        evaluation.saved_in(out, progress),
    ):
        folder = evaluation.folder
        folder.reserve(table, *written)
        folder.require_unchanged(table)
        result = evaluation.run(progress, chart=options.out is not None)
        refuse_failures(result.failed)  # a mended agent would need the search again
        labels = Labels(folder.path, table, result.spec, result.by_agent)
        labels.complete(folder, options, partial(progress, SEARCHING))
        yield labels, result


def _on_positions(
    rules: Rules, players: list[Player], positions: int | None, options: Options, progress: Progress
) -> Regret:
    if options.out is not None and positions is None:
        raise InputError("--out saves games or a sample; add --deals or --positions")
    sample = shipped_for(rules).sample(positions, options.seed)
    if options.out is None:
        return regret_on_positions(Answers(sample), players, options, progress)
    with locked(Path(options.out)):
        answers = SavedAnswers(sample, Path(options.out), options.view, options.overwrite)
        answers.folder.reserve(*_WRITTEN)
        return _saved(regret_on_positions(answers, players, options, progress), answers.folder)


def _of_folder(
    path: Path, agents: Agents | None, bounds: bool, options: Options, progress: Progress
) -> Regret:
    works = manifest_of(path)
    if ANSWERS in works:
        return _of_answers(path, works[ANSWERS]["about"], agents)
    if EVALUATION not in works:
        _refuse_other_folder(path, RUN in works)
    with locked(path):
        result = load_result(path)
        names = _chosen(path, agents, [n for n, a in result.by_agent.items() if not a.ceiling])
        table = table_for(result.spec.rules, bounds)
        folder = SavedFolder(path, EVALUATION, None, [table, *_WRITTEN])
        folder.require_unchanged(table)
        labels = Labels(path, table, result.spec, result.by_agent)
        if not labels.finished:
            _check_search(labels.spec, table, options)
        with folder.opened():
            labels.complete(folder, options, partial(progress, SEARCHING))
            return _saved(regret_in_games(labels, result, names), folder)


def _of_answers(path: Path, about: dict[str, Any], agents: Agents | None) -> Regret:
    with reading(path / MANIFEST):
        shipped = shipped_for(rules_from_json(about["rules"]))
        sample, view = shipped.sample(about["positions"], about["seed"]), about["view"]
    with locked(path):
        saved, shown = SavedAnswers(sample, path, view).actions, Answers(sample)
    if not (finished := [name for name in saved if len(saved[name]) == len(sample.rows)]):
        raise InputError(f"{path} is unfinished; run its command again to go on")
    shown.actions = {name: saved[name] for name in _chosen(path, agents, finished)}
    return regret_on_positions(shown, [], Options(), no_progress)


def _chosen(path: Path, agents: Agents | None, held: list[str]) -> list[str]:
    """Those of a folder's agents that are to be shown."""
    if not held:
        raise InputError(f"{path} holds only the solver's games; {_NO_REGRET}")
    names = held if agents is None else list(named_agents(agents)) or held
    for name in names:
        if name not in held:
            raise unknown(f"fair agent in {path}", name, held)
    return names


def _refuse_for_a_folder(options: Options, **others: Any) -> None:
    given = [name for name, value in others.items() if value is not None]
    given += [name for name, usual in vars(Options()).items() if vars(options)[name] != usual]
    for name in given:
        if name not in _OF_THE_SEARCH:
            flag = name.replace("_", "-")
            raise InputError(f"--{flag} does not apply to a saved folder, whose games are played")


def _refuse_other_folder(path: Path, is_run: bool) -> None:
    if is_run:
        raise InputError(
            f"{path} is a training run, which holds no games; "
            f"play some with `kabal regret GAME --agents {path} --deals 1-2000`"
        )
    if (inside := evaluations_in(path)) != [path]:
        raise InputError(f"{path} holds evaluations in its folders; name one, such as {inside[0]}")
    raise InputError(f"{path} is not a folder saved by `kabal evaluate --out`")


def _check_search(spec: EvaluationSpec, table: str, options: Options) -> None:
    """Refuse a fair-play search that cannot fit, before any work."""
    if table == DECISIONS and has_fair_values(spec.rules):
        check = partial(_check_memory, judge_for(options).oracle)
        first = Game(spec.rules, spec.deals.cards([0])[0])
        list(ordered_map(check, [first], jobs=1, scheduler=options.scheduler))


def _check_memory(oracle: Oracle, game: Game) -> None:
    try:
        oracle.check(game)
    except InputError as error:
        raise InputError(f"{error}; `kabal regret --bounds` needs no such search") from error


def _saved(found: Regret, folder: SavedFolder) -> Regret:
    if found.agents:
        from kabal.regrets.chart import save_chart

        with folder.writing(*_WRITTEN):
            write_json(folder.path / _REGRET, found.to_json())
            save_chart(found, folder.path / _CHART)
    return found
