"""A store, a backup and an export of format 1 open whole."""

import asyncio
import json
import tarfile

import pytest

from codraft.nats_server import find_program
from operations import format_1
from support.api import S
from support.processes import codraft


def known_part(actual, expected):
    """Without the properties that later versions have added."""
    if isinstance(expected, dict):
        return {key: known_part(actual[key], value) for key, value in expected.items()}
    return [known_part(*pair) for pair in zip(actual, expected, strict=True)] if isinstance(expected, list) else actual


def lasting(view):
    """Time and a restore end a session that was not over. Nothing changes what was said and done in it."""
    over = view["phase"] in ("ended", "expired")
    return view if over else {key: view[key] for key in ("formId", "identity", "execution", "messages", "patches")}


async def unpack_the_store(data, store=format_1.STORE):
    if find_program().version < (2, 10):
        pytest.skip("The store's files were written by nats-server 2.10")
    with tarfile.open(store) as archive:
        archive.extractall(data, filter="data") if hasattr(tarfile, "data_filter") else archive.extractall(data)


async def restore_the_backup(data):
    await codraft("restore", format_1.BACKUP, "--data", data)


@pytest.mark.parametrize("put_in_place", [unpack_the_store, restore_the_backup])
async def test_sessions_transcripts_receipts_records_and_the_audit_are_all_there(put_in_place, tmp_path, serve):
    expected = json.loads(format_1.EXPECTED.read_text())
    await put_in_place(tmp_path / "data-0")
    server = await serve()

    for session in expected["sessions"]:
        view = await server.api(session["user"]).get(f"{S}/{session['view']['sessionId']}")
        assert known_part(view, lasting(session["view"])) == lasting(session["view"])
    assert known_part(await format_1.lists(server.api()), expected["lists"]) == expected["lists"]
    disclosures, verified = await asyncio.gather(
        server.cli("audit", "disclosures", "--json"),
        server.cli("audit", "verify", "--against", format_1.EXPORT, "--json"),
    )
    assert known_part(disclosures.rows, expected["disclosures"]) == expected["disclosures"]
    assert verified.rows[0]["ok"]
    assert verified.rows[0]["compared"] > 0


async def test_the_export_verifies_with_no_server():
    (report,) = (await codraft("audit", "verify", format_1.EXPORT, "--json")).rows
    assert (report["ok"], report["retired"]) == (True, 1)
    assert report["releases"] == len(json.loads(format_1.EXPECTED.read_text())["disclosures"])
