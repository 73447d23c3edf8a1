"""The agents' answers on a sample of positions, in memory or saved a row at a time."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from kabal.core.errors import InputError
from kabal.core.files import write_json
from kabal.evaluate.players.player import Player
from kabal.evaluate.saved.journal import Journal, resumed
from kabal.evaluate.saved.ownership import check_names, holds_evaluation, set_aside
from kabal.evaluate.saved.reading import ANSWERS, ANSWERS_INDEX, REGRET, REGRET_CHART
from kabal.evaluate.saved.rows import as_records, first_cell, read_rows, reading
from kabal.regrets.decisions import regrets
from kabal.regrets.sampling import Sample

FORMAT = 1
_HEADER = b"agent,position,deal,move,action,regret,weight\n"
_READ = np.dtype([(name, np.int64) for name in ("position", "deal", "move", "action")])


class Answers:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.actions: dict[str, list[int]] = {}
        """By agent, for the sample's first positions."""
        self.settings: dict[str, Any] = {}
        self.finished: set[str] = set()
        """The agents of runs that came to their end with no failure."""

    def add(self, name: str, settings: dict[str, Any], actions: list[int]) -> None:
        self.actions.setdefault(name, []).extend(actions)
        self.settings[name] = settings

    def finish(self, names: Iterable[str]) -> None:
        self.finished.update(names)


class SavedAnswers(Answers):
    """In a folder that the caller has locked."""

    def __init__(
        self, sample: Sample, folder: Path, players: list[Player], overwrite: bool
    ) -> None:
        super().__init__(sample)
        check_names(folder, [ANSWERS_INDEX, ANSWERS, REGRET, REGRET_CHART])
        self._index = folder / ANSWERS_INDEX
        self._journal, saved = resumed(folder / ANSWERS, self._index, FORMAT)
        self._about = {"rules": sample.shipped.rules.to_json(), "positions": len(sample.rows)}
        self._about |= {"seed": sample.seed, "view": players[0].view}
        differing = [key for key, ours in self._about.items() if saved.get(key, ours) != ours]
        other = differing or holds_evaluation(folder)
        if other and not overwrite:
            held = f"answers with other {differing[0]}" if differing else "an evaluation"
            raise InputError(
                f"{folder} holds {held}; choose another folder, or pass --overwrite to set it aside"
            )
        with reading(self._index):
            kept = {} if other else self._read(saved.get("agents", {}))
            finished = set(saved.get("finished", ()))
        if overwrite and (saved or other):
            set_aside(folder)
            self._journal = Journal(folder / ANSWERS)
            for name in [name for name in kept if name not in {p.name for p in players}]:
                self.add(name, *kept[name])
        else:
            for name, (settings, actions) in kept.items():
                super().add(name, settings, actions)
        self.finished = finished & set(self.actions)

    def add(self, name: str, settings: dict[str, Any], actions: list[int]) -> None:
        sample, start = self.sample, len(self.actions.get(name, ()))
        decisions, shares = sample.decisions(actions, start), len(sample.shipped.decisions)
        columns = [sample.rows[start:], *(decisions[key] for key in ("deal", "move", "action"))]
        rows = zip(*columns, regrets(decisions), sample.weights[start:] / shares, strict=False)
        if not self._index.exists():
            self._save()  # it vouches for the rows
        cell = first_cell(name)
        self._journal.append(_HEADER, b"".join(cell + b"%d,%d,%d,%d,%.7g,%.7g\n" % r for r in rows))
        self._journal.sync()
        super().add(name, settings, actions)
        self._save()

    def finish(self, names: Iterable[str]) -> None:
        super().finish(names)
        self._save()

    def _read(self, agents: dict[str, Any]) -> dict[str, tuple[dict[str, Any], list[int]]]:
        kept = {}
        for name, entry in agents.items():
            rows = as_records(islice(read_rows(self._journal.path, name), entry["answers"]), _READ)
            if not np.array_equal(rows["position"], self.sample.rows[: len(rows)]):
                raise ValueError("its rows are of other positions")
            kept[name] = entry["settings"], rows["action"].tolist()
        return kept

    def _save(self) -> None:
        agents = {
            name: {"settings": self.settings[name], "answers": len(actions)}
            for name, actions in self.actions.items()
        }
        about = {"format": FORMAT, **self._about, "agents": agents}
        write_json(self._index, about | {"finished": sorted(self.finished)} | self._journal.mark)
