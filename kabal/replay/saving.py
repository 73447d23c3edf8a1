"""Saving a replay as a page, a GIF or a record, by the file's suffix."""

import os
import sys
import webbrowser
from collections.abc import Mapping, Sequence
from pathlib import Path

from kabal.agents.calling import Agent
from kabal.core.errors import InputError
from kabal.core.files import make_writable, write_atomically
from kabal.games.game import Game, checked_game
from kabal.games.record import Record, write_record
from kabal.replay.frames import Replay
from kabal.replay.views.page import page_of

PAGE, GIF, RECORD = ".html", ".gif", ".json"
Players = Mapping[str, tuple[Game, Agent | None]]


def save_replay(
    path: str | os.PathLike[str],
    players: Players,
    *,
    deal: int | None = None,
) -> None:
    """Write games of one deal, side by side, as .html or .gif; or one game as a .json record.

    `players` maps a name to its game as played, and to the agent whose `explain` should comment
    on it, if any. `deal` is the number shown in the heading.
    """
    replays = replays_of(players, deal)
    check_destination(Path(path), len(replays))
    write_replays(Path(path), replays)


def replays_of(players: Players, deal: int | None) -> list[Replay]:
    if not isinstance(players, Mapping) or not all(
        isinstance(p, tuple | list) and len(p) == 2 for p in players.values()
    ):
        raise InputError("players maps each name to (the Game as played, its agent or None)")
    replays = [
        Replay(Record(checked_game(game), name, deal), agent)
        for name, (game, agent) in players.items()
    ]
    if len({(game.rules, game.cards.tobytes()) for game, _ in players.values()}) != 1:
        raise InputError("a replay needs one or more games, all with the same rules and cards")
    return replays


def check_destination(path: Path, players: int) -> None:
    """Refuse now whatever would stop `write_replays` later."""
    suffix = path.suffix.lower()
    if suffix not in (PAGE, GIF, RECORD):
        raise InputError(f"cannot save a replay as {path}; end its name in .html, .gif or .json")
    if suffix == RECORD and players > 1:
        raise InputError(f"a .json record holds one game, not {players}; use .html or .gif")
    if os.path.isdir(path):
        raise InputError(f"cannot write {path}: it is a folder")
    make_writable(path.parent)


def write_replays(path: Path, replays: Sequence[Replay]) -> None:
    suffix = path.suffix.lower()
    if suffix == RECORD:
        write_record(path, replays[0].record)
    elif suffix == PAGE:
        write_atomically(path, page_of(replays))
    else:
        from kabal.replay.views.gif import gif_of

        write_atomically(path, gif_of(replays))


def open_page(path: Path) -> None:
    """Show a saved page in the browser, if a person is at a terminal on a desktop."""
    # Without a display, `webbrowser` would start a text browser, which cannot run the page.
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if desktop and sys.stdout.isatty():
        webbrowser.open(path.resolve().as_uri())
