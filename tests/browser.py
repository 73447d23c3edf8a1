"""A headless Chromium, for the tests of pages."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
NO_BROWSER = "no browser found: install Chromium, or set KABAL_BROWSER to its path"


def browser_path():
    names = [os.environ["KABAL_BROWSER"]] if os.environ.get("KABAL_BROWSER") else BROWSERS
    return next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="module")
def browser():
    """Module-scoped, since asyncio cannot run beside Playwright."""
    if (program := browser_path()) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_BROWSER)
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        with playwright.chromium.launch(executable_path=program, args=flags) as chromium:
            yield chromium
