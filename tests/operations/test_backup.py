"""Backup, restore and the fence, through the command line."""

import asyncio
import gzip
import json

import pytest

from codraft.operations import restore
from codraft.operations.archive import Archive
from codraft_contracts.connection import connect
from codraft_contracts.inventory import INVENTORY_SUBJECT
from operations.format_1 import BACKUP
from support.api import Session, new_id, refusal
from support.processes import codraft
from support.server import Server

RECORDS = "/api/forms/task-create/records"


@pytest.mark.both_servers
async def test_a_backup_taken_under_load_restores_the_same_history(server, tmp_path, serve):
    api, file = server.api(), tmp_path / "backup"
    await api.patch("/api/settings", {"assistance": True})
    await (await api.launch()).answered()
    await api.post(RECORDS, {"requestId": new_id(), "values": {"title": "Zoë's plan"}})
    disclosures = (await server.cli("audit", "disclosures", "--json")).rows

    backing_up = asyncio.create_task(server.cli("backup", file, "--json"))
    while not backing_up.done():
        await (await api.prepare()).end()
        await asyncio.wait([backing_up], timeout=0.02)
    (made,) = backing_up.result().rows

    (done,) = (await codraft("restore", file, "--data", tmp_path / "data-1", "--json")).rows
    assert (done["log"], done["records"], done["live_launches"]) == (made["log"], 1, 1)
    copy = await serve()
    original, stored = await server.stored(), await copy.stored()
    notes = sum(message.subject == INVENTORY_SUBJECT for message in Archive(file).messages())
    copied = made["log"] - notes
    assert stored[:copied] == original[:copied]
    assert [e["type"] for m in stored[copied:] for e in m["events"]] == ["Stopped", "SettingsSaved"]
    assert await copy.api().get(RECORDS) == await api.get(RECORDS)
    assert (await copy.cli("audit", "disclosures", "--json")).rows == disclosures


async def test_a_backup_holds_no_secret_and_overwrites_no_file(server, tmp_path):
    agent, file = await server.pair(), tmp_path / "backup"
    await server.cli("backup", file)
    plain = gzip.decompress(file.read_bytes()).decode()
    secrets = json.loads((server.data / "secrets.json").read_text())
    for secret in (agent.key, secrets["token_secret"], *secrets["nats_passwords"].values()):
        assert secret not in plain
    assert "--force" in (await server.cli("backup", file, check=False)).err


async def test_after_a_restore_every_agent_is_fenced_until_an_operator_has_seen_the_keys(server, tmp_path, serve):
    api, file = server.api(), tmp_path / "backup"
    await api.patch("/api/settings", {"assistance": True})
    kept, _, _ = [await server.pair(name) for name in ("kept", "leaked", "revoked")]
    await api.delete("/api/agents/revoked")
    paired, hosted = await api.launch(kept, {"title": "Zoë's plan"}), await api.launch()
    await kept.launch()
    await paired.say("Still to be read")
    await server.cli("backup", file)
    await codraft("restore", file, "--data", tmp_path / "data-1")
    copy = await serve()
    again = copy.api()

    agent, session = copy.agent(kept.key, name="kept"), Session(again, paired.view)
    agent.binding = kept.binding
    assert (await session.read())["messages"] == paired.view["messages"]
    assert (await refusal(agent.call("conversation_receive"))).code == "restore_fence"
    assert (await refusal(session.start())).code == "restore_fence"
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    async with copy.http.post(copy.mcp_url, json=listing, headers={"Authorization": f"Bearer {kept.key}"}) as response:
        assert (await response.json())["code"] == "restore_fence"
    await Session(again, hosted.view).end()

    (status,) = (await copy.cli("fence", "status", "--json")).rows
    assert (status["fence"], status["keys"]) == (True, ["kept", "leaked"])
    await again.delete("/api/agents/leaked")
    lifted = (await copy.cli("fence", "lift")).out
    assert ("kept" in lifted, "leaked" in lifted) == (True, False)
    assert (await refusal(agent.call("conversation_receive"))).code == "stale_binding"
    await session.start({"title": "Afresh"})
    assert (await agent.launch())["snapshot"] == {"title": "Afresh"}


async def test_a_damaged_backup_changes_nothing_and_a_stopped_store_is_backed_up_and_never_overwritten(tmp_path):
    data, damaged = tmp_path / "data", tmp_path / "damaged"
    damaged.write_bytes(BACKUP.read_bytes()[:-40])
    refused = await codraft("restore", damaged, "--data", data, check=False)
    assert (refused.status, "damaged" in refused.err, data.exists()) == (1, True, False)

    await codraft("restore", BACKUP, "--data", data)
    assert "already holds data" in (await codraft("restore", BACKUP, "--data", data, check=False)).err
    await codraft("backup", damaged, "--force", "--data", data)
    first, second = list(Archive(BACKUP).messages()), list(Archive(damaged).messages())
    assert [message for message in second if b'"command":"Restore"' not in message.data] == first


@pytest.mark.both_servers
async def test_an_interrupted_restore_is_never_served_and_can_be_run_again(nats, tmp_path):
    def interrupt(_):
        raise InterruptedError

    await nats.start()
    async with connect(nats.access, "operator") as client:
        with pytest.raises(InterruptedError):
            await restore.restore(client, Archive(BACKUP), restore.survey(Archive(BACKUP)), 1, interrupt)
    readers = [
        ("broker", "--providers", "offline"),
        ("dashboard", "--port", 0, "--data", tmp_path / "dashboard"),
        ("backup", tmp_path / "half"),
        ("audit", "disclosures"),
    ]
    for refused in await asyncio.gather(*(nats.cli(*command, check=False) for command in readers)):
        assert (refused.status, "has not finished" in refused.err) == (1, True)

    await nats.cli("restore", BACKUP)
    server = await Server(tmp_path / "whole", env=nats.env).start()
    try:
        assert (await server.api().get("/api/settings"))["restoreFence"] is True
    finally:
        await server.close()


async def test_an_unused_nats_is_restored_into_only_once_its_broker_has_stopped(nats, serve):
    await nats.start()
    server = await serve(env=nats.env)
    assert "A broker is running" in (await nats.cli("restore", BACKUP, check=False)).err
    await server.stop()
    assert (await nats.cli("restore", BACKUP, "--json")).rows[0]["restored"]
