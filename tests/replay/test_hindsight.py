import pytest

from kabal.games.catalogue import rules_for
from kabal.games.game import Game
from kabal.replay import hindsight
from kabal.replay.hindsight import hindsight_of
from kabal.replay.views.terminal import Viewer
from kabal.solvers.solution import Budget, Solution
from kabal.solvers.solve import solve
from tests.replay.games import GOLF, HOPELESS, WINNABLE, replay_of


@pytest.mark.parametrize("name", ["golf", "putt-putt", "tripeaks", "pyramid", "giza"])
def test_the_marked_move_is_the_first_after_which_there_is_no_win(name):
    game = replay_of("random", rules_for(name)).record.game
    found = hindsight_of(game)
    verdicts = [
        solve(Game(game.rules, game.cards, game.actions[:moves])).verdict
        for moves in range(found.lost_at + 1)
    ]
    assert verdicts == ["win"] * found.lost_at + ["loss"]
    assert found.win.won
    assert found.win.actions[: found.parted] == game.actions[: found.lost_at - 1]


def test_it_names_the_losing_move_and_a_better_one():
    assert replay_of("greedy").hindsight.words == (
        "After move 2 (play 3♣) no win is left. The solver would play 5♥ instead."
    )


def test_no_move_is_blamed_for_a_hopeless_deal():
    found = replay_of("greedy", deal=HOPELESS).hindsight
    assert (found.lost_at, found.win) == (None, None)
    assert "cannot be won" in found.words


def test_a_won_game_needs_no_hindsight():
    assert replay_of("solver").hindsight is None


def test_a_game_left_while_it_could_be_won_is_finished_by_the_solver():
    found = hindsight_of(Game(GOLF, WINNABLE, [2]))
    assert (found.lost_at, found.parted, found.win.won) == (None, 1, True)


def test_an_undecided_deal_is_not_called_hopeless():
    found = hindsight_of(replay_of("greedy").record.game, Budget(nodes=1))
    assert "ran out of budget" in found.words


def test_an_undecided_position_is_not_called_a_proved_loss(monkeypatch):
    def cannot_prove_a_loss(game, budget):
        solution = solve(game, budget=budget)
        return solution if solution.verdict == "win" else Solution("undecided", (), 0)

    monkeypatch.setattr(hindsight, "solve", cannot_prove_a_loss)
    replay = replay_of("greedy")
    assert "finds no win within its budget" in replay.hindsight.words
    shown = Viewer([replay], move=1).column(replay, colour=False)
    assert "this move may lose" in shown
    assert "loses" not in shown
