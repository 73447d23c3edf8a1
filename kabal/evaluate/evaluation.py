"""Several agents on the same deals."""

import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from kabal.agents.calling import AgentError
from kabal.agents.loading import Kind
from kabal.core.files import locked
from kabal.core.folders import SavedFolder
from kabal.core.workers import WorkerError, ordered_map
from kabal.deals.sets import DealSpec
from kabal.evaluate.options import Options, split_options
from kabal.evaluate.players.player import Agents, Player, players_for
from kabal.evaluate.players.playing import Episodes
from kabal.evaluate.result import Result, Totals
from kabal.evaluate.saved.reading import SUMMARY
from kabal.evaluate.saved.rows import rows_of
from kabal.evaluate.saved.writing import SavedGames
from kabal.evaluate.spec import Batch, EvaluationSpec, spec_for
from kabal.games.catalogue import rules_for
from kabal.games.rules import Rules

Progress = Callable[[str, int, int], None]
"""Told an agent's name, the games that it has played, and the games in all."""

_WORTH_PROCESSES = 5.0  # seconds of a policy's work; starting a process takes one or two


def evaluate(
    game: str | Rules, agents: Agents, deals: DealSpec = "1-10000", **keywords: Any
) -> Result:
    """Play every agent on the same deals, as `kabal evaluate` does.

    An agent is a name as on the command line or a callable, and a mapping gives them names of
    your own. One that fails is warned of and listed in `Result.failed`; the others play on.
    The keywords are the game's switches, and the command's flags as `Options` lists them.
    """
    options, switches = split_options(keywords)
    evaluation = evaluation_for(rules_for(game, **switches), agents, deals, options)
    with evaluation.saved_in(options.out):
        return with_warnings(evaluation.run())


def evaluation_for(rules: Rules, agents: Agents, deals: DealSpec, options: Options) -> "Evaluation":
    spec = spec_for(rules, deals, options.seed, options.reshuffles, options.view)
    return Evaluation(spec, players_for(agents, rules, options), options)


def with_warnings(result: Result, game: str = "") -> Result:
    for name, cause in result.failed.items():
        warnings.warn(f"the agent {name} failed{game and f' in {game}'}: {cause}", stacklevel=3)
    return result


def no_progress(name: str, done: int, total: int) -> None:
    pass


class Evaluation:
    """The spec's games, for each player to play."""

    def __init__(self, spec: EvaluationSpec, players: list[Player], options: Options) -> None:
        self.spec, self.players, self.options = spec, players, options
        self._saved: SavedGames | None = None
        self._held = ExitStack()
        self.work = options

    @property
    def folder(self) -> SavedFolder:
        """Within `saved_in`."""
        assert self._saved
        return self._saved.folder

    @contextmanager
    def saved_in(
        self, out: str | PathLike[str] | None, progress: Progress = no_progress, *old: Any
    ) -> Iterator[None]:
        """Lock the folder, if there is one, and check what it holds. Only `run` changes it."""
        if old:
            self.options, progress = replace(self.options, overwrite=bool(progress)), old[0]
        with self._held:
            if out is not None:
                self._held.enter_context(locked(Path(out)))
                self._saved = SavedGames(Path(out), self.spec, self.options.overwrite)
                for player in self.players:
                    self._check(player, self._saved, progress)
            yield

    def run(self, progress: Progress = no_progress, chart: bool = True) -> Result:
        """The result also has the agents that the folder held already."""
        by_agent, failed = {}, {}
        if saved := self._saved:
            by_agent = {name: saved.totals(name) for name in saved.finished}
            self._held.enter_context(saved.opened())
        for player in self.players:
            if player.name in by_agent:
                progress(player.name, self.spec.games, self.spec.games)
                continue
            if saved and (by_agent or SUMMARY in saved.folder.files):
                saved.save_summary(Result(self.spec, by_agent))
            try:
                by_agent[player.name] = self._play_agent(player, progress)
            except (AgentError, WorkerError) as error:
                failed[player.name] = str(error)
        result = Result(self.spec, by_agent, failed)
        if saved:
            saved.save_summary(result)
            if chart:
                saved.save_chart(result)
        return result

    def _check(self, player: Player, saved: SavedGames, progress: Progress) -> None:
        def again(games: int) -> Generator[bytes, None, None]:
            progress(f"checking {player.name}", 0, games)
            with closing(self._play_batches(player, 0, games)) as batches:
                yield from (rows_of(player.name, *each) for each in batches)

        kept, asked = saved.kept.get(player.name), self.options.resume or self.options.overwrite
        if kept and kept.settings == player.settings and not (player.recognisable or asked):
            saved.drop(player.name)  # a notebook gives one name to one callable after another
        saved.check(player, self.options, self._batch_size(player), again)

    def _play_agent(self, player: Player, progress: Progress) -> Totals:
        name, games, saved = player.name, self.spec.games, self._saved
        begun = saved and saved.count(name) and saved.totals(name)
        totals = begun or Totals(games, {}, player.ceiling)
        totals.settings = player.settings
        progress(name, totals.games, games)
        with closing(self._play_batches(player, totals.games, games)) as batches:
            for batch, played in batches:
                totals.add(played)
                if saved:
                    rows = rows_of(name, batch, played)
                    saved.add(name, player.settings, rows, played.seconds, player.ceiling)
                progress(name, totals.games, games)
        return totals

    def _play_batches(
        self, player: Player, start: int, stop: int
    ) -> Generator[tuple[Batch, Episodes], None, None]:
        """The spec's games from `start` up to `stop`, in order."""
        batches = self.spec.batches(self._batch_size(player), start, stop)
        play = partial(_play, player, self.spec.seed)
        jobs, scheduler = self.options.jobs, self.options.scheduler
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
        return self.options.batch or player.batch_size(self.spec.games)


def _play(player: Player, seed: int, batch: Batch) -> tuple[Batch, Episodes]:
    return batch, player.play(batch, seed)
