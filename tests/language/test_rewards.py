import numpy as np
import pytest

from kabal import InputError
from kabal.language.rewards import reply_regret

MOVES, VALUES = ["turn over", "remove KD", "pair 6C 7H", "pair 6C 7D"], [0.5, 0.75, 0.625, 0.25]


@pytest.mark.parametrize(
    ("reply", "regret"),
    [
        ("Move: remove KD", 0),
        ("Kings can wait.\nMove: 7♥ + 6♣", 0.125),
        ("draw", 0.25),
        ("I will remove KD", 0.5),
        ("Move: 6C", 0.5),
        ("Move: remove KS", 0.5),
    ],
)
def test_a_reply_costs_what_its_move_gives_up_and_an_unreadable_one_the_most(reply, regret):
    assert reply_regret(reply, MOVES, VALUES) == regret
    assert reply_regret(reply, np.array(MOVES), np.array(VALUES, np.float32)) == regret


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([{"role": "assistant", "content": "draw"}], MOVES, VALUES), "give its content"),
        (("draw", VALUES, MOVES), "moves must be a list"),
        (("draw", [MOVES], [VALUES]), "moves must be a list"),
        (("draw", "draw", [1]), "moves must be a list"),
        (("draw", None, VALUES), "moves must be a list"),
        (("draw", MOVES, VALUES[1:]), "each of the 4 moves"),
        (("draw", MOVES, [np.nan, *VALUES[1:]]), "each of the 4 moves"),
        (("draw", [], []), "each of the 0 moves"),
    ],
)
def test_bad_arguments_are_refused_and_not_scored_as_an_unreadable_reply(arguments, cause):
    with pytest.raises(InputError, match=cause):
        reply_regret(*arguments)
