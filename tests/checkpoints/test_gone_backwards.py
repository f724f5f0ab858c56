"""A real server whose log goes backwards: by a cut, by a restore, or by the loss of its whole store."""

import os
import shutil
import signal
from pathlib import Path

from bridge.tab import JOBS, Driver, Tab
from support.api import Session, refusal
from support.processes import codraft
from support.waiting import until

SETTINGS = "/api/settings"


def last_block(data):
    return max(data.glob("nats/**/CODRAFT_LOG/msgs/*.blk"), key=lambda block: int(block.stem))


def nats_pid(data):
    (ports,) = (data / "nats").glob("*.ports")
    return int(Path(ports).stem.rpartition("_")[2])


async def kill(server):
    await server.stop(signal.SIGKILL)
    await until(lambda: server.nats is None)


async def is_refused(server, key):
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    async with server.http.post(server.mcp_url, json=listing, headers={"Authorization": f"Bearer {key}"}) as response:
        return (await response.json())["code"]


async def test_cutting_the_last_600_bytes_revives_no_key_and_undoes_no_opt_out(server, tmp_path):
    api, key_file = server.api(), tmp_path / "key.pem"
    await api.patch(SETTINGS, {"assistance": True})
    kept, leaked = await server.pair("kept"), await server.pair("leaked")
    await api.delete("/api/agents/leaked")
    await api.patch(SETTINGS, {"assistance": False})
    # With no clean stop, only what was signed before its answer is in a checkpoint.
    await kill(server)
    key_file.write_text((await server.cli("audit", "key")).out)
    assert "that folder's own key" in (await server.cli("audit", "verify")).out
    os.truncate(block := last_block(server.data), block.stat().st_size - 600)
    shortened = await server.cli("audit", "verify", "--key", key_file, check=False)
    assert (shortened.status, "history was shortened" in shortened.err) == (1, True), shortened.err

    await server.start()
    settings, why = await api.get(SETTINGS), "2 messages were lost or rewritten, including an opt-out and a key's rev"
    assert (settings["restoreFence"], settings["assistance"]) == (True, False)
    assert await is_refused(server, kept.key) == "restore_fence"
    status, doctor = await server.cli("fence", "status"), await server.cli("doctor", "--providers", "none", check=False)
    unacknowledged = await server.cli("audit", "verify", "--key", key_file, check=False)
    for told in (settings["fenceReason"], server.output, status.out, " ".join(doctor.out.split()), unacknowledged.err):
        assert why in told
    assert "agent.leaked was checkpointed at version 2, and the log ended at version 1" in status.out
    assert (doctor.status, unacknowledged.status) == (1, 1)

    await server.cli("fence", "lift")
    await server.restart()
    settings = await api.get(SETTINGS)
    assert (settings["restoreFence"], settings["assistance"], "fenceReason" in settings) == (False, False, False)
    await api.patch(SETTINGS, {"assistance": True})
    assert await is_refused(server, leaked.key) == "unauthorized"
    assert server.output.count("fence_raised") == 1
    verified = (await server.cli("audit", "verify", "--key", key_file)).out
    assert (why in verified, "owner acknowledged that" in verified) == (True, True)


async def test_a_log_that_goes_backwards_under_a_running_server_revives_no_key_and_no_consent(server):
    api, zoe = server.api(), server.api("zoe")
    await api.patch(SETTINGS, {"assistance": True})
    helper, leaked = await server.pair("helper"), await server.pair("leaked")
    known, late = await server.pair("known", bridge=JOBS), await server.pair("late", bridge=JOBS)
    stopped, ended = await api.launch(helper, {"title": "Private"}), await api.launch()
    await helper.launch()
    await ended.answered()
    async with Tab.open(api) as tab:
        await Driver(known).do("form_open")
        await tab.next()
        size = last_block(server.data).stat().st_size
        await tab.connect_agent(False)
    async with Tab.open(api) as tab:
        await Driver(late).do("form_open")
        await tab.next()
        await tab.connect_agent(False)
    await stopped.stop()
    await ended.end()
    await api.delete("/api/agents/leaked")
    await api.post("/api/users/sign-out", {"user": "zoe"})

    os.kill(pid := nats_pid(server.data), signal.SIGSTOP)
    os.truncate(last_block(server.data), size)
    os.kill(pid, signal.SIGKILL)
    await until(lambda: server.output.count("Codraft is running") == 2)
    assert (await api.get(SETTINGS))["restoreFence"] is True
    await server.cli("fence", "lift")

    assert (await refusal(zoe.get(SETTINGS))).status == 401
    assert [await is_refused(server, agent.key) for agent in (leaked, late)] == ["unauthorized"] * 2
    assert (await refusal(helper.call("conversation_receive"))).code == "stale_binding"
    assert [(await session.read())["phase"] for session in (stopped, ended)] == ["stopped"] * 2
    async with Tab.open(api):
        assert (await refusal(Driver(known).do("form_open"))).code == "disconnected"
    await stopped.start({"title": "Afresh"})
    assert (await helper.launch())["snapshot"] == {"title": "Afresh"}
    assert "A loss is on record" in (await server.cli("audit", "verify")).out


async def test_a_deleted_store_and_then_an_older_backup_keep_what_was_withdrawn_since(server, tmp_path):
    api, backup = server.api(), tmp_path / "backup"
    await api.patch(SETTINGS, {"assistance": True})
    _, leaked, session = await server.pair("kept"), await server.pair("leaked"), await api.launch()
    await server.cli("backup", backup)
    await api.delete("/api/agents/leaked")
    await server.cli("retire", "--session", session.id)
    await server.stop()
    shutil.rmtree(server.data / "nats")
    await server.start()
    assert (await api.get(SETTINGS))["restoreFence"] is True
    await server.stop()
    shutil.rmtree(server.data / "nats")

    await server.cli("restore", backup)
    (lifted,) = (await server.cli("fence", "lift", "--json")).rows
    lost = {each["subject"].removeprefix("codraft.log."): each.get("kind") for each in lifted["losses"][0]["lost"]}
    assert (lost["agent.leaked"], lost[f"session.{session.id}"], lifted["keys"]) == ("revocation", "erasure", ["kept"])
    await server.start()
    assert await is_refused(server, leaked.key) == "unauthorized"
    assert (await Session(api, session.view).read())["phase"] == "stopped"
    assert (await server.cli("audit", "verify", "--json")).rows[0]["ok"]


async def test_checkpoints_outlive_a_restore_and_reach_an_auditor_without_the_private_key(serve, tmp_path):
    kept, key, copy, export = (tmp_path / name for name in ("kept", "key.pem", "export.checkpoints", "export"))
    server = await serve("--checkpoints", kept)
    await server.api().patch(SETTINGS, {"assistance": True})
    retired, live = await server.api().launch(), await server.api("zoe").launch()
    await live.answered()
    await server.stop()
    # The broker that this starts for a moment is not told where the checkpoints are.
    await server.cli("retire", "--session", retired.id)
    key.write_text((await server.cli("audit", "key")).out)
    for command in (
        ("audit", "export", export),
        ("audit", "checkpoints", tmp_path / "copy"),
        ("backup", tmp_path / "backup"),
    ):
        await server.cli(*command)
    assert copy.read_bytes() == (tmp_path / "copy").read_bytes()
    secret = (kept / "signing-key.pem").read_text().splitlines()[1]
    assert not any(secret in file.read_text() for file in (key, copy, export))
    assert not (server.data / "checkpoints").exists()
    mistyped = await server.cli("fence", "status", "--checkpoints", tmp_path / "kpet", check=False)
    assert f"The checkpoints of this data are in {kept}" in mistyped.err
    (report,) = (await codraft("audit", "verify", export, "--key", key, "--json")).rows
    assert (report["checkpoints"]["covered"], report["checkpoints"]["later"]) == (report["messages"], 0)

    moved = ("--data", tmp_path / "moved", "--checkpoints", kept)
    await codraft("restore", tmp_path / "backup", *moved)
    assert "losses" not in (await codraft("fence", "lift", "--json", *moved)).rows[0]
    await codraft("audit", "verify", "--key", key, *moved)
    older = await codraft("audit", "verify", export, "--key", key, "--checkpoints", kept, check=False)
    assert "older than the checkpoints" in older.err


async def test_an_opt_out_that_cannot_be_signed_takes_effect_says_so_and_is_signed_by_a_retry(server):
    api, journal = server.api(), server.data / "checkpoints" / "checkpoints.jsonl"
    await api.patch(SETTINGS, {"assistance": True})
    agent = await server.pair("leaked")
    session = await api.launch(agent)
    journal.rename(aside := journal.with_name("aside"))
    journal.mkdir()
    for call in (api.patch(SETTINGS, {"assistance": False}), api.delete("/api/agents/leaked")):
        refused = await refusal(call)
        assert (refused.status, "has taken effect" in refused.body["error"]) == (503, True)
    assert ((await api.get(SETTINGS))["assistance"], (await session.read())["phase"]) == (False, "stopped")
    assert await is_refused(server, agent.key) == "unauthorized"
    assert "has taken effect" in (await server.cli("retire", "--session", session.id, check=False)).err
    assert len(await server.stored(f"session.{session.id}")) > 1

    journal.rmdir()
    aside.rename(journal)
    await api.delete("/api/agents/leaked")
    await server.cli("retire", "--session", session.id)
    await kill(server)
    (report,) = (await server.cli("audit", "verify", "--json")).rows
    assert (report["checkpoints"]["later"], report["retired"], report["unpurged"]) == (0, 1, 0)
