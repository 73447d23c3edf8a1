"""Deals in a text file: one per line, set out over several lines, or in a column of a table."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

from kabal.core.errors import InputError
from kabal.deals.files.boards import Board
from kabal.deals.files.lines import (
    is_card,
    meant_as_cards,
    nearly_a_card,
    read_line,
    whole_pack,
    words_of,
)
from kabal.games.dealing import LAST_DEAL
from kabal.games.layouts import Layout

Found = bytes | int
"""A deal's faces in the order of dealing, or its number."""

_PILES = {
    **dict.fromkeys(("talon", "stock"), "stock"),
    **dict.fromkeys(("foundations", "foundation", "waste", "hole"), "waste"),
}
_LABEL = re.compile(r"""[\s,;"']*([^:]{0,40}?)\s*:""")
_COLUMNS = ("cards", "deal")  # the first that a table has is the one read
_DELIMITERS = "\t;,|"
_NOTE = re.compile(r"\s*(# |(totals?|sum|mean|average|count)\W*$)", re.IGNORECASE)
_NUMBER = re.compile(r"([0-9]{1,30}|[0-9]{1,3}(?:[, '][0-9]{3}){1,6})(?:[.,]00?)?")


class Header(NamedTuple):
    line: int
    delimiter: str
    column: int
    name: str


def read_text(layout: Layout, head: list[str], lines: Iterable[str]) -> Iterator[Found]:
    """`lines` is the whole file, and `head` its first lines, which tell its form."""
    titles = list(takewhile(lambda text: not _has_cards(text), head))
    headers = [h for number, text in enumerate(titles, 1) if (h := _header(number, text))]
    # Above a pyramid or a board, "Golf, deal" is a title.
    set_out = len(titles) < len(head) and len(words_of(head[len(titles)])) < layout.cards / 2
    if headers and not (set_out and '"' not in head[len(titles)]):
        in_order = headers if len(titles) == len(head) else headers[::-1]
        return _table(layout, in_order[0], lines)
    if len(titles) == len(head) and any(map(_bare_number, head)):
        return _numbers(lines)
    return _boards(layout, lines)


def _has_cards(text: str) -> bool:
    return meant_as_cards(_split(text)[1])


def _split(text: str) -> tuple[str | None, list[str]]:
    """The pile that a line's label names, if any, and its words without label or comment."""
    if "#" in text:
        text = re.sub(r"#(?![0-9]).*", "", text)
    label = _LABEL.match(text) if ":" in text else None
    if label is None or meant_as_cards(words_of(label[1])):
        return None, words_of(text)
    words = words_of(text[label.end() :])
    return _PILES.get(label[1].lower()), [] if words == ["-"] else words


def _bare_number(text: str) -> bool:
    words = _split(text)[1]
    return len(words) == 1 and words[0].isdecimal()


def _numbers(lines: Iterable[str]) -> Iterator[int]:
    begun = False
    for number, text in enumerate(lines, 1):
        begun = begun or _bare_number(text)
        if begun and (words := _split(text)[1]):
            yield _deal_number(number, words[0] if len(words) == 1 else text.strip(), strict=True)


def _deal_number(line: int, text: str, strict: bool = False) -> int:
    """`strict` refuses 1,000, which outside a table's cell may as well be two deals."""
    found = _NUMBER.fullmatch(text)
    deal = int(re.sub("[, ']", "", found[1])) if found and (text.isdecimal() or not strict) else 0
    if not 0 < deal <= LAST_DEAL:
        raise InputError(
            f"line {line}: unknown deal {text[:30]!r}; give its number in plain digits, "
            f"from 1 to {LAST_DEAL}"
        )
    return deal


def _boards(layout: Layout, lines: Iterable[str]) -> Iterator[bytes]:
    board, size, pile, titles_allowed = Board(), 0, "tableau", True
    for number, text in enumerate(lines, 1):
        label, words = _split(text)
        if label is None and not size:
            if not words:
                continue
            if len(words) >= layout.cards and (deal := _alone(layout, number, words)):
                titles_allowed = False
                yield deal
                continue
            if titles_allowed and pile == "tableau" and not meant_as_cards(words):
                continue
        if size and _starts_another(layout, board, label, words):
            yield board.deal(layout)  # refused, unless the layout supplies the one card missing
            board, size, pile = Board(), 0, "tableau"
            if not label and not meant_as_cards(words):
                continue
        if label:
            pile = label
        if not words:
            continue
        getattr(board, pile).append(read_line(number, words))
        size += len(words)
        if sum(len(line.faces) for line in board.tableau) < len(layout.slots):
            pile = "tableau"  # only a pile listed after the tableau runs on over lines
        if size >= layout.cards:
            yield board.deal(layout)
            board, size, pile, titles_allowed = Board(), 0, "tableau", True
    if size:
        yield board.deal(layout)


def _starts_another(layout: Layout, board: Board, label: str | None, words: list[str]) -> bool:
    """Whether the board so far is a deal cut short, rather than one that this line goes on."""
    if label:
        return bool(getattr(board, label))
    lacking = layout.cards - len(board)
    return len(words) > 2 * lacking or (lacking == 1 and len(words) > 1)


def _alone(layout: Layout, number: int, words: list[str]) -> bytes | None:
    """A deal on one line, where it may have a name or a verdict beside it."""
    if len(words) > layout.cards:
        runs = [list(run) for cards, run in groupby(words, is_card) if cards]
        beside = [word for word in words if not is_card(word)]
        if not runs or any(nearly_a_card(w) or (len(w) < 3 and w.isalpha()) for w in beside):
            return None
        if len(longest := max(runs, key=len)) + len(beside) == len(words):
            words = longest
    return whole_pack(layout, [read_line(number, words)])


def _header(number: int, text: str) -> Header | None:
    for delimiter in _DELIMITERS:
        names = [name.strip(" \t\r\n\"'#").lower() for name in text.split(delimiter)]
        if len(names) == 1 or not (wanted := [name for name in _COLUMNS if name in names]):
            continue
        if names.count(wanted[0]) > 1:
            raise InputError(f"line {number}: two columns are called {wanted[0]}; rename one")
        # Counted again by the CSV reader, since a quoted name may hold the delimiter.
        cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
        names = [cell.strip(" \t\"'#").lower() for cell in cells]
        if wanted[0] in names:
            return Header(number, delimiter, names.index(wanted[0]), wanted[0])
    return None


def _table(layout: Layout, header: Header, lines: Iterable[str]) -> Iterator[Found]:
    body = (text if number > header.line else "" for number, text in enumerate(lines, 1))
    reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True)
    by_number = None
    for row in reader:
        number, cells = reader.line_num, row[header.column :]
        cell = cells[0].strip() if cells else ""
        if not "".join(row).strip() or cell.lower() in _COLUMNS:
            continue
        words = words_of(cell)
        if len(words) < layout.cards and (not cells or _NOTE.match(row[0])):
            if _has_cards(" ".join(row)):
                raise InputError(f"line {number}: the cards are not in the column that names them")
            continue
        if not words:
            raise InputError(f"line {number}: this row has no deal; fill it in or remove the row")
        if by_number is None:  # the first row decides, so that a stray figure is never a deal
            by_number = header.name == "deal" and not meant_as_cards(words)
        if by_number:
            if any(len(words_of(other)) == layout.cards for other in row):
                raise InputError(f"line {number}: call the column that holds the cards `cards`")
            yield _deal_number(number, cell)
        elif "\n" in cell:
            yield from _in_cell(layout, number - cell.count("\n"), cell)
        else:
            if len(words) == 1:  # a card to a cell, or commas without quotes
                spilt = [word for other in cells for word in words_of(other)]
                words = spilt[: layout.cards] + list(takewhile(is_card, spilt[layout.cards :]))
            yield whole_pack(layout, [read_line(number, words)])


def _in_cell(layout: Layout, first_line: int, cell: str) -> Iterator[bytes]:
    """A board, line breaks and all, in one cell."""
    lines = enumerate(cell.split("\n"), first_line)
    board = Board()
    for number, text in lines:
        label, words = _split(text)
        if words:
            getattr(board, label or "tableau").append(read_line(number, words))
    if not len(board):
        raise InputError(f"line {first_line}: this row has no deal; fill it in or remove the row")
    yield board.deal(layout)
