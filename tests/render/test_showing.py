from io import BytesIO

import numpy as np
from IPython.core.formatters import DisplayFormatter
from PIL import Image

from kabal import Game
from kabal.render.picture import render_picture


def test_print_shows_the_board_and_no_hidden_card():
    game = Game("golf", 4, [2])
    assert "3♣*" in str(game)
    assert str(game) == str(game.resampled(1))


def test_a_notebook_shows_the_table():
    game = Game("pyramid", 4)
    shown, _ = DisplayFormatter().format(game)
    assert shown["text/plain"] == str(game)
    assert np.array_equal(Image.open(BytesIO(shown["image/png"])), render_picture(game))
