import random

import pytest

from kabal import Game, InputError, rules_for
from kabal.games.cards import card_name, new_pack
from kabal.games.replies import listed_move_in_reply, move_in_reply
from kabal.render.scene import move_label
from tests.laid_out import laid_out
from tests.spread import SPREAD, every_variant


def golf():
    """The legal moves are draw, play 5H and play 3C."""
    return Game("golf", 4, ["play 4C"])


def refusal(game, text):
    with pytest.raises(InputError) as error:
        game.parse_move(text)
    return str(error.value)


@every_variant
def test_every_move_reads_back_as_it_is_printed(rules):
    game, choose = Game(rules, 3), random.Random(0).choice
    while legal := game.legal_actions():
        moves = list(map(game.describe, legal))
        for action, words in zip(legal, moves, strict=True):
            reply = f"Well.\nMove: {words}\nSo I {words}."
            assert move_in_reply(game, reply) == legal[listed_move_in_reply(moves, reply)] == action
            for text in (words, move_label(game, action), rules.action_names[action]):
                assert game.parse_move(text) == action
        game.step(game.describe(choose(legal)))


def test_twins_are_told_apart_by_their_places_in_whichever_order_they_lie():
    game = laid_out("double-pyramid", {21: "6C", 22: "7H", 23: "KS"}, waste="6C", stock="2D")
    assert list(map(game.describe, game.legal_actions())) == [
        "draw",
        "remove KS",
        "pair 6C 7H (diagonal 1 + diagonal 2)",
        "pair 7H 6C (diagonal 2 + waste)",
    ]
    assert refusal(game, "pair 6C 7H").startswith("that could be pair 6C 7H (diagonal 1")
    assert game.parse_move("6c 7h (waste)") == game.legal_actions()[-1]
    assert refusal(game, "pair 6C 7H (stock)").endswith("its cards lie elsewhere")


PYRAMID = {15: "9S", 21: "4C", 22: "6D", 23: "5H"}


@pytest.mark.parametrize(
    ("game", "text", "cause"),
    [
        (golf, "play 8D", "8D does not go on 4C"),
        (golf, "play 3S", "3S is covered"),
        (golf, "play 3H", "3H is in the waste"),
        (golf, "play 7H", "7H is not in view"),
        (golf, "play 5H 3C", "a move takes one card"),
        (golf, "play column 1", "the legal moves are draw, play 5H, play 3C"),
        (golf, "fly", "the legal moves are draw, play 5H, play 3C"),
        (golf, 3, "a move is text"),
        (lambda: Game("giza", 1), "draw", "there is no stock"),
        (lambda: laid_out("golf", {0: "2C"}, waste="9C"), "draw", "the game is over"),
        (lambda: laid_out("pyramid", PYRAMID, waste="8C", passes_done=2), "draw", "last pass"),
        (lambda: laid_out("pyramid", PYRAMID, stock="2C 7D"), "6D 7D", "7D is in the stock"),
        (lambda: laid_out("pyramid", PYRAMID, stock="2C"), "pair 4C 9S", "9S is covered"),
        (lambda: laid_out("pyramid", PYRAMID, stock="2C"), "4C+6D", "add up to 10, not 13"),
        (lambda: laid_out("pyramid", PYRAMID, stock="2C"), "remove 4C", "4C is no king"),
    ],
)
def test_an_illegal_move_is_refused_with_its_cause(game, text, cause):
    assert cause in refusal(game(), text)


@pytest.mark.parametrize("name", ["tripeaks", "tuts-tomb", "double-pyramid"])
def test_no_refusal_tells_where_an_unseen_card_lies(name):
    game = Game(name, 5)
    texts = [f"{card_name(card)} 2C 2C"[:size] for card in new_pack(1) for size in (2, 5)]

    def answer(game, text):
        try:
            return game.parse_move(text)
        except InputError as error:
            return str(error)

    twin = game.resampled(seed=1)
    assert [answer(game, text) for text in texts] == [answer(twin, text) for text in texts]


def test_rules_that_differ_are_described_differently():
    assert len({rules.describe() for rules in SPREAD}) == len(SPREAD)
    assert "nothing may be played on a king" in rules_for("golf-strict").describe()
    assert "There are 2 passes" in rules_for("pyramid", passes=2).describe()
