"""A card is one byte, and 0 is no card:

    bit   7       6      5 4     3 2 1 0
          hidden  deck   suit    rank (ace 1 ... king 13)

HIDDEN marks a card that the player has not seen yet. The deck bit tells twins apart.
"""

import re

import numpy as np
from numpy.typing import NDArray

from kabal.core.errors import InputError

Cards = NDArray[np.uint8]

EMPTY = 0
ACE, QUEEN, KING = 1, 12, 13
RANK = 0x0F
FACE = 0x3F
"""Rank and suit: all that is printed on the card."""
SECOND_DECK = 0x40
HIDDEN = 0x80

RANKS = "A23456789TJQK"
SUITS = "CSHD"
SUIT_SYMBOLS = "♣♠♥♦"

_FACES = {
    rank + suit: 16 * s + r
    for s, suit in enumerate(SUITS)
    for r, rank in enumerate(RANKS, start=ACE)
}
_NAMES = {face: name for name, face in _FACES.items()}
# Emoji hearts and spades are the plain symbol followed by a variation selector.
_SPELLINGS = str.maketrans(SUIT_SYMBOLS + "♧♤♡♢", SUITS * 2, "\ufe0e\ufe0f")


def rank_of(card: int) -> int:
    return int(card) & RANK


def suit_of(card: int) -> int:
    """An index into SUITS."""
    return (int(card) & FACE) >> 4


def card_name(card: int) -> str:
    return _NAMES[int(card) & FACE]


def card_names(cards: Cards) -> str:
    return " ".join(map(card_name, cards.tolist()))


def parse_card(word: str) -> int:
    """Read `TD`, `10d` or `10♦`."""
    face = _FACES.get(word) or _FACES.get(word.upper().translate(_SPELLINGS).replace("10", "T"))
    if face is None:
        raise InputError(
            f"unknown card {word[:20]!r}; a card is a rank (A 2-9 T 10 J Q K) "
            "and a suit (C S H D or ♣ ♠ ♥ ♦)"
        )
    return face


def parse_cards(text: str) -> Cards:
    """Read cards set apart by spaces, commas or semicolons."""
    return mark_twins([parse_card(word) for word in re.findall(r"[^\s,;]+", text)])


def mark_twins(faces: list[int]) -> Cards:
    """Give the second card of each face the deck bit."""
    seen: set[int] = set()
    cards = []
    for face in faces:
        cards.append(face | SECOND_DECK if face in seen else face)
        seen.add(face)
    return np.array(cards, np.uint8)


def new_pack(decks: int) -> Cards:
    """Unshuffled decks, in PySolFC's order."""
    return mark_twins(list(_FACES.values()) * decks)
