"""Replays: a person's game beside `ppo`'s, or games of a saved evaluation.

A replay holds every card, so each of these pages begins with `_showing`, which refuses a deal
that is still being played.
"""

import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from typing import Any, NamedTuple

from flask import Blueprint, g, request, send_file, url_for
from flask.typing import ResponseReturnValue

from kabal.core.errors import InputError
from kabal.evaluate.saved.reading import saved_game
from kabal.games.game import Game
from kabal.games.record import Record
from kabal.play.session import Session
from kabal.replay import sources
from kabal.replay.frames import Replay, with_odds
from kabal.replay.views.page import Links, page_of
from kabal.serve.pages.home import at_the_table
from kabal.serve.results import saved_in
from kabal.serve.searches import Pending, Tell
from kabal.serve.shelf import InPlayError
from kabal.serve.site import found, number, site, sitting_at

pages = Blueprint("reviewing", __name__, url_prefix="/replays/<key>")

_FIELDS = ("hole", "game", "agent", "other", "quick")


class Showing(NamedTuple):
    deal: Record
    """Its moves do not matter."""
    question: Hashable
    replays: Callable[[], list[Replay]]


@pages.get("")
def replay(key: str) -> ResponseReturnValue:
    links = Links(url_for("home.home"), _address(".play_on", key), _address(".download", key))
    return page_of(_reviewed(key), links)


@pages.get("/download")
def download(key: str) -> ResponseReturnValue:
    replays = None
    while replays is None:  # the browser would save a page of progress as the file
        with suppress(Pending):
            replays = _reviewed(key)
    name = re.sub("[^a-z0-9]+", "-", replays[0].heading.lower()).strip("-")
    page = BytesIO(page_of(replays).encode())
    return send_file(page, as_attachment=True, download_name=f"{name}.html")


@pages.post("/play-on")
def play_on(key: str) -> ResponseReturnValue:
    deal, moves = _showing(key).deal, request.form.get("actions", "")
    if not re.fullmatch(r"([0-9]{1,3}(,[0-9]{1,3})*)?", moves):
        raise InputError("actions must be whole numbers, such as 2,4,0")
    game = Game(deal.game.rules, deal.game.cards, map(int, re.findall("[0-9]+", moves)))
    if game.over:
        raise InputError("no move is left in that position; go back to an earlier one")
    session = Session(game, deal.deal, deal.reshuffle)
    return at_the_table(site().shelf.add(session, seen_from=len(game.actions)))


def _address(endpoint: str, key: str, **more: Any) -> str:
    fields: dict[str, Any] = {name: request.args.get(name) for name in _FIELDS}
    return url_for(endpoint, key=key, **fields | more)


def _reviewed(key: str) -> list[Replay]:
    showing, quick, shared = _showing(key), number("quick", 0, 1), site()

    def work(tell: Tell) -> list[Replay]:
        tell("Going through the game", None)
        replays = [replace(each, budget=shared.budget) for each in showing.replays()]
        if not quick:
            doing = "Working out the odds of every move"
            replays = with_odds(replays, shared.memory, lambda share: tell(doing, share))
        tell("Looking for the move that lost", None)
        page_of(replays)  # its searches are made here, and the replays keep their answers
        return replays

    if not quick:  # for the page that waits for the odds, or says that they would not fit
        g.without_odds = _address(".replay", key, quick=1)
    return shared.searches.answer((showing.question, quick), work)


def _showing(key: str) -> Showing:
    showing = _of_results(key) if "game" in request.args else _of_a_person(key)
    site().shelf.refuse_if_in_play(showing.deal.game)
    return showing


def _of_a_person(key: str) -> Showing:
    sitting = sitting_at(key)
    if not sitting.session.over:
        raise InPlayError("A game is reviewed once it is over.", sitting)
    record, options = sitting.session.record(sitting.player), sources.PlayOptions()

    def replays() -> list[Replay]:
        return sources.beside(record, {"ppo": options.load("ppo", record.game.rules)}, options)

    return Showing(record, (*sitting.address.values(), record.undos, *record.game.actions), replays)


def _of_results(key: str) -> Showing:
    folder = found(site().folders.get(key))
    saved = saved_in(folder)
    spec, names = saved.result.spec, list(saved.result.by_agent)
    game = found(number("game", 0, spec.games - 1))
    agent, other = (number(field, 0, len(names) - 1) for field in ("agent", "other"))
    shown = [names[place] for place in dict.fromkeys([agent or 0, other]) if place is not None]
    batch = spec.batch([game])
    (deal,), (repeat,) = batch.numbers.tolist(), batch.repeats.tolist()
    reshuffle = repeat if spec.reshuffles else None
    opening = Record(Game(spec.rules, batch.cards[0]), deal=deal, reshuffle=reshuffle)
    options = sources.PlayOptions(spec.seed, None, spec.view, reshuffled=bool(spec.reshuffles))

    def replay_of(name: str) -> Replay:
        """An agent's name may be looked up as a run, and a person's came from a request."""
        if saved.result.by_agent[name].settings.get("person"):
            return Replay(replace(opening, game=saved_game(folder, name, deal), player=name))
        return sources.evaluated(folder, name, None, deal, repeat, options)

    return Showing(opening, (key, saved.stamp, game, *shown), lambda: list(map(replay_of, shown)))
