"""Several agents on the same deals."""

import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from math import ceil, sqrt
from os import PathLike
from pathlib import Path
from typing import Any

from kabal.agents.calling import AgentError
from kabal.agents.custom import NetworkSpec
from kabal.agents.loading import Kind
from kabal.core.errors import whole_number
from kabal.core.files import locked
from kabal.core.workers import WorkerError, ordered_map
from kabal.deals.sets import DealSpec
from kabal.evaluate.players.player import AgentOptions, Agents, Player, players_for, refuse_failures
from kabal.evaluate.players.playing import Episodes
from kabal.evaluate.result import Result, Totals
from kabal.evaluate.saved.writing import Folder
from kabal.evaluate.spec import Batch, EvaluationSpec, spec_for
from kabal.games.catalogue import rules_for
from kabal.games.engine.views import MEMORY
from kabal.games.rules import Rules
from kabal.solvers.solution import Budget

Progress = Callable[[str, int, int], None]
"""Told an agent's name, the games that it has played, and the games in all."""

_WORTH_PROCESSES = 5.0  # seconds of a policy's work; starting a process takes one or two
_CHECK_SECONDS, _FEWEST_CHECKED, _MOST_CHECKED = 5.0, 32, 10_000  # of an agent's saved games


@dataclass(frozen=True)
class Work:
    """How the games are shared out. None of it changes a result."""

    jobs: int | None = 1
    scheduler: str | None = None
    batch: int | None = None

    def __post_init__(self) -> None:
        for name in ("jobs", "batch"):
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, whole_number(name, given, 1))


def evaluate(
    game: str | Rules,
    agents: Agents,
    deals: DealSpec = "1-10000",
    *,
    reshuffles: int | None = None,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
    batch: int | None = None,
    nodes: int = Budget.nodes,
    memory: int = Budget.memory,
    planner_nodes: int | None = None,
    search_nodes: int | None = None,
    network: NetworkSpec | None = None,
    view: str = MEMORY,
    **switches: Any,
) -> Result:
    """Play every agent on the same deals, as `kabal evaluate` does.

    An agent is a name as on the command line or a callable, and a mapping gives them names of
    your own. One that fails is warned of and listed in `Result.failed`; the others play on.
    `nodes` and `memory`, in bytes, are the solver's budget, and `jobs=None` uses every core.
    """
    rules = rules_for(game, **switches)
    spec = spec_for(rules, deals, seed, reshuffles, view)
    options = AgentOptions(Budget(nodes, memory), planner_nodes, search_nodes, network, view)
    work = Work(jobs, scheduler, batch)
    evaluation = Evaluation(spec, players_for(agents, rules, options), work)
    with evaluation.saved_in(out, overwrite):
        return with_warnings(evaluation.run())


def with_warnings(result: Result, game: str = "") -> Result:
    for name, cause in result.failed.items():
        warnings.warn(f"the agent {name} failed{game and f' in {game}'}: {cause}", stacklevel=3)
    return result


def no_progress(name: str, done: int, total: int) -> None:
    pass


class Evaluation:
    """The spec's games, for each player to play."""

    def __init__(self, spec: EvaluationSpec, players: list[Player], work: Work) -> None:
        self.spec, self.players, self.work = spec, players, work
        self._folder: Folder | None = None

    @contextmanager
    def saved_in(
        self, out: str | PathLike[str] | None, overwrite: bool, progress: Progress = no_progress
    ) -> Iterator[None]:
        """Lock the folder, if there is one, and check what it holds. Only `run` changes it."""
        with nullcontext() if out is None else locked(Path(out)):
            if out is not None:
                self._folder = Folder(Path(out), self.spec, self.players, overwrite)
                for player in self.players:
                    self._play_again(player, self._folder, progress)
            yield

    def run(self, progress: Progress = no_progress) -> Result:
        """The result also has the agents that the folder held already."""
        if folder := self._folder:
            folder.open()
        by_agent, failed = dict(folder.finished if folder else {}), {}
        for player in self.players:
            if player.name in by_agent:
                progress(player.name, self.spec.games, self.spec.games)
                continue
            try:
                by_agent[player.name] = self._play_agent(player, progress)
            except (AgentError, WorkerError) as error:
                failed[player.name] = str(error)
        result = Result(self.spec, by_agent, failed)
        if folder:
            folder.close(result)
        return result

    def _play_again(self, player: Player, folder: Folder, progress: Progress) -> None:
        """No checksum covers all that an agent reads, so only its play shows it to be the same."""
        kept, seconds = folder.kept(player.name)
        if not kept or player.ceiling:  # the solver's verdicts are proofs
            return
        affordable = kept * _CHECK_SECONDS / max(seconds, _CHECK_SECONDS)
        # By the rule of three, a change that gets past 3√n games alters under 1/√n of them, which
        # is about the half-width of a win rate's interval at its widest.
        wanted = max(min(affordable, _MOST_CHECKED), 3 * sqrt(kept), _FEWEST_CHECKED)
        # Whole batches, as they were first played, so that a network rounds as it did then.
        size = self._batch_size(player)
        games = min(ceil(wanted / size) * size, kept)
        progress(f"checking {player.name}", 0, games)
        try:
            with closing(self._play_batches(player, 0, games)) as again:
                folder.confirm(player.name, again)
        except AgentError as error:
            refuse_failures({player.name: str(error)})

    def _play_agent(self, player: Player, progress: Progress) -> Totals:
        name, games, folder = player.name, self.spec.games, self._folder
        totals = Totals(games, player.settings, player.ceiling)
        with folder.recording(name, totals) if folder else nullcontext() as record:
            progress(name, totals.games, games)
            with closing(self._play_batches(player, totals.games, games)) as batches:
                for batch, played in batches:
                    totals.add(played)
                    if record:
                        record(batch, played)
                    progress(name, totals.games, games)
        return totals

    def _play_batches(
        self, player: Player, start: int, stop: int
    ) -> Generator[tuple[Batch, Episodes], None, None]:
        """The spec's games from `start` up to `stop`, in order."""
        batches = self.spec.batches(self._batch_size(player), start, stop)
        play = partial(_play, player, self.spec.seed)
        jobs, scheduler = self.work.jobs, self.work.scheduler
        if player.own and scheduler is None:
            # Python code needs processes to use more cores, and only a name can be sent to one.
            for batch, played in map(play, batches):
                yield batch, played
                start += len(batch.cards)
                ahead = played.seconds * (stop - start) / len(batch.cards)
                if player.source.kind == Kind.IMPORTED and ahead > _WORTH_PROCESSES:
                    break
            else:
                return
        yield from ordered_map(play, batches, jobs=jobs, scheduler=scheduler, processes=player.own)

    def _batch_size(self, player: Player) -> int:
        return self.work.batch or player.batch_size(self.spec.games)


def _play(player: Player, seed: int, batch: Batch) -> tuple[Batch, Episodes]:
    return batch, player.play(batch, seed)
