"""Regret from start to finish: the agents play, and then each tableau is searched once."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from kabal.agents.custom import NetworkSpec
from kabal.core.errors import InputError
from kabal.core.files import locked, write_json
from kabal.core.workers import ordered_map
from kabal.deals.sets import DealSpec
from kabal.evaluate.evaluation import Evaluation, Progress, Work, no_progress
from kabal.evaluate.players.player import AgentOptions, Agents, Player, players_for, refuse_failures
from kabal.evaluate.saved.ownership import check_names
from kabal.evaluate.saved.reading import LABELS, MADE_FROM_LABELS, REGRET, REGRET_CHART
from kabal.evaluate.solving import oracle_for
from kabal.evaluate.spec import spec_for
from kabal.games.catalogue import rules_for
from kabal.games.engine.views import MEMORY
from kabal.games.game import Game
from kabal.games.rules import Rules
from kabal.regrets.answers import Answers, SavedAnswers
from kabal.regrets.asking import regret_on_positions
from kabal.regrets.labels import Labels, saved_labels
from kabal.regrets.sampling import shipped_for
from kabal.regrets.summary import Regret, summarise
from kabal.solvers.fair.optimum import DEFAULT_MEMORY, require_fair_optimum
from kabal.solvers.solution import Budget

SEARCHING = "exact values"
"""What `progress` is told in place of an agent's name, once they have all played."""


def regret(
    game: str | Rules,
    agents: Agents,
    deals: DealSpec | None = None,
    *,
    positions: int | None = None,
    reshuffles: int | None = None,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
    batch: int | None = None,
    memory: int = DEFAULT_MEMORY,
    planner_nodes: int | None = None,
    search_nodes: int | None = None,
    network: NetworkSpec | None = None,
    view: str = MEMORY,
    progress: Progress = no_progress,
    **switches: Any,
) -> Regret:
    """The win probability that each agent gives up, as `kabal regret` measures it.

    With `deals` the agents play their own games. Without, they are asked about the shipped
    positions, or a sample of that many `positions`.
    The other arguments are those of `evaluate`, but `memory` is for the exact search.
    """
    rules, work = rules_for(game, **switches), Work(jobs, scheduler, batch)
    players = fair_players(
        agents, rules, AgentOptions(Budget(), planner_nodes, search_nodes, network, view)
    )
    if deals is None:
        if reshuffles:
            raise InputError("--reshuffles is for the agents' own games; add --deals")
        if out is not None and positions is None:
            raise InputError("--out saves games or a sample; add --deals or --positions")
        sample = shipped_for(rules).sample(positions, seed)
        if out is None:
            return regret_on_positions(Answers(sample), players, work, progress)
        with locked(Path(out)):
            answers = SavedAnswers(sample, Path(out), players, overwrite)
            return _saved(regret_on_positions(answers, players, work, progress), out)
    if positions is not None:
        raise InputError("--positions samples the shipped positions, so leave out --deals")
    spec = spec_for(rules, deals, seed, reshuffles, view)
    with labelled(Evaluation(spec, players, work), out, overwrite, memory, progress) as labels:
        numbers, optima = spec.deals.numbers(np.arange(len(spec.deals))), np.array(labels.optima)
        summaries = {
            name: summarise(rules, labels.decisions(name), numbers, spec.repeats, optima)
            for name in labels.names
        }
        found = Regret(rules, len(numbers), spec.games, float(optima.mean()), None, summaries, {})
        return _saved(found, out)


def _saved(found: Regret, out: str | PathLike[str] | None) -> Regret:
    if out is not None and found.agents:
        from kabal.regrets.chart import save_chart

        write_json(Path(out, REGRET), found.to_json())
        save_chart(found, Path(out, REGRET_CHART))
    return found


def fair_players(agents: Agents, rules: Rules, options: AgentOptions) -> list[Player]:
    require_fair_optimum(rules)
    players = players_for(agents, rules, options)
    if any(player.ceiling for player in players):
        raise InputError("solver sees every card, so it has no regret against fair play")
    return players


@contextmanager
def labelled(
    evaluation: Evaluation,
    out: str | PathLike[str] | None,
    overwrite: bool,
    memory: int,
    progress: Progress,
) -> Iterator[Labels]:
    """Play and label whatever `out` lacks."""
    spec, work = evaluation.spec, evaluation.work
    oracle = oracle_for(memory, work.jobs, work.scheduler)
    first = Game(spec.rules, spec.deals.cards([0])[0])
    list(ordered_map(oracle.check, [first], jobs=1, scheduler=work.scheduler))
    with TemporaryDirectory() if out is None else nullcontext(out) as name:
        folder = Path(name)
        check_names(folder, [LABELS, *MADE_FROM_LABELS])
        saved_labels(folder)  # refuses edited rows before anything is played
        with evaluation.saved_in(folder, overwrite, progress):
            result = evaluation.run(progress)
            refuse_failures(result.failed)  # a mended agent would need the search again
            labels = Labels(folder, result)
            labels.complete(oracle, work.scheduler, partial(progress, SEARCHING))
            yield labels
