"""Makes the README's picture from the real product: `make screenshot`."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.async_api import Page, async_playwright, expect

from browser.chromium import launch
from browser.locators import button, field
from support.server import Server

ROOT = Path(__file__).parents[2]
MESSAGE = "Title: Send the Q3 report\nDue date: 15 January 2027\nurgency: HIGH\nProject: Quarterly close"


async def stage(page: Page) -> None:
    """Three fields are filled. The fourth has the focus, so it gets a suggestion."""
    await button(page, "Turn it on").click()
    await field(page, "Project").fill("Finance")
    await button(page, "AI help").click()
    await button(page, "Launch").click()
    await field(page, "Message").fill(MESSAGE)
    await expect(button(page, "Send")).to_be_enabled()
    # Pressed from a script, so that the focus can stay in the form.
    await field(page, "Project").focus()
    await button(page, "Send").dispatch_event("click")
    await field(page, "Project").focus()
    await expect(button(page, "Apply")).to_be_visible()
    await expect(button(page, "Undo")).to_be_visible()


async def main() -> None:
    with TemporaryDirectory() as folder:
        server = Server(Path(folder) / "data")
        try:
            await server.start()
            async with async_playwright() as playwright:
                browser = await launch(playwright)
                page = await browser.new_page(viewport={"width": 1280, "height": 860}, locale="en-GB")
                await page.goto(server.login_url)
                await stage(page)
                await page.screenshot(path=ROOT / "docs" / "screenshot.png")
        finally:
            await server.close()


if __name__ == "__main__":
    asyncio.run(main())
