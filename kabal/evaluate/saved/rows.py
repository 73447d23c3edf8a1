"""The CSV of an evaluation: a row for each agent and game."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from kabal.core.errors import InputError
from kabal.deals.numbered import as_numbers
from kabal.evaluate.playing import Episodes
from kabal.evaluate.spec import Batch

HEADER = b"agent,deal,repeat,won,cards_left,score,moves,illegal,undecided,actions\n"
_NUMBERS = 8  # the columns between the agent and its actions
_READ_AT_ONCE = 4096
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
    """An agent's rows, without their first cell."""
    cell = first_cell(name)
    try:
        with path.open("rb") as file:
            file.readline()
            yield from (row[len(cell) :] for row in file if row.startswith(cell))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def read_episodes(path: Path, name: str) -> Iterator[tuple[np.ndarray, Episodes]]:
    """An agent's deal numbers and results, some at a time, without their actions or time."""
    rows = read_rows(path, name)
    while some := list(islice(rows, _READ_AT_ONCE)):
        try:
            table = np.loadtxt(some, np.int64, delimiter=",", usecols=range(1, _NUMBERS), ndmin=2)
            deal = as_numbers([int(row.partition(b",")[0]) for row in some])
        except ValueError as error:
            raise InputError(f"{path} is damaged in the rows of {name}") from error
        _, won, cards_left, score, moves, illegal, undecided = table.T
        none = np.zeros((len(table), 0), np.uint8)
        yield (
            deal,
            Episodes(won > 0, cards_left, score, moves, illegal > 0, undecided > 0, none, 0.0),
        )


def read_actions(path: Path, name: str) -> Iterator[list[int]]:
    """The actions of each of an agent's games."""
    return (actions_in(path, row) for row in read_rows(path, name))


def actions_in(path: Path, row: bytes) -> list[int]:
    try:
        return list(map(int, row.rpartition(b",")[2].split()))
    except ValueError as error:
        raise InputError(f"{path} is damaged in a row's actions") from error
