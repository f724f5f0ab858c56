"""Makes the README's pictures from the real product: `make screenshot`."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

from playwright.async_api import Page, async_playwright, expect

from browser.chromium import launch
from browser.locators import button, field
from support.server import Server

ROOT = Path(__file__).parents[2]
LETTER = (ROOT / "examples" / "car-claim-letter.txt").read_text()


async def stage_letter(page: Page) -> None:
    """The README's steps: the letter has filled the form, and one value shows its source."""
    await button(page, "Turn it on").click()
    await page.goto(urljoin(page.url, "/forms/car-claim"))
    await button(page, "AI help").click()
    await expect(page.get_by_text("Launch shares")).to_contain_text("Reader", timeout=60_000)
    await button(page, "Launch").click()
    await field(page, "Message").fill(LETTER)
    await button(page, "Send").click()
    await expect(page.get_by_text("Still needed").first).to_be_visible(timeout=60_000)
    await button(page.get_by_role("listitem").filter(has_text="1850").last, "Source").click()


async def stage_receipt(page: Page) -> None:
    await page.goto(urljoin(page.url, "/forms/expense-claim"))
    await button(page, "AI help").click()
    await button(page, "Launch").click()
    async with page.expect_file_chooser() as chooser:
        await button(page, "Attach a file").click()
    await (await chooser.value).set_files(ROOT / "examples" / "receipt.pdf")
    await expect(page.get_by_text("Send shares this text")).to_be_visible(timeout=60_000)
    await button(page, "Send").click()
    await expect(page.get_by_text("Still needed").first).to_be_visible(timeout=60_000)
    await button(page.get_by_role("listitem").filter(has_text="62.4").last, "Source").click()


async def main() -> None:
    with TemporaryDirectory() as folder:
        server = Server(Path(folder) / "data", "--forms", ROOT / "examples" / "forms", providers="offline,reader")
        try:
            await server.start()
            async with async_playwright() as playwright:
                browser = await launch(playwright)
                page = await browser.new_page(viewport={"width": 1280, "height": 1000}, locale="en-US")
                await page.goto(server.login_url)
                await stage_letter(page)
                await page.screenshot(path=ROOT / "docs" / "screenshot.png")
                await stage_receipt(page)
                await page.screenshot(path=ROOT / "docs" / "receipt.png")
        finally:
            await server.close()


if __name__ == "__main__":
    asyncio.run(main())
