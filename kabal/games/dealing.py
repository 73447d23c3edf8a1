"""Single deals: by PySolFC's number, shuffled afresh, or typed as cards.

A deal is an array of cards in the order of dealing, with the layout's anchor in its place.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from numbers import Integral

import numpy as np
from pysol_cards.cards import ms_rearrange
from pysol_cards.random import LCRandom31, MTRandom

from kabal.core.errors import InputError
from kabal.core.jit import compiled
from kabal.core.keys import Keys, shuffle
from kabal.games.cards import FACE, Cards, card_name, mark_twins, new_pack, parse_cards
from kabal.games.layouts import Layout

LAST_DEAL = 2**63 - 1
LAST_TEST_DEAL = 100_000
FIRST_VALIDATION_DEAL = 1_000_001
FIRST_TWISTER_DEAL = 32_000  # as in PySolFC; pysol-cards' own `shuffle` changes over one later
MOST_NAMED = 6
"""How many cards or lines one message lists."""

Place = Callable[[int], str]
"""Says where a face was found, such as " on line 3"."""


def numbered_deal(layout: Layout, number: int) -> Cards:
    """PySolFC's deal `number`."""
    if isinstance(number, bool) or not isinstance(number, Integral) or not 0 < number <= LAST_DEAL:
        raise InputError(f"unknown deal number {number!r}; deals run from 1 to {LAST_DEAL}")
    faces = list(_faces(layout.decks))
    if number < FIRST_TWISTER_DEAL:
        faces = LCRandom31(int(number)).shuffle(ms_rearrange(faces))
    else:
        faces = MTRandom(int(number)).shuffle(faces)
    return _anchored(layout, faces[::-1])


def typed_deal(layout: Layout, cards: str | Cards) -> Cards:
    """The deal in a text such as "JD 2D 9H ...", or in an array of cards, checked."""
    faces = ((parse_cards(cards) if isinstance(cards, str) else cards) & FACE).tolist()
    if faults := pack_faults(layout, faces):
        raise InputError(faults)
    return _anchored(layout, faces)


def fresh_deals(layout: Layout, keys: Keys) -> Cards:
    """A uniform shuffle for each key."""
    deals = np.empty((len(keys), layout.cards), np.uint8)
    _shuffle_each(deals, _pack(layout), layout.anchor[1] if layout.anchor else -1, keys)
    return deals


@cache
def _faces(decks: int) -> tuple[int, ...]:
    return tuple((new_pack(decks) & FACE).tolist())


@cache
def _sorted_faces(decks: int) -> list[int]:
    return sorted(_faces(decks))


@cache
def _pack(layout: Layout) -> Cards:
    """The cards to shuffle, with the anchor last."""
    last = layout.anchor[0] if layout.anchor else None
    return np.array(sorted(new_pack(layout.decks), key=lambda card: card == last), np.uint8)


def _anchored(layout: Layout, faces: list[int]) -> Cards:
    if layout.anchor:
        card, index = layout.anchor
        faces.remove(card)
        faces.insert(index, card)
    return mark_twins(faces) if layout.decks > 1 else np.array(faces, np.uint8)


def pack_faults(layout: Layout, faces: Sequence[int], place: Place = lambda _: "") -> str | None:
    """What keeps these faces from being the whole pack, if anything does."""
    if sorted(faces) == _sorted_faces(layout.decks):
        return None
    given, pack = Counter(faces), Counter(_faces(layout.decks))
    faults = [f"{len(faces)} cards instead of {layout.cards}"] * (len(faces) != layout.cards)
    for face in list(given - pack)[:MOST_NAMED]:
        times = "twice" if given[face] == 2 else f"{given[face]} times"
        faults.append(f"{card_name(face)} {times}{place(face)}")
    if missing := [card_name(face) for face in pack - given]:
        more = " ..." * (len(missing) > MOST_NAMED)
        faults.append(f"{' '.join(missing[:MOST_NAMED])}{more} missing")
    return "not a whole deal: " + ", ".join(faults)


@compiled
def _shuffle_each(deals: Cards, pack: Cards, anchor_index: int, keys: Keys) -> None:
    last = len(pack) - 1
    for row in range(len(deals)):
        deal = deals[row]
        for index in range(len(pack)):
            deal[index] = pack[index]
        if anchor_index < 0:
            shuffle(deal, len(pack), keys[row])
        else:
            shuffle(deal, last, keys[row])
            deal[anchor_index], deal[last] = deal[last], deal[anchor_index]
