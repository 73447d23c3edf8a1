"""A saved table with a row for each agent and game or position, and the rule for keeping them.

An agent's rows grow in a file of their own, and join the table when it has finished.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from math import ceil, sqrt
from typing import Any, NamedTuple

from kabal.agents.calling import AgentError
from kabal.core.errors import InputError
from kabal.core.files import reading, write_atomically
from kabal.core.folders import MANIFEST, SavedFolder
from kabal.core.old_folders import part_of
from kabal.evaluate.options import Options
from kabal.evaluate.players.player import Player, refuse_failures
from kabal.evaluate.saved.rows import read_rows

_CHECK_SECONDS, _FEWEST_CHECKED, _MOST_CHECKED = 5.0, 32, 10_000  # of an agent's saved rows


class Kept(NamedTuple):
    """What the manifest says of an agent's rows."""

    settings: dict[str, Any]
    ceiling: bool
    rows: int
    seconds: float


def kept_in(progress: dict[str, Any]) -> dict[str, Kept]:
    return {
        name: Kept(dict(a["settings"]), bool(a["ceiling"]), int(a["rows"]), float(a["seconds"]))
        for name, a in progress.items()
    }


class AgentRows:
    """An agent has finished when it has `total` rows."""

    def __init__(self, folder: SavedFolder, table: str, header: bytes, total: int) -> None:
        self.folder, self.table, self.header, self.total = folder, table, header, total
        self.kept: dict[str, Kept] = {}
        with reading(folder.path / MANIFEST):
            for file in [table, *(name for name in folder.files if name.startswith("unfinished-"))]:
                self.kept |= kept_in(folder.progress(file))
        self._dropped, self._replacing = list[str](), False

    @property
    def finished(self) -> list[str]:
        return [name for name, kept in self.kept.items() if kept.rows == self.total]

    def count(self, name: str) -> int:
        return self.kept[name].rows if name in self.kept else 0

    def file(self, name: str) -> str:
        return part_of(name) if self.folder.progress(part_of(name)) else self.table

    def read(self, name: str) -> Iterator[bytes]:
        """The agent's rows so far."""
        return islice(read_rows(self.folder.path / self.file(name), name), self.count(name))

    def check(
        self,
        player: Player,
        options: Options,
        batch: int,
        again: Callable[[int], Generator[bytes, None, None]],
    ) -> None:
        """Refuse to keep the player's rows unless it would make them again.

        No checksum covers all that an agent reads, so only its moves show it to be the same.
        `again(n)` makes its first n rows, `batch` at a time.
        """
        name, where = player.name, self.folder.path
        self.folder.reserve(part_of(name))
        if not (kept := self.kept.get(name)):
            return
        if options.overwrite:
            self._replacing = True
            return self.drop(name)
        self.folder.require_unchanged(part_of(name))
        comparable = player.policy and kept.settings.keys() <= {"sha256"}  # so not a person's rows
        if comparable and options.resume:
            return
        advice = "leave it out to keep them, or pass --overwrite to begin it again"
        advice += "; if you know that it plays as it did, pass --resume" * comparable
        mended = comparable and kept.rows < self.total
        if _identity(kept.settings) != _identity(player.settings) and not mended:
            raise InputError(
                f"{where} holds results of {name} from other code, weights or budget; {advice}"
            )
        self.kept[name] = kept._replace(settings=player.settings)
        if player.ceiling:  # the solver's verdicts are proofs
            return
        saved = self.read(name)
        try:
            with closing(again(_worth_checking(kept, batch))) as batches:
                same = all(rows == b"".join(islice(saved, rows.count(b"\n"))) for rows in batches)
        except AgentError as error:
            refuse_failures({name: str(error)})
        if not same:
            raise InputError(
                f"{name} no longer plays the moves that {where} holds of it: it has changed, "
                f"or it draws random numbers that do not come from `keys`; {advice}"
            )

    def drop(self, name: str) -> None:
        """Have the agent begin again."""
        del self.kept[name]
        self._dropped.append(name)

    @contextmanager
    def opened(self) -> Iterator[None]:
        folder = self.folder
        if self._replacing:
            folder.keep_copy(folder.files)
        with folder.opened():
            parts = {name for name in folder.files if name.startswith("unfinished")}
            folder.remove(*parts - set(map(self.file, self.kept)))
            if folder.progress(self.table).keys() & self._dropped:
                self._write_table()
            self._note_table()
            for name in self.finished:
                if self.file(name) != self.table:  # a kill came just after its last row
                    self._write_table(name)
            yield

    def add(
        self,
        name: str,
        settings: dict[str, Any],
        rows: bytes,
        seconds: float,
        ceiling: bool = False,
    ) -> None:
        """The agent's next rows, and the time that they took."""
        before = self.kept.get(name, Kept(settings, ceiling, 0, 0.0))
        kept = Kept(settings, ceiling, before.rows + rows.count(b"\n"), before.seconds + seconds)
        if before.rows and self.file(name) == self.table:  # 0.1.0 kept unfinished answers there
            rows = b"".join(self.read(name)) + rows
        self.folder.append(part_of(name), self.header, rows, {name: kept._asdict()})
        self.kept[name] = kept
        if kept.rows == self.total:
            self._write_table(name)

    def _write_table(self, *joining: str) -> None:
        folder, staying = self.folder, self._note_table()
        names = list(dict.fromkeys([*staying, *joining]))
        rows = chain([self.header], *map(self.read, names))
        with folder.writing(self.table):
            write_atomically(folder.path / self.table, rows)
        folder.note(self.table, {name: self.kept[name]._asdict() for name in names})
        folder.remove(*map(part_of, joining))

    def _note_table(self) -> list[str]:
        """Have the manifest vouch for just the agents that are kept in the table."""
        noted = self.folder.progress(self.table)
        kept = {n: self.kept[n]._asdict() for n in noted if n in self.kept}
        kept = {name: entry for name, entry in kept.items() if self.file(name) == self.table}
        if kept != noted:
            self.folder.note(self.table, kept)
        return list(kept)


def _identity(settings: dict[str, Any]) -> dict[str, Any]:
    """Without what only tells how its weights were trained."""
    return {key: settings[key] for key in settings.keys() - {"seed", "recipe", "progress"}}


def _worth_checking(kept: Kept, batch: int) -> int:
    affordable = kept.rows * _CHECK_SECONDS / max(kept.seconds, _CHECK_SECONDS)
    # By the rule of three, a change that gets past 3√n rows alters under 1/√n of them, which is
    # about the half-width of a win rate's interval at its widest.
    wanted = max(min(affordable, _MOST_CHECKED), 3 * sqrt(kept.rows), _FEWEST_CHECKED)
    # Whole batches, as they were first played, so that a network rounds as it did then.
    return min(ceil(wanted / batch) * batch, kept.rows)
