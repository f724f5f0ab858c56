"""React apps on another origin: under the script tag, and built against the packed tarball."""

import asyncio
import json
import re
import shutil

import pytest
from playwright.async_api import expect

from browser.embedded import MARK, STORED, Embedded, change_user_and_undo
from browser.locators import button
from embedding.host import ROOT
from support.api import new_id
from support.waiting import until

EXAMPLE = ROOT / "examples/react-hook-form"


@pytest.fixture(scope="session")
async def built(tmp_path_factory):
    """The test apps in the example's place, so type-checked and bundled with the package that it has installed."""
    assert (EXAMPLE / "node_modules/codraft").is_dir(), "Run `make examples` first."
    folder = tmp_path_factory.mktemp("apps")
    shutil.copytree(ROOT / "tests/embedding/apps", folder / "src")
    for name in ("package.json", "tsconfig.json", "index.html"):
        shutil.copy(EXAMPLE / name, folder)
    (folder / "node_modules").symlink_to(EXAMPLE / "node_modules")
    # In development, StrictMode mounts everything twice.
    build = await asyncio.create_subprocess_shell("NODE_ENV=development npm run build", cwd=folder)
    assert await build.wait() == 0
    return folder / "dist"


@pytest.fixture
def launch(host, page, built):
    async def app(name):
        host.folder = built
        script = re.search("<script.*?</script>", (built / "index.html").read_text())[0]
        url = host.page(f'<div id="root"></div>{script}')
        return await Embedded.launched(host, page, f"{url}?app={name}&codraft={host.codraft.dashboard_url}")

    return app


async def state(page, holds=lambda _: True):
    async def check():
        values = json.loads(await page.locator("output").inner_text())
        return holds(values) and values

    return await until(check)


async def test_a_react_controlled_form_sees_each_change_and_may_reword_or_refuse_it(page, launch):
    dock = await launch("controlled")
    empty = await state(page)
    await dock.send()
    same = {"name": "Ada", "notes": "One\nTwo", "cabin": "business", "insured": True, "stops": ["oslo", "rome"]}
    await dock.agent.propose(same | {"floor": 2, "nights": 99, "phone": "555 0100", ("address", "zip"): "0150"})
    [receipt] = await dock.statuses("partial")
    assert receipt["pendingFields"] == ["nights"]
    filled = same | {"floor": "2", "nights": "", "phone": "555-0100", "zip": "0150"}
    assert await state(page) == filled
    await page.reload()
    await state(page, lambda values: values == filled)
    await dock.button("Undo").click()
    await dock.statuses("undone")
    assert await state(page) == empty


async def test_undo_brings_nothing_of_an_earlier_user_back_into_a_react_controlled_box(host, page, launch):
    dock = await launch("controlled")
    await change_user_and_undo(host, dock.field("name"))
    assert (await state(page))["name"] == ""
    await dock.field("name").press_sequentially("Bob")
    await state(page, lambda values: values["name"] == "Bob")


async def test_the_adapter_fills_field_arrays_controllers_and_dates_and_keeps_secrets_with_their_rows(page, launch):
    dock = await launch("hook-form")
    assert (await dock.send())["snapshot"] == {"cabin": "economy", "guests": [{"name": "Bo"}]}
    await button(page, "economy").focus()
    guests = {("guests", 0, "name"): "Bob", ("guests", 1): {"name": "Al"}}
    await dock.agent.propose({"cabin": "business", "start": "2027-03-04", "floor": 2, **guests, "locker": "x"})
    [receipt] = await dock.statuses("partial")
    assert receipt["pendingFields"] == ["cabin", "guests", "locker"]
    await button(dock.suggestion("Guests"), "Apply").click()
    await expect(page.locator("[data-codraft-field=cabin]")).to_have_attribute(MARK, "pending")
    await dock.shows(Start="2027-03-04", Guest_0="Bob", Key_0="hush", Guest_1="Al", Key_1="", Locker="hush")
    await expect(dock.field("Second")).to_be_checked()
    await button(dock.suggestion("Cabin"), "Apply").click()
    values = await state(page, lambda values: values["cabin"] == "business")
    assert (values["start"], values["floor"]) == ("2027-03-04T00:00:00.000Z", "2")
    assert values["guests"] == [{"ref": 7, "name": "Bob", "password": "hush"}, {"name": "Al", "password": ""}]
    assert "hush" not in await page.evaluate(STORED)

    await button(page, "business").click()
    await dock.button("Undo").click()
    await dock.shows(Start="", Guest_0="Bo", Key_0="hush")
    await expect(dock.field("Guest 1")).to_have_count(0)
    await page.reload()
    await expect(button(page, "first")).to_be_visible()
    await dock.shows(Guest_0="Bo", Key_0="hush")
    assert await dock.next_snapshot() == {"cabin": "first", "guests": [{"name": "Bo"}]}
    await dock.agent.propose({"guests": [{"name": "Al"}, {"name": "Bo"}]})
    await button(dock.suggestion("Guests"), "Apply").click()
    await expect(dock.suggestion("Guests")).to_contain_text("The page did not take this value")


async def test_the_next_user_finds_nothing_of_the_last_in_the_form_librarys_values(host, page, launch):
    dock = await launch("hook-form")
    for secret in ("Locker", "Key 0"):
        await dock.field(secret).fill("Ann's secret")
    await dock.field("Second").check()
    host.user = new_id("bob")
    await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    values = await state(page, lambda values: "Ann" not in str(values) and not values["floor"])
    assert (values["locker"], values["cabin"]) == ("", "economy")


async def test_the_hook_and_dock_work_from_the_package_and_their_client_serves_one_user(host, page, launch):
    dock = await launch("hook")
    await dock.send()
    await dock.agent.propose({"text": "Filled"})
    await dock.shows(Text="Filled")
    await expect(dock.button("Send")).to_have_css("background-color", "rgb(79, 70, 200)")
    await dock.statuses("applied")

    host.user = new_id("bob")
    expired = {"status": 401, "json": {"code": "unauthorized"}, "headers": {"Access-Control-Allow-Origin": host.url}}
    await page.route("**/snapshots", lambda route: route.fulfill(**expired), times=1)
    await dock.message.fill("Whose words?")
    await dock.button("Send").click()
    await expect(dock.panel.get_by_role("alert")).to_contain_text("Somebody else has signed in")
