"""A store of the first release denies deletes. It is upgraded with every message at its sequence, however often that
is interrupted, and can then be erased from.
"""

import json
from contextlib import suppress
from itertools import count

import pytest

from audit.test_erase import disclosures, files_with
from codraft.operations import upgrade
from codraft_broker.log import api
from codraft_broker.log.jetstream import NatsStream
from codraft_broker.log.stream import everything
from codraft_contracts import subjects
from codraft_contracts.connection import Unfit, connect
from operations import format_1
from operations.test_format_1 import unpack_the_store
from support.api import refusal
from support.processes import codraft
from support.waiting import until

MARKERS = ["troisième", "Book the room", "Is it due this week", "From your message", "nightly", "still-on-its-way"]


class Killed(Exception):
    pass


async def make_old_streams(client):
    """With gaps at the start, in the middle and at the end, and a setting of the operator's own."""
    for name, prefix in upgrade.STREAMS.items():
        stream = NatsStream(client, name)
        config = stream.config(prefix, replicas=1) | {"deny_delete": True, "max_bytes": 10**7}
        await api.call(client, f"STREAM.CREATE.{name}", config)
        for token in ("gone", "a", "gone", "b", "a", "gone"):
            await stream.append(f"{prefix}.{token}", b"Purged" if token == "gone" else token.encode(), expected=None)
        await stream.purge(f"{prefix}.gone", before=99)


async def contents(client):
    found = []
    for name, prefix in upgrade.STREAMS.items():
        stream = NatsStream(client, name)
        found += [*[each async for each in everything(stream, f"{prefix}.>")], await stream.last_sequence()]
    assert len(found) == 8
    return found


async def test_an_upgrade_that_is_killed_before_any_step_is_finished_and_no_role_starts_meanwhile(nats, monkeypatch):
    await nats.start()
    real_request = api.request
    async with connect(nats.access, "operator") as client:
        # NATS removes its folder of streams soon after the last one is deleted, which can fail the next create.
        await NatsStream(client, subjects.LIVE_STREAM).create(subjects.LIVE)
        for last_step in count():
            await make_old_streams(client)
            before, steps = await contents(client), count()

            async def request(client, subject, *arguments, steps=steps, last_step=last_step, **options):
                changes = not any(verb in subject for verb in (".INFO.", ".MSG.GET.", ".CONSUMER."))
                if changes and next(steps) >= last_step:
                    raise Killed
                return await real_request(client, subject, *arguments, **options)

            with monkeypatch.context() as patched, suppress(Killed):
                patched.setattr(api, "request", request)
                await upgrade._Upgrade(client, subjects.LOG_STREAM).run()
            was_interrupted = await upgrade.is_interrupted(client)
            if was_interrupted:
                with pytest.raises(Unfit, match="upgrade-store"):
                    await NatsStream(client, subjects.LOG_STREAM).create(subjects.LOG)
            await upgrade.upgrade(client)
            assert (await contents(client), await upgrade.is_needed(client)) == (before, False)
            assert (await api.stream_info(client, subjects.LOG_STREAM)).config.max_bytes == 10**7
            for name in upgrade.STREAMS:
                await api.call(client, f"STREAM.DELETE.{name}", {})
            if last_step and not was_interrupted:
                break
    assert last_step > 20


async def test_with_no_room_for_a_copy_the_store_stays_as_it_was(nats):
    await nats.start(max_file_store=100_000)
    async with connect(nats.access, "operator") as client:
        log = NatsStream(client, subjects.LOG_STREAM)
        await api.call(
            client, "STREAM.CREATE.CODRAFT_LOG", log.config(subjects.LOG, replicas=1) | {"deny_delete": True}
        )
        for _ in range(70):
            await log.append(f"{subjects.LOG}.a", bytes(1000), expected=None)
        assert "no room for a second copy" in (await nats.cli("upgrade-store", check=False)).err
        assert (await upgrade.is_interrupted(client), await log.append(f"{subjects.LOG}.a", b"", expected=None)) == (
            False,
            71,
        )


async def test_on_an_outside_nats_erasing_names_the_command_which_also_removes_what_was_purged(nats):
    await nats.start()
    async with connect(nats.access, "operator") as client:
        await make_old_streams(client)
        await NatsStream(client, subjects.LIVE_STREAM).create(subjects.LIVE)
    assert "run `codraft upgrade-store` once" in (await nats.cli("erase", "--user", "ann", check=False)).err
    assert files_with(nats.processes.folder / "store", "Purged")
    assert "was upgraded" in (await nats.cli("upgrade-store")).out
    await until(lambda: not files_with(nats.processes.folder / "store", "Purged"))
    assert "needs no upgrade" in (await nats.cli("upgrade-store")).out


@pytest.mark.both_servers
async def test_a_store_of_format_1_is_upgraded_at_start_and_erased_without_a_trace(serve, tmp_path):
    await unpack_the_store(data := tmp_path / "data-0")
    assert {marker for _, marker in files_with(data, *MARKERS)} == set(MARKERS)
    server = await serve()
    before = await disclosures(server)
    users = {session["user"] for session in json.loads(format_1.EXPECTED.read_text())["sessions"]}
    for user in users:
        await server.cli("erase", "--user", user, "--records")
    assert files_with(data, *MARKERS) == []
    assert await disclosures(server) == [row | {"erased": True} for row in before]
    await server.cli("audit", "verify", "--against", format_1.EXPORT)
    await codraft("doctor", "--data", data, "--providers", "offline")


async def test_with_the_first_releases_nats_no_role_can_erase_and_retiring_still_purges(nats, serve):
    del nats.access.passwords["eraser"], nats.env["CODRAFT_NATS_PASSWORD_ERASER"]
    await nats.start()
    async with connect(nats.access, "operator") as client:
        log = NatsStream(client, subjects.LOG_STREAM)
        await api.call(
            client, "STREAM.CREATE.CODRAFT_LOG", log.config(subjects.LOG, replicas=1) | {"deny_delete": True}
        )
        server = await serve(env=nats.env)
        await server.api().patch("/api/settings", {"assistance": True})
        session = await server.api("ann").prepare()
        refused = await refusal(server.api().post("/api/audit/erase", {"user": "ann"}))
        assert "CODRAFT_NATS_PASSWORD_ERASER" in refused.body["error"]
        assert "Stop Codraft's roles" in (await nats.cli("upgrade-store", check=False)).err
        assert "the bytes were only purged" in (await nats.cli("retire", "--user", "ann")).out
        assert await log.counts(f"{subjects.LOG}.session.{session.id}") == {f"{subjects.LOG}.session.{session.id}": 1}
