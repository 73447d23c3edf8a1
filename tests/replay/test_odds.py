import pytest

from kabal.games.game import Game
from kabal.games.layouts import Family, Layout, columns
from kabal.games.notation import parse_cards
from kabal.games.rules import Rules
from kabal.replay.odds import account_of, odds_along

# One column of two cards, then the waste's card, then a stock of two.
SMALL = Rules(Layout("small", Family.GOLF, columns(1, 2), cards=5), kings="queens")
DRAW, PLAY = 0, 1


def along(cards, actions):
    game = Game(SMALL, parse_cards(cards), actions)
    (odds,) = odds_along([game])
    return [each.win_probability for each in odds], account_of(odds, game)


def test_drawing_past_a_sure_win_is_a_mistake_and_not_bad_luck():
    chances, account = along("6C 5C 4D 9H KH", [DRAW, DRAW])
    assert chances == pytest.approx([1, 0, 0])
    assert (account.regret, account.luck) == pytest.approx((1, 0))
    assert [(m.move, m.words) for m in account.mistakes] == [(1, "draw; better: play 5♣")]


def test_cards_in_the_wrong_order_are_bad_luck_and_not_a_mistake():
    # 5C needs the six, and the nine under it needs the eight after that.
    chances, account = along("9C 5C KD 8H 6H", [DRAW, DRAW, PLAY])
    assert chances == pytest.approx([0.5, 0, 0, 0])
    assert (account.regret, account.luck) == pytest.approx((0, -0.5))
    assert "draws took 50.0 points and mistakes took 0.0, which left 0%" in account.words


def test_cards_in_the_right_order_are_good_luck():
    chances, account = along("9C 5C KD 6H 8H", [DRAW, PLAY, DRAW, PLAY])
    assert chances == pytest.approx([0.5, 1, 1, 1, 1])
    assert (account.regret, account.luck) == pytest.approx((0, 0.5))
