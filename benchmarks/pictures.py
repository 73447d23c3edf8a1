"""Make docs/golf.gif and docs/replay.png again, from the shipped `ppo`. It needs Chromium.

python -m benchmarks.pictures
"""

from pathlib import Path

from playwright.sync_api import sync_playwright

from kabal.replay import games_to_watch, save_replay, with_odds
from kabal.replay.views.page import page_of
from tests.browser import browser_path

DOCS, DEALS = Path(__file__).parents[1] / "docs", "1-100"


def main() -> None:
    save_replay(DOCS / "golf.gif", next(games_to_watch("golf", deals=DEALS, first="win")))
    lost = (games for games in games_to_watch("golf", deals=DEALS) if games[0].winning_frames)
    games = next(games for games in map(with_odds, lost) if len(games[0].mistakes) > 2)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path())
        page = browser.new_page(viewport={"width": 1280, "height": 760}, reduced_motion="reduce")
        page.set_content(page_of(games))
        page.locator(".mistakes button").first.click()
        page.mouse.move(0, 0)
        page.screenshot(path=DOCS / "replay.png")


if __name__ == "__main__":
    main()
