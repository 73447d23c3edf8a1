import io
from contextlib import suppress
from itertools import count

import numpy as np
import pytest

from kabal.core.errors import InputError
from kabal.games.catalogue import rules_for
from kabal.games.game import Game
from kabal.play import terminal
from kabal.play.hints import Adviser
from kabal.play.session import Session
from kabal.solvers.solve import solve
from tests.replay.games import GOLF, WINNABLE
from tests.spread import every_game


@pytest.fixture
def typing(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("\n".join([*lines, ""])))


def play(session):
    with suppress(EOFError):
        terminal.play(session, "heading", Adviser())


@pytest.mark.parametrize("typed", ["1", "4c", "4♣", "play 4C"])
def test_a_move_is_picked_by_its_key_or_its_cards(typing, typed):
    game = Game(GOLF, WINNABLE)
    typing(typed, "d")
    play(Session(game, practice=False))
    assert game.actions == [2, 0]


@every_game
def test_any_game_can_be_played_to_its_end_from_the_menu(rules, typing):
    game = Game(rules, 2)
    typing(*["1", "d"] * 200)
    play(Session(game, practice=False))
    assert game.over


def test_one_card_names_a_pair_unless_it_has_two_partners(typing, capsys):
    game = Game(rules_for("giza"), WINNABLE)
    pairs = [game.describe(action).split()[1:] for action in game.legal_actions()]
    cards = [card for pair in pairs if len(pair) == 2 for card in pair]
    shared, single = max(cards, key=cards.count), min(cards, key=cards.count)
    typing(shared, single)
    play(Session(game, practice=False))
    assert "that could be pair " in capsys.readouterr().out
    assert single in Game(game.rules, WINNABLE).describe(*game.actions)


@pytest.mark.parametrize("typed", ["ks", "9", "what", ",", "u", "h"])
def test_an_illegal_move_an_undo_or_a_hint_changes_nothing_in_a_hole(typing, capsys, typed):
    game = Game(GOLF, WINNABLE, [2])
    typing(typed)
    play(Session(game, practice=False))
    out = capsys.readouterr().out
    assert game.actions == [2]
    assert any(refusal in out for refusal in ("is not a legal move", "No undo", "No hints"))


def test_undo_restores_the_position_and_counts_as_a_move(typing, capsys):
    session = Session(Game(GOLF, WINNABLE))
    typing("u", "4c", "d", "u")
    play(session)
    assert np.array_equal(session.game.position, Game(GOLF, WINNABLE, [2]).position)
    assert "move 3 · 34 cards left · score 34\nTook back: draw." in capsys.readouterr().out


def test_the_move_that_ended_the_game_can_be_taken_back(typing):
    session = Session(Game(GOLF, 1))
    typing(*["1", "d"] * 60, "u")
    play(session)
    assert (session.undos, session.game.over) == (1, False)


def test_the_time_bonus_counts_down_by_the_second(typing, capsys, monkeypatch):
    rules = rules_for("pyramid")
    won = Game(rules, WINNABLE, solve(Game(rules, WINNABLE)).actions)
    game = Game(rules, WINNABLE, won.actions[:-1])
    typing(game.describe(won.actions[-1]))
    monkeypatch.setattr(terminal, "monotonic", count(step=90).__next__)
    play(Session(game))
    assert f"won · score {won.score(seconds=0) - 90}" in capsys.readouterr().out


def test_a_restart_counts_every_move_as_taken_back():
    session = Session(Game(GOLF, WINNABLE, [2, 0, 0]))
    session.restart()
    assert (session.game.actions, session.undos, session.moves) == ([], 3, 6)


def test_giving_up_ends_the_game_and_only_in_practice_can_be_taken_back():
    practice, hole = (Session(Game(GOLF, WINNABLE, [2]), practice=p) for p in (True, False))
    for session in (practice, hole):
        session.resign()
        with pytest.raises(InputError, match="over"):
            session.move(0)
    practice.undo()
    assert (practice.over, practice.game.actions, hole.can_undo) == (False, [2], False)
