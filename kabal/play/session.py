"""A person playing in the terminal."""

import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from rich.text import Text

from kabal.core.errors import InputError
from kabal.games.actions import DRAW
from kabal.games.cards import FACE
from kabal.games.game import Game
from kabal.games.layouts import Family
from kabal.games.notation import parse_cards
from kabal.render.scene import scene_of, standing
from kabal.render.text import table_text
from kabal.replay.views.screen import is_plain, terminal

Adviser = Callable[[str, Game], str]
"""Given an agent's name (empty for the usual one) and the game, a hint in words."""

_AIMS = {
    Family.GOLF: "Play a free card that is one rank above or below the waste's top card.",
    Family.PYRAMID: "Remove kings, and pairs that add up to 13 (A 1, J 11, Q 12).",
}


@dataclass
class Session:
    """One game at the keyboard. It is played in place, so the caller keeps it whatever happens."""

    game: Game
    heading: str
    adviser: Adviser | None = None
    may_undo: bool = False
    undos: int = 0
    seconds: int = 0
    clock: Callable[[], float] = field(default=time.monotonic, repr=False)

    @property
    def moves(self) -> int:
        """A move that was taken back still counts, and so does taking it back."""
        return len(self.game.actions) + 2 * self.undos

    def play(self) -> None:
        """Until the game is over, or the person quits, or the input ends."""
        note = _AIMS[self.game.rules.layout.family]
        self._show(note)
        started = self.clock() - self.seconds
        while not self.game.over or self._can_undo:
            try:
                typed = input("> ").strip()
            except EOFError:
                return
            finally:
                self.seconds = int(self.clock() - started)
            if typed.lower() in ("q", "quit", "exit"):
                return
            try:
                note = self._obey(typed)
            except InputError as error:
                note = str(error)
            self._show(note)

    @property
    def _can_undo(self) -> bool:
        return self.may_undo and bool(self.game.actions) and not self.game.won

    def _obey(self, typed: str) -> str:
        """Do what was typed, and say what happened."""
        word, _, agent = typed.partition(" ")
        word = word.lower()
        if word in ("u", "undo"):
            return self._undo()
        if self.game.over:
            return "No move is left."
        if word in ("h", "hint"):
            return self.adviser(agent.strip(), self.game) if self.adviser else "No hints here."
        if word in ("", "?", "help"):
            return _AIMS[self.game.rules.layout.family]
        action = _action_for(self.game, typed.lower())
        words = self.game.describe(action)
        self.game.step(action)
        return f"Last move: {words}."

    def _undo(self) -> str:
        if not self._can_undo:
            return "Nothing to undo." if self.may_undo else "No undo here."
        earlier = self.game.after(len(self.game.actions) - 1)
        words = earlier.describe(self.game.actions[-1])
        self.game.position, self.game.actions = earlier.position, earlier.actions
        self.undos += 1
        return f"Took back: {words}."

    def _show(self, note: str) -> None:
        console = terminal()
        colour = not is_plain(console)
        table = table_text(scene_of(self.game), colour=colour)
        status = f"move {self.moves} · {standing(self.game, self.seconds)}"
        lines = [self.heading, "", table, "", status, note, *self._menu()]
        if colour:  # through rich, which knows what an old Windows console takes for escape codes
            console.clear()
            console.print(Text.from_ansi("\n".join(lines)), soft_wrap=True)
        else:
            print("", *lines, sep="\n")

    def _menu(self) -> list[str]:
        if self.game.over:
            return ["No move is left.  u undo   q quit"] if self._can_undo else []
        moves = [f"{key}) {words}" for key, (_, words) in _numbered_moves(self.game).items()]
        rows = ["   ".join(moves[start : start + 4]) for start in range(0, len(moves), 4)]
        keys = ["Type a move's key, or its cards"]
        keys += ["u undo"] * self.may_undo + ["h [AGENT] hint"] * bool(self.adviser) + ["q quit"]
        return ["", *rows, " · ".join(keys)]


def play_hole(game: Game, heading: str) -> int:
    """Play `game` in place without undo or hints, and return the seconds taken.

    Quitting, or the end of the input, leaves the game as it stands.
    """
    session = Session(game, heading)
    session.play()
    return session.seconds


def _numbered_moves(game: Game) -> dict[str, tuple[int, str]]:
    """The legal moves by the key that picks each. Twins from two decks are told apart by place."""
    plays = {action: game.describe(action) for action in game.legal_actions() if action != DRAW}
    alike = Counter(plays.values())
    moves = {}
    for number, (action, words) in enumerate(plays.items(), start=1):
        places = re.sub(r"^(pair|king from) ", "", game.rules.action_names[action])
        moves[str(number)] = action, f"{words} ({places})" if alike[words] > 1 else words
    if DRAW in game.legal_actions():
        moves["d"] = DRAW, game.describe(DRAW)
    return moves


def _action_for(game: Game, typed: str) -> int:
    """From a key, a move as the menu words it, or enough of its cards to tell it from the rest."""
    moves = _numbered_moves(game)
    key = "d" if typed in ("draw", "turn over") else typed
    if key in moves:
        return moves[key][0]
    if key == "d":
        raise InputError("You cannot draw now.")
    fitting = []
    with suppress(InputError):
        named = Counter((parse_cards(re.sub(r"^(play|pair|remove) ", "", typed)) & FACE).tolist())
        fitting = [
            key
            for key, (action, _) in moves.items()
            if named and named <= Counter(card & FACE for card in game.cards_of(action))
        ]
    if len(fitting) > 1:
        raise InputError(f"That could be move {' or '.join(fitting)}.")
    if not fitting:
        raise InputError(f"{typed[:20]!r} is not a legal move; choose from {', '.join(moves)}.")
    return moves[fitting[0]][0]
