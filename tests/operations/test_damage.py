"""Real stores with a flipped bit, half a block or a lost stream. nats-server reports none of these."""

import os
import shutil
import signal
from types import SimpleNamespace

import pytest

from codraft.data_folder import DataFolder
from codraft.nats_server import private_server
from codraft.operations.archive import Archive
from codraft_broker.log.jetstream import NatsStream
from codraft_contracts import subjects
from codraft_contracts.connection import connect
from codraft_contracts.subjects import LOG_STREAM, RECORDS_STREAM
from operations.format_1 import BACKUP
from operations.spoiling import block_of, cut_in_half, flip_a_bit, lose_stream
from support.api import Api, new_id, refusal
from support.processes import codraft
from support.server import Server
from support.waiting import until

RECORDS = "/api/forms/task-create/records"
SETTINGS = "/api/settings"


async def submit(api, title):
    return await api.post(RECORDS, {"requestId": new_id(), "values": {"title": title}})


@pytest.fixture(scope="module")
async def sound(tmp_path_factory):
    """A stopped store: Ann's two records, Zoe's ten, her two sessions, and the revocations of Bob and of a key."""
    server = await Server(tmp_path_factory.mktemp("sound") / "data").start()
    owner, zoe, bobs_token = server.api(), server.api("zoe"), server.token("bob")
    await owner.patch(SETTINGS, {"assistance": True})
    for number in range(2):
        await submit(server.api("ann"), f"Ann's {number}")
    records = [await submit(zoe, f"Zoe's {number}") for number in range(10)]
    agent = await server.pair()
    sessions = [await zoe.launch(agent) for _ in range(2)]
    await sessions[0].say("In the middle")
    for session in sessions:
        await session.end()
    await owner.post("/api/users/sign-out", {"user": "bob"})
    await server.pair("leaked")
    await owner.delete("/api/agents/leaked")
    await owner.patch(SETTINGS, {"readOnly": False, "assistance": False})
    await owner.patch(SETTINGS, {"assistance": True})
    await server.close()
    return SimpleNamespace(data=server.data, records=records, sessions=sessions, bobs_token=bobs_token)


@pytest.fixture
def data(sound, tmp_path):
    """A copy, where `serve` starts its first server."""
    return shutil.copytree(sound.data, tmp_path / "data-0")


async def damage_in(data):
    """What `doctor` names. `audit verify` and `backup` must fail too, and name the same."""
    doctor = await codraft("doctor", "--data", data, "--providers", "none", "--json", check=False)
    named = [row["detail"] for row in doctor.rows if (row["check"], row["status"]) == ("damage", "failed")]
    verify = await codraft("audit", "verify", "--data", data, "--json", check=False)
    backup = await codraft("backup", data.parent / "refused", "--data", data, check=False)
    assert (doctor.status, verify.status, backup.status, verify.rows[0]["ok"]) == (1, 1, 1, False)
    assert [each["error"] for each in verify.rows[0]["damage"]] == named
    assert backup.err.splitlines()[1:] == [f"  {line}" for line in named]
    assert not (data.parent / "refused").exists()
    return named


async def is_whole(data):
    await codraft("audit", "verify", "--data", data)
    await codraft("backup", data.parent / "whole", "--force", "--data", data)
    return "is whole" in (await codraft("restore", data.parent / "whole", "--check")).out


async def titles(api):
    listing = await api.get(RECORDS)
    return [record["values"]["title"] for record in listing["records"]], listing.get("incomplete", False)


async def test_a_flipped_record_is_named_and_only_its_owners_list_says_so(data, sound, serve):
    # Of the last of all, so that NATS says that the list, and the stream, have no head.
    flip_a_bit(data, RECORDS_STREAM, b"Zoe's 9")
    assert await damage_in(data) == ["The records of zoe on task-create lack message 12, lost or altered."]
    server = await serve()
    assert await titles(server.api("zoe")) == ([f"Zoe's {number}" for number in range(9)], True)
    assert await titles(server.api("ann")) == (["Ann's 0", "Ann's 1"], False)
    (damage,) = (await server.cli("audit", "verify", "--json", check=False)).rows[0]["damage"]
    assert damage["subject"].endswith(sound.records[9]["id"])
    listed = await server.cli("records", "task-create", "--json", check=False)
    assert (listed.status, len(listed.rows), "incomplete" in listed.err) == (1, 11, True)


@pytest.mark.both_servers
async def test_half_a_block_is_still_missed_after_further_writes_a_backup_and_a_restore(data, serve, tmp_path):
    """2.10 gives the lost sequences to new records, and a restore closes every gap."""
    cut_in_half(data, RECORDS_STREAM)
    server = await serve()
    for number in range(8):
        await submit(server.api("zoe"), f"Later {number}")
    await server.stop()
    lost = ["The records of zoe on task-create lack messages 7 to 12, lost or altered."]
    assert await damage_in(data) == lost

    file, restored = tmp_path / "damaged", tmp_path / "data-1"
    (made,) = (await server.cli("backup", file, "--allow-damage", "--json")).rows
    assert ([each["error"] for each in made["damage"]], made["records"]) == (lost, 14)
    check = await codraft("restore", file, "--check", check=False)
    assert (check.status, "is whole" in check.out, lost[0] in check.err) == (1, False, True)
    assert lost[0] in (await codraft("restore", file, "--data", restored)).err
    assert (await titles((await serve()).api("zoe")))[1] is True
    verify = await codraft("audit", "verify", "--data", restored, check=False)
    assert (verify.status, "backup of a damaged one" in verify.err, lost[0] in verify.err) == (1, True, True)
    await codraft("audit", "export", tmp_path / "export", "--data", restored)
    assert "backup of a damaged one" in (await codraft("audit", "verify", tmp_path / "export", check=False)).err


async def test_a_lost_stream_of_records_is_missed_also_once_it_has_been_made_anew(data, serve):
    lose_stream(data, RECORDS_STREAM)
    refused = await codraft("backup", data.parent / "backup", "--data", data, check=False)
    assert (refused.status, f"The stream {RECORDS_STREAM} is missing." in refused.err) == (1, True)
    server = await serve()
    await submit(server.api("ann"), "Afresh")
    assert await titles(server.api("ann")) == (["Afresh"], True)
    verify = await server.cli("audit", "verify", check=False)
    assert "The records of ann on task-create lack messages 1 to 2" in verify.err


async def test_flipped_messages_of_sessions_are_named_and_neither_session_is_shown(data, sound, serve, tmp_path):
    middle, last = (f"codraft.log.session.{session.id}" for session in sound.sessions)
    flip_a_bit(data, LOG_STREAM, b"In the middle")
    flip_a_bit(data, LOG_STREAM, b'"Ended"')
    gap, end = await damage_in(data)
    assert gap.startswith(f"Version 5 of {middle} is missing, before message ")
    assert end == f"NATS can no longer read 1 message of {last}, after version 3."
    server = await serve()
    for session in sound.sessions:
        assert "damaged" in (await refusal(server.api("zoe").get(session.path))).body["error"]

    # The second session's chain is sound as far as it goes, and the restored log has no gap to show the rest.
    await server.cli("backup", tmp_path / "damaged", "--allow-damage")
    assert sum(message.subject == last for message in Archive(tmp_path / "damaged").messages()) == 3
    assert end in (await codraft("restore", tmp_path / "damaged", "--data", tmp_path / "restored")).err
    verify = await codraft("audit", "verify", "--data", tmp_path / "restored", check=False)
    assert (verify.status, "backup of a damaged one" in verify.err) == (1, True)


@pytest.mark.both_servers
async def test_flipped_withdrawals_are_stored_again_on_their_chains_and_lifting_the_fence_ends_it(data, sound, serve):
    """Each is the last of its subject, so NATS says that the subject has no head."""
    for marker in (b'"SignInsRevoked"', b'"KeyRevoked"', b'"SettingsSaved"'):
        flip_a_bit(data, LOG_STREAM, marker)
    server = await serve()
    assert (await refusal(Api(server.http, server.dashboard_url, sound.bobs_token).get(RECORDS))).status == 401
    assert "including a key's revocation and a user's sign-out" in (await server.api().get(SETTINGS))["fenceReason"]
    assert (await server.cli("audit", "verify", check=False)).err.count("behind its signed checkpoint") == 1
    await server.cli("fence", "lift")
    await server.restart()
    assert (await server.api().get(SETTINGS))["restoreFence"] is False
    assert [message["version"] for message in await server.stored("agent.leaked")] == [1, 2]
    assert await is_whole(data)


async def test_a_cut_end_raises_the_fence_though_the_checkpoints_are_gone_too(data, serve):
    shutil.rmtree(data / "checkpoints")
    assert "and are gone" in (await codraft("audit", "verify", "--data", data, check=False)).err
    block = block_of(data, LOG_STREAM)
    os.truncate(block, block.stat().st_size - 10)
    server = await serve()
    assert "has lost a message at its end" in (await server.api().get(SETTINGS))["fenceReason"]
    assert ("and are gone" in server.output, "signed as it is" in server.output) == (True, True)


async def test_verify_and_backup_say_that_the_checkpoints_were_deleted_from_beside_their_key(data):
    (data / "checkpoints" / "checkpoints.jsonl").unlink()
    verify = await codraft("audit", "verify", "--data", data, check=False)
    backup = await codraft("backup", data.parent / "backup", "--data", data)
    assert (verify.status, "checkpoints.jsonl is missing" in verify.err) == (1, True)
    assert "was not compared with the checkpoints" in backup.err


async def test_damaged_checkpoints_hide_no_record_and_no_other_damage(data):
    (data / "checkpoints" / "checkpoints.jsonl").write_text("Spoiled\n")
    assert len((await codraft("records", "task-create", "--json", "--data", data)).rows) == 12
    flip_a_bit(data, RECORDS_STREAM, b"Zoe's 3")
    doctor = await codraft("doctor", "--data", data, "--providers", "none", "--json", check=False)
    assert [row["check"] for row in doctor.rows if row["status"] == "failed"] == ["damage", "checkpoints"]
    await codraft("backup", data.parent / "backup", "--allow-damage", "--data", data)
    shutil.rmtree(data / "nats")
    assert (
        "only its checkpoints"
        in (await codraft("doctor", "--data", data, "--providers", "none", "--json", check=False)).out
    )


async def test_a_log_that_has_lost_its_end_or_all_is_not_backed_up_as_whole(data, sound):
    """No broker has seen it yet, so only the checkpoints know what was there."""
    backup = "backup", data.parent / "backup", "--data", data
    cut_in_half(data, LOG_STREAM)
    refused = await codraft(*backup, check=False)
    shortened = f"{sound.sessions[1].id} was signed up to version 4"
    assert (refused.status, shortened in refused.err) == (1, True)
    (report,) = (await codraft("audit", "verify", "--data", data, "--json", check=False)).rows
    assert any(shortened in each["error"] for each in report["damage"])
    lose_stream(data, LOG_STREAM)
    assert "The whole log" in (await codraft(*backup, check=False)).err
    assert (await codraft(*backup, "--allow-damage", "--json")).rows[0]["records"] == 12


async def test_records_that_lose_their_end_under_a_running_server_are_missed_and_new_ones_are_listed(data, serve):
    server = await serve()
    zoe = server.api("zoe")
    assert (await titles(zoe))[1] is False
    (ports,) = (data / "nats").glob("*.ports")
    nats_server = int(ports.stem.rpartition("_")[2])
    os.kill(nats_server, signal.SIGSTOP)
    cut_in_half(data, RECORDS_STREAM)
    os.kill(nats_server, signal.SIGKILL)
    await until(lambda: server.output.count("Codraft is running") == 2)
    await submit(zoe, "Later")
    assert await titles(zoe) == ([*(f"Zoe's {number}" for number in range(4)), "Later"], True)


async def test_records_of_format_1_may_have_old_gaps_and_are_checked_from_then_on(tmp_path, serve):
    data = tmp_path / "data-0"
    await codraft("restore", BACKUP, "--data", data)
    first, *_, last = (each for each in Archive(BACKUP).messages() if each.subject.startswith(subjects.RECORDS))
    async with private_server(DataFolder(data)) as access, connect(access, "operator") as client:
        # As `retire --records` did in the first release.
        await NatsStream(client, RECORDS_STREAM).purge(first.subject, before=1000)
    assert await is_whole(data)
    server = await serve()
    assert "incomplete" not in await server.api().get(RECORDS)
    await server.stop()
    assert await is_whole(data)
    flip_a_bit(data, RECORDS_STREAM, last.data)
    verify = await server.cli("audit", "verify", check=False)
    assert (verify.status, "lost or altered" in verify.err) == (1, True)


@pytest.mark.current_server
async def test_what_was_erased_or_retired_is_no_damage_also_after_a_restore(data, serve, tmp_path):
    await codraft("retire", "--user", "ann", "--records", "--data", data)
    assert await is_whole(data)
    await codraft("restore", tmp_path / "whole", "--data", restored := tmp_path / "data-1")
    # The inventory still has the sequences from before the restore.
    await codraft("erase", "--user", "zoe", "--records", "--data", restored)
    assert await is_whole(restored)
    shutil.rmtree(data)
    restored.rename(data)
    server = await serve()
    assert [await titles(server.api(user)) for user in ("ann", "zoe")] == [([], False)] * 2
