"""Reading deals from the files that people already have. The content tells the form."""

import csv
import io
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from kabal.core.errors import InputError
from kabal.deals.files.json_deals import OPENING, read_json_deals
from kabal.deals.files.lines import meant_as_cards, plain, words_of
from kabal.deals.files.text import Found, read_text
from kabal.deals.numbered import Numbers, whole_deals
from kabal.games.cards import Cards
from kabal.games.layouts import Layout

MAX_BYTES = 2**30
"""Nearly seven million deals, at one per line."""
_LONGEST_LINE = 2**16
_HEAD = 200  # lines in which to look for a header
_BLOCK = 4096
# Lists of cards look like no language, so among all code pages an odd one may beat UTF-8.
_ENCODINGS = [
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 932, 936, 949, 950)),  # Windows's
]
_NOT_TEXT = {
    b"PK\x03\x04": "is a zip file or a workbook; save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "is an Office file; save the sheet as CSV",
    b"\x1f\x8b": "is compressed; unpack it first",
    b"\x89PNG": "is not text but a picture",
    b"%PDF": "is a PDF, not text",
}


def read_deals(layout: Layout, path: Path) -> Cards | Numbers:
    """Rows of cards, or, if the file lists nothing but deal numbers, those."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; give a file of deals")
    faces, numbers = bytearray(), array("q")
    try:
        for deal in _deals(layout, path):
            if isinstance(deal, int):
                numbers.append(deal)
            else:
                faces += deal
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except csv.Error as error:
        raise InputError(f"{path}: a quotation mark is never closed ({error})") from error
    except InputError as error:
        raise InputError(f"{path}{', ' if str(error).startswith('line') else ' '}{error}") from None
    if not faces and not numbers:
        raise InputError(
            f"{path} holds no deal; give one deal per line, a board, Solvitaire's JSON, "
            "or a table with a `cards` or `deal` column"
        )
    if not faces:
        return np.array(numbers, np.int64)
    deals = np.frombuffer(faces, np.uint8).reshape(-1, layout.cards)
    for first in range(0, len(deals), _BLOCK):
        deals[first : first + _BLOCK] = whole_deals(layout, deals[first : first + _BLOCK])
    return deals


def _deals(layout: Layout, path: Path) -> Iterator[Found]:
    lines = map(plain, io.StringIO(_text(path), newline=None))
    head = list(islice(lines, _HEAD))
    for number, text in enumerate(head):
        if OPENING.match(text):
            titles = "\n" * number
            return read_json_deals(layout, "".join([titles, *head[number:], *lines]))
        if meant_as_cards(words_of(text[:_LONGEST_LINE])):
            break
    return read_text(layout, list(_short(head)), _short(chain(head, lines)))


def _text(path: Path) -> str:
    from charset_normalizer import from_bytes

    _check_size(path.stat().st_size)
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    _check_size(len(content))  # a pipe has no size until it is read
    if not content:
        raise InputError("is empty")
    for mark, what in _NOT_TEXT.items():
        if content.startswith(mark):
            raise InputError(what)
    if (text := from_bytes(content, cp_isolation=_ENCODINGS).best()) is None:
        raise InputError("is not text")
    return str(text)


def _short(lines: Iterable[str]) -> Iterator[str]:
    for number, text in enumerate(lines, 1):
        if len(text) >= _LONGEST_LINE:
            raise InputError(
                f"line {number}: over {_LONGEST_LINE:,} characters; give one deal per line"
            )
        yield text


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"is over the limit of {MAX_BYTES / 2**30:g} GB; split it")
