"""Loads the sites again when one of their files has changed.

The files are polled. Change notices do not come from a network mount, and a watch is lost when a folder is replaced or
a link is pointed elsewhere, as a deployment or a Kubernetes ConfigMap does.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import structlog

from codraft.sites.loading import SiteLoader
from codraft_contracts import metrics
from codraft_contracts.sites import Sites
from codraft_contracts.tasks import background

POLL_SECONDS = 0.5

Stamps = dict[Path, tuple[int, ...]]

log = structlog.get_logger()


class LiveSites:
    """Raises a `Problem` if the files cannot be used as they are."""

    def __init__(self, loader: SiteLoader) -> None:
        self._loader = loader
        self.sites: Sites = loader.start()

    @asynccontextmanager
    async def reloading(self) -> AsyncIterator[None]:
        async with background(self._watch()):
            yield

    async def _watch(self) -> None:
        loaded = seen = await asyncio.to_thread(self._stamps)
        # A file may have changed while the role was starting.
        await self._reload()
        while True:
            await asyncio.sleep(POLL_SECONDS)
            before, seen = seen, await asyncio.to_thread(self._stamps)
            # A file that is still being written is left until it has stood still.
            if seen != loaded and seen == before:
                loaded = seen
                await self._reload()
                if not self.sites.faults:
                    log.info("reloaded", sites=len(self.sites.names))

    def _stamps(self) -> Stamps:
        stamps: Stamps = {}
        for path in self._loader.paths():
            stamps[path] = ()
            with suppress(OSError):
                status = path.stat()
                stamps[path] = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return stamps

    async def _reload(self) -> None:
        try:
            default, named, faults = await asyncio.to_thread(self._loader.load)
        except Exception as error:
            # No edit may stop a running server, not even one that meets a bug.
            log.exception("reload_crashed")
            faults = [f"No form or site was reloaded, because of an unexpected {type(error).__name__}. See the log."]
        else:
            self.sites.replace(default, named)
        self.sites.faults = faults
        metrics.RELOAD_FAULTS.set(len(faults))
        for fault in faults:
            log.warning("reload_failed", error=fault, kept="the last good version of that file")
