"""A line of a deal file: its words, whether they are cards, and what is wrong with them."""

import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from kabal.core.errors import InputError
from kabal.games.dealing import MOST_NAMED, pack_faults, with_suits
from kabal.games.layouts import Layout
from kabal.games.notation import CARD, nearly_a_card, parse_card

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufe0e\ufe0f\ufeff]")
_PASTED = re.compile(r"\x1b\[[0-9;]*m|[\x00\x1a]|^```\w*$")  # colours, padding, code fences
_TOO_MANY_FOR_A_TITLE = 8
_TOO_LONG_FOR_A_TITLE, _TOO_MANY_IN_ANY_FORM = 50, 16


class Line(NamedTuple):
    number: int
    faces: bytes
    groups: tuple[int, ...] = ()
    """How many cards are in each, if they are run together in groups."""

    def by_group(self) -> list["Line"]:
        ends = pairwise(accumulate(self.groups or [len(self.faces)], initial=0))
        return [Line(self.number, self.faces[first:end]) for first, end in ends]


def lines_of(text: str) -> Iterator[str]:
    return map(_plain, io.StringIO(text, newline=None))


def _plain(text: str) -> str:
    """Without what word processors, spreadsheets and copying add."""
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    return text if text.rstrip().isprintable() and "`" not in text else _PASTED.sub("", text)


def meant_as_cards(words: Sequence[str]) -> bool:
    """Slips count, so that a mistyped line is refused rather than skipped as a title."""
    cards = sum(map(nearly_a_card, words))
    return 2 * cards > len(words) or cards >= _TOO_MANY_FOR_A_TITLE


def is_title(words: Sequence[str]) -> bool:
    """Whether a line may be passed over. None that holds a deal may, however that is written."""
    cards = set(CARD.findall(" ".join(words).upper()))
    too_much = len(words) >= _TOO_LONG_FOR_A_TITLE or len(cards) >= _TOO_MANY_IN_ANY_FORM
    return not (too_much or meant_as_cards(words))


def read_line(number: int, words: Sequence[str]) -> Line:
    try:
        return Line(number, bytes(map(parse_card, words)))
    except InputError as error:
        raise InputError(f"line {number}: {error}") from None


def where(lines: Sequence[Line]) -> str:
    first, last = min(line.number for line in lines), max(line.number for line in lines)
    return f"line {first}" if first == last else f"lines {first}-{last}"


def whole_pack(layout: Layout, lines: Sequence[Line]) -> bytes:
    """The lines' cards, which must be the pack with nothing doubled or missing."""
    faces = b"".join([line.faces for line in lines])

    def place(face: int) -> str:
        numbers = sorted({line.number for line in lines if face in line.faces})[:MOST_NAMED]
        return f" on line{'s' * (len(numbers) > 1)} {' and '.join(map(str, numbers))}"

    try:
        faces = bytes(with_suits(layout, faces))
    except InputError as error:
        raise InputError(f"{where(lines)}: {error}") from None
    if faults := pack_faults(layout, faces, place):
        raise InputError(f"{where(lines)}: {faults}")
    return faces
