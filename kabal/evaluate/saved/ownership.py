"""Which files and folders of results Kabal wrote, for the rule in `core/ownership.py`."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from kabal.core.errors import InputError
from kabal.core.files import read_json, writing
from kabal.core.ownership import is_sealed, refuse_foreign
from kabal.evaluate.saved.reading import (
    ANSWERS,
    ANSWERS_INDEX,
    CHART,
    DATASET,
    DATASET_DESCRIPTION,
    DEALS,
    DECISIONS,
    GAMES,
    LABELS,
    REGRET,
    REGRET_CHART,
    SUMMARY,
    UNFINISHED,
)
from kabal.evaluate.saved.reading import evaluations_in as evaluations_in
from kabal.evaluate.saved.rows import HEADER

PARTS = f"unfinished-{'[0-9a-f]' * 12}.csv"
REPLACED = "replaced-"
_ANY_FORMAT = 10**9
_MARKS = {SUMMARY, UNFINISHED, GAMES}  # of an evaluation's folder


def own_files(folder: Path) -> list[str]:
    """A JSON file is known by its keys and games.csv by its header. They vouch for the rest.

    A picture or an archive that they vouch for may have been edited, and `write_output` keeps it.
    """
    summary, unfinished = (_json(folder / name, "deal_set") for name in (SUMMARY, UNFINISHED))
    own = []
    with suppress(OSError), (folder / GAMES).open("rb") as games:
        if games.read(len(HEADER)) == HEADER:
            own += [GAMES]
    if summary or (own and _is_damaged(folder / SUMMARY)):
        own += [SUMMARY, CHART]
    if unfinished:
        own += [UNFINISHED, *(path.name for path in folder.glob(PARTS))]
    if str((summary or unfinished or {}).get("deal_set")).startswith("sha256:"):
        own += [DEALS]
    if _json(folder / LABELS, "games_sha256"):
        own += [LABELS, DECISIONS]
    if _json(folder / ANSWERS_INDEX, "positions", "sha256"):
        own += [ANSWERS_INDEX, ANSWERS]
    if _json(folder / REGRET, "optimum"):
        own += [REGRET, REGRET_CHART]
    if _json(folder / DATASET_DESCRIPTION, "deal_set"):
        own += [DATASET_DESCRIPTION, DATASET]
    return [name for name in own if (folder / name).exists()]


def holds_evaluation(folder: Path) -> bool:
    return not _MARKS.isdisjoint(own_files(folder))


def check_names(folder: Path, names: Iterable[str]) -> None:
    """Refuse a folder in which a user's file has one of these names."""
    own = own_files(folder)
    for name in names:
        refuse_foreign(folder / name, lambda path: path.name in own or is_sealed(path))


def set_aside(folder: Path) -> None:
    """Move Kabal's files into a new folder within their own, where they still open."""
    aside = next(path for n in count(1) if not (path := folder / f"{REPLACED}{n}").exists())
    with writing(aside):
        aside.mkdir()
        for name in reversed(own_files(folder)):  # those that vouch for others go last
            (folder / name).rename(aside / name)
    warnings.warn(f"what was in {folder} is now in {aside}", stacklevel=2)


def _json(path: Path, *keys: str) -> dict[str, Any] | None:
    with suppress(InputError):
        saved = read_json(path, "result", _ANY_FORMAT)
        return saved if saved.keys() >= set(keys) else None
    return None


def _is_damaged(path: Path) -> bool:
    """Whether it is at least the beginning of what Kabal writes."""
    with suppress(OSError), path.open("rb") as file:
        start = b'{\n  "format"'
        return start.startswith(file.read(len(start)))
    return False
