"""The site's pages put together, behind the checks that keep them to their own user.

The token is in every address, and never in a cookie: a browser sends the cookies of 127.0.0.1 to
every port there, and so to any other user's server.
"""

import secrets
from importlib.resources import files
from typing import Any

from flask import Flask, Response, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from kabal.core.errors import InputError
from kabal.replay.views.table import suit_sprites, web_file
from kabal.serve.pages import browsing, home, playing, reviewing, rounds
from kabal.serve.searches import Pending, Search
from kabal.serve.shelf import Hole, InPlayError
from kabal.serve.site import Site, site

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def app_for(shared: Site, host: str, token: str) -> Flask:
    """`host` is the one address at which it answers, with its port."""
    app = Flask("kabal.serve", static_folder=None, template_folder="web")
    app.extensions["kabal"] = shared
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(token=token, sprites=suit_sprites, source=_source)

    @app.before_request
    def admit() -> Response | None:
        """The refusals are plain text, since a page's links would give the token away."""
        origin = f"http://{host}"
        if request.headers.get("Host") != host or request.headers.get("Origin", origin) != origin:
            return Response(f"This table answers only at {origin}.", 403, mimetype="text/plain")
        if not secrets.compare_digest(request.args.get("token", "").encode(), token.encode()):
            refusal = "Open the whole address that `kabal serve` printed. It is new at each start."
            return Response(refusal, 403, mimetype="text/plain")
        return None

    @app.url_defaults
    def add_token(_endpoint: str, values: dict[str, Any]) -> None:
        values["token"] = token

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    for module in (home, playing, rounds, reviewing, browsing):
        app.register_blueprint(module.pages)
    app.add_url_rule("/searches/<id>", view_func=_progress)
    app.register_error_handler(Pending, _waiting)
    app.register_error_handler(InputError, _refused)
    app.register_error_handler(HTTPException, _refused)
    return app


def _source(name: str) -> str:
    """A script or a style, the table's own or the replay page's."""
    own = files("kabal.serve") / "web" / name
    return own.read_text(encoding="utf-8") if own.is_file() else web_file(name)


def _progress(id: str) -> ResponseReturnValue:
    search = site().searches.with_id(id)
    return {"done": True} if search is None or search.is_done() else _report(search)


def _report(search: Search) -> dict[str, Any]:
    return {"doing": search.doing, "share": search.share}


def _waiting(pending: Pending) -> ResponseReturnValue:
    if _wants_json():
        return _report(pending.search), 202
    return render_template("waiting.html", search=pending.search), 202


def _refused(error: InputError | HTTPException) -> ResponseReturnValue:
    message, status, way_on = str(error), 400, None
    if isinstance(error, HTTPException):
        message, status = str(error.description), error.code or 500
    elif isinstance(error, InPlayError):
        status, way_on = 409, url_for("playing.game", **error.sitting.address)
        if isinstance(error.sitting, Hole):
            way_on = url_for("rounds.scorecard", key=error.sitting.key)
    if _wants_json():
        return {"refused": True, "note": message}, status
    return render_template("refused.html", message=message, way_on=way_on), status


def _wants_json() -> bool:
    return request.accept_mimetypes.best == "application/json"
