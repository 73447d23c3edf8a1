import re
import subprocess
import sys
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest

from kabal.core.errors import InputError
from kabal.games.catalogue import GAMES, rules_for
from kabal.games.game import Game
from kabal.games.layouts import columns
from kabal.solvers.fair.optimum import Odds, Oracle, fair_optimum, has_fair_optimum, known_optimum
from kabal.solvers.solve import solve
from tests.solvers.golf.plain import KINGS, TWO_PEAKS, fair_moves, laid_out, random_game

GOLF = rules_for("golf")
# Deals 1-12, from a separate program in C that was itself checked against a plain recursion.
REFERENCE = [0, 0.644202, 0.242103, 0.139518, 0.571788, 0.422053]
REFERENCE += [0.113446, 0.375717, 0.588007, 0.315881, 0.213275, 0.311936]


@pytest.fixture(scope="module")
def midgame():
    return Game(GOLF, 2, solve(Game(GOLF, 2)).actions[:10])


@pytest.mark.parametrize("kings", KINGS)
@pytest.mark.parametrize("slots", [columns(3, 3), TWO_PEAKS], ids=["columns", "peaks"])
def test_each_move_agrees_with_a_plain_recursion(slots, kings):
    rng, uncertain = np.random.default_rng(2), 0
    for stock in [*range(1, 10), *range(3, 8)]:  # always fewer cards than ranks
        game = random_game(rng, slots, stock, kings)
        odds, expected = fair_optimum(game), fair_moves(game)
        assert odds.moves == pytest.approx(expected, abs=1e-6)
        uncertain += 0 < odds.win_probability < 0.999
    assert uncertain >= 3


def test_stocks_too_many_for_one_word_agree_with_a_plain_recursion():
    game = laid_out(["2H 9H QH", "6H 4H JH"], "5S", "AC 2C 3C 3D 4C 5C 7C 8C 9C TC KC KD")
    odds = fair_optimum(game)
    assert 0 < odds.win_probability < 0.999
    assert odds.moves == pytest.approx(fair_moves(game), abs=1e-6)


def test_the_order_of_two_draws_can_decide():
    # The six must come before the ten, since the five covers the nine.
    game = laid_out(["9H", "5H"], "KS", "6C TC")
    assert fair_optimum(game) == Odds(0.5, {0: 0.5})


def test_a_finished_game_is_certain():
    assert fair_optimum(laid_out(["5H"], "4S", "KC")).moves == {0: 0, 1: 1}
    for action, chance in [(0, 0), (1, 1)]:
        game = laid_out(["5H"], "4S", "KC")
        game.step(action)
        assert fair_optimum(game) == Odds(chance, {})


def test_a_whole_deal_matches_the_reference():
    assert fair_optimum(Game(GOLF, 3)).win_probability == pytest.approx(REFERENCE[2], abs=1e-5)


def test_threads_and_the_hidden_order_change_nothing(midgame):
    odds = fair_optimum(midgame, threads=1)
    assert 0 < odds.win_probability < 1
    assert fair_optimum(midgame.resampled(1), threads=3) == odds


def test_progress_rises_to_one(midgame):
    shares = []
    fair_optimum(midgame, progress=shares.append)
    assert len(set(shares)) > 10
    assert shares == sorted(shares)
    assert shares[0] >= 0
    assert shares[-1] == 1


def test_it_refuses_until_the_budget_covers_what_it_really_takes(midgame):
    megabytes = 1
    for how_much in ("at least", "about"):
        with pytest.raises(InputError, match=f"needs {how_much} .* the budget is") as refusal:
            fair_optimum(midgame, memory=int(megabytes * 2**20), threads=1)
        megabytes = float(re.search(r"([\d.]+) MB", str(refusal.value))[1]) + 0.1
    tracemalloc.start()
    try:
        fair_optimum(midgame, memory=int(megabytes * 2**20), threads=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert 0.5 * megabytes < peak / 2**20 < megabytes


def test_it_refuses_what_the_machine_cannot_hold_whatever_the_budget(midgame, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=2**20))
    with pytest.raises(InputError, match=r"this machine has 1\.0 MB"):
        fair_optimum(midgame)


def test_only_golf_games_that_hide_just_the_stock_have_one():
    names = [name for name, rules in GAMES.items() if has_fair_optimum(rules)]
    assert names == ["golf", "golf-strict", "putt-putt"]
    assert has_fair_optimum(rules_for("tripeaks", face_down=False))
    for rules in (rules_for("golf", reveal=True), rules_for("tripeaks"), rules_for("pyramid")):
        with pytest.raises(InputError, match=r"no fair-play optimum.*golf, golf-strict, putt-putt"):
            fair_optimum(Game(rules, 1))


def test_the_shipped_optima_are_complete_and_match_the_reference():
    optima = [known_optimum(GOLF, deal) for deal in range(1, 201)]
    assert all(0 <= optimum <= 1 for optimum in optima)
    assert optima[:12] == pytest.approx(REFERENCE, abs=1e-5)
    for game, deals in {"golf": 1100, "golf-strict": 500, "putt-putt": 100}.items():
        assert None not in [known_optimum(rules_for(game), deal + 1) for deal in range(deals)]
        assert known_optimum(rules_for(game), deals + 1) is None


def test_it_refuses_what_an_address_space_limit_cannot_hold():
    code = """
import resource, psutil, kabal
limit = psutil.Process().memory_info().vms + 2**29
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
from kabal.cli.app import main
main("solve golf --deals 2 --fair".split())
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert ran.returncode == 2
    assert re.search(r"needs .* of memory, and the address-space limit .* leaves", ran.stderr)


@pytest.mark.parametrize("kings", KINGS)
@pytest.mark.parametrize("slots", [columns(3, 3), TWO_PEAKS], ids=["columns", "peaks"])
def test_one_search_gives_later_positions_the_values_of_a_plain_recursion(slots, kings):
    rng, oracle, uncertain = np.random.default_rng(3), Oracle(), 0
    for stock in (9, 4, 8, 7):
        opening, positions = random_game(rng, slots, stock, kings), []
        for seed in range(4):
            game = opening.resampled(seed)
            while not game.over:
                positions.append(game.copy())
                game.step(rng.choice(game.legal_actions()[-2:]))
        for game, odds in zip(positions, oracle.odds(positions), strict=True):
            assert odds.moves == pytest.approx(fair_moves(game), abs=1e-6)
            uncertain += 0 < odds.win_probability < 0.999
    assert uncertain > 10
