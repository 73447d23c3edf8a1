"""The first page, and dealing a game from it."""

import secrets
from dataclasses import replace
from typing import Any

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from kabal.core.errors import InputError
from kabal.evaluate.saved.reading import saved_spec
from kabal.games.catalogue import GAMES
from kabal.games.dealing import LAST_DEAL
from kabal.games.rules import Rules
from kabal.play.session import Session, new_session
from kabal.render.scene import game_label
from kabal.replay.frames import Replay
from kabal.serve.searches import Tell
from kabal.serve.shelf import Practice
from kabal.serve.site import number, one_of, site
from kabal.solvers.solution import Budget
from kabal.solvers.solve import solve

pages = Blueprint("home", __name__)

_LATEST = 10  # finished games that are listed unless all are asked for
_NODES_PER_DEAL = 1_000_000  # it is quicker to try another deal than to settle a hard one
_MOST_TRIES = 10_000
_KINGS: dict[str | None, str] = {
    "dead": "nothing on a king",
    "queens": "a queen on a king",
    "wrap": "king and ace meet",
}


@pages.get("/")
def home() -> ResponseReturnValue:
    games = site().shelf.games()
    over = [game for game in games if game.session.over]
    shown = over if number("all", 0, 1) else over[:_LATEST]
    return render_template(
        "home.html",
        catalogue={name: (game_label(rules), rules) for name, rules in GAMES.items()},
        last=games[0].session.game.rules if games else GAMES["golf"],
        going=[game for game in games if not game.session.over],
        over=[(game, Replay(game.session.record()).outcome) for game in shown],
        more=len(over) - len(shown),
        rounds=site().shelf.rounds(),
        results=_results(),
        label=game_label,
        twist=_twist,
    )


def _twist(rules: Rules) -> str:
    """What sets a game apart from those that look like it."""
    passes = f"{rules.passes} pass{'es' * (rules.passes != 1)}" if rules.passes else ""
    traits = [
        _KINGS.get(rules.kings, ""),
        passes if rules.layout.stock_size else "no stock",
        f"draw {rules.draw}" * ((rules.draw or 1) > 1),
        f"{rules.layout.wastes} wastes" * (rules.layout.wastes > 1),
        "clear all" * (rules.goal == "all"),
    ]
    return ", ".join(filter(None, traits))


def _results() -> list[dict[str, Any]]:
    results = []
    for key, folder in site().folders.listed().items():
        try:
            spec, agents = saved_spec(folder)
            about = f"{game_label(spec.rules)}, {spec.played}: {', '.join(agents)}"
        except InputError as error:
            about = str(error)
        results.append({"key": key, "folder": folder, "about": about})
    return results


@pages.post("/deal")
def deal() -> ResponseReturnValue:
    name, kind = one_of("game", list(GAMES)), one_of("kind", ("number", "random", "winnable"))
    if kind == "winnable":
        return redirect(url_for(".winnable", game=name, asked=secrets.token_hex(8)), 303)
    if kind == "random":
        return at_the_table(site().shelf.add(new_session(GAMES[name]), random=True))
    if (chosen := number("deal", 1, LAST_DEAL)) is None:
        raise InputError("type the number of a deal, or ask for a random one")
    return at_the_table(site().shelf.add(new_session(GAMES[name], chosen)))


@pages.get("/winnable/<asked>")
def winnable(asked: str) -> ResponseReturnValue:
    """`asked` is new for each deal, so that the page can be loaded again while it waits."""
    rules, shelf = GAMES[one_of("game", list(GAMES))], site().shelf
    budget = replace(site().budget, nodes=_NODES_PER_DEAL)

    def work(tell: Tell) -> Practice:
        return shelf.add(_winnable(rules, budget, tell), random=True)

    return at_the_table(site().searches.answer((asked, rules), work))


def _winnable(rules: Rules, budget: Budget, tell: Tell) -> Session:
    for _ in range(_MOST_TRIES):
        tell("Looking for a deal that can be won", None)
        session = new_session(rules)
        if solve(session.game, budget=budget).verdict == "win":
            return session
    raise InputError(f"the solver won none of {_MOST_TRIES:,} deals; give it more --memory")


def at_the_table(game: Practice) -> ResponseReturnValue:
    return redirect(url_for("playing.game", **game.address), 303)
