"""A games.csv that a spreadsheet has saved, read back as the rows that Kabal wrote."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from kabal.core.errors import InputError
from kabal.core.files import reading
from kabal.evaluate.saved.rows import HEADER, first_cell, no_formula
from kabal.evaluate.spec import EvaluationSpec

_COLUMNS = HEADER.decode().strip().split(",")


def restored_rows(path: Path, spec: EvaluationSpec, name: str) -> Iterator[bytes]:
    """The agent's rows in the order of its games, however they have been sorted."""
    stat, cell = path.stat(), first_cell(name)
    by_agent = _games_in(path.resolve(), (stat.st_mtime_ns, stat.st_size))
    games = by_agent.get(no_formula(name).strip()) or by_agent.get(name.strip(), {})
    for deal in spec.deals.numbers(range(len(spec.deals))).tolist():
        for repeat in range(spec.repeats):
            if (deal, repeat) not in games:
                raise InputError(f"{path} has no row for deal {deal} of {name}")
            yield cell + games[deal, repeat]


@lru_cache(1)
def _games_in(path: Path, _version: object) -> dict[str, dict[tuple[int, int], bytes]]:
    by_agent: dict[str, dict[tuple[int, int], bytes]] = defaultdict(dict)
    for line, (agent, *cells, actions) in _cells_in(path):
        try:
            figures, moves = list(map(int, cells)), list(map(int, actions.split()))
        except ValueError as error:
            value = str(error).partition(": ")[2]
            raise InputError(
                f"{path}, line {line}: {value} is no whole number; save the numbers unformatted"
            ) from error
        if len(moves) != figures[_COLUMNS.index("moves") - 1]:
            raise InputError(f"{path}, line {line}: its actions are not as many as its moves")
        if (game := (figures[0], figures[1])) in by_agent[agent]:
            raise InputError(f"{path}, line {line}: deal {game[0]} of {agent} is there twice")
        row = f"{','.join(map(str, figures))},{' '.join(map(str, moves))}\n"
        by_agent[agent][game] = row.encode()
    return dict(by_agent)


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
            if any(cells := [row[place].strip() for place in places]):
                yield start + rows.line_num, cells


def _header_in(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """Where the rows begin, what parts their cells, and the columns' names."""
    for start, line in enumerate(lines[:20], 1):
        for delimiter in ",;\t":
            (cells,) = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
            if set(header := [cell.strip().lower() for cell in cells]) >= set(_COLUMNS):
                return start, delimiter, header
    raise InputError(f"{path} lacks its header, with the columns {', '.join(_COLUMNS)}")
