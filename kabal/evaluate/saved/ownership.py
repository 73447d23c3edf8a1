"""Which files of a folder Kabal wrote. No other is ever replaced, moved or removed."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from kabal.core.errors import InputError
from kabal.core.files import read_json, writing
from kabal.evaluate.saved.reading import (
    CHART,
    DEALS,
    GAMES,
    LABELS,
    MADE_FROM_LABELS,
    SUMMARY,
    UNFINISHED,
)
from kabal.evaluate.saved.rows import HEADER

_ANY_FORMAT = 10**9


def own_files(folder: Path) -> list[str]:
    """A JSON file is known by its keys and games.csv by its header. They vouch for the rest."""
    summary, unfinished = (_json(folder / name, "deal_set") for name in (SUMMARY, UNFINISHED))
    own = []
    with suppress(OSError), (folder / GAMES).open("rb") as games:
        if games.read(len(HEADER)) == HEADER:
            own += [GAMES]
    if summary or (own and _is_damaged(folder / SUMMARY)):
        own += [SUMMARY, CHART]
    if unfinished:
        own += [UNFINISHED, *(path.name for path in folder.glob("unfinished-????????????.csv"))]
    if str((summary or unfinished or {}).get("deal_set")).startswith("sha256:"):
        own += [DEALS]
    if _json(folder / LABELS, "games_sha256"):
        own += [LABELS, *MADE_FROM_LABELS]
    return [name for name in own if (folder / name).exists()]


def refuse_foreign(folder: Path, names: Iterable[str]) -> None:
    own = own_files(folder)
    for name in names:
        if (folder / name).exists() and name not in own:
            raise InputError(
                f"Kabal did not write {folder / name}, so it stays; choose another folder"
            )


def set_aside(folder: Path) -> Path:
    """Move the evaluation into a new folder within its own, where it still opens."""
    aside = next(path for n in count(1) if not (path := folder / f"replaced-{n}").exists())
    with writing(aside):
        aside.mkdir()
        for name in reversed(own_files(folder)):  # those that vouch for others go last
            (folder / name).rename(aside / name)
    return aside


def _json(path: Path, key: str) -> dict[str, Any] | None:
    with suppress(InputError):
        saved = read_json(path, "result", _ANY_FORMAT)
        return saved if key in saved else None
    return None


def _is_damaged(path: Path) -> bool:
    """Whether it is at least the beginning of what Kabal writes."""
    with suppress(OSError), path.open("rb") as file:
        start = b'{\n  "format"'
        return start.startswith(file.read(len(start)))
    return False
