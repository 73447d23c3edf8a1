import csv
import subprocess
import sys
import tracemalloc
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from kabal.games.catalogue import env_id, rules_for
from kabal.games.game import Game
from kabal.games.layouts import columns
from kabal.solvers.solution import MIN_MEMORY, Budget
from kabal.solvers.solve import solve
from tests.solvers.golf.plain import KINGS, TWO_PEAKS, best_score, laid_out, random_game

GAMES = ["golf", "golf-strict", "putt-putt", "tripeaks", "black-hole"]


def verdicts(game):
    lines = (Path(__file__).parent / "data" / "golf_verdicts.tsv").read_text().splitlines()
    rows = csv.DictReader([line for line in lines if line[0] != "#"], delimiter="\t")
    return [row for row in rows if row["game"] == game]


def played(game, actions):
    return Game(game.rules, game.cards, [*game.actions, *actions])


@pytest.mark.parametrize("game", GAMES)
def test_verdicts_match_other_solvers_and_lines_play_out_in_the_env(game):
    env = gymnasium.make(f"kabal:{env_id(game)}", on_illegal="raise")
    rows = verdicts(game)
    assert {row["verdict"] for row in rows} == {"win", "loss"}
    for row in rows:
        deal = int(row["deal"])
        solution = solve(Game(rules_for(game), deal), shortest=bool(row["shortest"]))
        assert solution.verdict == row["verdict"], deal
        if row["shortest"]:
            assert len(solution.actions) == int(row["shortest"]), deal
        env.reset(options={"deal": deal})
        steps = [env.step(action) for action in solution.actions]
        if steps:  # a Black Hole deal can be lost before the first move
            assert [step[2] for step in steps] == [False] * (len(steps) - 1) + [True]
            assert steps[-1][4]["is_success"] == (row["verdict"] == "win")


@pytest.mark.parametrize("kings", KINGS)
@pytest.mark.parametrize(
    ("slots", "stock"),
    [(columns(5, 3), 6), (TWO_PEAKS, 5), (columns(8, 2), 0), (columns(5, 3), 0), (TWO_PEAKS, 0)],
    ids=["columns", "peaks", "short piles alone", "piles alone", "peaks alone"],
)
def test_pruned_search_agrees_with_plain_search(slots, stock, kings):
    rng, found = np.random.default_rng(1), set()
    for _ in range(40 if stock else 150):
        game = random_game(rng, slots, stock, kings)
        strokes = best_score(game)
        quick, best = solve(game), solve(game, shortest=True)
        assert quick.verdict == best.verdict == ("win" if strokes <= 0 else "loss")
        assert played(game, quick.actions).over
        assert played(game, quick.actions).won == (strokes <= 0)
        assert played(game, best.actions).score() == strokes
        found.add(quick.verdict)
    assert found == {"win", "loss"}


def test_a_run_may_have_to_go_all_the_way_round_the_ranks():
    rows = ["9S TS JS QS KS AH 2S", "2H 3H 4H 5H 6H 7H 8H"]
    assert solve(laid_out(rows, "AS", kings="wrap")).verdict == "win"
    assert solve(laid_out(rows, "AS", kings="queens")).verdict == "loss"


def test_a_win_may_need_a_playable_card_left_alone():
    # The five goes on the waste at once, but later it is the only link between four and six.
    game = laid_out(["7H 6H", "5H 4H"], "4S", "3C")
    assert solve(game).actions == (0, 2, 1, 2, 1)
    assert solve(played(game, [1])).verdict == "loss"


@pytest.mark.parametrize("game", GAMES)
def test_a_finished_game_needs_no_moves(game):
    winnable = next(row for row in verdicts(game) if row["verdict"] == "win")
    start = Game(rules_for(game), int(winnable["deal"]))
    solution = solve(played(start, solve(start).actions))
    assert (solution.verdict, solution.actions) == ("win", ())


@pytest.mark.parametrize("game", GAMES)
def test_too_few_nodes_leave_a_deal_undecided_with_a_line_to_the_end(game):
    deal = Game(rules_for(game), 2)
    solution = solve(deal, budget=Budget(nodes=10))
    assert (solution.verdict, solution.nodes) == ("undecided", 10)
    assert played(deal, solution.actions).over


@pytest.mark.parametrize(("game", "number"), [("golf", 2), ("black-hole", 257)])
def test_search_stays_inside_its_memory(game, number):
    deal = Game(rules_for(game), number)
    assert solve(deal).verdict != "undecided"
    tracemalloc.start()
    try:
        verdict = solve(deal, budget=Budget(memory=MIN_MEMORY)).verdict
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert verdict == "undecided"
    assert peak < 1.05 * MIN_MEMORY


def test_a_fresh_process_solves_from_the_warm_cache():
    code = (
        "from kabal.games.catalogue import rules_for\n"
        "from kabal.games.game import Game\n"
        "from kabal.solvers.solve import solve\n"
        "print([solve(Game(rules_for(game), 2)).actions for game in ('golf', 'black-hole')])"
    )
    here = [solve(Game(rules_for(game), 2)).actions for game in ("golf", "black-hole")]
    there = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert there.stdout.strip() == str(here)
