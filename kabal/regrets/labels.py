"""The labelled decisions in an evaluation's folder, saved a few deals at a time."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from kabal.core.files import reading
from kabal.core.folders import EVALUATION, MANIFEST, SavedFolder, is_as_written, manifest_of
from kabal.core.workers import ordered_map
from kabal.evaluate.options import Options
from kabal.evaluate.result import Totals
from kabal.evaluate.saved.agents import Kept
from kabal.evaluate.saved.reading import GAMES, saved_spec
from kabal.evaluate.saved.rows import as_records, first_cell, read_rows
from kabal.evaluate.solving import oracle_for
from kabal.evaluate.spec import EvaluationSpec
from kabal.games.rules import Rules
from kabal.regrets import kinds, labelling
from kabal.regrets.decisions import LEAST_MISTAKE, Decisions, decision_dtype, games_in, regrets
from kabal.regrets.stages import stages_of
from kabal.regrets.summary import GameRegrets, by_game
from kabal.regrets.values import UNDECIDED, Certainty, Judge, has_fair_values
from kabal.solvers.fair.optimum import DEFAULT_MEMORY

DECISIONS, LOSSES = "decisions.csv", "losses.csv"
"""Every decision whose values are exact; and the move that lost each win, by the solver."""
_GAMES_AT_ONCE = 32


class Labels:
    """One of those two tables, of the agents that have finished."""

    def __init__(
        self, path: Path, table: str, spec: EvaluationSpec, agents: Mapping[str, Totals | Kept]
    ) -> None:
        self.path, self.table, self.spec = path, table, spec
        self.names = [name for name, kept in agents.items() if not kept.ceiling]
        self.people = {name for name in self.names if agents[name].settings.get("person")}
        with reading(path / GAMES), (path / GAMES).open("rb") as games:
            self._games = hashlib.file_digest(games, "sha256").hexdigest()
        progress = manifest_of(path)[EVALUATION]["files"].get(table, {}).get("progress", {})
        if progress.get("games_sha256") != self._games or not (path / table).exists():
            progress = {}
        with reading(path / MANIFEST):  # 0.1.0 listed an optimum for each deal
            self._done = int(progress.get("deals", len(progress.get("optima", ()))))
        self.undecided_with: list[int] | None = progress.get("undecided_with")
        """The solver's nodes and memory, if they have been too few."""

    @property
    def finished(self) -> bool:
        return self._done == len(self.spec.deals)

    def complete(
        self, folder: SavedFolder, options: Options, progress: Callable[[int, int], None]
    ) -> None:
        """Search the deals that are not done yet. `progress` is told how many are, of all."""
        spec, judge = self.spec, judge_for(options)
        budget = [judge.budget.nodes, judge.budget.memory]
        if not self._done or self.undecided_with not in (None, budget):
            folder.remove(self.table)
            self._done, self.undecided_with = 0, None
        jobs, size = options.jobs, max(_GAMES_AT_ONCE // spec.repeats, 1)
        if self.table == LOSSES:
            label = labelling.losing_moves
        elif has_fair_values(spec.rules):
            label, jobs, size = labelling.fair_decisions, 1, 1  # the cores share one search
        else:
            label = labelling.open_decisions
        games = games_in(self.path, spec, self.names, size, self._done)
        task = partial(label, spec.rules, judge)
        progress(self._done, len(spec.deals))
        with closing(ordered_map(task, games, jobs=jobs, scheduler=options.scheduler)) as labels:
            for by_agent in labels:
                if any((each["values"] == UNDECIDED).any() for each in by_agent.values()):
                    self.undecided_with = budget
                self._done = min(self._done + size, len(spec.deals))
                rows = b"".join(chain(*map(self._rows, by_agent, by_agent.values())))
                note = {"deals": self._done, "undecided_with": self.undecided_with}
                folder.append(self.table, self._header, rows, note | {"games_sha256": self._games})
                progress(self._done, len(spec.deals))

    def decisions(self, name: str, only_mistakes: bool = False) -> Decisions:
        path = self.path / self.table
        dtype = decision_dtype(self.spec.rules, self.spec.deals.numbers([0]).dtype == object)
        dtype = labelling.with_certainty(dtype) if self.table == LOSSES else dtype
        rows = (row for row in read_rows(path, name) if not (only_mistakes and row[-2:] == b",\n"))
        with reading(path):
            first = next(rows, None)
            return as_records(chain([first], rows), dtype) if first else np.zeros(0, dtype)

    @property
    def _header(self) -> bytes:
        rules = self.spec.rules
        values = ",".join(f"q{action}" for action in range(len(rules.action_names)))
        stage, cost = stages_of(rules).column, "certainty" if self.table == LOSSES else "regret"
        return f"agent,deal,repeat,move,{stage},action,{values},{cost},kind\n".encode()

    def _rows(self, name: str, decisions: Decisions) -> list[bytes]:
        if self.table == DECISIONS:
            decisions = decisions[~(decisions["values"] == UNDECIDED).any(axis=1)]
        named = kinds.kinds(self.spec.rules, decisions, name in self.people)
        if self.table == DECISIONS:
            costs = [f"{regret:.7g}" for regret in regrets(decisions)]
            named = np.where(regrets(decisions) > LEAST_MISTAKE, named, "")
        else:
            costs = decisions["certainty"].tolist()
            named = np.where(decisions["certainty"] == Certainty.UNDECIDED, kinds.UNDECIDED, named)
        counts = decisions[["deal", "repeat", "move", "stage", "action"]].tolist()
        form = ",".join(["%s"] * 5 + ["%.7g"] * decisions["values"].shape[1]) + ",%s,%s\n"
        rows = zip(counts, decisions["values"].tolist(), costs, named, strict=True)
        cell = first_cell(name)
        return [cell + (form % (*row, *values, *last)).encode() for row, values, *last in rows]


def judge_for(options: Options) -> Judge:
    memory = DEFAULT_MEMORY if options.memory is None else options.memory
    return Judge(options.budget, oracle_for(memory, options.jobs, options.scheduler))


def table_for(rules: Rules, bounds: bool = False) -> str:
    """The one from which regret is found."""
    return DECISIONS if has_fair_values(rules) and not bounds else LOSSES


def game_regrets(folder: Path) -> dict[str, GameRegrets] | None:
    """What each agent lost in each game, if `regret` has been through the folder's games.

    It takes no lock and changes nothing.
    """
    files = manifest_of(folder).get(EVALUATION, {}).get("files", {})
    if not files.keys() & {DECISIONS, LOSSES}:
        return None
    spec, agents = saved_spec(folder)
    for table in (table_for(spec.rules), LOSSES):
        labels = Labels(folder, table, spec, agents)
        if labels.finished and is_as_written(folder / table, files[table]):
            mistakes = {name: labels.decisions(name, only_mistakes=True) for name in labels.names}
            return {name: by_game(spec, rows) for name, rows in mistakes.items()}
    return None
