import pytest

from kabal.replay.views.page import page_of
from tests.browser import browser  # noqa: F401


@pytest.fixture(scope="module")
def tab(browser):  # noqa: F811
    return browser.new_context(offline=True).new_page()


@pytest.fixture
def opened(tab, tmp_path):
    """Opens a page of replays. Any console message, error or request then fails the test."""
    path, requests, complaints = tmp_path / "game.html", [], []
    listeners = {
        "request": lambda request: requests.append(request.url),
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(str(error)),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_page(*replays, motion="reduce", width=1280, height=720, links=None, at=""):
        path.write_text(page_of(replays, links), encoding="utf-8")
        tab.emulate_media(reduced_motion=motion)
        tab.set_viewport_size({"width": width, "height": height})
        tab.goto(path.as_uri() + at)
        return tab

    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert complaints == []
    assert set(requests) <= {path.as_uri()}  # Firefox does not report the file itself
