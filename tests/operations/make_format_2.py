"""Makes the fixtures of format 2 with a real server and a real browser: `make fixtures`.

The fixtures are there to be old. Remake them to add a stored type, and only while their tests pass as they are.
"""

import asyncio
import gzip
import json
import shutil
import socket
import tarfile
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright, expect

from browser import chromium
from browser.dock import Dock
from browser.locators import button, field
from browser.stored_drafts import READ_ALL
from codraft_contracts.subjects import RECORDS_STREAM
from operations import format_2, format_2_story, stored_shapes
from operations.spoiling import flip_a_bit
from providers.machine import CHAT, picker
from providers.mock_model import MockModel
from support import oidc
from support.api import new_id
from support.processes import codraft
from support.sites import SECRETS
from support.waiting import until


@asynccontextmanager
async def running(folder, *options, **keywords):
    server = format_2.server_in(folder, *options, **keywords)
    try:
        yield await server.start()
    except BaseException:
        print(server.output)
        raise
    finally:
        await server.close(quiet=True)


async def expire_a_session(folder):
    async with running(folder, "--idle-hours", 0.0005) as server:
        await server.api().patch("/api/settings", {"assistance": True})
        record = {"requestId": new_id(), "values": {"title": "The first record"}}
        await server.api().post(f"{format_2_story.TASKS}/records", record)
        session = await server.api().launch()

        async def is_stored():
            return "'Expired'" in str(await server.stored())

        await until(is_stored)
    return "", "owner", session.id


async def back_up_a_damaged_copy(folder, file):
    copy = shutil.copytree(folder / "data", folder / "damaged")
    flip_a_bit(copy, RECORDS_STREAM, b"The first record")
    await codraft("backup", file, "--allow-damage", "--data", copy)


async def lose_a_revocation(folder):
    """The next server finds the log behind its checkpoints."""
    store, earlier = folder / "data/nats", folder / "earlier"
    shutil.copytree(store, earlier)
    async with running(folder) as server:
        await server.cli("sign-out", "--user", "bob")
    shutil.rmtree(store)
    earlier.rename(store)


async def leave_a_draft(server):
    """With rows, a patch to undo, a suggestion, an untick and unsent text. Returns its session, and all of storage."""
    async with async_playwright() as playwright:
        page = await (await chromium.launch(playwright)).new_page()
        dock = await Dock.open_page(server, page, "family")
        await field(page, "Remarks").fill("Not for the agent")
        for name, ssn in {"Ann": "111", "Bob": "222", "Cy": "333"}.items():
            await button(page, "Add to People").click()
            await field(page, "Name").last.fill(name)
            await field(page, "SSN").last.fill(ssn)
        await button(page, "Remove People 1").click()
        await dock.open()
        await dock.field("Share Remarks").uncheck()
        await dock.launch()
        await dock.send("Bob is Robert, and we live in Leeds.")
        await dock.agent.propose(
            [
                {"op": "set", "path": ["people", 0, "name"], "value": "Robert", "source": {"quote": "Bob is Robert"}},
                {"op": "set", "path": ["city"], "value": "Leeds"},
                {"op": "set", "path": ["doctor"], "value": "Dr Okafor", "suggest": True},
            ]
        )
        await dock.agent.say("I guessed the doctor.")
        await dock.agent.ack()
        await dock.statuses("partial")
        await dock.message.fill("Not sent yet")
        await page.reload()
        await expect(dock.message).to_have_value("Not sent yet")
        await expect(field(page, "City")).to_have_value("Leeds")
        return ("", "owner", dock.id), await page.evaluate(READ_ALL)


def pack(store, file):
    def anonymous(member):
        member.uid = member.gid = member.mtime = 0
        member.uname = member.gname = ""
        return member

    with gzip.GzipFile(file, "wb", mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as archive:
        archive.add(store / "jetstream", "nats/jetstream", filter=anonymous)


def check_for_leaks(folder):
    secrets = json.loads((folder / "data/secrets.json").read_text())
    private = [secrets["token_secret"], *secrets["nats_passwords"].values(), *SECRETS.values(), oidc.CLIENT_SECRET]
    private += ["PRIVATE KEY", "cdk_", "cdh_"]
    # A short host name would be found by chance, so it counts only as a whole JSON string or before a port or domain.
    host = socket.gethostname()
    local = [str(folder), str(Path.cwd()), f"{Path.home()}/", "127.0.0.1", f'"{host}"', f"{host}.", f"{host}:"]
    for file in format_2.FOLDER.iterdir():
        content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        for text in (*private, *local):
            assert text.encode() not in content, f"{file.name} holds a secret, or names this machine"


def write_json(file, value):
    file.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n")


async def main(folder, provider):
    sessions = [await expire_a_session(folder)]
    await back_up_a_damaged_copy(folder, format_2.DAMAGED_BACKUP)
    await lose_a_revocation(folder)

    model = await MockModel().start()
    options = "--idle-hours", 100_000, "--openai-base-url", f"{model.url}/v1", *provider.options()
    more = {"providers": f"offline,{CHAT[0]}", "env": oidc.ENV, "settings": {"shop": "daily_tokens_per_user = 50000"}}
    async with running(folder, *options, **more) as server:
        await server.cli("fence", "lift")
        await picker(server)
        sessions += await format_2_story.play(server, model, provider)
        session, storage = await leave_a_draft(server)
        views = [
            {"site": site, "user": user, "view": await format_2.view_of(server, site, user, session_id)}
            for site, user, session_id in (*sessions, session)
        ]
        write_json(format_2.EXPECTED, {"sessions": views, "observed": await format_2.observed(server)})
        write_json(format_2.BROWSER, storage)
    await model.close()

    format_2.PUBLIC_KEY.write_text((await server.cli("audit", "key")).out)
    await server.cli("audit", "checkpoints", format_2.CHECKPOINTS)
    format_2.EXPORT.write_text((await server.cli("audit", "export")).out)
    await server.cli("backup", format_2.BACKUP)
    pack(server.data / "nats", format_2.STORE)
    check_for_leaks(folder)
    missing = stored_shapes.without_a_fixture()
    assert not missing, f"Nothing in format_2_story.py stores these yet: {missing}"


if __name__ == "__main__":
    shutil.rmtree(format_2.FOLDER, ignore_errors=True)
    format_2.FOLDER.mkdir()
    with tempfile.TemporaryDirectory() as scratch, oidc.running_provider() as provider:
        asyncio.run(main(Path(scratch), provider))
