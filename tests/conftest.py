"""A real `codraft serve` for any test that wants one."""

import os
from pathlib import Path

import pytest

from codraft.cancellation import mend_wait_for
from codraft.nats_server.program import OVERRIDE
from embedding.host import running_host
from support.nats_versions import CURRENT, fetched
from support.server import Server

# Every command does this, and some tests run parts of a command in this process.
mend_wait_for()


def pytest_collection_modifyitems(items):
    """The longest tests go first. At the end, one of them would keep every other worker waiting."""

    def is_long(item):
        timeout = item.get_closest_marker("timeout")
        return timeout is not None and timeout.args[0] >= 400

    items.sort(key=is_long, reverse=True)


@pytest.fixture
async def serve(tmp_path):
    """`await serve("--forms", folder)` starts one on a data folder of its own, with assistance still off."""
    servers = []

    async def start(*options, **keywords):
        servers.append(Server(tmp_path / f"data-{len(servers)}", *options, **keywords))
        return await servers[-1].start()

    yield start
    for server in servers:
        await server.close()


@pytest.fixture
async def server(serve):
    return await serve()


@pytest.fixture(scope="session")
async def shared(tmp_path_factory):
    """One server, with assistance on, for all the tests that change no setting and restart nothing."""
    server = await Server(tmp_path_factory.mktemp("shared")).start()
    await server.api().patch("/api/settings", {"assistance": True})
    yield server
    await server.close()


@pytest.fixture(scope="session")
async def shared_host(tmp_path_factory):
    async with running_host(tmp_path_factory.mktemp("host")) as host:
        yield host


@pytest.fixture
def host(shared_host):
    """A site that embeds a shared server, with a user of this test's own."""
    return shared_host.reset()


@pytest.fixture(scope="session")
def corpus():
    if not (folder := os.environ.get("CODRAFT_CORPUS")):
        pytest.skip("CODRAFT_CORPUS does not name the folder of public test files")
    return Path(folder)


def pytest_generate_tests(metafunc):
    """A test that is marked `both_servers` runs once more, on the current nats-server, unless one has been named."""
    if metafunc.definition.get_closest_marker("both_servers") and OVERRIDE not in os.environ:
        metafunc.parametrize("nats_version", [None, CURRENT], ids=["usual", CURRENT], indirect=True)


@pytest.fixture(autouse=True)
def nats_version(request):
    """Set before a test's own fixtures start a server. Those that tests share keep the usual one."""
    is_current_only = request.node.get_closest_marker("current_server") and OVERRIDE not in os.environ
    version = CURRENT if is_current_only else getattr(request, "param", None)
    with pytest.MonkeyPatch.context() as patch:
        if version:
            program = fetched(version) or pytest.skip(f"`make nats-servers` has not fetched nats-server {version}")
            patch.setenv(OVERRIDE, str(program.path))
        yield
