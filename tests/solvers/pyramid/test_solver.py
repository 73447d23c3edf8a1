"""The verdicts and lengths in data/pyramid_microsoft.tsv come from Mitchell Chung's
solitaire-player (github.com/mchung94/solitaire-player, commit f373fd9b)."""

import csv
import tracemalloc
from pathlib import Path

import gymnasium
import pytest

from benchmarks.verdicts import env_wins
from kabal import Game, rules_for, solve
from kabal.solvers.solution import Budget
from tests.solvers.pyramid.positions import laid_out

with (Path(__file__).parent / "data" / "pyramid_microsoft.tsv").open(newline="") as file:
    VERDICTS = list(csv.DictReader(file, delimiter="\t"))
PYRAMID, ONE_PASS = rules_for("pyramid"), rules_for("pyramid-one-pass")
LOST, HARD = 12, 46  # a lost deal of pyramid, and one whose loss in one pass takes long to prove


def played(game, solution):
    return Game(game.rules, game.cards, [*game.actions, *solution.actions])


def words(game, solution):
    game, said = game.copy(), []
    for action in solution.actions:
        said.append(game.describe(action))
        game.step(action)
    return said


def test_verdicts_match_another_solver_and_the_lines_win_in_the_env():
    env = gymnasium.make("kabal/Pyramid-v0")
    for row in VERDICTS:
        solution = solve(Game(PYRAMID, int(row["id"])))
        assert solution.verdict == row["verdict"], row["id"]
        assert env_wins(env, row["cards"], solution.actions) == (row["verdict"] == "win")


def test_shortest_lengths_match_another_solver():
    env = gymnasium.make("kabal/Pyramid-v0")
    for row in [row for row in VERDICTS if row["shortest"]][:15]:
        solution = solve(Game(PYRAMID, row["cards"]), shortest=True)
        assert (solution.verdict, len(solution.actions)) == ("win", int(row["shortest"])), row["id"]
        assert env_wins(env, row["cards"], solution.actions)


def test_a_card_whose_only_partner_covers_it_needs_overlap():
    rows = "6S / 7H KD"
    assert solve(laid_out(PYRAMID, rows)).verdict == "loss"
    game = laid_out(rules_for("pyramid", overlap=True), rows)
    assert words(game, solve(game)) == ["remove KD", "pair 7H 6S"]


def test_a_pair_in_the_stock_is_removed_to_dig_out_the_waste():
    game = laid_out(ONE_PASS, "AS / 2S KS", "QH 6H 7H JH")
    line = words(game, solve(game, shortest=True))
    assert line == ["remove KS", "draw", "draw", "pair 6H 7H", "pair 2S JH", "pair AS QH"]


def test_the_last_waste_card_of_the_last_pass_is_played():
    game = laid_out(rules_for("pyramid-one-pass", stock_live=False), "AS", "5H QH")
    assert words(game, solve(game)) == ["draw", "draw", "pair AS QH"]


def test_a_waste_king_is_left_when_taking_it_would_regroup_the_next_pass():
    # Only with the king in place is the queen the top of a packet again.
    game = laid_out(rules_for("tuts-tomb", passes=2), "AS / 2S KS", "5H 5D KH 5C 5S QH 4H 4D JH")
    solution = solve(game)
    assert solution.verdict == "win"
    line = words(game, solution)
    assert "remove KH" not in line[: line.index("turn over")]


def test_an_idle_pass_cannot_be_turned_over_unless_a_king_is_taken_in_it():
    rules = rules_for("pyramid-unlimited")
    for last, verdict in (("5C", "loss"), ("KC", "win")):
        game = laid_out(rules, "AS", f"QH 5H 5D {last}")
        for _ in range(4 + 1 + 2):
            game.step(0)
        solution = solve(game)
        assert solution.verdict == verdict
        assert played(game, solution).won == (verdict == "win")


def test_a_finished_game_needs_no_moves():
    for number, verdict in ((1, "win"), (LOST, "loss")):
        game = Game(PYRAMID, number)
        for shortest in (False, True):
            again = solve(played(game, solve(game)), shortest=shortest)
            assert (again.verdict, again.actions) == (verdict, ())


def test_a_lost_deal_gets_the_line_that_leaves_fewest_cards():
    # The ace has no queen. Pairing the seven with the wrong six would leave a six as well.
    game = laid_out(PYRAMID, "AS / 6S KS / KH 7S 6H", "7H")
    solution = solve(game)
    assert (solution.verdict, played(game, solution).cards_left) == ("loss", 1)


def test_solving_leaves_the_game_as_it_was():
    game = Game(PYRAMID, 1)
    before = game.position.tobytes()
    solve(game)
    assert game.position.tobytes() == before


@pytest.mark.parametrize("nodes", [1, 100, 5000])
def test_a_search_out_of_nodes_is_undecided_and_still_plays_to_the_end(nodes):
    game = Game(ONE_PASS, HARD)
    solution = solve(game, budget=Budget(nodes=nodes))
    assert solution.verdict == "undecided"
    assert solution.nodes <= nodes
    assert played(game, solution).over


def test_a_search_stays_inside_its_memory():
    game = Game(ONE_PASS, HARD)
    assert solve(game).verdict == "loss"
    tracemalloc.start()
    solution = solve(game, budget=Budget(memory=2**20))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert solution.verdict == "undecided"
    assert 2**19 < peak <= 2**20


def test_a_win_not_proved_shortest_is_undecided_with_its_line():
    game = Game(PYRAMID, 1)
    solution = solve(game, shortest=True, budget=Budget(nodes=5000))
    assert solution.verdict == "undecided"
    assert played(game, solution).won
