"""An operator upgrades from the first release, under a person's open tab and an agent's live Launch."""

import json
from types import SimpleNamespace

import pytest
from playwright.async_api import expect

from audit.test_erase import disclosures, files_with
from browser.dock import Dock
from browser.locators import button, field, listed
from operations.test_format_1 import known_part
from support.api import Api, S, refusal
from support.first_release import FirstRelease, needs_first_release
from support.processes import codraft
from support.waiting import until

pytestmark = needs_first_release

RECORDS = "/api/forms/task-create/records"
MARKERS = RECORD, TYPED, MESSAGE, TITLE, SUGGESTED, REPLY = [f"Zebra {number}" for number in range(6)]


@pytest.fixture
async def server(tmp_path):
    server = await FirstRelease(tmp_path / "data").start()
    yield server
    await server.close()


async def use_the_first_release(server, page, backup):
    api = Api(server.http, server.dashboard_url, await server.first_cli("token"))
    keys = [(await api.post("/api/agents", {"name": name}))["key"] for name in ("desk", "former")]
    await api.delete("/api/agents/former")
    dock = Dock(server, page, server.agent(keys[0], name="desk"))

    await page.goto(server.login_url)
    await button(page, "Turn it on").click()
    await field(page, "Title").fill(RECORD)
    await button(page, "Add task").click()
    await expect(listed(page, "Your tasks")).to_have_text([RECORD])

    await field(page, "Project").fill(TYPED)
    await dock.open()
    await dock.launch()
    await dock.send(MESSAGE)
    await field(page, "Summary").fill("My own words")
    await dock.agent.propose({"title": TITLE, "summary": SUGGESTED})
    await dock.agent.say(REPLY)
    await dock.agent.ack()
    await expect(field(page, "Title")).to_have_value(TITLE)
    await dock.message.fill("Not sent yet")

    async def view_with_receipt():
        view = await api.get(f"{S}/{dock.id}")
        return view["patches"][0]["receipt"] and view

    view = await until(view_with_receipt)
    await server.first_cli("backup", backup)
    return SimpleNamespace(api=api, dock=dock, revoked=server.agent(keys[1]), view=view, records=await api.get(RECORDS))


async def go_on_in_the_open_tab(dock):
    """It still runs the first release's script, and its agent still has the binding from then."""
    await dock.button("Send").click()
    assert (await dock.agent.turn())["text"] == "Not sent yet"
    await dock.agent.propose({"urgency": "high"})
    await dock.agent.say("It is urgent now.")
    await dock.agent.ack()
    await expect(dock.field("Urgency")).to_have_value("high")
    await dock.statuses("partial", "applied")


async def go_on_after_a_reload(dock, page):
    await dock.message.fill("Nor is this")
    await page.reload()
    for label, value in {"Title": TITLE, "Project": TYPED, "Summary": "My own words", "Message": "Nor is this"}.items():
        await expect(field(page, label)).to_have_value(value)
    await expect(listed(page, "Your tasks")).to_have_text([RECORD])
    for said in (MESSAGE, REPLY):
        await expect(dock.panel.get_by_role("log")).to_contain_text(said)

    await button(dock.suggestion("Summary"), "Apply").click()
    await expect(field(page, "Summary")).to_have_value(SUGGESTED)
    await dock.button("Undo").first.click()
    await expect(field(page, "Title")).to_have_value("")
    await expect(field(page, "Summary")).to_have_value("My own words")
    await dock.statuses("undone", "applied")

    await dock.button("Stop").click()
    assert MESSAGE in json.dumps((await dock.launch())["history"])


async def test_a_store_a_backup_a_key_and_a_draft_of_the_first_release_go_on(server, page, serve, tmp_path):
    old = await use_the_first_release(server, page, backup := tmp_path / "backup.gz")
    await server.upgrade()

    assert known_part(await old.api.get(f"{S}/{old.dock.id}"), old.view) == old.view
    assert known_part(await old.api.get(RECORDS), old.records) == old.records
    assert (await refusal(old.revoked.context())).code == "unauthorized"
    await go_on_in_the_open_tab(old.dock)
    await go_on_after_a_reload(old.dock, page)
    formats = [envelope["format"] for envelope in await server.stored(f"session.{old.dock.id}")]
    assert (formats[0], formats[-1]) == (1, 2)
    await page.close()

    before = await disclosures(server)
    assert {marker for _, marker in files_with(server.data, *MARKERS)} == set(MARKERS)
    await server.cli("erase", "--user", "owner", "--records")
    assert files_with(server.data, *MARKERS) == []
    assert await disclosures(server) == [row | {"erased": True} for row in before]
    (public_key := tmp_path / "key.pem").write_text((await server.cli("audit", "key")).out)
    await server.cli("audit", "verify", "--key", public_key)
    checks = (await server.cli("doctor", "--providers", "offline", "--json")).rows
    # A key of the first release does not say whom it is for.
    assert [row["check"] for row in checks if row["status"] not in ("ok", "note")] == ["agent desk"]

    await codraft("restore", backup, "--data", tmp_path / "data-0")
    restored = await serve()
    await restored.cli("fence", "lift")
    conversation = {name: old.view[name] for name in ("messages", "patches")}
    assert known_part(await restored.api().get(f"{S}/{old.dock.id}"), conversation) == conversation
    assert known_part(await restored.api().get(RECORDS), old.records) == old.records
    await restored.api().launch(agent := restored.agent(old.dock.agent.key, name="desk"), {"title": "Restored"})
    assert (await agent.launch())["snapshot"] == {"title": "Restored"}
    assert (await refusal(restored.agent(old.revoked.key).context())).code == "unauthorized"
    await restored.cli("audit", "verify")
