"""The table at which a game is played. The page knows no rules: it sends what was clicked."""

from dataclasses import replace
from functools import partial
from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from kabal.agents.loading import BUILT_IN, FOR_THE_SCORE, SOLVER, source_of
from kabal.core.errors import InputError
from kabal.core.signals import in_background
from kabal.games.cards import card_name
from kabal.games.catalogue import GAMES, game_name
from kabal.games.rules import Rules
from kabal.play.session import Session
from kabal.replay.views.table import position_json, table_json
from kabal.serve.clicks import action_for
from kabal.serve.pages.home import at_the_table
from kabal.serve.shelf import Hole, Practice
from kabal.serve.site import found, number, one_of, site, sitting_at

pages = Blueprint("playing", __name__, url_prefix="/games/<key>")

_STEPS = {"undo": Session.undo, "restart": Session.restart, "resign": Session.resign}
_LONGEST_GAME = 10**8  # seconds


@pages.get("")
def game(key: str) -> ResponseReturnValue:
    sitting = sitting_at(key)
    session, rules = sitting.session, sitting.session.game.rules
    if not session.over:  # whatever a move needs is compiled with the deal, and not at that move
        session.game.copy().step(session.game.legal_actions()[0])
    return render_template(
        "game.html",
        sitting=sitting,
        rules=rules,
        game=game_name(rules) if rules in GAMES.values() else None,
        advisers=_advisers(rules),
        table=table_json(rules.layout),
        state=_state(sitting, session.aim),
    )


@pages.post("/step")
def step(key: str) -> ResponseReturnValue:
    """The answer is the game as it now stands, also if the step was refused."""
    kind, seconds = one_of("do", ["take", *_STEPS]), number("seconds", 0, _LONGEST_GAME)
    with site().shelf.lock:
        sitting = sitting_at(key)
        session, before = sitting.session, _version(sitting.session)
        cards = _clicked(session)
        if not session.over:
            session.seconds = max(session.seconds, seconds or 0)
        try:
            if request.form.get("version") != before:
                raise InputError("This game has gone on in another window. Here it is now.")
            note = _take(session, cards) if kind == "take" else _STEPS[kind](session)
        except InputError as error:
            return _state(sitting, str(error)) | {"refused": True}
        if _version(session) == before:
            return _state(sitting, note) | {"selected": request.form.get("card", type=int)}
        sitting.save()
    if isinstance(sitting, Hole) and sitting.round.current is None:
        in_background(partial(site().hand_in, sitting.round))  # the scorecard tells of a failure
    return _state(sitting, note)


def _clicked(session: Session) -> list[int]:
    """A request knows a card by its place in the order of dealing."""
    by_key = {str(key): card for key, card in enumerate(session.game.cards.tolist())}
    keys = request.form.getlist("card")
    if len(keys) > 2 or len(by_key.keys() & keys) < len(keys):
        raise InputError("a move takes up to two different cards of the deal")
    return [by_key[key] for key in keys]


def _take(session: Session, cards: list[int]) -> str:
    session.require_unfinished()
    if (action := action_for(session.game, cards)) is None:
        return f"Pick a partner for {card_name(cards[0])}."
    return session.move(action)


@pages.get("/hint")
def hint(key: str) -> ResponseReturnValue:
    # An agent breaks ties by the deal's number, which may be kept from the person.
    session, adviser = replace(sitting_at(key).session, deal=None), site().adviser
    name = one_of("agent", _advisers(session.game.rules))
    if name == SOLVER:
        question = (key, _version(session))
        action, words = site().searches.answer(question, lambda _: adviser.hint(session, name))
    else:
        with site().advising:
            action, words = adviser.hint(session, name)
    return {"action": action, "note": words, "version": _version(session)}


@pages.post("/again")
def again(key: str) -> ResponseReturnValue:
    """A finished game stays as it is, and the next try is a game of its own."""
    session = found(site().shelf.game(key)).session
    if not session.over:
        raise InputError("this game is not over; restart it instead")
    opening = Session(session.game.after(0), session.deal, session.reshuffle)
    return at_the_table(site().shelf.add(opening, seen_from=0))


def _advisers(rules: Rules) -> list[str]:
    """A request can name no other agent than these."""
    names = list(dict.fromkeys(["ppo", *BUILT_IN, SOLVER]))
    try:
        source_of(FOR_THE_SCORE).weights_folder(rules)
    except InputError:
        names.remove(FOR_THE_SCORE)
    return names


def _version(session: Session) -> str:
    """It changes with every step, so that none is made in a position that the person never saw."""
    return f"{session.moves}.{session.resigned:d}"


def _state(sitting: Practice | Hole, note: str) -> dict[str, Any]:
    session = sitting.session
    position = position_json(session.game, session.seconds)
    return {
        "heading": sitting.heading,
        "position": position | {"choices": []} if session.over else position,
        "version": _version(session),
        "moves": session.moves,
        "seconds": session.seconds,
        "canUndo": session.can_undo,
        "over": session.over,
        "won": session.game.won,
        "resigned": session.resigned,
        "note": note,
    }
