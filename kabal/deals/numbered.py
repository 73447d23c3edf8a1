"""Many PySolFC deals at once: the cards of `numbered_deal`, each swap made in all together."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pysol_cards.cards import ms_rearrange

from kabal.games.cards import FACE, SECOND_DECK, Cards, new_pack
from kabal.games.dealing import FIRST_TWISTER_DEAL, LAST_DEAL, numbered_deal
from kabal.games.layouts import Layout

Numbers = NDArray[Any]
"""Deal numbers: int64, or Python's own ints where some are too large for that."""

_BLOCK = 4096
_FEW = 24  # deals that are made sooner one by one


def as_numbers(numbers: Sequence[int]) -> Numbers:
    return np.array(numbers, np.int64 if max(numbers, default=0) < 2**63 else object)


def named_deal(layout: Layout, name: str) -> int | bytes:
    """The number of `617` or `ms617`; or its faces, for an ms deal that has no plain number."""
    number = int(name.lower().removeprefix("ms"))
    if 0 < number < FIRST_TWISTER_DEAL or (name.isdecimal() and 0 < number <= LAST_DEAL):
        return number
    return (numbered_deal(layout, name) & FACE).tobytes()


def gathered(layout: Layout, deals: Iterable[int | bytes]) -> Cards | Numbers:
    """Their numbers if they all have one, and otherwise rows of cards."""
    faces, numbers = bytearray(), []
    for deal in deals:
        if isinstance(deal, int):
            numbers.append(deal)
        if numbers and (faces or not isinstance(deal, int)):
            faces += (numbered_deals(layout, as_numbers(numbers)) & FACE).tobytes()
            numbers.clear()
        if not isinstance(deal, int):
            faces += deal
    if not faces:
        return as_numbers(numbers)
    cards = np.frombuffer(faces, np.uint8).reshape(-1, layout.cards)
    for first in range(0, len(cards), _BLOCK):
        cards[first : first + _BLOCK] = whole_deals(layout, cards[first : first + _BLOCK])
    return cards


def numbered_deals(layout: Layout, numbers: Numbers) -> Cards:
    """A row of cards for each deal number."""
    if len(numbers) < _FEW:
        deals = [numbered_deal(layout, number) for number in numbers.tolist()]
        return np.array(deals, np.uint8).reshape(-1, layout.cards)
    pack = (new_pack(layout.decks) & FACE).tolist()
    choices = np.arange(layout.cards, 1, -1)  # how many places each swap picks from
    early = numbers < FIRST_TWISTER_DEAL
    faces = np.where(early[:, None], ms_rearrange(pack), pack).astype(np.uint8)
    picks = np.empty((len(numbers), len(choices)), np.int64)
    picks[early] = _congruential(numbers[early].astype(np.int64), len(choices)) % choices
    picks[~early] = _twister(numbers[~early], len(choices)) * choices
    rows = np.arange(len(numbers))
    for last, others in zip(choices - 1, picks.T, strict=True):
        faces[:, last], faces[rows, others] = faces[rows, others], faces[:, last].copy()
    return whole_deals(layout, faces[:, ::-1])


def _congruential(seeds: Numbers, count: int) -> Numbers:
    """The first outputs of Microsoft C's `rand` for each seed."""
    outputs = np.empty((count, len(seeds)), np.int64)
    for output in outputs:
        seeds = (seeds * 214013 + 2531011) & 0x7FFFFFFF
        output[:] = seeds >> 16
    return outputs.T


def _twister(seeds: Numbers, count: int) -> NDArray[np.float64]:
    """The first values of `Random(seed).random()`, each made of two words as Python makes it."""
    bits = b"".join(
        [
            Random(seed).getrandbits(64 * count).to_bytes(8 * count, "little")
            for seed in seeds.tolist()
        ]
    )
    words = np.frombuffer(bits, "<u4").reshape(len(seeds), count, 2)
    return ((words[..., 0] >> 5) * 2.0**26 + (words[..., 1] >> 6)) / 2.0**53


def whole_deals(layout: Layout, faces: Cards) -> Cards:
    """Rows of faces, each a whole pack, with the anchor moved to its place and twins marked."""
    deals = np.array(faces, order="C")
    if layout.anchor:
        card, index = layout.anchor
        others = deals[deals != card].reshape(len(deals), layout.cards - 1)
        deals = np.insert(others, index, card, axis=1)
    if layout.decks > 1:
        second_of_each_face = np.argsort(deals, axis=1, kind="stable")[:, 1::2]
        deals[np.arange(len(deals))[:, None], second_of_each_face] |= SECOND_DECK
    return deals
