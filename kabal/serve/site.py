"""What all the pages share, and how they read a request."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from flask import abort, current_app, request

from kabal.core.errors import InputError, unknown
from kabal.play.hints import Adviser
from kabal.play.rounds import Round
from kabal.replay.hindsight import BUDGET
from kabal.serve.results import Folders
from kabal.serve.searches import Searches
from kabal.serve.shelf import Hole, Practice, Shelf

T = TypeVar("T")


class Site:
    """It browses `results`, saves in `out`, and lets an exact search take `memory` bytes."""

    def __init__(self, results: Path | None, out: Path, memory: int) -> None:
        if results and not results.is_dir():
            raise InputError(f"{results} is no folder; name one that holds saved results, or none")
        self.memory, self.budget = memory, replace(BUDGET, memory=min(BUDGET.memory, memory))
        self.shelf, self.folders = Shelf(out), Folders([results, out] if results else [out])
        self.searches, self.adviser = Searches(), Adviser(budget=self.budget)
        self.advising = threading.Lock()
        """An agent has scratch space, so it gives one hint at a time."""
        self.evaluating = threading.Lock()
        """Held while a round's evaluation is written."""

    def hand_in(self, round_: Round) -> None:
        with self.evaluating:
            round_.hand_in()


def site() -> Site:
    return current_app.extensions["kabal"]


def found(thing: T | None) -> T:
    if thing is None:
        abort(404, "There is no such game here. It may have been moved or deleted.")
    return thing


def number(name: str, low: int, high: int) -> int | None:
    """A field of the request. None if it is left out, or empty."""
    if not (text := request.values.get(name, "").strip()):
        return None
    if not (text.isdecimal() and len(text) < 30 and low <= int(text) <= high):
        raise InputError(f"{name} must be a whole number from {low} to {high}, not {text[:30]!r}")
    return int(text)


def one_of(name: str, choices: list[str] | tuple[str, ...]) -> str:
    """A field of the request. The first choice if it is left out."""
    if (given := request.values.get(name, choices[0])) not in choices:
        raise unknown(name, given[:50], choices)
    return given


def sitting_at(key: str) -> Practice | Hole:
    """A game by its key, or the request's `hole` of a round, if play has come that far."""
    if "hole" not in request.args:
        return found(site().shelf.game(key))
    round_ = found(site().shelf.round(key))
    reached = len(round_.holes) if round_.current is None else round_.current + 1
    return Hole(key, round_, found(number("hole", 1, reached)) - 1)
