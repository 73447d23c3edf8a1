import random
from functools import cache

import numpy as np
import pytest

from kabal import Game, afterstates
from tests.agents.afterstates.test_choices import after, in_words
from tests.laid_out import laid_out
from tests.spread import every_variant


def long(game, **cap):
    return in_words(game, long_choices=True, **cap)


def test_a_choice_draws_through_known_cards_and_lists_each_removal_once():
    game = laid_out("pyramid", {0: "6H"}, stock="2S 7S 3S 7D", passes_done=1)
    assert long(game) == [
        "draw pair 6H 7S",
        "draw draw draw pair 6H 7D",
        "draw draw draw draw turn over",
    ]
    assert long(game, max_choices=1) == long(game)[:1]
    assert after(game, long_choices=True, max_choices=2).capped.tolist() == [True]
    assert after(game, long_choices=True, max_choices=3).capped.tolist() == [False]


def test_the_draws_stop_at_an_unseen_card():
    assert long(laid_out("pyramid", {0: "6H"}, stock="2S ?7S")) == ["draw"]


def test_with_unlimited_passes_the_stock_is_seen_first():
    cards = {"tableau": {0: "6H"}, "stock": "7S ?2S"}
    assert long(laid_out("pyramid-unlimited", **cards)) == ["draw"]
    assert long(laid_out("pyramid", **cards)) == ["pair 6H 7S", "draw"]


def optimum(game, long_choices):
    """Expectimax to the end of the game."""

    @cache
    def value(observation):
        choices = afterstates(
            game.rules, [observation], max_choices=None, long_choices=long_choices
        )
        if (choices.cards_left == 0).any() or not len(choices):
            return float(len(choices) > 0)
        offsets, observations, chances = choices.outcomes()
        values = chances * [value(tuple(each)) for each in observations.tolist()]
        return np.add.reduceat(values, offsets[:-1]).max()

    return value(tuple(game.observation().tolist()))


@pytest.mark.parametrize(
    ("name", "switches"),
    [
        ("pyramid", {"passes": 2}),
        ("pyramid", {"passes": 1, "overlap": True}),
        ("pyramid", {"passes": 2, "stock_live": False}),
        ("pyramid", {"passes": 2, "draw": 3}),
        ("pyramid-unlimited", {}),
        ("tuts-tomb", {}),
        ("apophis", {"passes": 2, "goal": "pyramid"}),
    ],
)
def test_the_lines_left_out_give_up_no_win(name, switches):
    found = set()
    for seed in range(12):
        rng = random.Random(seed)
        cards = ["5H", "8H", "5S", "8S", "6H", "7H", "6S", "7S", "KH", "KS", "2H"]
        rng.shuffle(cards)
        known = 1 + 4 * (seed % 2)
        stock = " ".join("?" * (i >= known) + card for i, card in enumerate(cards[6:]))
        game = laid_out(name, dict(enumerate(cards[:6])), stock=stock, **switches)
        best = optimum(game, long_choices=False)
        assert optimum(game, long_choices=True) == pytest.approx(best)
        found.add(best)
    assert len(found) > 1


@every_variant
def test_a_game_goes_on_to_its_end_by_long_choices(rules):
    game, rng = Game(rules, 3), np.random.default_rng(0)
    while not game.over:
        choices = after(game, long_choices=True)
        choice = rng.integers(len(choices))
        for action in choices.lines[choice]:
            if action >= 0:
                game.step(action)
        assert game.cards_left == choices.cards_left[choice]
    assert len(after(game, long_choices=True)) == 0


def test_a_batch_that_outgrows_its_room_is_listed_whole():
    game = Game("double-pyramid", 1, [0] * 49)
    alone = after(game, long_choices=True).lines
    together = afterstates(game.rules, [game.observation()] * 5, long_choices=True).lines
    assert len(alone) > 8
    assert together.tolist() == alone.tolist() * 5
