"""A games.csv that a spreadsheet has saved, read back as the rows that Kabal wrote."""

import csv
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse
from pathlib import Path

from kabal.core.errors import InputError
from kabal.core.files import reading
from kabal.evaluate.saved.rows import HEADER, first_cell, no_formula
from kabal.evaluate.spec import EvaluationSpec

_COLUMNS = HEADER.decode().strip().split(",")
_WHOLE = re.compile("0|-?[1-9][0-9]*")
_Games = dict[tuple[int, int], bytes]  # by deal and repeat, the row after its first cell


def restored_rows(path: Path, spec: EvaluationSpec, name: str) -> Iterator[bytes]:
    """The agent's rows in the order of its games, however they have been sorted."""
    stat, cell = path.stat(), first_cell(name)
    by_agent, faults = _games_in(path.resolve(), (stat.st_mtime_ns, stat.st_size))
    agent = (no_formula(name) if no_formula(name).strip() in by_agent else name).strip()
    if agent in faults:
        raise InputError(f"{path}, {faults[agent]}")
    games = by_agent.get(agent, {})
    for deal in spec.deals.numbers(range(len(spec.deals))).tolist():
        for repeat in range(spec.repeats):
            if (deal, repeat) not in games:
                raise InputError(f"{path} has no row for deal {deal} of {name}")
            yield cell + games[deal, repeat]


@lru_cache(1)
def _games_in(path: Path, _version: object) -> tuple[dict[str, _Games], dict[str, str]]:
    """By agent, its games and its first fault. So a row of the user's own, a total, is none."""
    by_agent, faults = dict[str, _Games](), dict[str, str]()
    for line, (agent, *cells) in _cells_in(path):
        try:
            _add_game(by_agent.setdefault(agent, {}), cells)
        except ValueError as error:
            faults.setdefault(agent, f"line {line}: {error}")
    return by_agent, faults


def _add_game(games: _Games, cells: list[str]) -> None:
    figures, actions = cells[:-1], cells[-1].split()
    for cell in filterfalse(_WHOLE.fullmatch, figures):
        raise ValueError(f"{cell!r} is no whole number; save the numbers unformatted")
    deal, repeat, _, _, _, moves, _, _ = map(int, figures)
    if len(actions) != moves or not all(map(str.isdecimal, actions)):
        raise ValueError("its actions are not as many as its moves")
    if (deal, repeat) in games:
        raise ValueError(f"deal {deal} is there twice")
    games[deal, repeat] = f"{','.join(figures)},{' '.join(actions)}\n".encode()


def _cells_in(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row's line, and its cells in the order of `_COLUMNS`."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not in UTF-8; save it again as CSV UTF-8") from error
    with reading(path):
        start, delimiter, header = _header_in(path, lines)
        places = [header.index(column) for column in _COLUMNS]
        rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
        for row in rows:
            row += [""] * len(header)
            yield start + rows.line_num, [row[place].strip() for place in places]


def _header_in(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """Where the rows begin, what parts their cells, and the columns' names."""
    for start, line in enumerate(lines[:20], 1):
        for delimiter in ",;\t":
            (cells,) = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
            if set(header := [cell.strip().lower() for cell in cells]) >= set(_COLUMNS):
                return start, delimiter, header
    raise InputError(f"{path} lacks its header, with the columns {', '.join(_COLUMNS)}")
