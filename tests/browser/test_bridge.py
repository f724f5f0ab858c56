"""An outside agent at the Jobs form, in Chromium and over MCP."""

import asyncio
import json
import signal

import pytest
from playwright.async_api import expect

from bridge.tab import JOBS, Driver
from browser.axe import violations
from browser.locators import button, field, listed, set_mode
from support.api import Refused, refusal
from support.waiting import until

JOB = {"name": "briefing", "schedule": "0 7 * * *", "job_type": "workflow", "workflow": "morning-routine"}


@pytest.fixture
async def driver(server):
    await server.api().patch("/api/settings", {"assistance": True})
    return Driver(await server.pair("planner", bridge=JOBS))


async def jobs(server):
    return [record["values"] for record in (await server.api().get("/api/forms/job-create/records"))["records"]]


async def reachable(driver):
    """A tab's socket may open a moment after its page shows."""

    async def opens():
        try:
            return await driver.do("form_open")
        except Refused as refused:
            assert refused.code == "no_tab"  # noqa: PT017

    await until(opens)


async def statuses(driver):
    return [(receipt["field"], receipt["status"]) for receipt in (await driver.state())["receipts"]]


async def test_of_two_tabs_only_the_one_last_focused_opens_the_form_and_submits_it(server, page, open_page, driver):
    other = await open_page("/jobs", await page.context.new_page())
    await open_page("/tasks")
    await page.get_by_role("heading", level=1).click()
    submits = []
    page.context.on("request", lambda r: r.method == "POST" and r.url.endswith("/records") and submits.append(r.frame))
    await reachable(driver)
    await expect(page.get_by_role("heading", level=1)).to_have_text("Jobs")

    await driver.set(**JOB)
    for _ in range(2):
        assert await driver.submit(request_id="once") == {"ok": True}
    assert submits == [page.main_frame]
    for tab in (page, other):
        await expect(listed(tab, "Your jobs")).to_have_text(["briefing"])
        await expect(field(tab, "Name")).to_have_value("")

    await other.get_by_role("heading", level=1).click()
    await until(lambda: lands_in(other, driver))


async def lands_in(tab, driver):
    """Whether a set lands in this tab, which then holds its Undo."""
    await driver.set(prompt="Here?")
    await driver.state()
    return await button(tab, "Undo").count()


async def test_a_refused_submit_is_shown_on_the_form_and_the_agent_mends_it(server, page, open_page, driver):
    await open_page("/jobs")
    await reachable(driver)
    await driver.set(**JOB | {"workflow": "morning-rutine", "jitter_seconds": "30", "params": {}})
    refused = (await refusal(driver.submit())).body
    assert (list(refused["errors_by_field"]), refused["suggestions"]) == (["workflow"], ["morning-routine"])
    await expect(field(page, "Workflow")).to_have_attribute("aria-invalid", "true")
    await expect(page.get_by_text(refused["error"])).to_be_visible()
    assert await violations(page) == []

    await driver.set(workflow="/wb-morning")
    await expect(field(page, "Workflow")).not_to_have_attribute("aria-invalid", "true")
    assert await driver.submit() == {"ok": True}
    (job,) = await jobs(server)
    assert job.items() >= (JOB | {"jitter_seconds": 30}).items()


async def test_typing_wins_over_sets_and_the_person_settles_them_after_a_reload(page, open_page, driver):
    await open_page("/jobs")
    await field(page, "Name").fill("mine")
    await field(page, "Prompt").focus()
    await reachable(driver)
    await driver.set(name="theirs", prompt="theirs", schedule="0 7 * * *")
    assert await statuses(driver) == [("name", "pending"), ("prompt", "pending"), ("schedule", "applied")]
    await expect(field(page, "Name")).to_have_attribute("data-codraft-mark", "pending")

    await page.reload()
    await button(page.get_by_role("group", name="Suggestion for Prompt"), "Apply").click()
    await button(page.get_by_role("group", name="Suggestion for Name"), "Dismiss").click()
    await button(page, "Undo").click()
    await expect(field(page, "Schedule")).to_have_value("")
    assert await statuses(driver) == [("name", "rejected"), ("prompt", "applied"), ("schedule", "undone")]


async def test_a_credential_is_kept_from_the_agent_and_the_page_says_so(server, page, open_page, driver):
    await open_page("/jobs")
    await field(page, "Name").fill("mine")
    await field(page, "Params").fill('{"apiKey": "hunter2"}')
    await reachable(driver)
    assert (await driver.state())["fields"] == {"name": "mine"}
    await expect(page.get_by_text("Params is not shared, because its key “apiKey”")).to_be_visible()
    assert "hunter2" not in str(await server.stored())


async def test_the_person_disconnects_an_agent_from_any_page_and_allows_it_again(page, open_page, driver):
    await open_page("/jobs")
    await reachable(driver)
    await expect(page.get_by_text("planner (paired agent) is connected to “New job”.")).to_be_visible()
    await page.get_by_role("link", name="Settings").click()
    async with page.expect_response("**/attachments/*"):
        await button(page, "Disconnect").dblclick(delay=100)
    assert (await refusal(driver.do("form_open"))).code == "disconnected"
    async with page.expect_response("**/attachments/*"):
        await button(page, "Allow again").click()
    await driver.do("form_open")
    await expect(page.get_by_role("heading", level=1)).to_have_text("Jobs")


async def test_a_retry_tells_the_truth_after_a_slow_page_a_busy_one_and_a_killed_server(
    server, page, open_page, driver
):
    await open_page("/jobs")
    await reachable(driver)
    held = asyncio.Queue()
    await page.route(
        "**/records", lambda route: held.put(route) if route.request.method == "POST" else route.fallback()
    )

    await driver.set(**JOB | {"name": "slow"})
    await driver.state()
    assert (await refusal(driver.submit(request_id="slow", timeout_seconds=3))).code == "timeout"
    await (await held.get()).fallback()
    assert await driver.submit(request_id="slow") == {"ok": True}

    # A dialog blocks the page's one thread, as a long script would.
    await driver.set(**JOB | {"name": "killed"})
    await driver.state()
    async with page.expect_event("dialog") as opened:
        blocking = asyncio.create_task(page.evaluate("alert()"))
    assert (await refusal(driver.submit(request_id="busy", timeout_seconds=1))).code == "timeout"
    await (await opened.value).dismiss()
    await blocking
    assert (await refusal(driver.submit(request_id="busy"))).code == "request_expired"
    assert held.empty()

    # The job is stored, and the server dies before the page or the agent hears of it.
    dying = driver.start("form_submit", request_id="killed", timeout_seconds=45)
    route = await held.get()
    await route.fetch()
    await server.restart(signal.SIGKILL)
    dying.cancel()
    await asyncio.gather(dying, return_exceptions=True)
    await route.abort()
    await (await held.get()).fallback()
    assert await driver.submit(request_id="killed") == {"ok": True}
    assert [job["name"] for job in await jobs(server)] == ["slow", "killed"]


async def test_a_page_can_lay_its_own_handlers_over_the_form(server, page, open_page, driver):
    await open_page("/jobs")
    await reachable(driver)
    await page.evaluate("""() => {
      window.heard = [];
      for (const name of ["field_set", "open", "cancel", "submit", "get_state"])
        addEventListener(`dashboard.form.${name}`, ({ type }) => heard.push(type.split(".")[2]));
      window.values = { name: "", secret: "hunter2" };
      window.unregister = wbFormBridge.register("jobs-add-job", {
        fieldHandlers: { name: async (value) => { values.name = value }, params: (value) => { values.params = value } },
        openHandler() {},
        cancelHandler() {},
        submitHandler() { throw new Error(values.secret) },
        getStateHandler: async () => values,
      });
    }""")
    await driver.state()
    await page.evaluate("heard.length = 0")
    await driver.do("form_open")
    await driver.set(name="one", params={"a": [1]}, prompt="No handler takes this.")
    await driver.set(name="two")
    state = await driver.state()
    assert state["fields"] == {"name": "two", "params": {"a": [1]}}
    assert [receipt["status"] for receipt in state["receipts"]] == ["applied", "applied", "rejected", "applied"]
    await driver.do("form_cancel")
    broken = await refusal(driver.submit())
    assert (broken.code, "hunter2" in str(broken.body)) == ("page_refused", False)
    assert await page.evaluate("heard") == ["open", *["field_set"] * 4, "get_state", "cancel", "submit"]

    await page.evaluate("unregister()")
    await driver.set(name="back")
    await expect(field(page, "Name")).to_have_value("back")


async def test_an_agents_submit_does_not_replace_a_job_that_the_person_is_editing(server, page, open_page, driver):
    await server.api().post("/api/forms/job-create/records", {"requestId": "one", "values": JOB})
    await open_page("/jobs")
    await button(page, "Edit job").click()
    await page.get_by_role("heading", level=1).click()
    await reachable(driver)
    await driver.set(name="another")
    await driver.state()
    assert "changing a saved record" in (await refusal(driver.submit())).body["error"]
    assert [job["name"] for job in await jobs(server)] == ["briefing"]


async def test_a_submit_is_refused_while_the_person_types_and_the_bar_says_so(server, page, open_page, driver):
    await open_page("/jobs")
    await reachable(driver)
    await field(page, "Prompt").press_sequentially("Half a thou")
    await driver.set(name="briefing", schedule="0 7 * * *", job_type="prompt")
    await driver.state()
    assert (await refusal(driver.submit())).code == "page_refused"
    await expect(page.get_by_text("asked to submit this form. It was not submitted")).to_contain_text("were typing")

    await field(page, "Prompt").press_sequentially("ght")
    await field(page, "Prompt").blur()
    assert "has changed" in (await refusal(driver.submit())).body["error"]
    await driver.state()
    assert await driver.submit() == {"ok": True}
    assert [job["prompt"] for job in await jobs(server)] == ["Half a thought"]


async def test_an_acknowledged_set_lands_once_after_a_reload_and_after_preview(page, open_page, driver):
    loses_actions, offered = True, asyncio.Event()

    def connect(tab):
        def forward(text):
            frame = json.loads(text)
            if frame["type"] == "bridge":
                offered.set()
            if not (loses_actions and frame["type"] == "bridge"):
                tab.send(text)

        tab.connect_to_server().on_message(forward)

    await page.route_web_socket("**/api/events", connect)
    await open_page("/jobs")
    await offered.wait()
    await driver.set(name="never-heard-of")
    await page.reload()
    loses_actions = False
    await page.reload()
    await expect(field(page, "Name")).to_have_value("never-heard-of")

    await field(page, "Name").fill("")
    await set_mode(page, "Preview")
    await driver.set(prompt="In Preview")
    await set_mode(page, "Operate")
    await expect(field(page, "Prompt")).to_have_value("In Preview")

    await set_mode(page, "Preview")
    await driver.set(schedule="0 7 * * *")
    assert (await refusal(driver.state())).code == "page_refused"
    await page.reload()
    await expect(field(page, "Schedule")).to_have_value("0 7 * * *")
    assert await statuses(driver) == [("name", "applied"), ("prompt", "applied"), ("schedule", "applied")]
    await expect(field(page, "Name")).to_have_value("")
