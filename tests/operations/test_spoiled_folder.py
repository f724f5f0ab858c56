"""A data folder that is half restored, or whose secrets have gone. Each command ends with one line that says so."""

import asyncio
import json
import os
import signal
from contextlib import suppress

import pytest

from codraft.data_folder import DataFolder
from codraft.nats_server import private_server
from codraft.operations import restore
from codraft.operations.archive import Archive
from codraft_broker.log.jetstream import HALF_RESTORED
from codraft_contracts.connection import connect
from operations.format_1 import BACKUP
from support.api import Refused
from support.processes import codraft
from support.waiting import until


async def test_every_command_on_a_half_restored_folder_says_so_in_one_line(tmp_path):
    def interrupt(_):
        raise InterruptedError

    data = tmp_path / "data"
    async with private_server(DataFolder(data)) as access, connect(access, "operator") as client:
        with pytest.raises(InterruptedError):
            await restore.restore(client, Archive(BACKUP), restore.survey(Archive(BACKUP)), 1, interrupt)
    for command in (
        ("serve", "--no-browser", "--providers", "offline", "--port", 0, "--mcp-port", 0),
        ("backup", tmp_path / "backup"),
        ("audit", "verify"),
        ("agents", "list"),
        ("records", "task-create"),
    ):
        refused = await codraft(*command, "--data", data, check=False)
        assert (refused.status, refused.out, refused.err) == (1, "", f"codraft: {HALF_RESTORED}\n")
    doctor = await codraft("doctor", "--data", data, "--providers", "none", "--json", check=False)
    assert [row["detail"] for row in doctor.rows if row["status"] == "failed"] == [HALF_RESTORED]


async def test_no_command_invents_secrets_beside_a_running_server(server, tmp_path):
    file, api = server.data / "secrets.json", server.api()
    held = file.read_bytes()
    other = json.dumps(json.loads(held) | {"token_secret": "another" * 9}).encode()
    for content, cause in ((other, "has been changed"), (b"{", "is damaged"), (None, "is missing")):
        file.write_bytes(content) if content else file.unlink()
        commands = [("token",), ("token", "--link"), ("backup", tmp_path / "backup")]
        for refused in await asyncio.gather(*(server.cli(*command, check=False) for command in commands)):
            assert (refused.status, refused.out, refused.err.count("\n")) == (1, "", 1)
            assert f"{file} {cause}. The Codraft that is running" in refused.err

    (ports,) = (server.data / "nats").glob("*.ports")
    os.kill(int(ports.stem.rpartition("_")[2]), signal.SIGKILL)
    await until(lambda: "nats_server_died" in server.output)

    async def serves_again():
        with suppress(Refused):
            return await api.patch("/api/settings", {"assistance": True})

    await until(serves_again)
    assert not file.exists()

    await server.stop()
    made = await server.cli("token")
    assert "new ones were made" in made.err
    await server.start()
    async with server.http.get(f"{api.url}/api/settings", headers={"Authorization": f"Bearer {made.out.strip()}"}) as r:
        assert r.status == 200
