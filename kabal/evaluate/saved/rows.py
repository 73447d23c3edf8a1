"""The CSV of an evaluation: a row for each agent and game.

Cells are parsed by `numpy.loadtxt` and `csv`. Two things are done here by hand. An agent's rows are
picked out by how they begin, since `csv` cannot skip a row without parsing it, which is five times
slower. And they are written a batch at a time, since `csv` cannot be told to quote a `;` or a tab,
at which a spreadsheet might split a name and find a formula.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from kabal.core.errors import InputError
from kabal.core.files import reading
from kabal.evaluate.players.playing import Episodes
from kabal.evaluate.spec import Batch

HEADER = b"agent,deal,repeat,won,cards_left,score,moves,illegal,undecided,actions\n"
_NUMBERS = 8  # the columns between the agent and its actions
_READ_AT_ONCE = 4096
DEAL_AS_TEXT = "U21"
"""The type of a deal's number when it is read, since the last have more than 64 bits."""
_RESULTS = np.dtype([("deal", DEAL_AS_TEXT), ("figures", np.int64, _NUMBERS - 1)])
# Each action as text, padded with NULs. The extra one at the end spells nothing.
_SPELT = np.array([f" {action}" for action in range(255)] + [""], "S4")


def no_formula(name: str) -> str:
    """A spreadsheet takes a cell that opens with ' for text."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@", "'")) else name


def first_cell(name: str) -> bytes:
    """How an agent's rows begin."""
    name = no_formula(name)
    if re.search(r"[^\w./:'-]", name):
        name = '"' + name.replace('"', '""') + '"'
    return f"{name},".encode()


def rows_of(name: str, batch: Batch, played: Episodes) -> bytes:
    made = np.arange(played.actions.shape[1]) < played.moves[:, None]
    spelt = _SPELT[np.where(made, played.actions, np.uint8(len(_SPELT) - 1))]
    lines = [line.tobytes().replace(b"\0", b"")[1:] for line in spelt]
    numbers = np.column_stack(
        [
            *(batch.numbers, batch.repeats, played.won, played.cards_left, played.score),
            *(played.moves, played.illegal, played.undecided),
        ]
    )
    cell, form = first_cell(name), b"%b" + b"%d," * _NUMBERS + b"%b\n"
    rows = zip(numbers.tolist(), lines, strict=True)
    return b"".join([form % (cell, *row, line) for row, line in rows])


def read_rows(path: Path, name: str) -> Iterator[bytes]:
    start = first_cell(name)
    try:
        with path.open("rb") as file:
            file.readline()
            yield from (row for row in file if row.startswith(start))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def as_records(rows: Iterable[bytes], dtype: np.dtype) -> np.ndarray:
    """The cells after the agent's name, as many as `dtype` takes."""
    cells = sum(int(np.prod(dtype[field].shape)) for field in dtype.names or ())
    columns = range(1, 1 + cells)
    return np.loadtxt(
        rows, dtype, comments=None, delimiter=",", quotechar='"', usecols=columns, ndmin=1
    )


def read_episodes(path: Path, rows: Iterator[bytes]) -> Iterator[tuple[np.ndarray, Episodes]]:
    """An agent's deal numbers and results, some at a time, without their actions or time."""
    while some := list(islice(rows, _READ_AT_ONCE)):
        with reading(path):
            table = as_records(some, _RESULTS)
        _, won, cards_left, score, moves, illegal, undecided = table["figures"].T
        none = np.zeros((len(table), 0), np.uint8)
        played = Episodes(won > 0, cards_left, score, moves, illegal > 0, undecided > 0, none, 0.0)
        yield table["deal"], played


def read_actions(path: Path, name: str) -> Iterator[list[int]]:
    """The actions of each of an agent's games."""
    return (actions_in(path, row) for row in read_rows(path, name))


def actions_in(path: Path, row: bytes) -> list[int]:
    with reading(path):
        (cells,) = csv.reader([row.decode()])
        return list(map(int, cells[-1].split()))
