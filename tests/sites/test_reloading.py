"""Forms and sites are loaded again when their files change. A broken edit keeps the last good version."""

import json

import aiohttp
import pytest

from codraft.options import FormOptions
from codraft.sites.loading import Embedding, SiteLoader
from codraft.sites.reloading import LiveSites
from support.api import Api, Refused, refusal
from support.sites import NOTE, SECRETS, running_sites, sign
from support.waiting import until

ROOM = {"properties": {"room": {"type": "string", "x-codraft": {"reference": "rooms"}}}}


class Folder:
    def __init__(self, path):
        self.path, self.loader = path, SiteLoader(FormOptions(forms=path))

    def write(self, **files):
        """Saves each form, or deletes it for none, and gives the titles and the faults of a load."""
        for name, content in files.items():
            file = self.path / f"{name.replace('__', '/')}.json"
            file.parent.mkdir(exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_text(content if isinstance(content, str) else json.dumps(content))
        default, _, faults = self.loader.load()
        self.catalog = default.catalog
        own = {i: form.manifest.title for i, form in self.catalog.forms.items() if "task" not in i and "job" not in i}
        return own, [fault.removeprefix(f"{self.path}/").partition(":")[0] for fault in faults]


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "forms")


def titled(title, **policy):
    return NOTE | {"title": title, "x-codraft": policy}


def test_a_broken_form_keeps_its_last_good_version_and_holds_up_no_other(folder):
    assert folder.write(a=titled("A1"), b=titled("B1")) == ({"a": "A1", "b": "B1"}, [])
    assert folder.write(a='{"title": ', b=titled("B2")) == ({"a": "A1", "b": "B2"}, ["a.json"])
    assert folder.write(a={"type": "nonsense"}, c="") == ({"a": "A1", "b": "B2"}, ["c.json", "a.json"])
    assert folder.write(a=titled("A2"), b=None, c=None) == ({"a": "A2"}, [])


def test_a_copy_does_not_take_the_id_of_the_form_that_it_was_copied_from(folder):
    folder.write(z=titled("Original", id="claim"))
    assert folder.write(copy=titled("Copy", id="claim")) == ({"claim": "Original"}, ["copy.json"])
    assert folder.write(z=None) == ({"claim": "Copy"}, [])


def test_a_form_follows_the_one_that_it_extends_and_an_unchanged_one_is_not_compiled_again(folder):
    folder.write(base=titled("One"), other=titled("Other"), more={"x-codraft": {"extends": "base"}})
    other = folder.catalog.forms["other"]
    assert folder.write(base=titled("Two"))[0] == {"base": "Two", "more": "Two", "other": "Other"}
    assert folder.catalog.forms["other"] is other
    assert folder.write(base="{")[0] == {"base": "Two", "more": "Two", "other": "Other"}


def test_a_scopes_entries_reload_and_outlast_a_broken_edit(folder):
    def rooms():
        return [entry.name for entry in folder.catalog.references["rooms"].search("a", 8)]

    folder.write(room=ROOM, references__rooms={"entries": [{"name": "Attic"}]})
    folder.write(references__rooms={"entries": [{"name": "Annex"}]})
    assert rooms() == ["Annex"]
    assert folder.write(references__rooms="[")[1] == ["references/rooms.json"]
    assert rooms() == ["Annex"]
    # Neither file waits for the other to be mended.
    assert folder.write(room=ROOM | {"title": "New"}) == ({"room": "New"}, ["references/rooms.json"])
    assert folder.write(room="{", references__rooms={"entries": [{"name": "Hall"}]}) == ({"room": "New"}, ["room.json"])
    assert rooms() == ["Hall"]


def test_one_sites_broken_secret_holds_up_no_other_sites_new_secret_or_removal(tmp_path):
    loader = SiteLoader(FormOptions(sites=tmp_path / "sites.toml"), embedding=Embedding())

    def load(**secrets):
        for name, secret in secrets.items():
            (tmp_path / name).write_text(secret * 32)
        tables = (f'[{name}]\norigins = []\nsecret_file = "{name}"\n' for name in secrets)
        (tmp_path / "sites.toml").write_text("".join(tables))
        _, named, faults = loader.load()
        return {site.name: site.signer and site.signer.secret[0] for site in named}, len(faults)

    assert load(a="1", b="2") == ({"a": "1", "b": "2"}, 0)
    assert load(a="", b="3") == ({"a": "1", "b": "3"}, 1)
    assert load(a="3", b="3") == ({"a": "1", "b": "3"}, 1)
    assert load(a="", c="") == ({"a": "1", "c": None}, 2)


async def test_a_load_that_meets_a_bug_stops_no_server(folder):
    folder.write(a=titled("A"))
    live = LiveSites(folder.loader)
    folder.loader.load = lambda: 1 / 0
    async with live.reloading():
        [fault] = await until(lambda: live.sites.faults)
    assert ("ZeroDivisionError" in fault, "a" in live.sites.default.catalog.forms) == (True, True)


def test_a_folder_that_is_gone_for_a_moment_keeps_its_forms(folder, tmp_path):
    folder.write(a=titled("A"))
    folder.path.rename(tmp_path / "old")
    forms, faults = folder.write()
    assert (forms, len(faults)) == ({"a": "A"}, 1)


async def is_refused(call):
    try:
        await call
    except Refused:
        return True
    return False


async def test_a_running_server_takes_each_edit_and_says_which_it_could_not(tmp_path):
    async with running_sites(tmp_path) as server:
        zoe, shopper, agent = server.as_user("claims", "zoe"), server.as_user("shop", "zoe"), await server.pair()
        sessions = [
            await server.api().launch(agent, {"text": "Dear diary"}, form="note"),
            await shopper.prepare("note"),
        ]

        async def titles():
            return [form["title"] for form in (await zoe.get("/api/forms"))["forms"]]

        async def has_title(title):
            return title in await titles()

        async def faults():
            return (await server.api().get("/api/sites"))["faults"]

        never = NOTE | {"properties": {"text": {"type": "string", "x-codraft": {"disclosure": "never"}}}}
        server.write_form("", "note", never)
        server.write_form("claims", "new", titled("New"))
        await until(lambda: has_title("New"))
        assert (await zoe.prepare("new")).view["formId"] == "new"
        assert "no longer shares" in (await refusal(agent.context())).body["error"]
        # The same form on another site is as open as it was.
        assert (await sessions[1].start({"text": "Shared"}))["phase"] == "active"

        server.sites_file.write_text("[claims")
        (server.forms_of("claims") / "new.json").write_text("{")
        server.write_form("claims", "note", titled("Edited"))
        await until(lambda: has_title("Edited"))
        assert await titles() == ["New", "Edited"]
        assert ["is not valid TOML" in (said := await faults())[0], "new.json" in said[1]] == [True, True]
        assert '"event": "reload_failed"' in server.output
        async with server.http.get(f"{server.dashboard_url}/metrics") as metrics:
            assert "codraft_reload_faults 2.0" in await metrics.text()

        server.write_sites()
        server.write_form("claims", "new", titled("Mended"))
        await until(lambda: has_title("Mended"))
        assert await faults() == []
        await server.cli("audit", "verify")


async def test_a_changed_key_or_a_removed_site_ends_its_tokens_and_sockets_and_no_others(tmp_path):
    async with running_sites(tmp_path) as server:
        claimant, shopper, zoe = (server.as_user(site, "zoe") for site in ("claims", "shop", ""))
        session = await claimant.prepare("note")
        async with claimant.socket() as changed, shopper.socket() as removed, zoe.socket() as untouched:
            (tmp_path / "secret").write_text(new_secret := SECRETS["claims"][::-1])
            server.sites_file.write_text('[claims]\norigins = []\nsecret_file = "secret"\nforms = "forms/claims"')
            for socket in (changed, removed):
                async for _ in socket:
                    pass
                assert socket.close_code == 4401
            await untouched.send_json({})
            heard = [await untouched.receive() for _ in range(2)]
            assert [message.type for message in heard] == [aiohttp.WSMsgType.TEXT] * 2
        assert [(await refusal(api.get("/api/me"))).status for api in (claimant, shopper)] == [401, 401]
        renewed = Api(server.http, server.dashboard_url, sign("claims", "zoe", secret=new_secret))
        assert (await renewed.get(session.path))["phase"] == "prepared"

        (tmp_path / "secret").write_text(SECRETS["claims"])
        await until(lambda: is_refused(renewed.get("/api/me")))
        assert (await claimant.get("/api/me"))["site"] == "claims"
