import re
import signal
import socket
import stat
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from kabal.evaluate import evaluate
from kabal.serve import server
from kabal.serve.server import LARGEST_REQUEST
from kabal.serve.shelf import key_of
from tests.serve.conftest import HOST, TOKEN


@pytest.mark.parametrize(
    "stranger",
    [
        {"token": None},
        {"token": "wrong"},
        {"token": "ríght"},
        {"token": None, "Cookie": f"token={TOKEN}"},
        {"Host": "rebound.test:4321"},
        {"Host": "127.0.0.1:1234"},
        {"Origin": "http://127.0.0.1:1234"},
        {"Origin": "null"},
    ],
)
def test_every_address_refuses_a_stranger_and_tells_it_nothing(visitor, tmp_path, stranger):
    rules = [(rule.rule, "POST" in rule.methods) for rule in visitor.app.url_map.iter_rules()]
    for rule, posted in [*rules, ("/missing", False)]:
        data = {"game": "golf", "deal": 1} if posted else None
        response = visitor.ask(re.sub("<.*>", "x", rule), data, **stranger)
        assert (response.status_code, TOKEN in response.text) == (403, False)
    assert list((tmp_path / "out").iterdir()) == []


def test_its_own_pages_are_let_in_and_get_no_cookie_for_another_port_to_read(visitor):
    page = visitor.ask("/deal", {"game": "golf", "deal": 1}, Origin=f"http://{HOST}")
    assert page.status_code == 200
    for response in visitor.heard:
        assert "Set-Cookie" not in response.headers
        assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
        assert response.headers["Referrer-Policy"] == "same-origin"


def test_no_request_or_saved_name_loads_a_module_or_opens_a_path(start, policies, tmp_path):
    folder = tmp_path / "served" / "named"
    evaluate("golf", {"mine:first": "greedy"}, "1-3", out=folder)
    visitor = start()
    seat = visitor.deal("golf", 9)
    assert visitor.ask(f"/replays/{key_of(folder)}?game=0&quick=1").status_code == 200
    refused = [
        visitor.ask(seat.at("/hint", more="&agent=mine:first")),
        visitor.ask("/deal", {"game": "golf", "deal": str(policies)}),
        visitor.ask("/rounds", {"name": "Ada", "results": str(folder)}),
        visitor.ask("/rounds", {"name": "Ada", "game": "../golf"}),
        visitor.ask("/results/named"),
        visitor.ask(f"/games/{next((tmp_path / 'out').glob('golf-*')).name}"),
    ]
    assert [response.status_code for response in refused] == [400, 400, 404, 400, 404, 404]
    assert "mine" not in sys.modules


def test_names_stay_text_on_every_page(start, tmp_path):
    name, folder = "</script><img src=x>../{{7*7}}", tmp_path / "served" / "<img src=y>"
    evaluate("golf", {name + "!": "greedy"}, "1-1", out=folder)
    visitor, key = start(), key_of(folder)
    seat = visitor.join(name, results=key)
    visitor.ask(f"/replays/{key}?game=0")
    seat.step("resign")
    pages = ["/", f"/rounds/{seat.key}", f"/results/{key}", f"/replays/{key}?game=0&quick=1"]
    for address in [*pages, seat.at(room="replays", more="&quick=1")]:
        assert "{{7*7}}" in visitor.ask(address).text
    assert [each.request.path for each in visitor.heard if "<img src" in each.text] == []


def test_the_token_reaches_the_browser_by_a_private_file(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(server, "open_page", opened.append)
    with server.opened_in_browser(f"http://{HOST}/?token=secret", tmp_path):
        (page,) = opened
        assert ("secret" in page.read_text(), "secret" in str(page)) == (True, False)
        assert stat.S_IMODE(page.parent.stat().st_mode) == 0o700
    assert list(tmp_path.iterdir()) == []


def test_the_command_listens_on_loopback_limits_requests_and_stops_cleanly(tmp_path):
    command = [sys.executable, "-m", "kabal", "serve", "--no-open", "--out", tmp_path / "out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = urlsplit(process.stdout.readline().split()[-1])

            def status(path, method="GET", **headers):
                connection = HTTPConnection(address.netloc)
                connection.request(method, path, headers=headers)
                return connection.getresponse().status

            sockets = psutil.Process(process.pid).net_connections()
            assert [each.laddr for each in sockets] == [("127.0.0.1", address.port)]
            assert (status(f"/?{address.query}"), status("/")) == (200, 403)
            too_long = {"Content-Length": str(LARGEST_REQUEST + 1)}
            assert status(f"/deal?{address.query}", "POST", **too_long) == 413
            assert status(f"/?{address.query}", Padding="x" * LARGEST_REQUEST) == 431
        finally:
            process.send_signal(signal.SIGTERM)
    assert (process.returncode, stat.S_IMODE((tmp_path / "out").stat().st_mode)) == (0, 0o700)


def test_bad_arguments_are_refused_with_their_cause(kabal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("file").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in [
            (["missing"], "missing is no folder"),
            (["--out", "file"], "it is a file"),
            (["--memory", "8"], "with its unit"),
            (["--port", taken.getsockname()[1]], "already in use"),
        ]:
            ran = kabal("serve", "--no-open", *arguments)
            assert (ran.code, ran.out, cause in ran.err) == (2, "", True)
