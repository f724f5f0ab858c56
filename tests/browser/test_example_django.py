"""The Django example as it is shipped, started by the launcher that `make example-django` runs."""

import pytest
from playwright.async_api import expect

from browser.embedded import Embedded
from browser.launcher import Launcher
from browser.locators import button
from embedding.host import ROOT
from support.lookups import search

ITEMS = [{"what": "Taxi", "cost": 18.5}, {"what": "Hotel", "cost": 90}, {"what": "Lock", "cost": 25}]
CLAIM = {"policy": "Bicycle B-2210", "happened_on": "2026-02-14", "description": "Stolen.", "repairer": "R-102"}


@pytest.fixture
async def dock(tmp_path, page):
    launcher = Launcher(tmp_path / "data", ROOT / "examples/django-claims/manage.py", "demo")
    try:
        await launcher.start()
        dock = Embedded(launcher, page, await launcher.pair())
        await page.goto(f"{launcher.site_url}/new")
        yield dock
    finally:
        await launcher.close()


async def sign_in(dock, user):
    dock.user = user
    for label in ("Username:", "Password:"):
        await dock.field(label).fill(user)
    await button(dock.page, "Sign in").click()


def entry(context, *path):
    return next(one for one in context["form"]["fields"] if one["path"] == list(path))


async def test_a_claim_is_filled_in_refused_by_the_server_mended_and_saved(dock, page):
    await sign_in(dock, "ada")
    await dock.open()
    context = await dock.launch()
    assert entry(context, "policy")["choices"] == ["Home H-1042", "Bicycle B-2210"]
    assert entry(context, "iban")["shared"] is False
    await dock.send("My bicycle was stolen")
    assert [one["value"] for one in (await search(dock.agent, "repairers", "York"))["results"]] == ["R-102"]
    await dock.agent.propose(CLAIM | {"items": ITEMS})
    await dock.statuses("applied")
    await dock.agent.ack()

    await button(page, "Send the claim").click()
    why = "This policy covers nothing before 01 March 2026."
    await expect(page.get_by_text(why)).to_be_visible()
    await expect(dock.panel.get_by_text("My bicycle was stolen")).to_be_visible()
    turn = await dock.send("Why was it rejected?")
    assert (entry(turn, "happened_on")["page_error"], turn["snapshot"]) == (why, CLAIM | {"items": ITEMS})
    await dock.agent.propose({"happened_on": "2026-03-14"})
    await dock.statuses("applied", "applied")
    await button(page, "Send the claim").click()
    saved = page.get_by_role("listitem")
    await expect(saved).to_contain_text(["Bicycle B-2210, 14 March 2026", "Taxi, 18.50", "Hotel, 90", "Lock, 25"])

    await button(page, "Sign out ada").click()
    await sign_in(dock, "bob")
    await page.get_by_role("link", name="Make a claim").click()
    await dock.open()
    context = await dock.launch()
    assert (entry(context, "policy")["choices"], context["history"]) == (["Car C-7731"], [])
