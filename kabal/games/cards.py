"""A card is one byte, and 0 is no card:

    bit   7       6      5 4     3 2 1 0
          hidden  deck   suit    rank (ace 1 ... king 13)

HIDDEN marks a card that the player has not seen yet. The deck bit tells twins apart.
"""

import numpy as np
from numpy.typing import NDArray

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


def rank_of(card: int) -> int:
    return int(card) & RANK


def suit_of(card: int) -> int:
    """An index into SUITS."""
    return (int(card) & FACE) >> 4


def card_name(card: int) -> str:
    return _NAMES[int(card) & FACE]


def card_names(cards: Cards) -> str:
    return " ".join(map(card_name, cards.tolist()))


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
