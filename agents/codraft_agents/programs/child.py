"""A child program, in an empty folder and a process group of its own. Neither outlives the broker, however it dies."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from codraft_agents.mcp_client import Json
from codraft_contracts.hosts import LOOPBACK

GRACE_SECONDS = 2
LINE_BYTES = 16 * 1024 * 1024

# What any program needs to run and to reach its vendor. Nothing else of the broker's environment is passed on.
PASSED_ON = (
    *("PATH", "USER", "LOGNAME", "LANG", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
    *("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"),
)

# The shell becomes the program, and leaves behind a watcher that reads a pipe from us. The pipe closes however we die,
# even by SIGKILL; the watcher then ends the group and removes the folder. The pipe arrives in place of stderr, which
# may quote what the program was sent and so goes nowhere.
TETHER = f"""exec 3<&2 2>/dev/null
(trap '' TERM; read -r _ <&3; kill -s TERM 0; sleep {GRACE_SECONDS}; rm -rf -- "$0"; kill -s KILL 0) <&- >&- &
exec "$@" 3<&-"""


@dataclass(frozen=True)
class Child:
    """It speaks JSON, one object a line."""

    process: asyncio.subprocess.Process
    stdin: asyncio.StreamWriter
    stdout: asyncio.StreamReader

    def send(self, message: Json) -> None:
        if not self.stdin.is_closing():
            self.stdin.write(msgspec.json.encode(message) + b"\n")

    async def messages(self) -> AsyncIterator[Json]:
        async for line in self.stdout:
            # A wrapper script may print a notice of its own.
            with suppress(msgspec.DecodeError):
                yield msgspec.json.decode(line, type=Json)

    async def output(self) -> bytes | None:
        """All that it prints, if it succeeds."""
        self.stdin.close()
        printed = await self.stdout.read()
        return None if await self.process.wait() else printed


def inherited(*names: str, direct: str = "") -> dict[str, str]:
    """`direct` is one more host that no proxy may stand in front of, because it is sent a key."""
    bypassed = [os.environ.get("no_proxy") or os.environ.get("NO_PROXY", ""), *sorted(LOOPBACK), direct]
    no_proxy = dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(filter(None, bypassed)))
    return {name: value for name in (*PASSED_ON, *names) if (value := os.environ.get(name, "").strip())} | no_proxy


@contextmanager
def scratch() -> Iterator[Path]:
    """The program works in `work`, which stays empty. Whatever it needs or writes lies beside that."""
    with TemporaryDirectory(prefix="codraft-", ignore_cleanup_errors=True) as name:
        for inner in ("work", "home", "tmp"):
            Path(name, inner).mkdir()
        yield Path(name)


@asynccontextmanager
async def start(command: Sequence[str], environment: Mapping[str, str], folder: Path) -> AsyncIterator[Child]:
    watched, tether = os.pipe()
    with os.fdopen(tether, "wb"):
        with os.fdopen(watched, "rb") as stderr:
            process = await asyncio.create_subprocess_exec(
                *("/bin/sh", "-c", TETHER, str(folder), *command),
                cwd=folder / "work",
                env={**environment, "TMPDIR": str(folder / "tmp"), "XDG_CACHE_HOME": str(folder / "tmp")},
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=stderr,
                limit=LINE_BYTES,
                start_new_session=True,
            )
        assert process.stdin and process.stdout  # noqa: PT018
        try:
            yield Child(process, process.stdin, process.stdout)
        finally:
            await _end(process)


async def _end(process: asyncio.subprocess.Process) -> None:
    """The watcher ignores the first signal, so the group's id is still ours for the second."""
    try:
        _signal_group(process, signal.SIGTERM)
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), GRACE_SECONDS)
    finally:
        _signal_group(process, signal.SIGKILL)


def _signal_group(process: asyncio.subprocess.Process, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)
