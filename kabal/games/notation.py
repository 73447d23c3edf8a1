"""How people write cards: `TD`, `10d`, `0♦`, `JD2D9H`, `JD-2D`, or ranks alone."""

import re

from kabal.core.errors import InputError
from kabal.games.cards import RANKS, SECOND_DECK, SUIT_SYMBOLS, SUITS

NO_SUIT = SECOND_DECK
"""Among faces as they are read, the bit of a card whose suit was not written."""
HOW_TO_WRITE = "a card is a rank (A 2-9 T 10 J Q K) and a suit (C S H D or ♣ ♠ ♥ ♦)"

_ANY_SUIT = "\ue000"  # what `marked_as_ranks` puts after a rank, so that it reads as a card
_RANKS = {name: rank for rank, letter in enumerate(RANKS, 1) for name in (letter, str(rank))}
_RANKS["0"] = 10
_SUITS = {name: 16 * s for names in (SUITS, SUIT_SYMBOLS, "♧♤♡♢") for s, name in enumerate(names)}
_SUITS[_ANY_SUIT] = NO_SUIT
_FACES = {r + s: rank | suit for r, rank in _RANKS.items() for s, suit in _SUITS.items()}

_RANK, _SUIT = "(?:1[0-3]?|[02-9ATJQK])", f"[{''.join(_SUITS)}]"
CARD = re.compile(f"({_RANK}{_SUIT})", re.IGNORECASE)
LONE_RANK = re.compile("10|[02-9ATJQK]", re.IGNORECASE)
_WORD = re.compile(rf"(?:[^\W_]|{_SUIT})+")
_RUN_TOGETHER = re.compile(f"(?:{_RANK}{_SUIT}){{4}}|^(?:{_RANK}{_SUIT})+$", re.IGNORECASE)
_NEARLY_A_CARD = re.compile(rf"{_RANK}\D|(?:\d\d|.){_SUIT}|{_SUIT}{_RANK}", re.IGNORECASE)
_RANKS_ALONE = re.compile(f"(?:{LONE_RANK.pattern})+", re.IGNORECASE)
_EMOJI = str.maketrans("", "", "\ufe0e\ufe0f")  # what follows a suit to colour it
_USUAL_NAMES = frozenset(_FACES)


def parse_card(word: str) -> int:
    face = _FACES.get(word) or _FACES.get(word.upper().translate(_EMOJI))
    if face is None:
        raise InputError(f"unknown card {word[:20]!r}; {HOW_TO_WRITE}")
    return face


def parse_faces(text: str) -> list[int]:
    return list(map(parse_card, words_of(marked_as_ranks(text) if has_no_suits(text) else text)))


def words_of(text: str) -> list[str]:
    """Whatever is no letter, digit or suit sets words apart, and `JD2D9H` is three."""
    if _USUAL_NAMES.issuperset(words := text.split()):  # most lines, and far sooner
        return words
    return [card for word in _WORD.findall(text) for card in _taken_apart(word)]


def _taken_apart(word: str) -> list[str]:
    """Anything else among cards that are run together is kept, to be refused."""
    together = len(word) > len("10S") and _RUN_TOGETHER.search(word)
    return [part for part in CARD.split(word) if part] if together else [word]


def is_card(word: str) -> bool:
    return CARD.fullmatch(word) is not None


def nearly_a_card(word: str) -> bool:
    return _NEARLY_A_CARD.fullmatch(word) is not None


def has_no_suits(text: str) -> bool:
    """Whether the deals in a text are ranks alone. Its court cards tell them from numbers."""
    words = words_of(text.upper())
    courts = sum(word.count(c) for word in words if _RANKS_ALONE.fullmatch(word) for c in "JQK")
    return courts >= 10 and sum(map(is_card, words)) < 26


def marked_as_ranks(text: str) -> str:
    """With each rank that stands alone made into a card of no suit."""

    def marked(word: re.Match[str]) -> str:
        alone = _RANKS_ALONE.fullmatch(word[0])
        return LONE_RANK.sub(rf"\g<0>{_ANY_SUIT}", word[0]) if alone else word[0]

    return _WORD.sub(marked, text)


def as_written(words: list[str]) -> str:
    return "".join(words).replace(_ANY_SUIT, "")
