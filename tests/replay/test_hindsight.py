import pytest

from kabal.games.catalogue import rules_for
from kabal.games.game import Game
from kabal.games.record import Record
from kabal.regrets.values import Judge
from kabal.replay import with_odds
from kabal.replay.frames import Replay
from kabal.replay.hindsight import hindsight_of
from kabal.replay.views.terminal import Viewer
from kabal.solvers.solution import Budget, Solution
from kabal.solvers.solve import solve
from tests.replay.games import GOLF, HOPELESS, WINNABLE, replay_of, small_golf


@pytest.mark.parametrize("name", ["golf", "putt-putt", "tripeaks", "pyramid", "giza"])
def test_the_marked_move_is_the_first_after_which_there_is_no_win(name):
    game = replay_of("random", rules_for(name)).record.game
    found = hindsight_of(game)
    verdicts = [
        solve(Game(game.rules, game.cards, game.actions[:moves])).verdict
        for moves in range(found.turn.at + 2)
    ]
    assert verdicts == ["win"] * (found.turn.at + 1) + ["loss"]
    assert found.win.won
    assert found.win.actions[: found.parted] == game.actions[: found.turn.at]


@pytest.mark.parametrize(
    ("rules", "deal", "verdict", "words"),
    [
        (GOLF, 4, "unclear", "Move 2 is a mistake or bad luck: play 3♣ loses as the hidden"),
        (rules_for("tripeaks"), 3, "unclear", "Move 27 is a mistake or bad luck"),
        (rules_for("pyramid"), 54, "unclear", "Move 24 is a mistake or bad luck"),
        (rules_for("pyramid"), 4, "mistake", "9♦ 4♠ throws away a sure win. Better: turn over."),
        (rules_for("giza"), 2, "mistake", "Move 15 is a mistake: pair 3♣ 10♣ throws away a sure"),
        (rules_for("pyramid-unlimited", draw=3), 1, "mistake", "Move 13 is a needless gamble"),
    ],
)
def test_the_losing_move_is_called_a_mistake_only_where_that_is_known(rules, deal, verdict, words):
    replay = replay_of("greedy", rules, deal)
    turn = replay.hindsight.turn
    assert (turn.verdict, words in turn.words) == (verdict, True)
    assert replay.mistakes == [turn] * (verdict == "mistake")


def test_a_move_that_loses_under_every_order_is_a_mistake_of_unknown_cost():
    game = Game("pyramid", 3, [1, 0, 24, "pair QD AS"])
    turn = hindsight_of(game).turn
    assert turn.words.startswith("Move 4 is a mistake: pair Q♦ A♠ loses however the stock lies.")
    assert (turn.verdict, turn.cost) == ("mistake", None)
    assert {solve(game.resampled(seed)).verdict for seed in range(20)} == {"loss"}


def test_the_best_move_is_a_gamble_that_fails_and_is_not_blamed():
    moves = ["play 6H", "draw", "draw", "draw", "play 4H", "play 5C", "play 4C"]
    game = small_golf(2, 3, "7C 5C 8H 4H 4C 6H 5H 6C 7H 3H", moves)
    (replay,) = with_odds([Replay(Record(game))])
    assert replay.remarks[0].words == (
        "Move 1 is a gamble that fails: play 6♥ has the best odds, 50.0%."
    )
    assert (replay.mistakes, "That was bad luck" in replay.hindsight.words) == ([], True)


@pytest.mark.parametrize(("played", "cost"), [(0.2, "30.0"), (0.4999, "under 0.1")])
def test_the_better_move_is_the_best_by_the_odds_and_not_the_solvers(played, cost):
    along = [{0: 0.5, 2: 0.5}, {0: 0.5, 3: 0.1, 4: played}]
    found = hindsight_of(Game(GOLF, WINNABLE, [2, 4]), along=along)
    assert found.turn.words == f"Move 2 is a mistake: play 3♣ costs {cost} points. Better: draw."
    assert found.words.endswith("The solver would play 5♥ instead.")


def test_no_move_is_blamed_for_a_hopeless_deal():
    found = replay_of("greedy", deal=HOPELESS).hindsight
    assert (found.turn, found.win) == (None, None)
    assert "cannot be won" in found.words


def test_a_won_game_needs_no_hindsight():
    assert replay_of("solver").hindsight is None


def test_a_game_left_while_it_could_be_won_is_finished_by_the_solver():
    found = hindsight_of(Game(GOLF, WINNABLE, [2]))
    assert (found.turn, found.parted, found.win.won) == (None, 1, True)


def test_an_undecided_deal_is_not_called_hopeless():
    found = hindsight_of(replay_of("greedy").record.game, Budget(nodes=1))
    assert "ran out of budget" in found.words


def test_an_undecided_position_is_not_called_a_proved_loss(monkeypatch):
    def cannot_prove_a_loss(*arguments, search=Judge._solve):
        solution = search(*arguments)
        return solution if solution.verdict == "win" else Solution("undecided", (), 0)

    monkeypatch.setattr(Judge, "_solve", cannot_prove_a_loss)
    replay = replay_of("greedy", rules_for("giza"), 2)
    assert "finds no win within its budget" in replay.hindsight.words
    assert "Move 15 may lose" in Viewer([replay], move=14).column(replay, colour=False)
    assert replay.mistakes == []
