"""From a position as a person typed it to the games that it may be."""

from collections import Counter
from dataclasses import replace
from itertools import chain, islice
from math import comb
from typing import NamedTuple

import numpy as np

from kabal.core.errors import InputError
from kabal.deals.files.boards import TypedPosition
from kabal.deals.files.positions import UNKNOWN
from kabal.games.cards import EMPTY, FACE, HIDDEN, KING, RANK, card_name, mark_twins, new_pack
from kabal.games.catalogue import title
from kabal.games.dealing import with_suits
from kabal.games.engine.batch import observe_all
from kabal.games.engine.checks import checked_observations
from kabal.games.engine.position import POSITION
from kabal.games.game import Game
from kabal.games.layouts import Family
from kabal.games.rules import Rules


class Possible(NamedTuple):
    games: list[Game]
    """One, or a sample if the file leaves open what the player knows."""
    all_known: bool


def possible_games(rules: Rules, typed: TypedPosition, seed: int, guesses: int = 8) -> Possible:
    typed = _checked(rules, typed)
    cards = [card for card in chain(*typed.piles) if card]
    known = with_suits(
        replace(rules.layout, anchor=None), [card for card in cards if card != UNKNOWN]
    )
    pack = Counter((new_pack(rules.layout.decks) & FACE).tolist())
    if doubled := list(Counter(known) - pack):
        raise InputError(f"has too many of {' '.join(map(card_name, doubled))}")
    missing = list((pack - Counter(known)).elements())
    if (gone := len(missing) - cards.count(UNKNOWN)) < 0:
        raise InputError(f"has {len(cards)} cards, and {title(rules)} has {rules.layout.cards}")
    listed_gone = known[len(known) - len(typed.gone) :]
    groups, rng = _ways_to_go(rules, missing, listed_gone), np.random.default_rng(seed)
    totals = _totals(groups)
    if not totals.pop()[gone]:
        raise InputError(
            "is impossible: the cards that are not in it cannot all have gone in pairs"
        )
    seen_but_unknown = UNKNOWN in chain(*typed.wastes)
    games = []
    for _ in range(guesses):
        going, certain = _sample_gone(groups, totals, gone, rng)
        rng.shuffle(missing)
        unknown = []
        for card in missing:
            going[card & RANK] -= 1
            unknown += [card] * (going[card & RANK] < 0)
        rng.shuffle(unknown)
        games.append(_game(rules, typed, known, unknown))
        if certain and not seen_but_unknown:
            break
    return Possible(games, UNKNOWN not in cards or (len(games) == 1 and cards.count(UNKNOWN) == 1))


def _checked(rules: Rules, typed: TypedPosition) -> TypedPosition:
    layout, wastes = rules.layout, typed.wastes or [[]] * rules.layout.wastes
    if len(wastes) != layout.wastes and any(wastes):
        raise InputError(f"gives {len(wastes)} wastes, and {title(rules)} has {layout.wastes}")
    for card, slot in zip(typed.tableau, layout.slots, strict=True):
        if card == EMPTY and any(typed.tableau[cover] for cover in slot.covered_by):
            raise InputError("is impossible: a card is missing from under one that covers it")
    if layout.family == Family.GOLF:
        if not wastes[0]:
            raise InputError("does not give the waste's top card")
        wastes = [[card for card in wastes[0][:-1] if card != UNKNOWN] + wastes[0][-1:]]
    if any(waste[-1:] == [UNKNOWN] for waste in wastes):
        raise InputError("has ?? on top of the waste, where the card lies face up")
    if len(typed.stock) > layout.stock_size or any(len(w) > layout.waste_size for w in wastes):
        raise InputError(
            f"has more cards in its piles than the {layout.stock_size} that the stock starts with"
        )
    most = rules.passes if isinstance(rules.passes, int) else 999 if rules.passes else 1
    if typed.in_pass is not None and not 1 <= typed.in_pass <= most:
        raise InputError(f"is in pass {typed.in_pass}, and {title(rules)} has {most}")
    gone = [card for card in typed.gone if card != UNKNOWN]
    return replace(typed, wastes=wastes[: layout.wastes], gone=gone)


Ways = list[tuple[list[int], int]]
"""The ranks that may have gone together, each with the number of ways to pick those cards."""


def _ways_to_go(rules: Rules, missing: list[int], listed_gone: list[int]) -> list[Ways]:
    """In the Pyramid family two partners have lost as many cards as each other."""
    left, listed = (Counter(card & RANK for card in cards) for cards in (missing, listed_gone))
    alone = range(1, KING + 1) if rules.layout.family == Family.GOLF else [KING]
    groups = [[([r] * n, comb(left[r], n)) for n in range(left[r] + 1)] for r in alone]
    for low in range(1, 7) if rules.layout.family == Family.PYRAMID else ():
        high, ways = KING - low, []
        for lows in range(left[low] + 1):
            if 0 <= (highs := lows + listed[low] - listed[high]) <= left[high]:
                ways.append(
                    ([low] * lows + [high] * highs, comb(left[low], lows) * comb(left[high], highs))
                )
        groups.append(ways)
    return groups


def _totals(groups: list[Ways]) -> list[Counter[int]]:
    """For the last 0, 1, 2 ... groups: the ways to each number of cards."""
    totals = [Counter({0: 1})]
    for ways in reversed(groups):
        totals.append(Counter())
        for ranks, picks in ways:
            totals[-1].update({cards + len(ranks): n * picks for cards, n in totals[-2].items()})
    return totals


def _sample_gone(
    groups: list[Ways], totals: list[Counter[int]], count: int, rng: np.random.Generator
) -> tuple[Counter[int], bool]:
    """The ranks of `count` cards that have gone, and whether no others could have."""
    gone, certain = Counter[int](), True
    for ways, rest in zip(groups, reversed(totals), strict=True):
        weights = np.array([picks * rest[count - len(ranks)] for ranks, picks in ways], float)
        ranks, _ = ways[rng.choice(len(ways), p=weights / weights.sum())]
        certain &= np.count_nonzero(weights) == 1
        gone.update(ranks)
        count -= len(ranks)
    return gone, bool(certain)


def _game(rules: Rules, typed: TypedPosition, known: list[int], unknown: list[int]) -> Game:
    """Cards that the rules hide are hidden from the agents, even if the person has typed them."""
    layout, sources = rules.layout, {False: iter(known), True: iter(unknown)}
    faces = [next(sources[card == UNKNOWN]) for card in chain(*typed.piles[:-1]) if card]
    cards, position = iter(mark_twins(faces).tolist()), np.zeros(1, POSITION)
    record, passes_done = position[0], (typed.in_pass or 1) - 1

    def placed(written: int, hidden: bool) -> int:
        card = next(cards)
        hidden = written == UNKNOWN or (hidden and not rules.reveal)
        record["unseen"][card & RANK] += hidden
        return card | HIDDEN * hidden

    for slot, written in enumerate(typed.tableau):
        if written != EMPTY:
            covered = any(typed.tableau[cover] for cover in layout.slots[slot].covered_by)
            record["tableau"][slot] = placed(written, bool(rules.face_down) and covered)
            record["present"] |= 1 << slot
    wastes = [list(islice(cards, len(waste))) for waste in typed.wastes]
    stock = [
        placed(written, not passes_done and not (rules.stock_live and depth == 0))
        for depth, written in enumerate(typed.stock)
    ]
    if layout.family == Family.GOLF:  # whatever has gone lies in the waste
        wastes[0][:0] = np.setdiff1d(new_pack(layout.decks), mark_twins(faces)).tolist()
    for pile, waste in enumerate(wastes):
        record["waste"][pile, : len(waste)], record["waste_size"][pile] = waste, len(waste)
    record["stock"][: len(stock)], record["stock_size"] = stock[::-1], len(stock)
    record["passes_done"], record["removed"] = passes_done, EMPTY in typed.tableau
    try:
        checked_observations(rules, observe_all(rules, position)[0])
    except InputError as error:
        raise InputError(str(error).removeprefix("observation 0 ")) from None
    return Game.from_position(rules, position)
