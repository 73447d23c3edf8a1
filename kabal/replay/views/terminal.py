"""Watching a replay in the terminal: by key where there is a person, else printed in full."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import typer
from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from kabal.render.text import table_text
from kabal.replay.frames import Choice, Frame, Replay
from kabal.replay.views.screen import is_plain, terminal

_HELP = "→ ← step · ↑ ↓ ten · g G ends · m M mistakes · l last win · w its line · q quit"
_GAP = 2  # characters between two players
_FAR = 10**6
_ARROWS = {"C": 1, "D": -1, "B": 10, "A": -10, "H": -_FAR, "F": _FAR, "1~": -_FAR, "4~": _FAR}
_WINDOWS_ARROWS = {"M": 1, "K": -1, "P": 10, "H": -10, "G": -_FAR, "O": _FAR}
_STEPS = {
    **{" ": 1, "\r": 1, "\n": 1, "n": 1, "p": -1, "\x7f": -1, "g": -_FAR, "G": _FAR},
    **{f"\x1b{mode}{code}": step for mode in "[O" for code, step in _ARROWS.items()},
    **{f"\xe0{code}": step for code, step in _WINDOWS_ARROWS.items()},
}
_KEY = re.compile(r"\x1b[\[O][0-9;]*.|\xe0.|.", re.DOTALL)


@dataclass
class Viewer:
    """Where the person watching has got to."""

    replays: Sequence[Replay]
    move: int = 0
    following: bool = False
    """Whether the games that have a winning line show it in place of what was played."""
    turn: int = 0
    """The losing move that was last gone to."""
    leftmost: int = 0
    """The first player on a screen too narrow for all of them."""

    def frames(self, replay: Replay) -> list[Frame]:
        if self.following and replay.hindsight and replay.winning_frames:
            return replay.frames[: replay.hindsight.parted] + replay.winning_frames
        return replay.frames

    @property
    def last(self) -> int:
        return max(len(self.frames(replay)) for replay in self.replays) - 1

    @property
    def counter(self) -> str:
        """Names the move that is played next, as hindsight and the mistakes do."""
        return f"before move {self.move + 1} of {self.last}" if self.move < self.last else "the end"

    @cached_property
    def width(self) -> int:
        """The characters that one player's table needs."""
        tables = (table_text(frame.scene) for replay in self.replays for frame in replay.frames)
        return 1 + max(len(line) for table in tables for line in table.splitlines())

    def press(self, key: str) -> None:
        turns = sorted(r.hindsight.parted for r in self.replays if r.hindsight and r.hindsight.win)
        if key == "l" and turns:
            self.following = False
            self.move = self.turn = next((turn for turn in turns if turn > self.move), turns[0])
        elif key == "w" and turns:
            self.following = not self.following
            self.move = self.turn = self.move if self.move in turns else self.turn or turns[0]
        elif key in ("m", "M") and (ats := {m.at for r in self.replays for m in r.mistakes}):
            order = sorted(ats, reverse=key == "M")
            ahead = (at for at in order if (at > self.move if key == "m" else at < self.move))
            self.following, self.move = False, next(ahead, order[0])
        elif key == "\t":
            self.leftmost = (self.leftmost + 1) % len(self.replays)
        self.move = max(0, min(self.last, self.move + _STEPS.get(key, 0)))

    def column(self, replay: Replay, colour: bool) -> str:
        """One player's table at this move, with what is known of the move."""
        frames, hindsight = self.frames(replay), replay.hindsight
        move = min(self.move, len(frames) - 1)
        frame, name = frames[move], replay.label
        on_line = hindsight and frames is not replay.frames and move >= hindsight.parted
        if on_line:
            name += ": the solver's winning line (hindsight)"
        lines = [name, table_text(frame.scene, colour=colour), "", frame.scene.status]
        if frame.estimate is not None:
            lines.append(f"its own estimate of winning: {frame.estimate:.0%}")
        if frame.odds is not None:
            lines.append(f"exact win probability: {frame.odds:.1%}")
        if frame.choices:
            lines.append("moves: " + ", ".join(map(_choice_words, frame.choices)))
        if not on_line and move in replay.remarks:
            lines.append(replay.remarks[move].words)
        return "\n".join(lines)


def show(replays: Sequence[Replay]) -> bool:
    """Show games of one deal side by side. False if the person asked to see no more."""
    console, viewer = terminal(), Viewer(replays)
    print(replays[0].heading)
    summary = [line for replay in replays for line in _summary(replay)]
    go_on = True
    if is_plain(console) or not sys.stdin.isatty():
        _print_all(viewer)
    else:
        go_on = _step_by_key(viewer, console)
    print(*summary, sep="\n")
    return go_on


def _print_all(viewer: Viewer) -> None:
    console = Console(color_system=None, width=(max(60, viewer.width) + _GAP) * len(viewer.replays))
    for move in range(viewer.last + 1):
        viewer.move = move
        with console.capture() as capture:
            console.print(_tables(viewer, console.width, colour=False))
        print("", *(line.rstrip() for line in capture.get().splitlines()), sep="\n")
    print()


def _step_by_key(viewer: Viewer, console: Console) -> bool:
    with Live(console=console, screen=True, auto_refresh=False) as live:
        for key in _keys():
            if key in ("q", "\x1b", "\x03"):
                return key != "\x03"
            viewer.press(key)
            notes = [line for r in viewer.replays for line in _summary(r)]
            heading = f"{viewer.replays[0].heading}: {viewer.counter}"
            if _across(viewer, console.width) < len(viewer.replays):
                heading += " (tab shows the next player)"
            screen = Group(
                Text(heading, "bold"),
                Text(_HELP, "dim"),
                _tables(viewer, console.width, colour=True),
                Text("\n".join(["", *notes]), "dim"),
            )
            live.update(screen, refresh=True)
    return True


def _keys() -> Iterator[str]:
    """Nothing at first, so that the screen is drawn; then each key, also of a fast typist."""
    yield ""
    try:
        while typed := typer.getchar():
            yield from _KEY.findall(typed)
    except (KeyboardInterrupt, EOFError):
        yield "\x03"


def _tables(viewer: Viewer, width: int, *, colour: bool) -> Table:
    """As many players as fit side by side."""
    across, replays = _across(viewer, width), list(viewer.replays)
    grid = Table.grid(padding=(0, _GAP, 0, 0))
    for _ in range(across):
        grid.add_column(width=min(80, width // across - _GAP))
    in_view = (replays[viewer.leftmost :] + replays)[:across]
    grid.add_row(*(Text.from_ansi(viewer.column(replay, colour)) for replay in in_view))
    return grid


def _across(viewer: Viewer, width: int) -> int:
    return max(1, min(len(viewer.replays), width // (viewer.width + _GAP)))


def _choice_words(choice: Choice) -> str:
    """The move that is played next stands in brackets."""
    words = choice.words
    if choice.probability is not None:
        words += f" (picks {choice.probability:.0%})"
    if choice.odds is not None:
        words += f" (wins {choice.odds:.1%})"
    return f"[{words}]" if choice.chosen else words


def _summary(replay: Replay) -> Iterator[str]:
    yield f"{replay.label}: {replay.outcome}, score {replay.frames[-1].score}"
    if replay.hindsight:
        yield f"  Hindsight: {replay.hindsight.words}"
    if replay.account:
        yield f"  {replay.account.words}"
    for mistake in replay.mistakes:
        yield f"  {mistake.words}"
