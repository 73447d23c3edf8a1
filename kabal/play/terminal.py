"""A person playing in the terminal: one game, which is saved however it ends, or a round."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic

from rich.text import Text

from kabal.core.errors import InputError
from kabal.core.files import make_writable
from kabal.core.ownership import unused
from kabal.core.signals import interrupted_by
from kabal.evaluate.tournament import Tournament
from kabal.games.actions import DRAW
from kabal.games.cards import card_name
from kabal.games.catalogue import game_name, title
from kabal.games.game import Game
from kabal.games.record import write_record
from kabal.play.hints import Adviser
from kabal.play.rounds import Round
from kabal.play.session import Session
from kabal.render.scene import scene_of, standing
from kabal.render.text import table_text
from kabal.replay.frames import Replay
from kabal.replay.saving import RECORD
from kabal.replay.views.screen import is_plain, terminal


def play_and_save(session: Session, adviser: Adviser, out: Path | None) -> Path:
    """Return the file in which the game is saved."""
    reshuffle = "" if session.reshuffle is None else f"-reshuffle-{session.reshuffle}"
    name = f"{game_name(session.game.rules)}-{session.deal or 'game'}{reshuffle}"
    path = out or Path(name + RECORD)
    if path.suffix.lower() != RECORD:
        raise InputError(f"a record's name ends in {RECORD}, unlike {path}")
    make_writable(path.parent)
    try:
        with suppress(KeyboardInterrupt, EOFError), interrupted_by("SIGTERM", "SIGHUP"):
            play(session, Replay(session.record()).heading, adviser)
    finally:
        path = unused(path)
        write_record(path, session.record())
    return path


def play_round(round_: Round, event: Tournament) -> None:
    """Quitting gives up a hole. The end of the input is a break, as Ctrl-C is, and scores none."""
    while (hole := round_.current) is not None:
        heading = f"{title(event.rules)}, hole {hole + 1} of {len(round_.holes)}"
        if hole:
            cards = {round_.name: round_.card(), **event.cards}
            totals = (f"{name} {sum(card.scores[:hole]):,}" for name, card in cards.items())
            heading += f" (so far: {', '.join(totals)})"
        session = round_.holes[hole]
        try:
            play(session, heading, Adviser(), round_.save)
            session.resigned = not session.game.over
        except EOFError:
            raise KeyboardInterrupt from None
        finally:
            round_.save()
    round_.hand_in()
    event.cards[round_.name] = round_.card()


def play(
    session: Session, heading: str, adviser: Adviser, save: Callable[[], None] = lambda: None
) -> None:
    """Until the game is over, or the person quits. A move is saved before its cards are shown."""
    _show(session, heading, session.aim)
    started = monotonic() - session.seconds
    while not session.over or session.can_undo:
        try:
            typed = input("> ").strip()
        finally:
            session.seconds = int(monotonic() - started)
        if typed.lower() in ("q", "quit", "exit"):
            return
        try:
            note = _obey(session, typed, adviser)
        except InputError as error:
            note = str(error)
        save()
        _show(session, heading, note)


def _obey(session: Session, typed: str, adviser: Adviser) -> str:
    """Do what was typed, and say what happened."""
    word, _, agent = typed.partition(" ")
    word, typed = word.lower(), typed.lower()
    if word in ("u", "undo"):
        return session.undo()
    session.require_unfinished()
    if word in ("h", "hint"):
        return adviser.hint(session, agent.strip()).words
    if word in ("", "?", "help"):
        return session.aim
    if typed in (moves := _numbered_moves(session.game)):
        return session.move(moves[typed])
    return session.move(session.game.parse_move("draw" if typed == "d" else typed))


def _show(session: Session, heading: str, note: str) -> None:
    console = terminal()
    colour = not is_plain(console)
    table = table_text(scene_of(session.game), colour=colour, label=card_name)
    status = f"move {session.moves} · {standing(session.game, session.seconds)}"
    lines = [heading, "", table, "", status, note, *_menu(session)]
    if colour:  # through rich, which knows what an old Windows console takes for escape codes
        console.clear()
        console.print(Text.from_ansi("\n".join(lines)), soft_wrap=True)
    else:
        print("", *lines, sep="\n")


def _menu(session: Session) -> list[str]:
    if session.over:
        return ["No move is left.  u undo   q quit"] if session.can_undo else []
    numbered = _numbered_moves(session.game).items()
    moves = [f"{key}) {session.game.describe(action)}" for key, action in numbered]
    rows = ["   ".join(moves[start : start + 4]) for start in range(0, len(moves), 4)]
    keys = "u undo · h [AGENT] hint · q quit"
    if not session.practice:
        keys = "q give up the hole · Ctrl-C stop"
    return ["", *rows, f"Type a move's key, or its cards · {keys}"]


def _numbered_moves(game: Game) -> dict[str, int]:
    """The legal actions, by the key that picks each."""
    legal = game.legal_actions()
    plays = [action for action in legal if action != DRAW]
    numbered = {str(number): action for number, action in enumerate(plays, start=1)}
    return numbered | ({"d": DRAW} if DRAW in legal else {})
