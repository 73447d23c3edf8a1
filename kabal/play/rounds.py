"""A person's round. With a folder it is saved move by move, and at its end as an evaluation."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from kabal.agents.loading import BUILT_IN, SOLVER
from kabal.core.errors import InputError
from kabal.core.files import make_writable, read_json, reading, write_json
from kabal.evaluate.saved.people import save_person
from kabal.evaluate.saved.reading import saved_spec
from kabal.evaluate.spec import EvaluationSpec
from kabal.evaluate.tournament import Scorecard
from kabal.games.game import Game
from kabal.play.session import Session

FORMAT = 1
LONGEST_NAME = 40


def moves_file(folder: Path, name: str) -> Path:
    """A name is any text, so it is no part of a path."""
    return folder / "people" / f"{hashlib.sha256(name.encode()).hexdigest()[:12]}.json"


def checked_name(name: str) -> str:
    name = name.strip()
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()) or "," in name:
        raise InputError(
            f"a name is 1 to {LONGEST_NAME} printable characters, with no comma, "
            f"unlike {name[: 2 * LONGEST_NAME]!r}"
        )
    if name in (*BUILT_IN, SOLVER):
        raise InputError(f"{name} is the name of an agent; choose another")
    return name


class Round:
    """Making one changes no file. It goes on from what the folder holds under that name."""

    def __init__(self, spec: EvaluationSpec, name: str, folder: Path | None = None) -> None:
        self.spec, self.name, self.folder = spec, checked_name(name), folder
        self._saved = self._read()
        self.withdrawn = False
        cards, numbers, _ = spec.batch(np.arange(spec.games))
        self.holes = [
            Session(Game(spec.rules, deal), number, practice=False)
            for deal, number in zip(cards, numbers.tolist(), strict=True)
        ]
        if folder and self._saved:
            self._take_up(moves_file(folder, self.name), self._saved)

    @property
    def current(self) -> int | None:
        """The hole to be played, from 0, or None after the last."""
        return next((place for place, hole in enumerate(self.holes) if not hole.over), None)

    def card(self) -> Scorecard:
        """Of the holes that are over."""
        card = Scorecard()
        for hole in self.holes[: self.current]:
            card.mark(hole.game, hole.game.score(hole.seconds))
        return card

    def begin(self) -> None:
        """Refuse now a round that could not be handed in later."""
        if self.withdrawn:
            raise InputError(f"{self.name} has withdrawn from this round; choose another name")
        if self.folder and not self._saved:
            save_person(self.folder, self.spec, self.name, [], [])
            self.save()

    def save(self) -> None:
        if self.folder is None:
            return
        if self._read() != self._saved:
            raise InputError(f"{self.name} has gone on with this round elsewhere; open it again")
        holes = [
            {"actions": list(hole.game.actions), "seconds": hole.seconds, "resigned": hole.resigned}
            for hole in self.holes
        ]
        content = {"format": FORMAT, "name": self.name, "round": self._about()}
        content |= {"withdrawn": self.withdrawn, "holes": holes}
        path = moves_file(self.folder, self.name)
        make_writable(path.parent)
        write_json(path, content)
        self._saved = content

    def hand_in(self) -> None:
        """A whole round joins the evaluation. Until then, no result shows the person."""
        if self.folder is None or self.current is not None:
            return
        with suppress(InputError):  # nobody has finished yet
            if self.name in saved_spec(self.folder)[1]:
                return
        games, seconds = [h.game for h in self.holes], [h.seconds for h in self.holes]
        save_person(self.folder, self.spec, self.name, games, seconds)

    def _about(self) -> dict[str, Any]:
        return {key: self.spec.to_json()[key] for key in ("rules", "deal_set", "seed")}

    def _read(self) -> dict[str, Any] | None:
        if self.folder and (path := moves_file(self.folder, self.name)).exists():
            return read_json(path, "round", FORMAT)
        return None

    def _take_up(self, path: Path, saved: dict[str, Any]) -> None:
        with reading(path):
            if saved["round"] != self._about():
                raise InputError(
                    f"{self.name} has begun a round with other rules, deals or seed in "
                    f"{self.folder}; give the same ones to go on, or choose another folder"
                )
            self.withdrawn = bool(saved["withdrawn"])
            for hole, played in zip(self.holes, saved["holes"], strict=True):
                hole.seconds, hole.resigned = int(played["seconds"]), bool(played["resigned"])
                try:
                    hole.game = Game(hole.game.rules, hole.game.cards, played["actions"])
                except InputError as error:
                    raise InputError(f"{path} is damaged: {error}") from error
