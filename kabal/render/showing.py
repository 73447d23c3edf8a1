"""How a `Game` shows itself to `print` and in a notebook.

`games/` knows nothing of drawing, so the methods are given to the class from here.
"""

from io import BytesIO
from typing import Any

from kabal.games.game import Game
from kabal.render.scene import scene_of
from kabal.render.text import render_text


def _board(game: Game) -> str:
    return render_text(game).rstrip("\n")


def _pretty(game: Game, printer: Any, _cycle: bool) -> None:
    printer.text(_board(game))


def _png(game: Game) -> bytes:
    from kabal.render.picture import draw_scene

    picture = BytesIO()
    draw_scene(scene_of(game)).save(picture, "PNG")
    return picture.getvalue()


for _name, _method in {"__str__": _board, "_repr_pretty_": _pretty, "_repr_png_": _png}.items():
    setattr(Game, _name, _method)
