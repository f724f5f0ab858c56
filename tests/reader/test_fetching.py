"""Getting the model, on a machine that has never had it."""

import shutil
import socket

import pytest

from codraft.nats_server import find_program
from codraft_agents.reader import DEFAULT_MODEL
from codraft_agents.reader.model import folder
from reader.forms import READER
from reader.hub import real_files, running_hub
from support.api import refusal
from support.processes import codraft
from support.waiting import until


@pytest.fixture
async def hub():
    async with running_hub() as hub:
        yield hub


@pytest.fixture
def machine(tmp_path, hub):
    """The variables of a machine with empty caches."""
    cache = tmp_path / "cache"
    yield {
        "XDG_CACHE_HOME": cache,
        "HF_HOME": cache / "hub",
        "HF_HUB_CACHE": cache / "hub",
        "HF_ENDPOINT": hub.url,
        "HF_HUB_DISABLE_XET": 1,
        "CODRAFT_NATS_SERVER": find_program().path,
    }
    shutil.rmtree(cache, ignore_errors=True)


async def option_when(api, holds):
    async def check():
        (option,) = (each for each in (await api.get("/api/providers"))["options"] if each["provider"] == "reader")
        return holds(option) and option

    return await until(check)


def is_failed(option):
    return option["unavailable"] and option["progress"] is None and "once AI help is on" not in option["unavailable"]


async def test_the_model_is_fetched_once_ai_help_is_on_with_progress_and_one_time(serve, hub, machine):
    server = await serve(providers="offline,reader", env=machine)
    api = server.api()
    assert "about 520 MB" in (await option_when(api, bool))["unavailable"]
    assert hub.requests == []

    hub.flowing.clear()
    await api.patch("/api/settings", {"assistance": True})
    option = await option_when(api, lambda option: (option["progress"] or 0) > 0.05)
    assert " of 521 MB" in option["unavailable"]
    assert (await refusal(api.launch(READER))).code == "provider_unavailable"
    assert (await (await api.launch()).answered())["phase"] == "active"

    hub.flowing.set()
    assert (await option_when(api, lambda option: not option["unavailable"]))["preferred"]
    assert " of 521 MB" in server.output
    hub.requests.clear()
    await server.restart()
    session = await api.launch(READER)
    await session.say("make it urgent")
    assert (await session.answered())["patches"]
    assert hub.requests == []


async def test_a_damaged_download_is_said_and_discarded_and_the_next_try_works(serve, hub, machine):
    hub.fault = "damage"
    api = (await serve(providers="reader", env=machine)).api()
    await api.patch("/api/settings", {"assistance": True})
    option = await option_when(api, is_failed)
    assert option["unavailable"] == f"The download of {DEFAULT_MODEL} is damaged, and was discarded."
    hub.fault = None
    await option_when(api, lambda option: not option["unavailable"])


async def test_with_no_network_it_says_so_and_the_rest_works(serve, machine):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        offline = machine | {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        server = await serve(providers="offline,reader", env=offline)
        api = server.api()
        await api.patch("/api/settings", {"assistance": True})
        assert "cannot be reached" in (await option_when(api, is_failed))["unavailable"]
    assert "cannot be reached" in server.output
    session = await api.launch()
    await session.say("Title: Still works")
    assert (await session.answered())["patches"]


async def test_fetch_prepares_a_folder_of_weights_and_its_result_needs_no_hub(hub, machine, tmp_path):
    weights = real_files()[DEFAULT_MODEL]["config.json"].parent
    fetched = await codraft("reader", "fetch", "--reader-model", weights, env=machine)
    assert "Preparing the model" in fetched.err
    assert not any(DEFAULT_MODEL in path for _, path in hub.requests)

    prepared = shutil.move(fetched.out.strip(), machine["XDG_CACHE_HOME"] / "copied")
    hub.requests.clear()
    assert (await codraft("reader", "fetch", "--reader-model", prepared, env=machine)).out.strip() == str(prepared)
    assert hub.requests == []

    (prepared / folder.ANSWER_GRAPH).write_bytes(b"cut short")
    failed = await codraft("reader", "fetch", "--reader-model", prepared, env=machine, check=False)
    assert (failed.status, failed.err) == (1, "codraft: The prepared model is damaged.\n")


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("nobody/nothing", "There is no folder nobody/nothing, and no open model of that name on the hub."),
        ("/no/such/folder", "There is no folder /no/such/folder"),
        (".", ". has no config.json."),
    ],
)
async def test_fetch_says_what_is_wrong_with_a_model(machine, model, cause):
    failed = await codraft("reader", "fetch", "--reader-model", model, env=machine, check=False)
    assert failed.status == 1
    assert cause in failed.err
