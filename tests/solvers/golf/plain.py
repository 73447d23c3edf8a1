"""Small Golf-family games, and the plainest searches of them: no pruning and no packing."""

from collections import Counter
from functools import cache

import numpy as np

from kabal.games.cards import rank_of
from kabal.games.game import Game
from kabal.games.layouts import Family, Layout, columns, peaks
from kabal.games.rules import Rules
from tests.laid_out import cards_in

KINGS = ("dead", "queens", "wrap")
TWO_PEAKS = peaks([[1, 3], [0.5, 1.5, 2.5, 3.5], [0, 1, 2, 3, 4]])


def small_rules(slots, stock, kings="queens", **switches):
    return Rules(
        Layout("small", Family.GOLF, slots, len(slots) + 1 + stock), kings=kings, **switches
    )


def laid_out(rows, waste, stock="", kings="queens", **switches):
    """Columns given row by row, the last row free. The stock is in the order of drawing."""
    slots = columns(len(rows[0].split()), len(rows))
    rules = small_rules(slots, len(stock.split()), kings, **switches)
    return Game(rules, cards_in(" ".join([*rows, waste, stock])))


def random_game(rng, slots, stock, kings, **switches):
    """A deal near the edge of winnable, with a few moves made.

    Shuffled small deals are nearly all lost. So this one is built round a winning line, which
    swapping a few cards may then spoil.
    """
    rules = small_rules(slots, stock, kings, **switches)
    ranks = None
    while ranks is None or max(Counter(ranks).values()) > 4:
        ranks = _winnable_ranks(rng, slots, stock, kings)
    cards = np.array(
        [16 * ranks[:at].count(rank) + rank for at, rank in enumerate(ranks)], np.uint8
    )
    for _ in range(rng.integers(3)):
        pair = rng.integers(len(cards), size=2)
        cards[pair] = cards[pair[::-1]]
    game = Game(rules, cards)
    for _ in range(rng.integers(3)):
        if not game.over:
            game.step(rng.choice(game.legal_actions()))
    return game


def _winnable_ranks(rng, slots, stock, kings):
    tableau, drawn = {}, [rng.integers(1, 14)]
    top = drawn[0]
    for draws in rng.permutation([True] * stock + [False] * len(slots)):
        if draws:
            drawn.append(top := rng.integers(1, 14))
            continue
        free = [
            s
            for s, slot in enumerate(slots)
            if s not in tableau and set(slot.covered_by) <= set(tableau)
        ]
        if not (fitting := [rank for rank in range(1, 14) if _fits(rank, top, kings)]):
            return None
        tableau[free[rng.integers(len(free))]] = top = fitting[rng.integers(len(fitting))]
    return [tableau[slot] for slot in range(len(slots))] + drawn


def _fits(rank, top, kings):
    if top == 13 and kings == "dead":
        return False
    return abs(rank - top) == 1 or (kings == "wrap" and abs(rank - top) == 12)


def _read(game):
    """The slots left, the waste's rank, the stock's ranks in order, and a lister of plays."""
    slots, kings, position = game.rules.layout.slots, game.rules.kings, game.position[0]
    ranks = [rank_of(card) for card in game.cards]

    def plays(left, top):
        free = [slot for slot in left if left.isdisjoint(slots[slot].covered_by)]
        fitting = [slot for slot in free if _fits(ranks[slot], top, kings)]
        return [(1 + slots[slot].lane, left - {slot}, ranks[slot]) for slot in fitting]

    left = frozenset(slot for slot in range(len(slots)) if position["present"] >> slot & 1)
    top = rank_of(position["waste"][0, position["waste_size"][0] - 1])
    return left, top, tuple(ranks[len(ranks) - int(position["stock_size"]) :]), plays


def best_score(game):
    """The fewest strokes with every card known: cards left, or minus the stock on a win."""
    left, top, stock, plays = _read(game)

    @cache
    def strokes(left, top, stock):
        if not left:
            return -len(stock)
        choices = [strokes(rest, rank, stock) for _, rest, rank in plays(left, top)]
        return min([*choices, strokes(left, stock[0], stock[1:]) if stock else len(left)])

    return strokes(left, top, stock)


def fair_moves(game):
    """Each move's chance without seeing the stock."""
    left, top, stock, plays = _read(game)

    @cache
    def after_draw(left, unseen):
        total = 0.0
        for index, rank in enumerate(unseen):
            rest = unseen[:index] + unseen[index + 1 :]
            total += chance(left, rank, rest) / len(unseen)
        return total

    @cache
    def chance(left, top, unseen):
        return max(moves(left, top, unseen).values(), default=0.0) if left else 1.0

    def moves(left, top, unseen):
        found = {move: chance(rest, rank, unseen) for move, rest, rank in plays(left, top)}
        return found | {0: after_draw(left, unseen)} if unseen else found

    return moves(left, top, tuple(sorted(stock))) if left else {}
