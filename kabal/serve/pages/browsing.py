"""The games of a saved evaluation."""

from dataclasses import asdict

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from kabal.render.scene import game_label
from kabal.serve.pages.rounds import is_a_round
from kabal.serve.results import ENDINGS, ORDERS, PAGE, Filter, described, matching, saved_in
from kabal.serve.site import found, number, one_of, site

pages = Blueprint("browsing", __name__)


@pages.get("/results/<key>")
def results(key: str) -> ResponseReturnValue:
    folder = found(site().folders.get(key))
    saved = saved_in(folder)
    spec, last = saved.result.spec, len(saved.result.by_agent) - 1
    wanted = Filter(
        number("agent", 0, last),
        one_of("ending", ENDINGS),
        number("other", 0, last),
        one_of("other_ending", ENDINGS),
        one_of("order", ORDERS if saved.regrets else ORDERS[:1]),
    )
    games = matching(saved, wanted)
    first = number("first", 0, spec.games * (last + 1)) or 0
    return render_template(
        "results.html",
        key=key,
        folder=folder,
        heading=f"{game_label(spec.rules)}, {spec.played}",
        saved=saved,
        wanted=asdict(wanted),
        rows=described(saved, games[first : first + PAGE]),
        first=first,
        count=len(games),
        page=PAGE,
        joinable=is_a_round(spec),
    )
