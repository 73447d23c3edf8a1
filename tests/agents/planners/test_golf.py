import numpy as np
import pytest

from kabal import load_agent
from kabal.agents.baselines import Greedy
from kabal.agents.calling import choose, play_game
from kabal.agents.planners.golf.planner import GolfPlanner
from kabal.core.errors import InputError
from kabal.games.catalogue import rules_for, title
from kabal.games.game import Game
from kabal.games.layouts import columns
from kabal.solvers.solve import solve
from tests.solvers.golf.plain import KINGS, TWO_PEAKS, fair_moves, laid_out, random_game

VALIDATION = 1_000_001
FEW_NODES = 100_000


@pytest.mark.parametrize("kings", KINGS)
def test_within_its_budget_it_makes_an_optimal_move(kings):
    rng, mattered = np.random.default_rng(3), 0
    for _ in range(25):
        game = random_game(rng, columns(3, 3), 6, kings)
        planner = GolfPlanner(game.rules)
        while not game.over:
            chances, action = fair_moves(game), choose(planner, game)
            assert chances[action] == pytest.approx(max(chances.values()))
            mattered += min(chances.values()) < chances[action] - 0.01
            game.step(action)
    assert mattered >= 20


@pytest.mark.parametrize("nodes", [1, None], ids=["estimated", "exact"])
def test_it_keeps_the_only_link_between_two_cards(nodes):
    # The five goes on the waste at once, but later it is the only way from the four to the six.
    game = laid_out(["7H 6H", "5H 4H"], "4S", "3C 3D")
    assert game.legal_actions() == [0, 1]
    assert choose(GolfPlanner(game.rules, nodes), game) == 0


def test_in_a_lost_game_it_still_clears_what_it_can():
    game = laid_out(["7H 6H KH", "5H 4H KS"], "4S", "3C")
    assert play_game(GolfPlanner(game.rules), game).cards_left == 2


def test_in_a_won_game_it_spares_the_stock():
    game = laid_out(["5H"], "4S", "4C 6D")
    assert play_game(GolfPlanner(game.rules), game).score() == -2


@pytest.mark.parametrize(
    "rules",
    [rules_for("black-hole"), rules_for("golf", reveal=True), rules_for("tripeaks", reveal=True)],
    ids=title,
)
def test_with_nothing_hidden_it_wins_whatever_the_solver_wins(rules):
    games = [Game(rules, deal) for deal in range(VALIDATION, VALIDATION + 6)]
    winnable = [solve(game).verdict == "win" for game in games]
    assert any(winnable)
    assert [play_game(GolfPlanner(rules), game).won for game in games] == winnable


@pytest.mark.parametrize(
    ("slots", "switches"),
    [(columns(5, 4), {}), (TWO_PEAKS, {}), (TWO_PEAKS, {"face_down": True})],
    ids=["columns", "peaks", "face down"],
)
def test_neither_earlier_plans_nor_the_unseen_order_change_a_move(slots, switches):
    rng = np.random.default_rng(4)
    for nodes in (2_000, 8_000, 30_000):  # these change to the exact search in mid-game
        game = random_game(rng, slots, 10, "wrap", **switches)
        veteran = GolfPlanner(game.rules, nodes)
        while not game.over:
            action = choose(veteran, game)
            assert action == choose(GolfPlanner(game.rules, nodes), game.resampled(5))
            game.step(action)


def test_a_run_begun_by_the_estimate_is_finished_exactly_once_the_budget_allows():
    rng, runs = np.random.default_rng(5), 0
    for _ in range(250):
        game = random_game(rng, columns(4, 3), 5, "wrap")
        heights = [
            (int(game.position["present"][0]) & 0x111 << lane).bit_count() for lane in range(4)
        ]
        nodes = 12 * int(np.prod(np.add(heights, 1)))  # just too few until a card has gone
        veteran = GolfPlanner(game.rules, nodes)
        while not game.over and (action := choose(veteran, game)):
            game.step(action)
            if len(game.legal_actions()) > 1:
                assert choose(veteran, game) == choose(GolfPlanner(game.rules, nodes), game)
                runs += 1
    assert runs > 100


def test_with_cards_face_down_it_turns_up_the_one_that_can_go_on():
    # The unseen cards are both sixes. A six can follow the seven, but not the nine.
    game = laid_out(["6H 6D", "9H 7H"], "8S", face_down=True)
    assert game.legal_actions() == [1, 2]
    assert choose(GolfPlanner(game.rules, FEW_NODES), game) == 2


@pytest.mark.parametrize("game", ["golf-strict", "tripeaks"])
def test_even_a_small_budget_scores_better_than_greedy(game):
    rules = rules_for(game)

    def strokes(agent):
        deals = range(VALIDATION, VALIDATION + 8)
        return sum(play_game(agent, Game(rules, deal)).score() for deal in deals)

    assert strokes(GolfPlanner(rules, FEW_NODES)) < strokes(Greedy(rules))


def test_a_budget_of_nothing_is_refused():
    with pytest.raises(InputError, match="nodes of planner"):
        load_agent("planner", "golf", nodes=0)
