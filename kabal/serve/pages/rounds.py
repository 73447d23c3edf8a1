"""A round of the same deals as the agents, and its scorecard."""

from pathlib import Path

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from kabal.core.errors import InputError
from kabal.evaluate.evaluation import evaluate
from kabal.evaluate.saved.reading import SUMMARY, saved_spec
from kabal.evaluate.spec import EvaluationSpec
from kabal.evaluate.tournament import MOST_HOLES, Tournament
from kabal.games.catalogue import GAMES
from kabal.games.dealing import LAST_DEAL
from kabal.play.rounds import Round, checked_name
from kabal.render.scene import game_label
from kabal.serve.site import found, number, one_of, site

pages = Blueprint("rounds", __name__, url_prefix="/rounds")

_RIVALS, _HOLES = ("ppo", "greedy"), 9


def is_a_round(spec: EvaluationSpec) -> bool:
    return spec.games <= MOST_HOLES and not spec.reshuffles


@pages.post("")
def join() -> ResponseReturnValue:
    """The round of a saved evaluation, or else one of the table's own."""
    name = checked_name(request.form.get("name", ""))
    key = request.form.get("results")
    folder = found(site().folders.get(key)) if key else _own_folder()
    spec, _ = saved_spec(folder)
    if not is_a_round(spec):
        raise InputError(f"a round has up to {MOST_HOLES} deals, with no reshuffles")
    with site().evaluating:
        round_ = Round(spec, name, folder)
        round_.begin()
    key = site().shelf.join(round_, folder)
    if round_.current is None:
        return redirect(url_for(".scorecard", key=key), 303)
    return redirect(url_for("playing.game", key=key, hole=round_.current + 1), 303)


def _own_folder() -> Path:
    """All who play the same deals share a folder, in which the agents have played first."""
    game = one_of("game", list(GAMES))
    holes = number("holes", 1, MOST_HOLES) or _HOLES
    first = number("first", 1, LAST_DEAL - holes + 1) or 1
    deals = f"{first}-{first + holes - 1}"
    folder = site().shelf.folder / "rounds" / f"{game}-{deals}"
    with site().evaluating:
        if not (folder / SUMMARY).exists():
            evaluate(game, _RIVALS, deals, out=folder)
    return folder


@pages.get("/<key>")
def scorecard(key: str) -> ResponseReturnValue:
    """Of the holes that are over: how the others did in the next would be a hint."""
    round_ = found(site().shelf.round(key))
    site().hand_in(round_)
    spec, card = round_.spec, round_.card()
    event = Tournament(spec.rules, spec.deals, spec.seed, spec.games, None)
    event.enter_saved(found(round_.folder))
    cards = event.cards | {round_.name: card}
    event.cards = {name: each.first(len(card.scores)) for name, each in cards.items()}
    heading = f"{game_label(spec.rules)}, a round of {spec.games}"
    return render_template("round.html", key=key, round=round_, event=event, heading=heading)


@pages.post("/<key>/withdraw")
def withdraw(key: str) -> ResponseReturnValue:
    with site().shelf.lock:
        round_ = found(site().shelf.round(key))
        if round_.current is None:
            raise InputError("this round is over")
        round_.withdrawn = True
        round_.save()
    return redirect(url_for("home.home"), 303)
