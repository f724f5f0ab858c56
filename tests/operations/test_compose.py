"""docker-compose.yml. No image is built here: the file is validated, and its commands run as local processes."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from typing import get_args

import aiohttp
import pytest

from codraft_contracts.subjects import Role
from operations import compose
from operations.outside import status_of, until_status
from support.api import Api, Refused
from support.nats_versions import CURRENT
from support.processes import environment
from support.waiting import until

ROLES = {"broker": 8472, "dashboard": 8470, "gateway": 8471}
NODES = ("nats", "nats-2", "nats-3")

runs_locally = pytest.mark.skipif(
    sys.platform != "linux" or not (shutil.which("wget") and shutil.which("openssl")),
    reason="Standing in for containers takes Linux's loopback addresses, wget and openssl",
)


@pytest.fixture(scope="module")
def docker_compose():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]) and subprocess.run([*command, "version"], capture_output=True).returncode == 0:
            return command
    pytest.skip("Neither `docker compose` nor `docker-compose` is installed")


@pytest.mark.parametrize("cluster", [False, True])
def test_docker_compose_accepts_the_file_and_reads_it_as_these_tests_do(docker_compose, tmp_path, cluster):
    def config():
        command = [
            *docker_compose,
            "--file",
            compose.FILE,
            "--env-file",
            tmp_path / ".env",
            "config",
            "--format",
            "json",
        ]
        return subprocess.run(command, env=environment(), capture_output=True, text=True)

    (tmp_path / ".env").write_text("")
    assert "required variable" in config().stderr

    ours = compose.services(compose.write_env(tmp_path, cluster=cluster))
    theirs = json.loads(config().stdout)["services"]
    assert set(theirs) == {*ROLES, *(f"{n}{part}" for n in NODES[: 3 if cluster else 1] for part in ("", "-config"))}
    for name, service in theirs.items():
        assert (service["command"], service.get("environment")) == (
            ours[name]["command"],
            ours[name].get("environment"),
        )


def test_no_secret_has_a_default_and_each_service_holds_only_its_own_and_is_not_root(tmp_path):
    env = {f"CODRAFT_NATS_PASSWORD_{user}": user for user in map(str.upper, get_args(Role))}
    env["CODRAFT_TOKEN_SECRET"] = "TOKEN"
    services = compose.services(env)

    def secrets(name):
        given = services[name].get("environment", {}).items()
        return {value for key, value in given if value and any(word in key for word in ("PASSWORD", "SECRET", "KEY"))}

    assert {name: secrets(name) for name in (*ROLES, "operator", "nats-config")} == {
        "broker": {"BROKER", "REPLIER", "ERASER"},
        "dashboard": {"DASHBOARD", "RELAY", "TOKEN"},
        "gateway": {"GATEWAY"},
        "operator": {"OPERATOR", "TOKEN"},
        "nats-config": set(env.values()) - {"TOKEN"},
    }
    without_eraser = compose.services({key: value for key, value in env.items() if value != "ERASER"})
    assert without_eraser["broker"]["environment"]["CODRAFT_NATS_PASSWORD_ERASER"] == ""
    for name in env.keys() - {"CODRAFT_NATS_PASSWORD_ERASER"}:
        with pytest.raises(KeyError, match=name):
            compose.services({key: value for key, value in env.items() if key != name})
    assert {service["user"] for service in services.values()} == {"10001:10001"}
    assert all(port.startswith("127.0.0.1:") for service in services.values() for port in service.get("ports", ()))


def test_the_operator_runs_the_image_that_was_last_built_for_the_broker(tmp_path):
    services = compose.services(compose.write_env(tmp_path, cluster=False))
    operator, broker = services["operator"], services["broker"]
    assert (operator["image"], operator["pull_policy"], "build" in operator) == (broker["image"], "never", False)
    assert ("build" in broker, "profiles" in broker) == (True, False)


def test_nats_is_pinned_to_one_release_of_the_version_that_the_tests_run(tmp_path):
    image = compose.services(compose.write_env(tmp_path, cluster=False))["nats"]["image"]
    assert re.fullmatch(rf"nats:{re.escape(CURRENT)}\.[0-9]+-alpine", image)


@asynccontextmanager
async def signed_in(stack):
    async with aiohttp.ClientSession() as http:
        api = Api(http, stack.url("dashboard", 8470), (await stack.operator("token")).strip())
        await api.patch("/api/settings", {"assistance": True})
        yield api


async def all_healthy(stack, *names):
    for name in names:
        if name in ROLES:
            await until_status(f"{stack.url(name, ROLES[name])}/readyz", 200)
        await until(lambda name=name: stack.is_healthy(name))


async def fill_a_task(api):
    session = await api.launch()
    await session.answered()
    await session.say("Title: From the stack")
    assert (await session.answered())["patches"][0]["operations"][0]["value"] == "From the stack"
    return session


@runs_locally
@pytest.mark.current_server
async def test_the_roles_start_before_nats_and_say_when_they_are_ready(processes):
    stack = compose.Stack(processes, cluster=False)
    await stack.start("dashboard")
    await stack.start("gateway")
    await until(lambda: all("nats_error" in processes.output(name) for name in ("dashboard", "gateway")))
    await stack.start("nats")
    await until_status(f"{stack.url('gateway', 8471)}/readyz", 503)
    await stack.start("broker")
    await all_healthy(stack, "nats", *ROLES)

    async with signed_in(stack) as api:
        await fill_a_task(api)
        for name, series in (("broker", "commands"), ("dashboard", "requests"), ("gateway", "tool_calls")):
            async with api.http.get(f"{stack.url(name, ROLES[name])}/metrics") as response:
                assert f"codraft_{series}_total{{" in await response.text()
    assert "A broker answers" in await stack.operator()
    assert "Checked against the checkpoints" in await stack.operator("audit", "verify")

    await processes.stop("nats")
    for name, port in ROLES.items():
        assert [await status_of(f"{stack.url(name, port)}/{page}") for page in ("healthz", "readyz")] == [200, 503]
    assert not await stack.is_healthy("broker")
    await stack.start("nats")
    await all_healthy(stack, *ROLES)
    assert await processes.stop("broker") == 0
    assert await status_of(f"{stack.url('dashboard', 8470)}/readyz") == 503
    assert [await processes.stop(name) for name in ("dashboard", "gateway")] == [0, 0]


@runs_locally
@pytest.mark.timeout(240)
async def test_the_cluster_starts_without_a_quorum_and_outlives_a_node(processes):
    if compose.find_program().version < (2, 10, 27):
        pytest.skip("A cluster needs nats-server 2.10.27 or later")
    stack = compose.Stack(processes, cluster=True)
    for name in ("nats", *ROLES):
        await stack.start(name)
    await until(lambda: '"waiting"' in processes.output("broker"))
    for name in NODES[1:]:
        await stack.start(name)
    await all_healthy(stack, *NODES, *ROLES)

    async with signed_in(stack) as api:
        session = await fill_a_task(api)
        assert (await stack.operator()).count("3 copies") == 2
        before = session.view["messages"]
        await processes.stop("nats", kill=True)

        async def ended():
            with suppress(Refused):
                return await session.command("end", {"requestId": "the-same-each-time"})

        assert (await until(ended))["messages"] == before
