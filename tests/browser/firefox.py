"""The machine's own Firefox, found on PATH. Playwright drives it over WebDriver BiDi, so it needs no patched build."""

import re
import shutil

import pytest

NAMES = ("firefox-esr", "firefox")
# Firefox reports a socket that a restart or a reload cut off as an error of the page.
LOST_SOCKET = re.compile(r"connection to .*ws://\S+/api/events")

also_in_firefox = pytest.mark.parametrize("browser_name", ["chromium", "firefox"])


async def launch(playwright):
    path = next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        raise RuntimeError(f"Install Firefox: none of {', '.join(NAMES)} is on PATH.")
    return await playwright.firefox.launch(channel="moz-firefox", executable_path=path)
