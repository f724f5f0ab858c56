"""The two examples, behind their own back end, as docs/embedding.md has the reader run them.

The first release's run too, behind that release's back end, with the present script and npm package.
"""

import asyncio
import json
import shutil
import sys

import pytest
from playwright.async_api import expect

from browser.axe import violations_everywhere
from browser.firefox import also_in_firefox
from browser.locators import button, field, open_help, paste
from embedding.host import ROOT, SECRET
from support import first_release
from support.processes import environment
from support.server import Server

EXAMPLES = ROOT / "examples"
FOLDERS = {"plain-html": EXAMPLES / "plain-html", "react-hook-form": EXAMPLES / "react-hook-form/dist"}
FIRST_EXAMPLES = first_release.FOLDER / "examples"
REQUEST = "Purpose: Planning\nDate: 2027-03-04\nSeats: 4\nRoom: studio\nExtras: screen, coffee"
BOOKED = {
    "plain-html": "purpose=Planning&date=2027-03-04&seats=4&room=studio&extras%5B%5D=screen&extras%5B%5D=coffee&door_code=1",  # noqa: E501
    "react-hook-form": json.dumps(
        {"purpose": "Planning", "date": "2027-03-04", "seats": 4, "room": "studio"}
        | {"extras": ["screen", "coffee"], "door_code": "1"},
        separators=(",", ":"),
    ),
}


@also_in_firefox
@pytest.mark.parametrize("example", FOLDERS)
async def test_the_example_is_filled_in_by_ai_help_and_booked(example, site, page):
    await fill_and_book(page, site[example], example)


@first_release.needs_first_release
@pytest.mark.parametrize("example", FOLDERS)
async def test_the_first_releases_example_works_with_the_present_package_and_server(example, site, page):
    await fill_and_book(page, site[f"first-{example}"], example)


async def fill_and_book(page, url, example):
    await page.goto(url)
    await paste(field(page, "Door code"), "1")
    await open_help(page)
    await button(page, "Launch").click()
    await expect(button(page, "Send")).to_be_visible()
    await paste(field(page, "Message"), REQUEST)
    await button(page, "Send").click()
    await expect(field(page, "Coffee")).to_be_checked()
    if example == "plain-html":
        assert await violations_everywhere(page) == []
    await button(page, "Book").click()
    await expect(page.get_by_text(f"Booked: {BOOKED[example]}")).to_be_visible()
    await expect(page.get_by_role("complementary")).to_be_hidden()


@pytest.fixture(scope="session")
async def site(tmp_path_factory):
    """Each example's address. They run from copies, in which only Codraft's port differs."""
    folder, env = tmp_path_factory.mktemp("examples"), environment(CODRAFT_EMBED_SECRET=SECRET)
    assert FOLDERS["react-hook-form"].is_dir(), "Run `make examples` first."
    sources = {name: (EXAMPLES, pages) for name, pages in FOLDERS.items()}
    if first_release.PROGRAM.exists():
        for name, pages in FOLDERS.items():
            sources[f"first-{name}"] = FIRST_EXAMPLES, FIRST_EXAMPLES / pages.relative_to(EXAMPLES)
    sites, server = {}, None
    try:
        for name, (examples, pages) in sources.items():
            command = (sys.executable, examples / "server.py", shutil.copytree(pages, folder / name), "0")
            sites[name] = await asyncio.create_subprocess_exec(*command, env=env, stdout=asyncio.subprocess.PIPE)
        urls = {name: (await process.stdout.readline()).split()[-1].decode() for name, process in sites.items()}
        options = ("--forms", EXAMPLES / "forms", "--allowed-origins", ",".join(urls.values()))
        await (server := Server(folder / "data", *options, env=env)).start()
        await server.api().patch("/api/settings", {"assistance": True})
        for file in [*folder.glob("*/index.html"), *folder.glob("*/assets/*.js")]:
            file.write_text(file.read_text().replace("http://127.0.0.1:8470", server.dashboard_url))
        yield urls
    finally:
        for process in sites.values():
            process.terminate()
            await process.wait()
        if server:
            await server.close()
