"""A line of a deal file: its words, whether they are cards, and what is wrong with them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from kabal.core.errors import InputError
from kabal.games.cards import card_name, new_pack, parse_card
from kabal.games.dealing import MOST_NAMED, pack_faults
from kabal.games.layouts import Layout

_RANK, _SUIT = "(?:10|[2-9ATJQK])", "[CSHD♣♠♥♦♧♤♡♢]"
_WORD = re.compile(r"""[^\s,;|="'“”‘’()\[\]]+""")
_CARD = re.compile(f"({_RANK}{_SUIT})", re.IGNORECASE)
_RUN_TOGETHER = re.compile(f"(?:{_RANK}{_SUIT}){{4}}|^(?:{_RANK}{_SUIT})+$", re.IGNORECASE)
_NEARLY_A_CARD = re.compile(rf"{_RANK}[^\d.]|(?:\d\d|.){_SUIT}|{_SUIT}{_RANK}", re.IGNORECASE)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufe0e\ufe0f\ufeff]")
_PASTED = re.compile(r"\x1b\[[0-9;]*m|[\x00\x1a]|^```\w*$")  # colours, padding, code fences
_TOO_MANY_FOR_A_TITLE = 8
_USUAL_NAMES = frozenset(map(card_name, new_pack(1).tolist()))


class Line(NamedTuple):
    number: int
    faces: bytes


class _Faces(dict[str, int]):
    def __missing__(self, word: str) -> int:
        face = self[word] = parse_card(word)
        return face


_FACES = _Faces()


def plain(text: str) -> str:
    """Without what word processors, spreadsheets and copying add."""
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    return text if text.rstrip().isprintable() and "`" not in text else _PASTED.sub("", text)


def words_of(text: str) -> list[str]:
    if _USUAL_NAMES.issuperset(words := text.split()):  # most lines, and far sooner
        return words
    words = _WORD.findall(text)
    if max(map(len, words), default=0) <= len("10S"):
        return words
    return [card for word in words for card in _taken_apart(word)]


def _taken_apart(word: str) -> list[str]:
    """`JD2D9H` is three cards. Anything else among them is kept, to be refused."""
    return [part for part in _CARD.split(word) if part] if _RUN_TOGETHER.search(word) else [word]


def is_card(word: str) -> bool:
    return _CARD.fullmatch(word) is not None


def nearly_a_card(word: str) -> bool:
    return _NEARLY_A_CARD.fullmatch(word) is not None


def meant_as_cards(words: Sequence[str]) -> bool:
    """Slips count, so that a mistyped line is refused rather than skipped as a title."""
    cards = sum(map(nearly_a_card, words))
    return 2 * cards > len(words) or cards >= _TOO_MANY_FOR_A_TITLE


def read_line(number: int, words: Sequence[str]) -> Line:
    try:
        return Line(number, bytes(map(_FACES.__getitem__, words)))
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

    if faults := pack_faults(layout, faces, place):
        raise InputError(f"{where(lines)}: {faults}")
    return faces
