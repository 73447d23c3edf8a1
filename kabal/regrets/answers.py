"""The agents' answers on a sample of positions, in memory or saved a row at a time."""

from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path

import numpy as np

from kabal.core.files import reading
from kabal.core.folders import ANSWERS, SavedFolder
from kabal.evaluate.options import Options
from kabal.evaluate.players.player import Player
from kabal.evaluate.saved.agents import AgentRows
from kabal.evaluate.saved.rows import as_records, first_cell
from kabal.regrets.decisions import regrets
from kabal.regrets.sampling import Sample

Asking = Callable[[int], Generator[list[int], None, None]]
"""Gives an agent's actions in so many of the first positions, a batch at a time."""

_TABLE = "answers.csv"
_HEADER = b"agent,position,deal,move,action,regret,weight\n"
_READ = np.dtype([(name, np.int64) for name in ("position", "deal", "move", "action")])


class Answers:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.actions: dict[str, list[int]] = {}
        """By agent, for the sample's first positions."""

    def check(self, player: Player, options: Options, batch: int, ask: Asking) -> None:
        """Refuse to keep earlier answers of the player that it would not give again."""

    def opened(self) -> AbstractContextManager[None]:
        return nullcontext()

    def add(self, player: Player, actions: list[int], seconds: float) -> None:
        self.actions.setdefault(player.name, []).extend(actions)


class SavedAnswers(Answers):
    """In a folder that the caller has locked."""

    def __init__(self, sample: Sample, path: Path, view: str, overwrite: bool = False) -> None:
        super().__init__(sample)
        about = {"rules": sample.shipped.rules.to_json(), "positions": len(sample.rows)}
        about |= {"seed": sample.seed, "view": view}
        self.folder = SavedFolder(path, ANSWERS, about, [_TABLE], overwrite)
        self._saved = AgentRows(self.folder, _TABLE, _HEADER, len(sample.rows))
        for name in self._saved.kept:
            self.folder.require_unchanged(file := self._saved.file(name))
            with reading(path / file):
                rows = as_records(self._saved.read(name), _READ)
                if not np.array_equal(rows["position"], sample.rows[: self._saved.count(name)]):
                    raise ValueError("its rows are of other positions")
            self.actions[name] = rows["action"].tolist()

    def check(self, player: Player, options: Options, batch: int, ask: Asking) -> None:
        def again(count: int) -> Generator[bytes, None, None]:
            with closing(ask(count)) as batches:
                for place, actions in enumerate(batches):
                    yield self._rows(player.name, actions, place * batch)

        self._saved.check(player, options, batch, again)
        if not self._saved.count(player.name):
            self.actions.pop(player.name, None)

    def opened(self) -> AbstractContextManager[None]:
        return self._saved.opened()

    def add(self, player: Player, actions: list[int], seconds: float) -> None:
        rows = self._rows(player.name, actions, self._saved.count(player.name))
        self._saved.add(player.name, player.settings, rows, seconds)
        super().add(player, actions, seconds)

    def _rows(self, name: str, actions: list[int], start: int) -> bytes:
        sample, cell = self.sample, first_cell(name)
        decisions, shares = sample.decisions(actions, start), len(sample.shipped.decisions)
        columns = [sample.rows[start:], *(decisions[key] for key in ("deal", "move", "action"))]
        rows = zip(*columns, regrets(decisions), sample.weights[start:] / shares, strict=False)
        return b"".join(cell + b"%d,%d,%d,%d,%.7g,%.7g\n" % row for row in rows)
