"""Asking agents about shipped positions, whose exact action values are known, with no search."""

import warnings
from collections.abc import Generator
from contextlib import closing
from functools import partial

import numpy as np

from kabal.agents.calling import AgentError
from kabal.core.errors import InputError
from kabal.core.keys import keys_from
from kabal.core.workers import WorkerError, ordered_map
from kabal.evaluate.evaluation import Progress, Work
from kabal.evaluate.players.player import Player, refuse_failures
from kabal.evaluate.players.playing import allowed_by
from kabal.games.engine.observation import Observations
from kabal.regrets.answers import Answers
from kabal.regrets.decisions import ILLEGAL, Decisions
from kabal.regrets.sampling import Sample
from kabal.regrets.summary import Regret, summarise_positions

_BATCH, _CHECKED = 1024, 32


def regret_on_positions(
    answers: Answers, players: list[Player], work: Work, progress: Progress
) -> Regret:
    """Ask whatever `answers` lacks. The result also has the agents that it held already."""
    sample, shipped, failed = answers.sample, answers.sample.shipped, {}
    count = len(sample.rows)
    for player in players:
        _check_kept(answers, player, work)
    for player in players:
        progress(player.name, start := len(answers.actions.get(player.name, ())), count)
        try:
            with closing(_ask(sample, player, work, start, count)) as batches:
                for actions in batches:
                    answers.add(player.name, player.settings, actions)
                    progress(player.name, len(answers.actions[player.name]), count)
        except (AgentError, WorkerError) as error:
            failed[player.name] = str(error)
    if not failed:
        answers.finish(player.name for player in players)
    agents = {
        name: summarise_positions(sample, actions)
        for name, actions in answers.actions.items()
        if len(actions) == count
    }
    return Regret(
        shipped.rules, shipped.tableaux, shipped.games, shipped.optimum, count, agents, failed
    )


def _check_kept(answers: Answers, player: Player, work: Work) -> None:
    """A user's policy may be paid by the call, so one that merely stopped is asked nothing twice.

    Otherwise its first answers must be the same again: no checksum covers all that it reads.
    """
    if not (kept := answers.actions.get(player.name)):
        return
    edited = answers.settings[player.name] != player.settings
    if player.own and not (edited or player.name in answers.finished):
        if not player.recognisable:
            warnings.warn(
                f"{len(kept):,} saved answers of {player.name} are kept, and Kabal cannot tell "
                "whether a Python callable has changed; if it has, pass overwrite=True",
                stacklevel=2,
            )
        return
    if edited and (len(kept) == len(answers.sample.rows) or not player.own):
        cause = "they came from other code, weights or budget"
    else:
        saved = iter(kept)
        try:
            with closing(_ask(answers.sample, player, work, 0, min(len(kept), _CHECKED))) as again:
                if all(action == next(saved) for actions in again for action in actions):
                    return
        except AgentError as error:
            refuse_failures({player.name: str(error)})
        cause = "it has changed, or it draws random numbers that do not come from `keys`"
    raise InputError(
        f"the saved answers of {player.name} are not known to be current: {cause}; "
        "leave it out to keep them, or pass --overwrite to ask it again"
    )


def _ask(
    sample: Sample, player: Player, work: Work, start: int, stop: int
) -> Generator[list[int], None, None]:
    """In a sample a user's policy gets one position a call, so that a failure loses no answer."""
    shipped, size = sample.shipped, _BATCH
    if len(sample.rows) < len(shipped.decisions):
        size = 1 if player.own else _CHECKED  # so that a network rounds alike when it is checked
    size = work.batch or size
    batches = (sample.rows[first:stop][:size] for first in range(start, stop, size))
    tasks = ((shipped.observations[rows], shipped.decisions[rows]) for rows in batches)
    jobs = 1 if player.own else work.jobs  # threads would only take turns
    act = partial(_act, player, sample.seed)
    return ordered_map(act, tasks, jobs=jobs, scheduler=work.scheduler)


def _act(player: Player, seed: int, task: tuple[Observations, Decisions]) -> list[int]:
    observations, decisions = task
    masks = np.isfinite(decisions["values"]).astype(np.int8)
    actions = player.act(
        observations, masks, keys_from(seed, decisions["deal"], 0, decisions["move"])
    )
    return np.where(allowed_by(masks, actions), actions, ILLEGAL).tolist()
