"""A store, a backup, an export and checkpoints of format 2 open whole."""

import json

import pytest

from codraft_contracts.events import Envelope
from operations import format_2, stored_shapes
from operations.test_format_1 import known_part, lasting, unpack_the_store
from support.api import Api, Session, refusal
from support.processes import codraft
from support.sites import sign

EXPECTED = json.loads(format_2.EXPECTED.read_text())
SIGNED = "--key", format_2.PUBLIC_KEY, "--checkpoints", format_2.CHECKPOINTS


def test_every_event_and_every_other_stored_type_has_a_fixture():
    assert stored_shapes.without_a_fixture() == []
    assert {each.format for each in stored_shapes.decoded() if isinstance(each, Envelope)} == {2}


async def unpack(data):
    await unpack_the_store(data, format_2.STORE)


async def restore(data):
    await codraft("restore", format_2.BACKUP, "--data", data)


@pytest.fixture(params=[unpack, restore])
async def server(request, tmp_path):
    await request.param(tmp_path / "data")
    server = await format_2.server_in(tmp_path).start()
    yield server
    await server.close()


async def test_all_that_was_stored_is_there_verifies_by_the_public_key_and_goes_on(server):
    for each in EXPECTED["sessions"]:
        view = await format_2.view_of(server, each["site"], each["user"], each["view"]["sessionId"])
        assert known_part(view, lasting(each["view"])) == lasting(each["view"])
    assert known_part(await format_2.observed(server), EXPECTED["observed"]) == EXPECTED["observed"]
    # A token from before their revocation is void for these users, and for no other.
    for site, user in (("", "bob"), ("claims", "mallory")):
        api = Api(server.http, server.dashboard_url, sign(site, user, iat=1))
        assert (await refusal(api.get("/api/me"))).status == 401
        assert await Api(server.http, server.dashboard_url, sign(site, "zoe", iat=1)).get("/api/me")

    await server.cli("fence", "lift")
    (from_a_page,) = (each for each in EXPECTED["sessions"] if each["site"] == "claims")
    session = Session(server.as_user("claims", "zoe"), from_a_page["view"])
    await session.read()
    await session.select("offline", "rules")
    await session.start()
    await session.say("Witness: Bo")
    (patch,) = (await session.until(lambda view: view["patches"]))["patches"]
    assert [(each["path"], each["value"]) for each in patch["operations"]] == [(["witness"], "Bo")]
    (report,) = (await server.cli("audit", "verify", *SIGNED, "--against", format_2.EXPORT, "--json")).rows
    assert (report["ok"], report["compared"] > 0, len(report["checkpoints"]["losses"])) == (True, True, 1)


async def test_the_export_verifies_by_the_public_key_with_no_server():
    (report,) = (await codraft("audit", "verify", format_2.EXPORT, *SIGNED, "--json")).rows
    assert (report["ok"], report["retired"], report["checkpoints"]["later"]) == (True, 2, 0)
    assert report["releases"] == sum(not row["erased"] for row in EXPECTED["observed"]["disclosures"])


async def test_the_backup_of_a_damaged_store_still_names_its_damage(tmp_path):
    await codraft("restore", format_2.DAMAGED_BACKUP, "--data", tmp_path)
    verify = await codraft("audit", "verify", "--data", tmp_path, check=False)
    assert (verify.status, "backup of a damaged one" in verify.err, "lack message 1" in verify.err) == (1, True, True)
