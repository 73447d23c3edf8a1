"""The games and rounds of this table. They live on the disk, so a restart loses none."""

import hashlib
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from kabal.core.errors import InputError
from kabal.core.files import make_writable, read_json, reading, write_json, writing
from kabal.core.ownership import unused
from kabal.evaluate.saved.reading import saved_spec
from kabal.games.catalogue import game_name
from kabal.games.game import Game
from kabal.games.layouts import LAYOUTS
from kabal.games.record import FORMAT as RECORD_FORMAT
from kabal.games.record import read_record, write_record
from kabal.play.rounds import Round, moves_file
from kabal.play.session import Session
from kabal.render.scene import game_label
from kabal.replay.frames import Replay

FORMAT = 1
_JOINED = "rounds.json"
_ANCHORS = bytes(layout.anchor[0] for layout in LAYOUTS.values() if layout.anchor)


def key_of(path: Path) -> str:
    """What a request calls a file or a folder. It is only ever looked up among those known."""
    return hashlib.sha256(os.fsencode(os.path.abspath(path))).hexdigest()[:12]


@dataclass
class Practice:
    """A game with undo and hints, saved as a record."""

    path: Path
    session: Session
    random: bool = False
    """Whether its number is kept from the person while they play, since it gives every card."""
    seen_from: int | None = None
    """How many of its moves came from a replay, or from an earlier try: its cards are known."""

    @property
    def address(self) -> dict[str, Any]:
        return {"key": key_of(self.path)}

    @property
    def heading(self) -> str:
        if self.random and not self.session.over:
            return f"{game_label(self.session.game.rules)}, a random deal"
        return Replay(self.session.record()).heading

    @property
    def player(self) -> str:
        if self.seen_from is None:
            return "you"
        return f"you, from move {self.seen_from + 1}" if self.seen_from else "you, trying again"

    def save(self) -> None:
        if self.seen_from:
            self.seen_from = min(self.seen_from, len(self.session.game.actions))
        own = {"random": self.random, "seen_from": self.seen_from}
        own["resigned"] = self.session.resigned
        write_record(self.path, self.session.record(), table=own)


@dataclass
class Hole:
    """A game of a round. Its deal's number gives every card, so its heading has none."""

    key: str
    round: Round
    place: int

    @property
    def session(self) -> Session:
        return self.round.holes[self.place]

    @property
    def address(self) -> dict[str, Any]:
        return {"key": self.key, "hole": self.place + 1}

    @property
    def heading(self) -> str:
        holes = len(self.round.holes)
        return f"{game_label(self.round.spec.rules)}, hole {self.place + 1} of {holes}"

    @property
    def player(self) -> str:
        return self.round.name

    def save(self) -> None:
        self.round.save()


class InPlayError(InputError):
    """Cards were asked for that are still hidden in `sitting`."""

    def __init__(self, message: str, sitting: Practice | Hole) -> None:
        super().__init__(message)
        self.sitting = sitting


class Shelf:
    """Hold `lock` from reading a game to saving it. What `games` and `rounds` list is read-only."""

    def __init__(self, folder: Path) -> None:
        with writing(folder):
            if not folder.exists():  # its records hold the hidden cards
                folder.mkdir(0o700, parents=True)
        make_writable(folder)
        self.folder, self.lock = folder, threading.RLock()
        self._joined()

    def add(self, session: Session, random: bool = False, seen_from: int | None = None) -> Practice:
        name = f"{game_name(session.game.rules)}-{time.strftime('%Y%m%d-%H%M%S')}.json"
        with self.lock:
            self._refuse_coming_holes(session.game)
            game = Practice(unused(self.folder / name), session, random, seen_from)
            game.save()
        return game

    def join(self, round_: Round, folder: Path) -> str:
        """Return the round's key."""
        inside = folder.is_relative_to(self.folder)  # so that the whole folder can be moved
        place = folder.relative_to(self.folder) if inside else folder.absolute()
        with self.lock:
            entry = {"folder": place.as_posix(), "name": round_.name}
            others = [other for other in self._joined() if other != entry]
            write_json(self.folder / _JOINED, {"format": FORMAT, "rounds": [*others, entry]})
        return key_of(moves_file(folder, round_.name))

    def games(self) -> list[Practice]:
        """The one last played comes first."""
        paths = sorted(self._records(), key=os.path.getmtime, reverse=True)
        return [game for path in paths if (game := _listed(_practice, stamp_of(path), path))]

    def rounds(self) -> dict[str, Round]:
        """By key. The one last joined comes first."""
        listed = {
            key: _listed(_round, stamp_of(moves_file(*where)), *where)
            for key, where in reversed(self._rounds().items())
        }
        return {key: each for key, each in listed.items() if each and not each.withdrawn}

    def game(self, key: str) -> Practice | None:
        game = next((_practice(path) for path in self._records() if key_of(path) == key), None)
        if game:
            self._refuse_coming_holes(game.session.game)
        return game

    def round(self, key: str) -> Round | None:
        round_ = _round(*where) if (where := self._rounds().get(key)) else None
        return round_ if round_ and not round_.withdrawn else None

    def refuse_if_in_play(self, game: Game) -> None:
        """Before showing all of a game's cards, wherever it comes from."""
        self._refuse_coming_holes(game)
        for each in self.games():
            if each.seen_from is None and _hides(each.session, game):
                raise InPlayError(
                    "That would show the hidden cards of a game that you have not finished. "
                    "Play it to its end, or give it up.",
                    each,
                )

    def _refuse_coming_holes(self, game: Game) -> None:
        for key, round_ in self.rounds().items():
            if any(_hides(hole, game) for hole in round_.holes):
                raise InPlayError(
                    f"{round_.name} has yet to finish those cards in a round. "
                    "Play the round to its end, or withdraw from it.",
                    Hole(key, round_, round_.current or 0),
                )

    def _records(self) -> Iterator[Path]:
        return self.folder.glob("*-????????-??????*.json")

    def _joined(self) -> list[dict[str, str]]:
        if not (path := self.folder / _JOINED).exists():
            return []
        with reading(path):
            saved = read_json(path, "list of rounds", FORMAT)["rounds"]
            return [{key: str(entry[key]) for key in ("folder", "name")} for entry in saved]

    def _rounds(self) -> dict[str, tuple[Path, str]]:
        joined = [(self.folder / entry["folder"], entry["name"]) for entry in self._joined()]
        return {key_of(path): where for where in joined if (path := moves_file(*where)).exists()}


def stamp_of(path: Path) -> tuple[int, ...]:
    """It changes when the file does."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _hides(session: Session, game: Game) -> bool:
    """A number gives every layout the same order of cards, but for the one that it sets apart."""
    ours, theirs = (g.cards.tobytes().translate(None, _ANCHORS) for g in (session.game, game))
    return ours == theirs and not session.over


@lru_cache(maxsize=10_000)
def _listed(read: Callable[..., Any], _stamp: tuple[int, ...], *where: Any) -> Any:
    """One damaged file does not close the table."""
    try:
        return read(*where)
    except InputError as error:
        warnings.warn(str(error), stacklevel=1)
        return None


def _practice(path: Path) -> Practice | None:
    """None for a record that the table did not write, and so may not replace."""
    session = Session.of(read_record(path))
    if (own := read_json(path, "record", RECORD_FORMAT).get("table")) is None:
        return None
    with reading(path):
        session.resigned = bool(own["resigned"])
        seen_from = None if own["seen_from"] is None else int(own["seen_from"])
        return Practice(path, session, bool(own["random"]), seen_from)


def _round(folder: Path, name: str) -> Round:
    return Round(saved_spec(folder)[0], name, folder)
