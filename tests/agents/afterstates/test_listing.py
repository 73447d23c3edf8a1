import numpy as np
import pytest

from kabal import GAMES, Game, InputError, afterstates
from tests.laid_out import laid_out
from tests.spread import every_variant


@every_variant
def test_what_really_follows_a_choice_is_among_its_outcomes(rules):
    game, rng = Game(rules, 5), np.random.default_rng(1)
    while not game.over:
        after = afterstates(rules, [game.observation()])
        choice = rng.integers(len(after))
        for action in after.lines[choice][after.lines[choice] >= 0]:
            game.step(action)
        _, observations, probabilities = after.outcomes([choice])
        assert (observations == game.observation()).all(axis=1).sum() == 1
        assert probabilities.sum() == pytest.approx(1)
        assert after.outcome_counts([choice]).tolist() == [len(probabilities)]
        assert after.cards_left[choice] == game.cards_left
        if np.array_equal(after.cells[choice], game.observation()):
            assert after.ends_game[choice] == game.over
        else:
            assert after.ends_game[choice] == game.won


def test_three_cards_are_drawn_without_replacement():
    game = laid_out("tuts-tomb", {0: "5H"}, stock="?2C ?2D ?2H ?9C")
    _, observations, probabilities = afterstates(game.rules, [game.observation()]).outcomes()
    wastes = map(tuple, observations[:, 28:31].tolist())
    assert dict(zip(wastes, probabilities, strict=True)) == pytest.approx(
        {(2, 2, 2): 0.25, (9, 2, 2): 0.25, (2, 9, 2): 0.25, (2, 2, 9): 0.25}
    )


def test_a_batch_is_its_observations_end_to_end_and_a_finished_game_has_no_choice():
    won = laid_out("golf", {0: "6H"}, waste="5S")
    won.step(1)
    observations = np.array(
        [g.observation() for g in (Game(won.rules, 2), won, Game(won.rules, 4))]
    )
    after = afterstates("golf", observations)
    alone = [afterstates("golf", [observation]).cells for observation in observations]
    assert after.offsets.tolist() == np.cumsum([0, *map(len, alone)]).tolist()
    assert np.array_equal(after.cells, np.concatenate(alone))
    assert after.best(np.arange(len(after))).tolist() == [len(alone[0]) - 1, -1, len(after) - 1]
    empty = afterstates("golf", observations[:0])
    assert (len(empty), empty.features().ranks.shape[0], len(empty.outcomes().probabilities)) == (
        0,
        0,
        0,
    )


@pytest.mark.parametrize(
    ("cell", "value", "cause"),
    [
        (0, 15, "outside the observation space"),
        (0, 2**16 + 1, "outside the observation space"),
        (0, -1, "outside the observation space"),
        (0, 0, "missing from under"),
        (0, 14, "unseen where these rules show it"),
        (40, 3, "gap"),
        (36, 3, "more cards than the deal leaves"),
        (35, 0, "waste is empty"),
        (0, 1, "more cards than the pack"),
        (102, 0, "do not add up"),
        (116, 1, "more passes left"),
    ],
)
def test_an_impossible_observation_is_refused_with_the_cause(cell, value, cause):
    observations = np.array([Game(GAMES["golf"], 4).observation()] * 2, int)
    observations[1, cell] = value
    with pytest.raises(InputError, match=f"observation 1 is impossible in golf: .*{cause}"):
        afterstates("golf", observations)


def test_other_bad_input_is_named():
    observation = Game(GAMES["golf"], 4).observation()
    after = afterstates("golf", [observation])
    for call, cause in [
        (lambda: afterstates("golf", observation), r"shape \(n, 119\).*add an axis"),
        (lambda: afterstates("pyramid", [observation]), r"shape \(n, 92\)"),
        (lambda: afterstates("golf", [observation + 0.5]), "whole numbers"),
        (lambda: afterstates("golf", [observation], max_choices=0), "max_choices"),
        (lambda: after.outcomes([99]), "not among the"),
        (lambda: after.best([1.0]), "a number for each"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()
