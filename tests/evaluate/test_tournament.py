import io
import json

from kabal.agents.baselines import Greedy
from kabal.agents.calling import play_game
from kabal.games.catalogue import rules_for
from kabal.games.game import Game


def scorecard(kabal, game, *flags):
    return json.loads(kabal("tournament", game, "--json", "--agents", *flags).out)


def greedy_games(game, holes):
    rules = rules_for(game)
    return [play_game(Greedy(rules), Game(rules, n), deal=n) for n in range(1, holes + 1)]


def test_golf_is_nine_holes_at_par_36_and_the_lowest_fair_player_wins(kabal):
    card = scorecard(kabal, "golf", "random,greedy,solver")
    greedy, solver = card["agents"]["greedy"], card["agents"]["solver"]
    assert greedy["scores"] == [game.score() for game in greedy_games("golf", 9)]
    assert (card["par"], greedy["against_par"]) == (36, sum(greedy["scores"]) - 36)
    assert all(best <= s for best, s in zip(solver["scores"], greedy["scores"], strict=True))
    assert card["winners"] == ["greedy"]


def test_holes_and_par_are_settings(kabal):
    card = scorecard(kabal, "golf", "greedy", "--holes", 18, "--par", 5, "--deals", "101-200")
    assert (card["par"], card["deals"]) == (90, list(range(101, 119)))


def test_par_pyramid_is_six_games_at_par_zero_and_the_highest_wins(kabal):
    card = scorecard(kabal, "par-pyramid", "random,greedy")
    assert (card["holes"], card["par"]) == (6, 0)
    assert card["winners"] == [max(card["agents"], key=lambda name: card["agents"][name]["total"])]


def test_the_nth_pyramid_cleared_adds_n_round_bonuses(kabal):
    games = greedy_games("pyramid", 18)
    scores = scorecard(kabal, "pyramid", "greedy", "--holes", 18)["agents"]["greedy"]["scores"]
    bonuses = [score - game.score() for score, game in zip(scores, games, strict=True)]
    assert [bool(bonus) for bonus in bonuses] == [game.won for game in games]
    assert [bonus for bonus in bonuses if bonus][:3] == [500, 1000, 1500]


def test_a_person_joins_as_you(kabal, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("d\n7S\nq\n"))
    ran = kabal("tournament", "golf", "--agents", "you,greedy", "--holes", 1)
    total = next(line for line in ran.out.splitlines() if line.startswith("total"))
    assert total.split() == ["total", "4", "34", str(greedy_games("golf", 1)[0].score())]
    assert "Winner: greedy" in ran.out


def test_an_agent_that_fails_is_named_and_the_others_play_on(kabal, policies):
    ran = kabal("tournament", "golf", "--agents=mine:broken,greedy", "--holes=1", "--json")
    card = json.loads(ran.out)
    assert (ran.code, list(card["failed"]), card["winners"]) == (2, ["mine:broken"], ["greedy"])


def test_too_few_deals_are_refused(kabal):
    ran = kabal("tournament", "golf", "--agents", "greedy", "--holes", 9, "--deals", "1-3")
    assert ran.code == 2
    assert "9 holes need 9 deals" in ran.err


def test_the_solvers_score_is_called_a_ceiling_only_where_it_is_one(kabal):
    golf, pyramid = (
        kabal("tournament", game, "--agents=solver", "--holes=1").out
        for game in ("golf", "pyramid")
    )
    assert ("ceiling" in golf, "ceiling" in pyramid, "only to win" in pyramid) == (
        True,
        False,
        True,
    )
