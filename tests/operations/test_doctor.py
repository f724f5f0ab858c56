from codraft.operations import checks
from codraft_broker.log import api
from codraft_broker.log.jetstream import NatsStream
from codraft_contracts import subjects
from codraft_contracts.connection import connect
from support.processes import codraft


def statuses(finished):
    return {row["check"]: row["status"] for row in finished.rows}


async def test_a_sound_server_passes_and_only_the_named_provider_is_looked_at(shared):
    found = statuses(await shared.cli("doctor", "--providers", "offline", "--json"))
    assert {found[check] for check in ("broker", "CODRAFT_LOG", "CODRAFT_RECORDS", "room", "forms")} == {"ok"}
    assert {"version", "durability"} <= set(found)
    assert [check for check in found if check.startswith("provider")] == ["provider offline"]


async def test_every_fault_is_named_in_one_run(nats, tmp_path):
    await nats.start()
    async with connect(nats.access, "operator") as client:
        config = NatsStream(client, subjects.LOG_STREAM).config(subjects.LOG, replicas=1)
        await api.call(client, f"STREAM.CREATE.{subjects.LOG_STREAM}", config | {"max_age": 10**15})
        await client.request(f"{subjects.LOG}.other.one", b"more than ten bytes")
    (forms := tmp_path / "forms").mkdir()
    (forms / "broken.json").write_text("{")

    options = "--forms", forms, "--providers", "nobody", "--store-limit", "10", "--json"
    finished = await nats.cli("doctor", *options, check=False)
    failed = {row["check"]: row["detail"] for row in finished.rows if row["status"] == "failed"}
    causes = {"CODRAFT_LOG": "max_age", "room": "--store-limit", "forms": "broken.json", "providers": "nobody"}
    causes["damage"] = "codraft.log.other.one cannot be read"
    assert (finished.status, set(failed)) == (1, set(causes))
    assert all(cause in failed[check] for check, cause in causes.items())
    assert statuses(finished)["broker"] == "warning"


async def test_no_folder_is_made_where_there_is_no_data(tmp_path):
    finished = await codraft("doctor", "--data", tmp_path / "none", "--providers", "none")
    assert ("Nothing is stored" in finished.out, list(tmp_path.iterdir())) == (True, [])


def test_an_old_server_is_a_warning_and_with_replicas_a_failure():
    assert [finding.status for finding in checks.server((2, 9, 10), private=True)] == ["warning", "warning"]
    info = api.StreamInfo(api.StreamConfig(discard="new", num_replicas=3), api.StreamState(0, 0), api.Cluster())
    assert [checks.stream("LOG", info, version).status for version in ((2, 10, 26), (2, 10, 27))] == ["failed", "ok"]
