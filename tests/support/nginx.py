"""A real nginx on loopback, configured as docs/operations.md says."""

import asyncio
import os
import re
import shutil
import ssl
from contextlib import asynccontextmanager
from itertools import islice
from pathlib import Path

import aiohttp
import trustme

from chaos import deployment
from support.waiting import until

ROOT = Path(__file__).parents[2]
AUTHORITY = trustme.CA()
# One process, which writes only in its own folder.
FRAME = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {}
http {
    access_log access.log;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; scgi_temp_path temp; uwsgi_temp_path temp;
    %s
}
"""


def documented(*, port, dashboard, gateway, prefix="/codraft", strips=False, site=None):
    """The manual's `server` block, with these ports. With `site`, that port serves everything outside the prefix."""
    manual = (ROOT / "docs/operations.md").read_text()
    (block,) = re.findall(r"(?s)```nginx\n(.*?)```", manual)
    if strips:
        block = re.sub(r"(location (?:= )?/codraft(\S*) +\{\s*proxy_pass [^;]+)", r"\1\2", block)
    changes = {"listen 443": f"listen 127.0.0.1:{port}", "/etc/ssl/": "", "/codraft": prefix}
    changes |= {":8470": f":{dashboard}", ":8471": f":{gateway}"}
    block = re.sub("|".join(changes), lambda found: changes[found[0]], block)
    outside = f"proxy_pass http://127.0.0.1:{site};" if site else "return 404;"
    return with_lines(block, f"location / {{ {outside} }}") if prefix else block


def with_lines(block, lines):
    return f"{block.rstrip().removesuffix('}')}{lines}\n}}\n"


def without_tls(block):
    return re.sub(r"(?m) ssl(?=;)|^ *ssl_.*\n", "", block)


def with_default_headers(block):
    """nginx then speaks HTTP/1.0, passes no upgrade, and sends a Host of its own."""
    return re.sub(r"(?m)^ *(proxy_http_version|proxy_set_header) .*\n", "", block)


@asynccontextmanager
async def running_nginx(folder, *blocks):
    """Its certificate is for `localhost`, and is signed by `ca.pem` in the folder."""
    program = shutil.which("nginx", path=f"{ROOT}/.venv/bin:{os.environ['PATH']}")
    assert program, "Run `make nginx` first."
    folder.mkdir(exist_ok=True)
    (folder / "nginx.pid").unlink(missing_ok=True)
    certificate = AUTHORITY.issue_cert("localhost")
    AUTHORITY.cert_pem.write_to_path(folder / "ca.pem")
    certificate.cert_chain_pems[0].write_to_path(folder / "example.pem")
    certificate.private_key_pem.write_to_path(folder / "example.key")
    (folder / "nginx.conf").write_text(FRAME % "".join(blocks))
    process = await asyncio.create_subprocess_exec(program, "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr")

    def is_listening():
        assert process.returncode is None, "nginx has exited."
        # It writes this once it has bound its ports.
        return (folder / "nginx.pid").exists()

    try:
        await until(is_listening)
        yield
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()


def trusting_client(**options):
    """It keeps no connection, since nginx is started again and again."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    AUTHORITY.configure_trust(context)
    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=context, force_close=True), **options)


def free_ports(count):
    """All different, and none that the kernel may give to another socket before nginx binds it."""
    return list(islice(deployment.free_ports(), count))
