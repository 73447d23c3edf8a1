"""Pyramid positions for tests: set out in cards, or small enough for a search without pruning."""

from dataclasses import replace

import numpy as np

from kabal.games.cards import KING, RANK, new_pack
from kabal.games.engine import batch
from kabal.games.game import Game
from kabal.games.layouts import columns, joined, pyramid
from tests.laid_out import cards_in


def laid_out(rules, rows, stock=""):
    """A game on a pyramid just as tall as `rows`, such as "KS / 6H 7D". Stock: top first."""
    cards = cards_in(f"{rows.replace('/', ' ')} {stock}")
    slots = pyramid(rows.count("/") + 1)
    return Game(replace(rules, layout=replace(rules.layout, slots=slots, cards=len(cards))), cards)


def small_game(rules, rng):
    """The same rules on a small layout of the same kind, with a few ranks, so that many clash."""
    if rules.layout.wastes == 0:
        slots = joined((columns(3, 2), 0, 0), (pyramid(4), 0, 0))
    elif rules.layout.decks == 2:
        slots = joined((pyramid(3), 0, 0), (pyramid(2), 4, 0))
    else:
        slots = pyramid(int(rng.integers(3, 6)))
    size = len(slots) + (int(rng.integers(4, 12)) if rules.layout.wastes else 0)
    kings = int(rng.integers(2)) * 2 + size % 2
    pairs = (size - kings) // 2
    lows = rng.permutation(np.repeat(np.arange(1, pairs // 4 + 3), 4))[:pairs]
    ranks = np.array([*lows, *(KING - lows), *[KING] * kings])
    pack = new_pack(1)
    cards = np.concatenate(
        [pack[pack & RANK == rank][: np.sum(ranks == rank)] for rank in range(1, KING + 1)]
    )
    layout = replace(rules.layout, slots=slots, cards=size, anchor=None)
    return Game(replace(rules, layout=layout), rng.permutation(cards))


def wander(game, rng, moves):
    """Make up to `moves` random moves, stopping short of the end of the game."""
    for _ in range(moves):
        ahead = game.copy()
        if not game.over:
            ahead.step(rng.choice(game.legal_actions()))
        if ahead.over:
            break
        game = ahead
    return game


def plain_shortest(game):
    """The length of the shortest win, or None: breadth first through the ordinary rules."""
    rules = replace(game.rules, reveal=True)
    level, seen, length = game.position.copy(), set(), 0
    while len(level):
        if (batch.outcomes(rules, level).cards_left == 0).any():
            return length
        observations, masks = batch.observe_all(rules, level)
        counted = level["passes_done"] * (rules.passes != "unlimited")
        keys = np.column_stack([observations, counted]).astype(np.int8)
        for row, key in enumerate(map(bytes, keys)):
            if key in seen:
                masks[row] = 0
            seen.add(key)
        rows, actions = np.nonzero(masks)
        level = level[rows]
        batch.move_all(rules, level, actions)
        length += 1
    return None
