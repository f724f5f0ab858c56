"""The three pages that a supervisor or a monitor reads. Every role answers them alike, and with no sign-in."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import NamedTuple

import msgspec

from codraft_contracts import hosts, metrics
from codraft_contracts.connection import Outage
from codraft_contracts.refusals import Refusal, http_status

PATHS = ("/healthz", "/readyz", "/metrics")
READY_SECONDS = 3

NOT_READY = Refusal("unavailable", "Not ready: JetStream or the broker did not answer.")

Check = Callable[[], Awaitable[object]]


class Page(NamedTuple):
    body: bytes
    status: int = 200
    content_type: str = "application/json"


OK = Page(b'{"ok":true}')


async def answer(path: str, host: str, allowed_hosts: Collection[str], *checks: Check) -> Page:
    """A supervisor calls by whatever address it has, so only the metrics, which say more, check the Host."""
    if path == "/metrics":
        allowed = hosts.is_allowed(host, allowed_hosts)
        return Page(metrics.exposition(), 200, metrics.CONTENT_TYPE) if allowed else _refused(hosts.WRONG_HOST)
    return OK if path == "/healthz" or await all_pass(*checks) else _refused(NOT_READY)


async def all_pass(*checks: Check) -> bool:
    with suppress(Outage, TimeoutError):
        async with asyncio.timeout(READY_SECONDS):
            return not any([isinstance(await check(), Refusal) for check in checks])
    return False


def _refused(refusal: Refusal) -> Page:
    return Page(msgspec.json.encode(refusal), http_status(refusal))
