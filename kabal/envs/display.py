"""The render modes that both envs offer."""

import os
import sys
from typing import Any

from kabal.core.errors import unknown
from kabal.games.game import Game

METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 2}


def checked_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in METADATA["render_modes"]:
        raise unknown("render_mode", mode, METADATA["render_modes"])
    return mode


def display(game: Game, mode: str | None) -> Any:
    """Text for `ansi`, a picture for `rgb_array`; `human` prints to the terminal."""
    if mode == "rgb_array":
        from kabal.render.picture import render_picture

        return render_picture(game)
    from kabal.render.text import render_text

    if mode == "human":
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        print(render_text(game, colour=colour), end="\n\n")
    return render_text(game) if mode == "ansi" else None
