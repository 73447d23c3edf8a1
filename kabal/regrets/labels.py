"""The labelled decisions in an evaluation's folder, saved a tableau at a time."""

import hashlib
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from kabal.core.files import write_json
from kabal.core.workers import ordered_map
from kabal.evaluate.result import Result
from kabal.evaluate.saved.journal import Journal, resumed
from kabal.evaluate.saved.reading import DECISIONS, GAMES, LABELS
from kabal.evaluate.saved.rows import as_records, first_cell, read_rows, reading
from kabal.regrets.decisions import (
    KINDS,
    LEAST_MISTAKE,
    Decisions,
    best_values,
    decision_dtype,
    kinds,
    label,
    regrets,
    tableaux_in,
)
from kabal.regrets.summary import FORMAT
from kabal.solvers.fair.optimum import Oracle


def saved_labels(folder: Path) -> tuple[Journal, dict[str, Any]]:
    """Refuses rows that have been edited."""
    return resumed(folder / DECISIONS, folder / LABELS, FORMAT)


class Labels:
    """Of the evaluation in a folder that the caller has locked."""

    def __init__(self, folder: Path, result: Result) -> None:
        self.folder, self.spec = folder, result.spec
        self.names = [name for name, totals in result.by_agent.items() if not totals.ceiling]
        with (folder / GAMES).open("rb") as games:
            self._checksum = hashlib.file_digest(games, "sha256").hexdigest()
        self._journal, saved = saved_labels(folder)
        if saved.get("games_sha256") != self._checksum:  # they are of other games
            self._journal, saved = Journal(folder / DECISIONS), {"optima": []}
        with reading(folder / LABELS):
            self.optima = list(map(float, saved["optima"]))
            """Of the tableaux done so far."""

    def complete(
        self, oracle: Oracle, scheduler: str | None, progress: Callable[[int, int], None]
    ) -> None:
        """Search the tableaux that are not done yet. `progress` is told how many are, of all."""
        rules = self.spec.rules
        values = ",".join(f"q{action}" for action in range(len(rules.action_names)))
        header = f"agent,deal,repeat,move,drawn,action,{values},regret,kind\n".encode()
        tableaux = tableaux_in(self.folder / GAMES, self.spec, self.names, len(self.optima))
        labels = ordered_map(partial(label, rules, oracle), tableaux, jobs=1, scheduler=scheduler)
        self._save()
        progress(len(self.optima), len(self.spec.deals))
        with closing(labels):
            for by_agent in labels:
                rows = b"".join(_rows(name, decisions) for name, decisions in by_agent.items())
                self._journal.append(header, rows)
                self._journal.sync()
                self.optima.append(float(best_values(by_agent[self.names[0]][:1])[0]))
                self._save()
                progress(len(self.optima), len(self.spec.deals))

    def decisions(self, name: str) -> Decisions:
        path, long_numbers = self.folder / DECISIONS, self.spec.deals.numbers([0]).dtype == object
        with reading(path):
            return as_records(read_rows(path, name), decision_dtype(self.spec.rules, long_numbers))

    def _save(self) -> None:
        about = {"format": FORMAT, "games_sha256": self._checksum, "optima": self.optima}
        write_json(self.folder / LABELS, about | self._journal.mark)


def _rows(name: str, decisions: Decisions) -> bytes:
    rows, cell = [], first_cell(name)
    for (*counts, values), regret, kind in zip(
        decisions.tolist(), regrets(decisions), kinds(decisions), strict=True
    ):
        figures = [*map(str, counts), *(f"{value:.7g}" for value in (*values, regret))]
        figures.append(KINDS[kind] if regret > LEAST_MISTAKE else "")
        rows.append(cell + ",".join(figures).encode() + b"\n")
    return b"".join(rows)
