"""Many PySolFC deals at once: the cards of `numbered_deal`, each swap made in all together."""

from random import Random

import numpy as np
from numpy.typing import NDArray
from pysol_cards.cards import ms_rearrange

from kabal.games.cards import FACE, SECOND_DECK, Cards, new_pack
from kabal.games.dealing import FIRST_TWISTER_DEAL, numbered_deal
from kabal.games.layouts import Layout

Numbers = NDArray[np.int64]

_FEW = 24  # deals that are made sooner one by one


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
    picks[early] = _congruential(numbers[early], len(choices)) % choices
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
