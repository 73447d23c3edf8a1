"""The corners of the rules, where other programs have slipped."""

import pytest

from kabal import GAMES, Game, InputError
from kabal.games.actions import DRAW
from kabal.games.engine.observation import UNSEEN
from tests.laid_out import laid_out, moves, play


@pytest.mark.parametrize(
    ("game", "on_king", "on_ace"),
    [
        ("golf", {"play QH"}, {"play 2H"}),
        ("golf-strict", set(), {"play 2H"}),
        ("putt-putt", {"play QH", "play AH"}, {"play 2H", "play KH"}),
    ],
)
def test_what_goes_on_a_king_and_on_an_ace(game, on_king, on_ace):
    tableau = {0: "QH", 1: "AH", 2: "2H", 3: "KH"}
    assert set(moves(laid_out(game, tableau, waste="KS"))) == on_king
    assert set(moves(laid_out(game, tableau, waste="AS"))) == on_ace


@pytest.mark.parametrize("overlap", [False, True])
def test_a_half_covered_king_stays(overlap):
    assert moves(laid_out("pyramid", {0: "KS", 1: "5H"}, overlap=overlap)) == {}


@pytest.mark.parametrize("cover", [1, 2])
def test_overlap_pairs_a_card_with_its_only_cover(cover):
    assert moves(laid_out("pyramid", {0: "8S", cover: "5H"})) == {}
    game = laid_out("pyramid", {0: "8S", cover: "5H"}, overlap=True)
    (action,) = game.legal_actions()
    game.step(action)
    assert game.won


def test_overlap_is_no_help_under_two_cards_or_in_a_column():
    assert moves(laid_out("pyramid", {0: "8S", 1: "5H", 2: "5D"}, overlap=True)) == {}
    assert moves(laid_out("giza", {0: "8S", 8: "5H"}, overlap=True)) == {}


def test_the_last_waste_card_of_the_last_pass_stays_playable():
    game = laid_out("pyramid", {0: "8S"}, stock="?5H", passes_done=2, stock_live=False)
    assert set(moves(play(game, "draw"))) == {"pair 8S 5H"}


@pytest.mark.parametrize("name", ["black-hole", "giza"])
def test_a_game_with_no_stock_has_no_draw(name):
    game = Game(GAMES[name], 2)
    assert game.legal_actions() and DRAW not in game.legal_actions()
    with pytest.raises(InputError, match="move 1: action 0 is illegal"):
        game.step(DRAW)


def test_unlimited_passes_end_after_a_later_pass_that_removes_nothing():
    game = laid_out("pyramid-unlimited", {0: "8S"}, stock="2H ?3H")
    assert play(game, "draw", "draw", "turn over", "draw", "draw").over


def test_a_removal_earns_another_pass():
    game = laid_out("pyramid-unlimited", {0: "8S"}, stock="2H KH", passes_done=5)
    assert set(moves(play(game, "draw", "remove KH"))) == {"turn over"}


@pytest.mark.parametrize(("under", "over"), [("?9C", True), ("?6C", False)])
def test_a_move_that_turns_up_a_card_ends_the_game_only_if_that_card_is_no_use(under, over):
    game = laid_out("tripeaks", {0: under, 3: "5H"}, waste="4S")
    assert game.observation()[0] == UNSEEN
    play(game, "play 5H")
    assert game.observation()[0] == int(under[1])
    assert game.over == over


@pytest.mark.parametrize(("name", "won"), [("pyramid", True), ("par-pyramid", False)])
def test_cards_in_the_waste_stand_in_the_way_only_when_the_goal_is_all(name, won):
    game = play(laid_out(name, {0: "KS"}, waste="2H 3H"), "remove KS")
    assert (game.won, game.over, game.cards_left) == (won, won, 0 if won else 2)


def test_draw_three_shows_every_card_and_its_last_packet_may_be_short():
    game = laid_out("tuts-tomb", {0: "8S"}, stock="?5H ?2H ?3H ?5D")
    assert set(moves(play(game, "draw"))) == {"draw"}
    assert game.position["unseen"].sum() == 1
    assert "pair 8S 5D" in moves(play(game, "draw"))


def test_apophis_redeals_pile_three_from_its_bottom_then_two_then_one():
    game = play(laid_out("apophis", {0: "AS"}, waste="2H 3H|4H 5H|6H 7H"), "turn over")
    assert game.observation()[52:58].tolist() == [7, 6, 5, 4, 3, 2]


def test_action_counts_are_those_promised():
    counts = {name: len(GAMES[name].action_names) for name in ("golf", "pyramid", "giza")}
    assert counts == {"golf": 8, "pyramid": 53, "giza": 128}
