"""TLS to NATS, and a proxy that ends TLS in front of the dashboard and the gateway."""

import asyncio
import socket
import ssl
from contextlib import asynccontextmanager, suppress

import aiohttp
import pytest
import trustme
from aiohttp.abc import AbstractResolver

from operations.outside import free_port, status_of

NAME = "forms.example.test"


@pytest.fixture
def authority(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return authority


async def test_nats_over_tls_works_and_a_wrong_ca_or_password_ends_the_role(nats, serve, authority, tmp_path):
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    await nats.cli("nats-config", nats.config, "--port", nats.port, "--tls-cert", "cert.pem", "--tls-key", "key.pem")
    await nats.run()

    api = (await serve("--nats-ca", tmp_path / "ca.pem", env=nats.env)).api()
    await api.patch("/api/settings", {"assistance": True})
    assert len((await (await api.launch()).answered())["messages"]) == 1

    broker = "broker", "--providers", "offline", "--nats-ca"
    untrusted, unknown = await asyncio.gather(
        nats.cli(*broker, tmp_path / "other.pem", check=False),
        nats.cli(*broker, tmp_path / "ca.pem", check=False, CODRAFT_NATS_PASSWORD_BROKER="guessed"),
    )
    assert (untrusted.status, "CERTIFICATE_VERIFY_FAILED" in untrusted.err) == (1, True)
    assert (unknown.status, "Authorization Violation" in unknown.err, "guessed" in unknown.err) == (1, True, False)


@pytest.mark.usefixtures("authority")
async def test_a_client_with_a_ca_never_falls_back_to_plain_text(nats, tmp_path):
    await nats.start()
    refused = await nats.cli("agents", "list", "--nats-ca", tmp_path / "ca.pem", check=False)
    assert (refused.status, "secure connection" in refused.err) == (1, True)


async def test_a_configuration_needs_a_long_password_of_its_own_for_each_role(nats):
    shared = nats.env["CODRAFT_NATS_PASSWORD_BROKER"]
    for password, cause in (("", "CODRAFT_NATS_PASSWORD_GATEWAY"), (shared, "of its own")):
        refused = await nats.cli("nats-config", nats.config, check=False, CODRAFT_NATS_PASSWORD_GATEWAY=password)
        assert (cause in refused.err, nats.config.exists()) == (True, False)


class Loopback(AbstractResolver):
    async def resolve(self, host, port=0, family=socket.AF_INET):
        return [{"hostname": host, "host": "127.0.0.1", "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}]

    async def close(self):
        pass


@asynccontextmanager
async def proxy(authority, upstream_port):
    async def pump(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        up_reader, up_writer = await asyncio.open_connection("127.0.0.1", upstream_port)
        await asyncio.gather(pump(reader, up_writer), pump(up_reader, writer))

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(NAME).configure_cert(context)
    server = await asyncio.start_server(relay, "127.0.0.1", 0, ssl=context)
    yield f"https://{NAME}:{server.sockets[0].getsockname()[1]}"
    server.close()


async def test_a_team_member_signs_in_and_an_agent_connects_behind_a_proxy(serve, authority, tmp_path):
    port, mcp_port = free_port(), free_port()
    connector = aiohttp.TCPConnector(resolver=Loopback(), ssl=ssl.create_default_context(cafile=tmp_path / "ca.pem"))
    async with (
        proxy(authority, port) as url,
        proxy(authority, mcp_port) as mcp,
        aiohttp.ClientSession(connector=connector, headers={"Origin": url}) as browser,
    ):
        public = "--public-url", f"{url}/", "--mcp-url", f"{mcp}/mcp", "--allowed-hosts", "Inside.example.test"
        server = await serve("--port", port, "--mcp-port", mcp_port, *public)
        link = (await server.cli("token", "--user", "zoe", "--link")).out.strip()
        async with browser.get(link, allow_redirects=False) as response:
            assert (response.headers["Location"], "Secure" in response.headers["Set-Cookie"]) == ("/", True)
        me = await (await browser.get(f"{url}/api/me")).json()
        assert (me["user"], me["operator"]) == ("zoe", False)

        record, records = {"requestId": "one", "values": {"title": "A task"}}, f"{url}/api/forms/task-create/records"
        for headers, status in (
            ({}, 200),
            ({"Host": f"127.0.0.1:{port}"}, 200),  # as from a proxy that rewrites it
            ({"Origin": "https://elsewhere.example.test"}, 403),
        ):
            async with browser.post(records, json=record, headers={"X-CSRF-Token": me["csrfToken"]} | headers) as sent:
                assert sent.status == status
        async with browser.ws_connect(f"{url}/api/events", autoping=False) as events:
            await events.ping(b"there?")
            while (frame := await events.receive()).type == aiohttp.WSMsgType.TEXT:
                pass
            assert frame.data == b"there?"

        (paired,) = (await server.cli("agents", "add", "remote", "--json")).rows
        headers = {"Authorization": f"Bearer {paired['key']}", "Accept": "application/json, text/event-stream"}
        listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        async with browser.post(paired["mcp_url"], json=listing, headers=headers) as response:
            assert (paired["mcp_url"], len((await response.json())["result"]["tools"])) == (f"{mcp}/mcp", 8)

    inside = f"http://127.0.0.1:{port}/api/openapi.json"
    hosts = "inside.example.test", "other.example.test"
    assert [await status_of(inside, headers={"Host": host}) for host in hosts] == [200, 403]
