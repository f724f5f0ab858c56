"""Makes the fixtures of format 1, by using a real server until it has stored every type of event.

    PYTHONPATH=tests .venv/bin/python -m operations.make_format_1

Once format 1 is released, do not run it again: the fixtures are there to be old.
"""

import asyncio
import gzip
import json
import socket
import tarfile
import tempfile
from pathlib import Path
from typing import get_args

from codraft_contracts.events import AnyEvent
from operations import format_1
from support.api import new_id
from support.server import Server
from support.waiting import until

INTERACT = "/api/dashboard/interact"
TASK = {"title": "Send Zoë the Q3 report", "urgency": "high"}


async def expire_one(server):
    await server.api().patch("/api/settings", {"assistance": True})
    session = await server.api().launch()

    async def is_stored():
        return "Expired" in event_types(await server.stored())

    await until(is_stored)
    return session


async def converse(server, agent):
    session = await server.api("zoe").launch(agent, {"project": "Finance"}, timeZone="Europe/Paris", locale="fr-FR")
    await agent.launch()
    await session.say("Le rapport du troisième trimestre, pour Zoë 📈", {"project": "Finance"})
    await agent.turn()
    await agent.propose(TASK, patch_id="patch-1", reason="From your message.")
    await agent.ask("Is it due this week?")
    await agent.ack()
    await session.receipt("patch-1", "partial", applied=["title"], pending=["urgency"])
    await session.say("Yes", {"title": TASK["title"]}, in_reply_to=session.view["messages"][-1]["messageId"])
    await agent.call("conversation_poll", question_id="question-1")
    await agent.say("Then it is urgent.")
    await session.stop(startRequestId="still-on-its-way")
    await session.end()
    return session


async def search(server, agent):
    """This one is left live."""
    session = await server.api().launch(agent, form="job-create")
    await agent.launch()
    wanted = {"request_id": "search-1", "reference_kind": "job_workflow", "query": "morning"}
    await agent.call("assisted_draft_reference_search", consumption_receipt_id=agent.receipt, **wanted)
    return session


async def use_the_offline_helper(server):
    session = await server.api().launch()
    await session.answered()
    await session.say("Title: Book the room\nDue date: 15 January 2027")
    (patch,) = (await session.answered())["patches"]
    await session.receipt(patch["patchId"], applied=["title", "due_date"])
    await session.receipt(patch["patchId"], "undone")
    await session.stop()
    return session


async def drive_a_form(server):
    api, agent = server.api(), await server.pair("scheduler", bridge="jobs-add-job")

    def interact(action, **more):
        return agent.call("dashboard_interact", action=action, form_id="jobs-add-job", request_id=action, **more)

    async def news(tab):
        while (frame := await tab.receive_json())["type"] != "bridge":
            pass
        return frame

    async with api.socket() as tab:
        await tab.send_json({"type": "tab", "tab": "tab-1", "forms": None, "focusedSecondsAgo": 0, "following": {}})
        await news(tab)
        await interact("form_field_set", field="name", value="nightly")
        attachment = f"{INTERACT}/attachments/{(await news(tab))['attachment']['id']}"
        receipt = {"status": "applied", "appliedFields": ["name"], "pendingFields": [], "draftRevision": 1}
        await api.post(f"{attachment}/receipts", {"requestId": new_id(), "patchId": "form_field_set", **receipt})
        for action, answer in (("form_get_state", {"fields": {"name": "nightly"}}), ("form_submit", {})):
            calling = asyncio.create_task(interact(action))
            while action not in [asked["requestId"] for asked in (await news(tab))["actions"]]:
                pass
            await api.post(f"{INTERACT}/result/{action}", {"ok": True, **answer})
            await calling
        for connected in (False, True):
            await api.patch(attachment, {"connected": connected})


async def submit_and_propose(api):
    task = "/api/forms/task-create"
    await api.post(f"{task}/records", {"requestId": new_id(), "values": TASK})
    for verb, values in (("accept", TASK), ("accept", {"title": ""}), ("dismiss", TASK)):
        proposal = await api.post(f"{task}/proposals", {"requestId": new_id(), "values": values})
        await api.post(f"{task}/proposals/{proposal['id']}/{verb}", {"requestId": new_id()})


async def revoke_and_retire(server):
    agent = await server.pair("former")
    stopped, retired = await server.api().launch(agent), await server.api("sam").prepare()
    await server.api().delete("/api/agents/former")
    await server.cli("retire", "--session", retired.id, "--yes")
    return stopped


def event_types(envelopes):
    return {event["type"] for envelope in envelopes for event in envelope["events"]}


def pack(store):
    def anonymous(member):
        member.uid = member.gid = member.mtime = 0
        member.uname = member.gname = ""
        return member

    with gzip.GzipFile(format_1.STORE, "wb", mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as archive:
        archive.add(store / "jetstream", "nats/jetstream", filter=anonymous)


def check_for_leaks(data, keys):
    secrets = json.loads((data / "secrets.json").read_text())
    private = [*keys, secrets["token_secret"], *secrets["nats_passwords"].values()]
    for file in format_1.FOLDER.iterdir():
        content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        for text in (*private, "cdk_", "cdh_", str(data.parent), str(Path.cwd()), socket.gethostname() + "."):
            assert text.encode() not in content, f"{file.name} holds a secret, or names this machine"


async def main(data):
    server = await Server(data, "--idle-hours", 0.0005).start()
    try:
        expired = await expire_one(server)
    finally:
        await server.close()
    server = await Server(data, "--idle-hours", 100_000).start()
    try:
        agent = await server.pair("helper")
        sessions = [await converse(server, agent), await search(server, agent), await use_the_offline_helper(server)]
        views = [
            [await session.api.get("/api/me"), await session.read()]
            for session in (*sessions, await revoke_and_retire(server))
        ]
        views.append([{"user": "owner"}, await server.api().get(expired.path)])
        await drive_a_form(server)
        await submit_and_propose(server.api())
        missing = {event.__name__ for event in get_args(AnyEvent)} - event_types(await server.stored())
        assert not missing, f"Nothing here stores these yet: {missing}"
        expected = {
            "sessions": [{"user": me["user"], "view": view} for me, view in views],
            "lists": await format_1.lists(server.api()),
            "disclosures": (await server.cli("audit", "disclosures", "--json")).rows,
        }
    finally:
        await server.close()
    format_1.FOLDER.mkdir(exist_ok=True)
    format_1.EXPECTED.write_text(json.dumps(expected, indent=2, ensure_ascii=False) + "\n")
    format_1.EXPORT.write_text((await server.cli("audit", "export")).out)
    await server.cli("backup", format_1.BACKUP, "--force")
    pack(data / "nats")
    check_for_leaks(data, [agent.key])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch, "data")))
