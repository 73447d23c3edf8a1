"""Dealing the unseen cards anew, which changes nothing that the player knows."""

import numpy as np

from kabal.core.jit import compiled
from kabal.core.keys import shuffle
from kabal.games.cards import HIDDEN, KING, Cards
from kabal.games.engine.position import Position
from kabal.games.rules import Packed


@compiled
def resample(rules: Packed, position: Position, key: np.uint64) -> None:
    """Shuffle the unseen cards among their places."""
    cards = np.empty(rules.slots + rules.stock_size, np.uint8)
    count = 0
    for pile in (position.tableau[: rules.slots], position.stock[: position.stock_size]):
        for card in pile:
            if card & HIDDEN:
                cards[count] = card
                count += 1
    shuffle(cards, count, key)
    _put_back(rules, position, cards)


@compiled
def determinize(rules: Packed, position: Position, key: np.uint64) -> None:
    """Fill a decoded position's blanks with the unseen ranks, shuffled and still face down."""
    cards = np.empty(rules.slots + rules.stock_size, np.uint8)
    count = 0
    for rank in range(1, KING + 1):
        for _ in range(position.unseen[rank]):
            cards[count] = rank | HIDDEN
            count += 1
    shuffle(cards, count, key)
    _put_back(rules, position, cards)


@compiled
def _put_back(rules: Packed, position: Position, cards: Cards) -> None:
    count = 0
    for pile in (position.tableau[: rules.slots], position.stock[: position.stock_size]):
        for index in range(len(pile)):
            if pile[index] & HIDDEN:
                pile[index] = cards[count]
                count += 1
