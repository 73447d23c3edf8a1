"""The site as a person meets it, in a real browser."""

import re
import threading

import pytest
from playwright.sync_api import expect
from waitress import wasyncore

from kabal import Game
from kabal.games.cards import card_name
from kabal.serve.server import listen
from kabal.serve.site import Site
from tests.browser import browser  # noqa: F401

PATIENCE = 120_000  # ms; a first search may have to be compiled
MIDDLE = """(selector) => {
  const { x, y, width, height } = document.querySelector(selector).getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""


@pytest.fixture(scope="module")
def tab(browser):  # noqa: F811
    page = browser.new_page(has_touch=True, reduced_motion="reduce")
    page.set_default_timeout(PATIENCE)
    return page


@pytest.fixture
def opened(tab, results, tmp_path):
    """Opens the site. Any complaint of the page, or request to elsewhere, then fails the test."""
    server, address = listen(Site(results, tmp_path / "out", 2**31))
    thread = threading.Thread(target=server.run)
    thread.start()
    complaints, requests = [], []
    listeners = {
        "request": lambda request: requests.append(request.url),
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(str(error)),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_site(width):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(address)
        return tab

    yield open_site
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: wasyncore.close_all(server._map))
    thread.join()
    assert complaints == []
    assert [url for url in requests if not url.startswith(address.partition("?")[0])] == []


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def deal(page, game, number):
    page.check(f"[name=game][value={game}]")
    page.fill("[name=deal]", str(number))
    page.press("[name=deal]", "Enter")
    expect(page.locator("h1")).to_contain_text(f"deal {number}")


def click_through(page, game):
    """The last legal move, to the end. A pair's second card does not wait for the server."""
    finger = page.touchscreen.tap if page.viewport_size["width"] < 900 else page.mouse.click
    while not game.over:
        action = game.legal_actions()[-1]
        cards = [f"[data-card='{card_name(c).replace('T', '10')}']" for c in game.cards_of(action)]
        words = game.describe(action)
        game.step(action)
        for selector in cards or [".pile.stock .draw"]:
            finger(*page.evaluate(MIDDLE, selector))
        assert page.evaluate("sent.then(() => state.note)") == f"Last move: {words}."


@pytest.mark.parametrize("width", [1280, 390])
@pytest.mark.parametrize(("name", "number"), [("golf-strict", 37), ("pyramid-one-pass", 3)])
def test_a_game_is_played_reviewed_and_tried_again_from_its_mistake(opened, name, number, width):
    page, game = opened(width), Game(name, number)
    assert fits(page)
    deal(page, name, number)
    click_through(page, game)
    expect(page.locator("#ending h2")).to_contain_text(f"with {game.cards_left} card")
    assert fits(page)

    page.get_by_text("Review beside ppo").click()
    expect(page.locator(".seat h2")).to_have_text(["you", "ppo"], timeout=PATIENCE)
    yours = page.locator(".seat").first
    mistake = yours.locator(".mistakes button").first
    move = int(re.search(r"\d+", mistake.inner_text())[0])
    mistake.click()
    yours.locator(".play-on button").click()
    before = game.after(move - 1)
    expect(page.locator("#moves button")).to_have_count(len(before.legal_actions()))
    assert page.evaluate("[state.moves, state.position.left]") == [move - 1, before.cards_left]
    page.locator("#moves button").first.click()
    expect(page.locator("#note")).to_contain_text("Last move")


@pytest.mark.parametrize("width", [1280, 390])
def test_a_lost_game_is_found_in_a_results_folder(opened, width):
    page = opened(width)
    page.get_by_text("60 deals").click()
    for field, label in [("agent", "random"), ("ending", "lost"), ("other", "greedy")]:
        page.select_option(f"[name={field}]", label=label)
    page.select_option("[name=other_ending]", "won")
    page.get_by_role("button", name="Show").click()
    expect(page.locator(".count")).not_to_contain_text("of 120")
    assert fits(page)
    page.locator(".list tbody tr").first.click()
    page.wait_for_selector(".seat")
    expect(page.locator(".seat .outcome")).to_have_text([re.compile("^lost"), re.compile("^won")])


def test_the_keys_play_and_a_reload_loses_nothing(opened):
    page = opened(1280)
    deal(page, "pyramid", 4)
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".card.partner")).to_have_attribute("data-card", "AS")
    for key in ("Escape", "d", "d", "u", "1"):  # as fast as they come
        page.keyboard.press(key)
    page.evaluate("sent")
    page.reload()
    game = Game("pyramid", 4, [0])
    game.step(game.legal_actions()[1])
    assert page.evaluate("[state.moves, state.position.score]") == [4, game.score()]
    page.click("[data-card='2S']")
    expect(page.locator("#note.refused")).to_contain_text("no partner")
    page.select_option("#adviser", "greedy")
    expect(page.locator("#moves .chosen")).to_have_count(1)
