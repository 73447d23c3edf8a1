from dataclasses import replace

import pytest

from kabal.games.catalogue import rules_for
from kabal.games.game import Game
from kabal.games.record import Record
from kabal.replay import with_odds
from kabal.replay.frames import Replay
from kabal.solvers.solution import Budget
from kabal.solvers.solve import solve
from tests.replay.games import replay_of, small_golf

DRAW, PLAY = 0, 1


def along(cards, actions):
    """One column of two cards, then the waste's card, then a stock of two."""
    (replay,) = with_odds([Replay(Record(small_golf(1, 2, cards, actions)))])
    return [frame.odds for frame in replay.frames], replay


def said(replay):
    return {at: remark.words for at, remark in replay.remarks.items()}


def test_drawing_past_a_sure_win_is_a_mistake_and_not_bad_luck():
    chances, replay = along("6C 5C 4D 9H KH", [DRAW, DRAW])
    assert chances == pytest.approx([1, 0, 0])
    assert "draws added 0.0 points and mistakes took 100.0" in replay.account.words
    assert said(replay) == {0: "Move 1 is a mistake: draw throws away a sure win. Better: play 5♣."}


def test_cards_in_the_wrong_order_are_bad_luck_and_not_a_mistake():
    # 5C needs the six, and the nine under it needs the eight after that.
    chances, replay = along("9C 5C KD 8H 6H", [DRAW, DRAW, PLAY])
    assert chances == pytest.approx([0.5, 0, 0, 0])
    assert "draws took 50.0 points and mistakes took 0.0, which left 0%" in replay.account.words
    assert said(replay) == {1: "Bad luck: the card just drawn took 50.0 points."}


def test_cards_in_the_right_order_are_good_luck():
    chances, replay = along("9C 5C KD 6H 8H", [DRAW, PLAY, DRAW, PLAY])
    assert chances == pytest.approx([0.5, 1, 1, 1, 1])
    assert said(replay) == {1: "Good luck: the card just drawn added 50.0 points."}


def test_pyramid_has_the_solvers_odds_once_no_card_is_hidden_and_none_before():
    shares, games = [], [replay_of(name, rules_for("pyramid")) for name in ("greedy", "random")]
    replay, _ = with_odds(games, progress=shares.append)
    assert (shares, shares[-1]) == (sorted(shares), 1)
    assert replay.account.words.startswith("The odds are exact from move 27 on. Before that, cards")
    for game, frame in zip(replay.record.game.history(), replay.frames, strict=True):
        for choice in frame.choices:
            wins = solve(Game(game.rules, game.cards, [*game.actions, choice.action])).verdict
            assert choice.odds == (None if len(game.actions) < 26 else wins == "win")
    assert [(mistake.at, mistake.cost) for mistake in replay.mistakes] == [(27, 1)]


def test_a_move_that_the_solver_cannot_decide_has_no_odds():
    stopped = Replay(Record(Game("giza", 2)))
    (decided,), (undecided,) = with_odds([stopped]), with_odds([replace(stopped, budget=Budget(1))])
    assert (decided.frames[0].odds, undecided.frames[0].odds) == (1, None)
    assert decided.account.words.startswith("No card is hidden, so there is no luck")
    assert undecided.account.words == "No move has exact odds, since the solver ran out of budget."


def test_a_game_that_hides_cards_to_its_end_says_why_it_has_no_odds():
    (replay,) = with_odds([Replay(Record(Game("tripeaks", 1, [DRAW])))])
    assert replay.account.words == "No move has exact odds, since cards were hidden."
