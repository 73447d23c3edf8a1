"""Every pruning rule, against a search through the ordinary rules that has none."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from kabal import Game, rules_for, solve
from kabal.games.catalogue import title
from kabal.games.layouts import Family
from kabal.solvers.solution import Budget
from tests.solvers.pyramid.positions import laid_out, plain_shortest, small_game, wander
from tests.spread import SPREAD

GAMES = [rules for rules in SPREAD if rules.layout.family == Family.PYRAMID]
_TALONS = [{"draw": 1}, {"draw": 1, "stock_live": False}, {"draw": 3}]
_GOALS = ["pyramid", "all"]
SWITCHED = [
    *(
        rules_for("pyramid", passes=passes, goal=goal, **talon)
        for passes, goal, talon in product([1, 2, "unlimited"], _GOALS, _TALONS)
    ),
    *(rules_for("apophis", passes=passes, goal=goal) for passes, goal in product([1, 2], _GOALS)),
    rules_for("giza", goal="pyramid"),
]


def check(game):
    """Solve both ways, compare with the plain search, and return the verdict."""
    length = plain_shortest(game)
    verdict = "loss" if length is None else "win"
    for shortest in (False, True):
        solution = solve(game, shortest=shortest)
        end = game.copy()
        for action in solution.actions:
            end.step(action)
        assert (solution.verdict, end.over, end.won) == (verdict, True, verdict == "win")
    assert length in (None, len(solution.actions))
    return verdict


def small_verdicts(rules, count, seed):
    rng = np.random.default_rng(seed)
    verdicts = Counter()
    for index in range(count):
        game = small_game(rules_for(rules, reveal=True), rng)
        verdicts[check(wander(game, rng, int(rng.integers(25)) * (index % 2)))] += 1
    return verdicts


@pytest.mark.parametrize("rules", dict.fromkeys(GAMES + SWITCHED), ids=title)
def test_small_layouts_agree_with_plain_search(rules):
    verdicts = small_verdicts(rules, 24, seed=1)
    assert verdicts["loss"] > 0
    nearly_unwinnable = rules.goal == "all" and rules.stock_live is False
    assert verdicts["win"] > 0 or nearly_unwinnable


@pytest.mark.parametrize("passes", [2, "unlimited"])
def test_drawing_three_a_later_way_to_the_same_cards_may_be_the_only_win(passes):
    rules = rules_for("tuts-tomb", passes=passes, reveal=True)
    assert check(laid_out(rules, "3C / KC 3S / KH 2C JS", "2S KS TS TC JC")) == "win"


def test_late_positions_of_real_deals_agree_with_plain_search():
    rng = np.random.default_rng(2)
    verdicts = Counter()
    for rules, number in product(GAMES, range(1, 5)):
        rules = rules_for(rules, reveal=True)
        game = Game(rules, number)
        for action in solve(game, budget=Budget(nodes=20_000)).actions:
            if is_late(game):
                break
            game.step(action)
        if is_late(game):
            verdicts[check(wander(game, rng, int(rng.integers(8))))] += 1
    assert min(verdicts["win"], verdicts["loss"]) >= 10


def is_late(game):
    position = game.position[0]
    talon = position["stock_size"] + position["waste_size"].sum()
    return int(position["present"]).bit_count() + talon <= 18
