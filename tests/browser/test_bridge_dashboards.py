"""Two dashboard processes on one NATS."""

import asyncio

import pytest
from playwright.async_api import expect

from bridge.tab import JOBS, Driver, Tab
from browser.locators import field, listed
from browser.test_bridge import JOB, reachable
from support.api import Api, refusal
from support.processes import single_role


@pytest.fixture
async def second(server, tmp_path):
    process = await single_role("dashboard", "--data", server.data, "--port", 0, output=tmp_path / "second.out")
    yield process
    if process.returncode is None:
        process.terminate()
    await process.wait()


async def test_the_call_the_tab_and_the_postback_may_each_be_on_another_dashboard(server, second, page, open_page):
    await server.api().patch("/api/settings", {"assistance": True})
    agent = await server.pair(bridge=JOBS)
    far, near = (Driver(Api(server.http, url, agent.key)) for url in (second.url, server.dashboard_url))
    await open_page("/jobs")
    await reachable(far)
    await far.set(**JOB)
    assert (await far.state())["fields"] == JOB
    assert await far.submit() == {"ok": True}
    await expect(listed(page, "Your jobs")).to_have_text([JOB["name"]])

    # The dashboard that waits is killed. The page's outcome goes to the other, and so does the retry.
    held = asyncio.Queue()
    await page.route("**/interact/result/killed", held.put)
    await far.set(**JOB | {"name": "second"})
    async with Tab.open(Api(server.http, second.url, server.token()), focused_seconds_ago=600) as tab:
        dying = far.start("form_submit", request_id="killed", timeout_seconds=45)
        postback = await held.get()
        await tab.focus()
        await near.set(name="to-the-far-tab")
        assert (await tab.next())["operation"]["value"] == "to-the-far-tab"
        second.kill()
        await asyncio.gather(dying, second.wait(), return_exceptions=True)
    await postback.fallback()
    assert await Driver(agent).submit(request_id="killed") == {"ok": True}
    await expect(listed(page, "Your jobs")).to_have_text(["second", JOB["name"]])

    await near.set(name="its-tabs-died-with-it")
    await expect(field(page, "Name")).to_have_value("its-tabs-died-with-it")
    await page.goto("about:blank")
    assert (await refusal(near.do("form_open"))).code == "no_tab"
