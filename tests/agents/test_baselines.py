from functools import partial

import numpy as np
import pytest

from kabal import GAMES, InputError, load_agent
from kabal.evaluate import evaluate
from tests.laid_out import laid_out, moves


def picks(game, agent="greedy"):
    """Every move that the agent makes here, over many keys."""
    rows = [np.tile(row, (64, 1)) for row in (game.observation(), game.mask())]
    keys = np.random.default_rng(0).integers(2**64, size=64, dtype=np.uint64)
    return {game.describe(action) for action in load_agent(agent, game.rules)(*rows, keys=keys)}


def test_random_makes_every_legal_move():
    game = laid_out("golf", {0: "4H", 1: "6H", 2: "9H"}, waste="5S", stock="?KS")
    assert picks(game, "random") == set(moves(game)) == {"draw", "play 4H", "play 6H"}


@pytest.mark.parametrize("agent", ["random", "greedy"])
def test_a_key_that_is_no_uint64_is_refused(agent):
    game = laid_out("golf", {0: "4H", 1: "6H"}, waste="5S")
    act = partial(load_agent(agent, "golf"), [game.observation()] * 2, [game.mask()] * 2)
    for key in (np.nan, np.inf, 0.5, -1, 1e30, None, "7"):
        for keys in ([1, key], np.array([1, key])):
            with pytest.raises(InputError, match="a uint64 for each of 2 rows"):
                act(keys=keys)
    for keys in ([3, 2**64 - 1], np.array([3.0, 4.0])):
        assert act(keys=keys).tolist() == act(keys=np.array(keys, np.uint64)).tolist()


def test_greedy_starts_the_longest_run():
    tableau = {0: "KH", 7: "KD", 14: "4H", 1: "7H", 8: "6H"}
    assert picks(laid_out("golf", tableau, waste="5S", stock="?KS")) == {"play 6H"}


def test_greedy_breaks_a_tie_by_the_cards_under_and_then_at_random():
    tableau = {0: "KH", 7: "4H", 1: "6H", 2: "KD", 9: "6D"}
    assert picks(laid_out("golf", tableau, waste="5S")) == {"play 4H", "play 6D"}


def test_a_greedy_run_stops_at_a_face_down_card():
    tableau = {0: "?3H", 3: "4H", 1: "6H", 2: "7H"}
    assert picks(laid_out("tripeaks", tableau, waste="5S")) == {"play 6H"}


def test_in_black_hole_greedy_looks_three_cards_ahead():
    tableau = dict(enumerate(["6H", "7H", "8H", "9H", "4H", "3H", "2H"]))
    assert picks(laid_out("black-hole", tableau, waste="5S")) == {"play 6H", "play 4H"}
    assert picks(laid_out("golf", tableau, waste="5S")) == {"play 6H"}


@pytest.mark.parametrize(
    ("game", "tableau", "expected"),
    [
        ("pyramid", {6: "KH", 7: "6H", 8: "7H", 9: "9H"}, "remove KH"),
        ("pyramid", {7: "6H", 8: "7H", 9: "9H"}, "pair 6H 7H"),
        ("pyramid", {9: "9H"}, "pair 9H 4S"),
        ("pyramid", {9: "2H"}, "draw"),
        ("par-pyramid", {9: "2H"}, "pair 4S 9S"),
    ],
)
def test_greedy_follows_the_usual_advice_in_pyramid(game, tableau, expected):
    # The cards lie in the fourth row, among queens, and cover the three rows above it.
    rows = dict(enumerate(["AC", "AD", "AS", "2C", "2D", "3C", "QC", "QD", "QS", "QH"]))
    assert picks(laid_out(game, rows | tableau, waste="4S", stock="9S")) == {expected}


@pytest.mark.parametrize(
    ("game", "rate"),
    [("golf", 0.035), ("putt-putt", 0.233), ("pyramid", 0.298), ("par-pyramid", 0.105)],
)
def test_greedy_is_as_strong_as_its_definition(game, rate):
    low, high = evaluate(game, "greedy", "fresh:10000").agents["greedy"].interval
    assert abs((low + high) / 2 - rate) < high - low


def test_an_unknown_agent_is_refused_with_the_choices():
    with pytest.raises(InputError, match="unknown agent 'alpha'; choose from random, greedy, ppo"):
        load_agent("alpha", GAMES["golf"])
