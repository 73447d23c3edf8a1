"""Make docs/table.png again. It needs Chromium.

python -m benchmarks.table_picture
"""

import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from kabal.serve.server import listen
from kabal.serve.site import Site
from kabal.solvers.fair.optimum import DEFAULT_MEMORY
from tests.browser import browser_path

GAME, DEAL, KEYS = "golf", "4", "22d11"


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        server, address = listen(Site(None, Path(folder), DEFAULT_MEMORY))
        threading.Thread(target=server.run, daemon=True).start()
        browser = playwright.chromium.launch(
            executable_path=browser_path(), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1280, "height": 680}, reduced_motion="reduce")
        page.set_default_timeout(120_000)
        page.goto(address)
        page.check(f"[name=game][value={GAME}]")
        page.fill("[name=deal]", DEAL)
        page.press("[name=deal]", "Enter")
        page.wait_for_selector(".card")
        page.keyboard.type(KEYS + "h")
        page.wait_for_selector("#moves .chosen")
        page.screenshot(path=Path(__file__).parents[1] / "docs" / "table.png")


if __name__ == "__main__":
    main()
