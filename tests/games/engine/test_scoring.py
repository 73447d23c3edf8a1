import pytest

from tests.laid_out import laid_out, play


def test_golf_counts_a_stroke_a_card_left_and_minus_the_stock_once_cleared():
    game = laid_out("golf", {0: "5H", 1: "6H"}, waste="4S", stock="?KS ?KH ?KD")
    assert game.score() == 2
    assert play(game, "play 5H", "play 6H").score() == -3


@pytest.mark.parametrize(("passes_done", "bonus"), [(0, 50), (1, 35), (2, 20)])
def test_par_pays_by_the_pass_that_clears_the_pyramid_less_the_cards_left(passes_done, bonus):
    game = laid_out("par-pyramid", {0: "KS"}, waste="2H 3H", stock="4H", passes_done=passes_done)
    assert game.score() == -4
    assert play(game, "remove KS").score() == bonus - 3


def test_par_keeps_its_bonus_through_later_passes():
    game = laid_out("par-pyramid", {0: "KS"}, waste="2H KH")
    assert play(game, "remove KS", "turn over", "remove KH").score() == 49


def test_arcade_pays_the_time_bonus_on_a_win_only():
    game = laid_out("pyramid", {0: "KS", 1: "5H", 2: "8H"})
    assert play(game, "pair 5H 8H").score() == 50
    assert play(game, "remove KS").score() == 50 + 100 + 5000 + 1000 - 2 * 5
    assert game.score(seconds=300) == 5150 + 700
    assert game.score(seconds=5000) == 5150


def test_arcade_points_are_settings():
    points = {"pair_points": 100, "king_points": 500, "clear_points": 15000, "time_bonus": 0}
    game = laid_out("pyramid", {0: "KS", 1: "5H", 2: "8H"}, **points)
    assert play(game, "pair 5H 8H", "remove KS").score() == 15600
