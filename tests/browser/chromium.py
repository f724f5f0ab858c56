"""The machine's own Chromium, found on PATH. Playwright's download of a browser is never used."""

import shutil

NAMES = ("chromium", "chromium-browser", "google-chrome")


async def launch(playwright):
    path = next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        raise RuntimeError(f"Install Chromium: none of {', '.join(NAMES)} is on PATH.")
    return await playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
