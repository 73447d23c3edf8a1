from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import RecordVideo

from kabal.agents.baselines import random_agent
from kabal.agents.calling import play_game
from kabal.games.catalogue import rules_for
from kabal.games.game import Game
from kabal.render.picture import draw_scene, render_picture
from kabal.render.scene import scene_of
from tests.spread import every_game


@every_game
def test_a_picture_keeps_one_even_size_and_gives_no_unseen_card_away(rules):
    game = Game(rules, 5)
    first = render_picture(game)
    assert np.array_equal(render_picture(game.resampled(seed=1)), first)
    last = render_picture(play_game(random_agent, game))
    assert first.dtype == np.uint8
    assert first.shape == last.shape
    assert (first.shape[0] % 2, first.shape[1] % 2, first.shape[2]) == (0, 0, 3)
    assert not np.array_equal(first, last)


def test_suits_of_one_colour_differ_in_shape():
    golf = rules_for("golf")
    cards = Game(golf, 4).cards
    swapped = cards.copy()
    spade, club = 0, cards.tolist().index(cards[0] ^ 0x10)  # K♠, and K♣ in the stock
    assert club > 35
    swapped[[spade, club]] = cards[[club, spade]]
    changed = render_picture(Game(golf, cards)) != render_picture(Game(golf, swapped))
    assert changed.any(axis=2).sum() > 20


def test_a_card_that_can_be_played_is_marked():
    scene = scene_of(Game("golf", 4))
    unmarked = replace(scene, cards=tuple(card._replace(playable=False) for card in scene.cards))
    assert draw_scene(scene) != draw_scene(unmarked)


def test_gymnasium_records_a_video_of_two_moves_a_second(tmp_path):
    moviepy = pytest.importorskip("moviepy")
    env = RecordVideo(
        gymnasium.make("kabal:kabal/Golf-v0", render_mode="rgb_array"), tmp_path / "v"
    )
    env.reset(options={"deal": 1})
    for _ in range(5):
        env.step(0)
    env.close()
    [video] = (tmp_path / "v").glob("*.mp4")
    with moviepy.VideoFileClip(video) as clip:
        assert (clip.fps, clip.duration) == (2, 3)
        difference = clip.get_frame(0) - render_picture(Game(rules_for("golf"), 1)).astype(int)
    assert abs(difference).mean() < 8
