import numpy as np
import pytest

from kabal import GAMES, Game, InputError, solve
from kabal.agents.calling import play_game
from kabal.agents.loading import agent_for
from kabal.replay import save_replay
from tests.spread import every_variant


@every_variant
def test_it_gives_the_same_observation_and_mask_along_whole_games(rules):
    for deal in (1, 2):
        for game in play_game(agent_for("greedy", rules), Game(rules, deal)).history():
            twin = Game.from_observation(rules, game.observation(), seed=deal)
            assert twin.observation().tolist() == game.observation().tolist()
            assert (twin.legal_actions(), twin.cards_left) == (
                game.legal_actions(),
                game.cards_left,
            )
            assert sorted(twin.cards) == sorted(game.cards)
            assert twin.score(0) == game.score(0) or rules.scoring == "par"


def test_the_seed_deals_the_unseen_cards_evenly():
    game = Game(GAMES["golf"], 4)
    drawn = []
    for seed in range(800):
        twin = Game.from_observation("golf", game.observation(), seed)
        twin.step(0)
        drawn.append(twin.observation()[35])
    assert np.bincount(drawn, minlength=14)[1:] / 50 == pytest.approx(
        game.observation()[103:116], abs=0.7
    )


def test_such_a_game_is_solved_resampled_and_shown_but_has_no_record(tmp_path):
    game = Game.from_observation("pyramid", Game("pyramid", 1, [0] * 5).observation())
    for action in solve(game).actions[:6]:
        game.step(action)
    twin = game.resampled(3)
    assert twin.history()[-1].position == twin.position != game.position
    save_replay(tmp_path / "game.html", {"mine": (twin, None)})
    with pytest.raises(InputError, match="began in the middle"):
        save_replay(tmp_path / "game.json", {"mine": (twin, None)})


@pytest.mark.parametrize(
    ("game", "cause"), [("golf", "has gone from the table"), ("pyramid", "without a partner")]
)
def test_a_card_that_cannot_have_gone_is_missed(game, cause):
    observation = Game(game, 1).observation()
    observation[len(GAMES[game].layout.slots) - 1] = 0
    with pytest.raises(InputError, match=cause):
        Game.from_observation(game, observation)
