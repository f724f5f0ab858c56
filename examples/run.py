"""Runs Codraft and an example site together, until Ctrl-C or until either one ends.

    python examples/run.py --site "python examples/server.py examples/plain-html {port}" --forms examples/forms

Codraft has AI help on and allows the site's origin. The site's command gets its port in place of `{port}`, and
`CODRAFT_URL` and `CODRAFT_EMBED_SECRET` in its environment. Any other option goes to `codraft serve`.
"""

import argparse
import json
import os
import secrets
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

CODRAFT = [sys.executable, "-m", "codraft"]
DEFAULTS = {
    # The providers that need no account.
    "CODRAFT_PROVIDERS": "offline,reader",
    # Free ports, so that an example can run beside `make run`.
    "CODRAFT_PORT": "0",
    "CODRAFT_MCP_PORT": "0",
    "CODRAFT_LOG_LEVEL": "warning",
}
USUAL_SITE_PORT = 8000
POLL_SECONDS = 0.1

Process = subprocess.Popen[bytes]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def free_port(preferred: int) -> int:
    try:
        listener = socket.create_server(("127.0.0.1", preferred))
    except OSError:
        listener = socket.create_server(("127.0.0.1", 0))
    with listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(command: list[str], env: dict[str, str]) -> Iterator[Process]:
    """In a session of its own, so that Ctrl-C reaches only this script, which then stops each process once."""
    process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, start_new_session=True)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def wait_until(is_ready: Callable[[], bool], processes: dict[str, Process]) -> None:
    while not is_ready():
        for name, process in processes.items():
            if process.poll() is not None:
                sys.exit(f"{name} has stopped, with status {process.returncode}.")
        time.sleep(POLL_SECONDS)


def turn_on_ai_help(codraft_url: str, data: Path) -> None:
    token = subprocess.check_output([*CODRAFT, "token", "--data", data], text=True).strip()
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    body = json.dumps({"assistance": True}).encode()
    request = urllib.request.Request(f"{codraft_url}/api/settings", body, headers, method="PATCH")
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    without_proxy.open(request).close()


def run(site_command: str, port: int, data: Path, serve_options: list[str]) -> None:
    site_url = f"http://localhost:{port}"
    env = DEFAULTS | {"CODRAFT_EMBED_SECRET": secrets.token_hex(32)} | dict(os.environ)
    origins = f"{site_url},http://127.0.0.1:{port}"
    serve = [*CODRAFT, "serve", "--no-browser", "--data", str(data), "--allowed-origins", origins, *serve_options]
    site = shlex.split(site_command.replace("{port}", str(port)))
    runtime = data / "runtime.json"

    with ExitStack() as stack:
        codraft = stack.enter_context(running(serve, env))
        processes = {"Codraft": codraft}
        wait_until(lambda: runtime.exists() and json.loads(runtime.read_bytes())["pid"] == codraft.pid, processes)
        codraft_url = json.loads(runtime.read_bytes())["dashboard_url"].rstrip("/")
        processes["The site"] = stack.enter_context(running(site, env | {"CODRAFT_URL": codraft_url}))
        turn_on_ai_help(codraft_url, data)
        wait_until(lambda: is_listening(port), processes)
        print(f"\nThe example is at {site_url}", flush=True)
        wait_until(lambda: False, processes)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--site", required=True, help="the command that serves the site")
    parser.add_argument("--site-port", type=int, default=USUAL_SITE_PORT, help="a free one is used if it is taken")
    parser.add_argument("--data", type=Path, help="Codraft's data folder; without it, nothing outlasts the run")
    options, serve_options = parser.parse_known_args()
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="codraft-example-") as scratch, suppress(KeyboardInterrupt):
        data = (options.data or Path(scratch)).expanduser()
        run(options.site, free_port(options.site_port), data, serve_options)


if __name__ == "__main__":
    main()
