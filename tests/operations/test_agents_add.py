"""`codraft agents add --for`, from a script and on a terminal, and what `agents list` and `doctor` then say."""

import asyncio
import os
from contextlib import suppress

import pytest

from support.processes import codraft, spawn
from support.sites import TwoSites, running_sites


@pytest.fixture(scope="module")
async def sites(tmp_path_factory):
    models = 'models = ["offline/rules", "api/missing", "paired/unstated", "paired/nobody"]'
    async with running_sites(tmp_path_factory.mktemp("agents"), settings={"claims": models}) as server:
        yield server


async def listed(server, name):
    return next(row for row in (await server.cli("agents", "list", "--json")).rows if row["name"] == name)


async def test_a_script_that_does_not_say_whom_is_warned_and_so_are_the_list_and_doctor(sites):
    unstated = await sites.cli("agents", "add", "unstated", "--json")
    assert (len(unstated.rows), "every user of the default site can launch unstated" in unstated.err) == (1, True)
    stated = await sites.cli("agents", "add", "stated", "--for", "zoe", "--site", "claims")
    assert ('Paired stated, for "zoe" of the site claims.' in stated.out, stated.err) == (True, "")
    assert (await sites.cli("agents", "add", "driver", "--bridge", "note")).err == ""

    table = await sites.cli("agents", "list")
    whom = {line.split()[0]: line.rpartition("  no ")[2].strip() for line in table.out.splitlines()[1:]}
    assert whom == {
        "driver": '"owner"',
        "stated": '"zoe" of the site claims',
        "unstated": "every user of the default site",
    }
    assert [line.split(":")[1] for line in table.err.splitlines()] == [" unstated"]

    options = ["--data", sites.data, "--sites", sites.sites_file, "--providers", "offline", "--json"]
    rows = (await codraft("doctor", *options, env=sites.env)).rows
    warned = [(row["check"], row["detail"].split(",")[0]) for row in rows if row["status"] == "warning"]
    assert [each for each in warned if each[0].startswith(("agent", "models"))] == [
        ("agent unstated", "It was paired with no --for"),
        ("models of claims", "paired/unstated is not offered"),
        ("models of claims", "paired/nobody is not offered"),
        ("models of claims", "api/missing is not hosted here"),
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--for", "claims/zoe"], "give --for zoe --site claims. For the default site's user of that whole name"),
        (["--for", "everyone", "--site", "claims"], "give --for 'claims/*'"),
        (["--for", ""], "--for is empty"),
        (["--site", "claims"], "needs --for"),
        (["--for", "everyone", "--bridge", "note"], "one user's tabs"),
        (["--for", "clams/*"], 'There is no site "clams"'),
    ],
)
async def test_a_refusal_is_one_line_in_the_commands_own_words(sites, options, cause):
    finished = await sites.cli("agents", "add", "never", *options, check=False)
    assert (finished.status, finished.err.count("\n"), cause in finished.err) == (1, 1, True), finished.err


async def test_a_terminal_is_asked_until_it_is_clear_and_the_default_is_only_me(sites):
    ours, theirs = os.openpty()
    process = await spawn("agents", "add", "asked", "--data", sites.data, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    os.write(ours, b"claims/zoe\n\n")
    screen = b""
    with suppress(OSError):
        while more := await asyncio.to_thread(os.read, ours, 4096):
            screen += more
    os.close(ours)
    assert (await process.wait(), screen.count(b"[only me]"), b"is ambiguous" in screen) == (0, 2, True), screen
    assert (await listed(sites, "asked"))["audience"] == {"kind": "user", "site": "", "user": "owner"}


async def test_with_the_server_stopped_the_sites_come_from_their_file_and_need_no_secret(tmp_path):
    stopped = TwoSites(tmp_path)
    await stopped.http.close()
    add = ["agents", "add", "driver", "--for", "zoe", "--site", "claims", "--bridge", "note"]
    assert "No --sites file names any" in (await stopped.cli(*add, check=False)).err
    await stopped.cli(*add, "--sites", stopped.sites_file)
    assert (await listed(stopped, "driver"))["audience"] == {"kind": "user", "site": "claims", "user": "zoe"}
