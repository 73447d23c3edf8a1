"""Asking agents about shipped positions, whose exact action values are known, with no search."""

from collections.abc import Generator
from contextlib import closing
from functools import partial
from time import perf_counter

import numpy as np

from kabal.agents.calling import AgentError
from kabal.core.keys import keys_from
from kabal.core.workers import WorkerError, ordered_map
from kabal.evaluate.evaluation import Progress
from kabal.evaluate.options import Options
from kabal.evaluate.players.player import Player
from kabal.evaluate.players.playing import allowed_by
from kabal.games.actions import DRAW
from kabal.games.catalogue import title
from kabal.games.engine.batch import Actions
from kabal.games.engine.observation import Observations
from kabal.games.engine.position import Mask
from kabal.regrets.answers import Answers
from kabal.regrets.decisions import NO_MOVE, Decisions
from kabal.regrets.sampling import Sample
from kabal.regrets.summary import Regret, summarise_positions

_BATCH, _SAMPLE_BATCH = 1024, 32


def first_listed_card(observations: Observations, masks: Mask) -> Actions:
    """A baseline that never looks at the table: the first legal move other than the draw."""
    cards = np.array(masks)
    cards[:, DRAW] = 0
    return cards.argmax(axis=1)


def regret_on_positions(
    answers: Answers, players: list[Player], options: Options, progress: Progress
) -> Regret:
    """Ask whatever `answers` lacks. The result also has the agents that it held already."""
    sample, shipped, failed = answers.sample, answers.sample.shipped, {}
    count = len(sample.rows)
    for player in players:
        again = partial(_ask, sample, player, options, 0)
        answers.check(player, options, _batch_size(sample, player, options), again)
    with answers.opened():
        for player in players:
            try:
                _ask_the_rest(answers, player, options, progress)
            except (AgentError, WorkerError) as error:
                failed[player.name] = str(error)
    first = first_listed_card(
        shipped.observations[sample.rows], _masks(shipped.decisions[sample.rows])
    )
    source = f"{shipped.tableaux:,} deal{'s' * (shipped.tableaux > 1)}"
    return Regret(
        rules=shipped.rules,
        heading=f"{title(shipped.rules)}, {count:,} shipped positions from {source}",
        deals=shipped.tableaux,
        games=shipped.games,
        optimum=shipped.optimum,
        shipped_positions=count,
        agents={
            name: summarise_positions(sample, actions)
            for name, actions in answers.actions.items()
            if len(actions) == count
        },
        baselines={first_listed_card.__name__: summarise_positions(sample, first)},
        failed=failed,
    )


def _ask_the_rest(answers: Answers, player: Player, options: Options, progress: Progress) -> None:
    done, count = len(answers.actions.get(player.name, ())), len(answers.sample.rows)
    progress(player.name, done, count)
    asked = perf_counter()
    with closing(_ask(answers.sample, player, options, done, count)) as batches:
        for actions in batches:
            answers.add(player, actions, perf_counter() - asked)
            asked = perf_counter()
            progress(player.name, len(answers.actions[player.name]), count)


def _batch_size(sample: Sample, player: Player, options: Options) -> int:
    """In a sample a user's policy gets one position a call, so that a failure loses no answer."""
    if len(sample.rows) == len(sample.shipped.decisions):
        return options.batch or _BATCH
    return options.batch or (1 if player.own else _SAMPLE_BATCH)


def _ask(
    sample: Sample, player: Player, options: Options, start: int, stop: int
) -> Generator[list[int], None, None]:
    shipped, size = sample.shipped, _batch_size(sample, player, options)
    batches = (sample.rows[first:stop][:size] for first in range(start, stop, size))
    tasks = ((shipped.observations[rows], shipped.decisions[rows]) for rows in batches)
    jobs = 1 if player.own else options.jobs  # threads would only take turns
    act = partial(_act, player, sample.seed)
    return ordered_map(act, tasks, jobs=jobs, scheduler=options.scheduler)


def _act(player: Player, seed: int, task: tuple[Observations, Decisions]) -> list[int]:
    observations, decisions = task
    masks, keys = _masks(decisions), keys_from(seed, decisions["deal"], 0, decisions["move"])
    actions = player.act(observations, masks, keys)
    return np.where(allowed_by(masks, actions), actions, NO_MOVE).tolist()


def _masks(decisions: Decisions) -> Mask:
    return np.isfinite(decisions["values"]).astype(np.int8)
