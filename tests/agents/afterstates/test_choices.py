import numpy as np

from kabal import GAMES, Game
from kabal.agents.afterstates.choices import MAX_CHOICES, list_choices
from kabal.agents.afterstates.features import GOES_ON, describe, positions_left
from kabal.games.engine.batch import decode_observations
from tests.laid_out import laid_out
from tests.spread import every_variant


def weighed(game):
    known = decode_observations(game.rules, game.observation()[None])
    choices = list_choices(game.rules, known)
    return choices, positions_left(game.rules, known, choices)


def in_words(game):
    """Each choice, played through the ordinary rules."""
    spelt = []
    for line in weighed(game)[0].lines:
        twin, words = game.copy(), []
        for action in line["actions"][: line["length"]]:
            words.append(twin.describe(action).removeprefix("play "))
            twin.step(action)
        spelt.append(" ".join(words))
    return spelt


def test_a_golf_turn_may_stop_early_and_ends_with_the_draw():
    game = laid_out("golf", {0: "6H", 1: "7H", 2: "4H", 3: "KH"}, waste="5S", stock="?KS")
    assert in_words(game) == ["6H 7H draw", "4H draw", "6H draw", "draw"]


def test_with_no_stock_left_a_run_goes_to_its_end_and_its_outcome_is_known():
    game = laid_out("golf", {0: "6H", 1: "7H", 2: "4H"}, waste="5S")
    assert in_words(game) == ["6H 7H", "4H"]
    assert weighed(game)[1].ending.tolist() == [1, 2]


def test_a_run_stops_where_it_turns_up_a_card():
    game = laid_out("tripeaks", {0: "?7D", 3: "6H", 27: "7H"}, waste="5S")
    assert in_words(game) == ["6H"]
    assert weighed(game)[1].ending.tolist() == [GOES_ON]


def test_in_black_hole_a_choice_is_three_cards():
    game = laid_out("black-hole", dict(enumerate(["6H", "7H", "8H", "9H"])), waste="5S")
    assert in_words(game) == ["6H 7H 8H"]


def test_too_many_runs_lose_their_shortest():
    tableau = ["4H", "6H"] * 3 + ["5H"] + ["5D", "7D", "3D"] * 2 + ["6D"]
    game = laid_out("golf", dict(enumerate(reversed(tableau))), waste="5S", stock="?KS")
    lengths = [len(words.split()) for words in in_words(game)]
    assert len(lengths) == MAX_CHOICES
    assert lengths == sorted(lengths, reverse=True)
    assert lengths[-1] > 4


@every_variant
def test_every_choice_is_legal_and_every_feature_is_of_modest_size(rules):
    game, rng = Game(rules, 3), np.random.default_rng(0)
    while not game.over:
        choices, left = weighed(game)
        features = describe(rules, left.positions)
        assert len(in_words(game)) > 0
        assert max(np.abs(features.ranks).max(), np.abs(features.table).max()) < 30
        line = rng.choice(choices.lines)
        for action in line["actions"][: line["length"]]:
            game.step(action)


def test_a_pyramid_choice_is_one_move():
    game = Game(GAMES["pyramid"], 1)
    assert in_words(game) == [game.describe(action) for action in game.legal_actions()]
