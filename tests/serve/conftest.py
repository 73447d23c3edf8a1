import html
import re

import pytest

from kabal.evaluate import evaluate
from kabal.serve.app import app_for
from kabal.serve.site import Site

HOST, TOKEN = "127.0.0.1:4321", "right"


class Visitor:
    """Asks a site as its own pages do, with no socket, and keeps all that it is told."""

    def __init__(self, results, out, memory=2**30):
        self.site = Site(results, out, memory)
        self.app = app_for(self.site, HOST, TOKEN)
        self.app.testing, self.heard = True, []

    def ask(self, address, data=None, token=TOKEN, wait=True, **headers):
        """A POST if there is `data`. It follows redirects, and waits for a search."""
        address = address.partition("#")[0]
        if token and "token=" not in address:
            address += f"{'&' if '?' in address else '?'}token={token}"
        method, headers = "GET" if data is None else "POST", {"Host": HOST, **headers}
        response = self.app.test_client().open(address, method=method, data=data, headers=headers)
        self.heard.append(response)
        if response.status_code == 303 or (wait and response.status_code == 202):
            return self.ask(response.location or address, wait=wait, **headers)
        return response

    def deal(self, game="golf", deal=4, kind="number"):
        return self.sit(self.ask("/deal", {"game": game, "deal": deal, "kind": kind}))

    def join(self, name="Ada", **fields):
        return self.sit(self.ask("/rounds", {"name": name, **fields}))

    def sit(self, response):
        assert response.status_code == 200, response.text[-1500:]
        return Seat(self, response)

    def link(self, response, words):
        """The address of the first link whose text holds the words."""
        links = re.findall(r'<a [^>]*href="([^"]*)"[^>]*>(.*?)</a>', response.text, re.DOTALL)
        return html.unescape(next(address for address, text in links if words in text))


class Seat:
    """A game's page."""

    def __init__(self, visitor, page):
        self.visitor, self.page = visitor, page
        self.path, self.query = page.request.path, page.request.query_string.decode()
        self.key = self.path.rpartition("/")[2]
        self.state = visitor.app.json.loads(re.search("const page = (.*);", page.text)[1])["state"]

    def at(self, ending="", room="games", more=""):
        return f"/{room}/{self.key}{ending}?{self.query}{more}"

    def step(self, do="take", *cards, **fields):
        data = {"do": do, "card": list(cards), "version": self.state["version"], **fields}
        self.state = self.visitor.ask(self.at("/step"), data).json
        return self.state

    def key_of(self, face):
        return next(key for key, spot in self.state["position"]["spots"].items() if spot[5] == face)

    def take(self, *faces, **fields):
        return self.step("take", *map(self.key_of, faces), **fields)

    def play_out(self):
        while not self.state["over"]:
            self.step("take", *self.state["position"]["choices"][-1]["cards"])


@pytest.fixture(autouse=True)
def no_chart(monkeypatch):
    """It takes most of the time of saving a round."""
    monkeypatch.setattr("kabal.evaluate.saved.writing.SavedGames.save_chart", lambda *_: None)


@pytest.fixture
def results(tmp_path, no_chart):
    """Two agents' games of Pyramid, in a folder that is served."""
    folder = tmp_path / "served" / "mine"
    evaluate("pyramid", ["greedy", "random"], "1-60", out=folder)
    return folder


@pytest.fixture
def start(tmp_path):
    """Starts the site, or starts it again."""
    (tmp_path / "served").mkdir(exist_ok=True)
    return lambda **more: Visitor(tmp_path / "served", tmp_path / "out", **more)


@pytest.fixture
def visitor(start):
    return start()
