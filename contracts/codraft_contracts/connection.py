"""A role's connection to NATS. It reconnects for ever, and never buffers a publish to send after its deadline."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import nats.errors
import structlog
from nats.aio.client import Client

from codraft_contracts import subjects

CONNECT_SECONDS = 10
# A server that has frozen closes nothing. It is left after two unanswered pings, which by default take six minutes.
PING_SECONDS = 3
# A leader that thaws answers reads from its old state until it learns of its successor. So a node is left before the
# others can have held an election, which takes them at least three seconds.
CLUSTER_PING_SECONDS = 1

log = structlog.get_logger()


class Outage(Exception):
    """NATS did not answer, so the outcome is unknown. The text is fit to show to an operator."""


class Unfit(Outage):
    """Waiting will not mend it: an operator has to."""


@contextmanager
def as_outage(service: str = "NATS") -> Iterator[None]:
    """Turns a client's own errors, which no role waits out and no command explains, into an `Outage`."""
    try:
        yield
    except nats.errors.Error as error:
        raise Outage(f"{service} did not answer ({error}).") from error


@dataclass(frozen=True)
class NatsAccess:
    """Each role signs in under its own name. One without a password uses what the URL holds, if anything."""

    urls: tuple[str, ...]
    passwords: Mapping[subjects.Role, str] = field(default_factory=dict, repr=False)
    tls_ca: Path | None = None


@asynccontextmanager
async def connect(access: NatsAccess, role: subjects.Role) -> AsyncIterator[Client]:
    last_error = "no answer"
    patience: asyncio.Timeout | None = None
    kind = Outage

    async def on_error(error: Exception) -> None:
        nonlocal last_error, kind
        if last_error != (text := str(error) or type(error).__name__):
            log.warning("nats_error", role=role, error=text)
        last_error = text
        if patience and not patience.expired() and _is_lasting(error):
            kind = Unfit
            patience.reschedule(0)

    client = Client()
    password = access.passwords.get(role)
    try:
        # Unlimited reconnects also make the first connect wait for ever, hence the timeout around it.
        async with asyncio.timeout(CONNECT_SECONDS) as patience:
            await client.connect(
                list(access.urls),
                name=f"codraft-{role}",
                user=role if password else None,
                password=password,
                tls=ssl.create_default_context(cafile=access.tls_ca) if access.tls_ca else None,
                inbox_prefix=subjects.inbox(role),
                max_reconnect_attempts=-1,
                reconnect_time_wait=0.25,  # type: ignore[arg-type,unused-ignore]
                pending_size=0,
                ping_interval=CLUSTER_PING_SECONDS if len(access.urls) > 1 else PING_SECONDS,
                error_cb=on_error,
            )
    except (TimeoutError, OSError, nats.errors.Error) as error:
        raise kind(f"Could not connect to NATS as {role}: {last_error}") from error
    patience = None
    try:
        yield client
    finally:
        # If the server has just gone, `close` may raise a CancelledError of its own, which would end the caller's task.
        closing = asyncio.create_task(client.close())
        await asyncio.wait([closing])
        if not closing.cancelled() and isinstance(failure := closing.exception(), Exception):
            await on_error(failure)


def _is_lasting(error: Exception) -> bool:
    """A wrong password, a certificate that is not trusted, or a server without the TLS that was asked for."""
    untrusted = isinstance(error, ssl.SSLCertVerificationError | nats.errors.SecureConnWantedError)
    return untrusted or "authorization violation" in str(error).lower()
