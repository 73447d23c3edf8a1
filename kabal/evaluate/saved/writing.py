"""Writing an evaluation's folder, so that a kill at any moment loses a second's work at most.

An agent's rows grow in a journal of their own, whose mark is in `unfinished.json`. When the agent
is done they join `games.csv`, and then `summary.json` names it. Those three files are only ever
replaced in one step, and rows that no JSON vouches for are dropped.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from time import monotonic
from typing import Any

from kabal.agents.calling import AgentError
from kabal.core.errors import InputError
from kabal.core.files import contents, read_json, write_atomically, write_json
from kabal.evaluate.players.player import Player
from kabal.evaluate.players.playing import Episodes
from kabal.evaluate.result import Result, Totals
from kabal.evaluate.saved.journal import Journal
from kabal.evaluate.saved.ownership import PARTS, check_names, own_files, set_aside
from kabal.evaluate.saved.reading import (
    CHART,
    DEALS,
    GAMES,
    SUMMARY,
    UNFINISHED,
    add_saved,
    read_finished,
)
from kabal.evaluate.saved.rows import HEADER, read_rows, reading, rows_of
from kabal.evaluate.spec import FORMAT, Batch, EvaluationSpec
from kabal.games.cards import card_names
from kabal.games.engine.views import MEMORY

_SAVE_EVERY = 1.0  # seconds
_PROGRESS = ("settings", "ceiling", "games", "seconds")  # what unfinished.json holds of an agent
_REPLAY_ADVICE = "leave it out to keep them, or pass --overwrite to play them again"
_SPEC_WORDS = {
    "rules": "rules",
    "deal_set": "deals",
    "seed": "seed",
    "reshuffles": "reshuffles",
    "view": "view",
}


class Folder:
    """An evaluation's folder. Lock it first. Making one only checks it, until `open`."""

    def __init__(
        self, path: Path, spec: EvaluationSpec, players: list[Player], overwrite: bool
    ) -> None:
        self.path, self.spec = path, spec
        check_names(path, [SUMMARY, UNFINISHED, GAMES, CHART, *[DEALS] * spec.deals.listed])
        summary, unfinished = self._read(SUMMARY, overwrite), self._read(UNFINISHED, overwrite)
        self._afresh = summary is None and unfinished is None
        if self._afresh and not overwrite and path.is_dir() and contents(path):
            raise InputError(
                f"{path} holds other files; choose another folder, "
                "or pass --overwrite to save beside them"
            )
        done, begun = summary or {}, unfinished or {}
        held = len(done)
        for player in players:
            self._check_settings(player, done, begun, overwrite)
        self.finished = read_finished(path, spec, done)
        self.begun = {
            name: entry
            for name, entry in begun.items()
            if name not in done and self._part(name).exists()
        }
        self._drops_agents = len(done) < held

    def kept(self, name: str) -> tuple[int, float]:
        """How many of the agent's games would be kept, and the seconds that they took."""
        if name in self.finished:
            return self.spec.games, self.finished[name].seconds
        entry = self.begun.get(name, {"games": 0, "seconds": 0})
        with reading(self.path / UNFINISHED):
            return int(entry["games"]), float(entry["seconds"])

    def confirm(self, name: str, again: Iterable[tuple[Batch, Episodes]]) -> None:
        """Keep the agent's games only if the first of them, played `again`, are as they were."""
        saved = self._saved_rows(name)
        for batch, played in again:
            if b"".join(islice(saved, len(batch.cards))) == rows_of(name, batch, played):
                continue
            if self.begun.get(name, {}).get("failed"):  # it has been mended since
                del self.begun[name]
                return
            raise InputError(
                f"{name} no longer plays the games that {self.path} holds of it: it has changed, "
                f"or it draws random numbers that do not come from `keys`; {_REPLAY_ADVICE}"
            )

    def open(self) -> None:
        path, spec = self.path, self.spec
        if self._afresh and own_files(path):
            set_aside(path)
        self._save_progress()
        if self._drops_agents:
            self._save_summary(Result(spec, self.finished))
        if spec.deals.listed and (self._afresh or not (path / DEALS).exists()):
            lines = (card_names(deal) for cards in spec.deals.in_blocks() for deal in cards)
            write_atomically(path / DEALS, (f"{line}\n".encode() for line in lines))

    @contextmanager
    def recording(self, name: str, totals: Totals) -> Iterator[Callable[[Batch, Episodes], None]]:
        """Add to `totals` what the agent played before it was interrupted, and save the rest.

        Gives the function that saves a batch, to be called once the totals include it.
        """
        entry, saved_at = self.begun.get(name), 0.0
        with reading(self.path / UNFINISHED):
            journal = Journal(self._part(name), entry)
            if entry:
                journal.sync()
                add_saved(totals, journal.path, name, self.spec, entry["games"], entry["seconds"])

        def record(batch: Batch, played: Episodes) -> None:
            nonlocal saved_at
            journal.append(HEADER, rows_of(name, batch, played))
            self.begun[name] = {key: getattr(totals, key) for key in _PROGRESS} | journal.mark
            if monotonic() - saved_at > _SAVE_EVERY:
                journal.sync()
                self._save_progress()
                saved_at = monotonic()

        try:
            yield record
        except AgentError:
            if name in self.begun:  # the same agent goes on from its rows, and a mended one anew
                self.begun[name]["failed"] = True
            raise
        finally:
            journal.sync()
            self._save_progress()
        self._finish(name, totals)

    def close(self, result: Result) -> None:
        from kabal.evaluate.saved.chart import save_chart

        self._save_summary(result)
        if result.agents:
            save_chart(result, self.path / CHART)
        if not self.begun:
            for path in [*self.path.glob(PARTS), self.path / UNFINISHED]:
                path.unlink(missing_ok=True)

    def _finish(self, name: str, totals: Totals) -> None:
        rows = [self._saved_rows(each) for each in [*self.finished, name]]
        write_atomically(self.path / GAMES, chain([HEADER], *rows))
        self.finished[name] = totals
        self._save_summary(Result(self.spec, self.finished))
        del self.begun[name]
        self._save_progress()
        self._part(name).unlink()

    def _saved_rows(self, name: str) -> Iterator[bytes]:
        return read_rows(self.path / GAMES if name in self.finished else self._part(name), name)

    def _read(self, file: str, overwrite: bool) -> dict[str, Any] | None:
        """The agents in one of the two JSON files, if it is there and is of this spec."""
        path, ours = self.path / file, self.spec.to_json()
        if not path.exists():
            return None
        try:
            saved: dict[str, Any] = {"view": MEMORY} | read_json(path, "result", FORMAT)
            for key, word in _SPEC_WORDS.items():
                if saved.get(key) != ours[key]:
                    raise InputError(
                        f"{self.path} holds an evaluation that differs in its {word}: "
                        f"{saved.get(key)}, not {ours[key]}"
                    )
            with reading(path):
                return {name: dict(entry) for name, entry in saved["agents"].items()}
        except InputError as error:
            if overwrite:
                return None
            raise InputError(
                f"{error}; choose another folder, or pass --overwrite to set it aside"
            ) from error

    def _check_settings(self, player: Player, done: dict, begun: dict, overwrite: bool) -> None:
        for saved in (done, begun):
            if (entry := saved.get(player.name)) is None:
                continue
            changed = entry.get("settings") != player.settings
            mended = changed and entry.get("failed")
            if overwrite or mended or not (changed or player.recognisable):
                del saved[player.name]
            elif changed:
                raise InputError(
                    f"{self.path} holds games of {player.name} from other code, weights or "
                    f"budget; {_REPLAY_ADVICE}"
                )

    def _part(self, name: str) -> Path:
        return self.path / f"unfinished-{hashlib.sha256(name.encode()).hexdigest()[:12]}.csv"

    def _save_progress(self) -> None:
        write_json(self.path / UNFINISHED, {**self.spec.to_json(), "agents": self.begun})

    def _save_summary(self, result: Result) -> None:
        write_json(self.path / SUMMARY, result.to_json())
