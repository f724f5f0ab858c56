"""An operator who erases and retires, one session at a time, by the route and by a command that is often killed."""

import asyncio
import signal
import time
from contextlib import suppress

from chaos import blocks, stored
from chaos.ledger import PATIENCE_SECONDS, RETRY_SECONDS, Removal
from chaos.people import Client
from support.api import S
from support.processes import fork

WAYS = (("erase", "route"), ("erase", "route"), ("erase", "command"), ("retire", "command"))
LIVE_SHARE, FINISHED_SHARE = 0.1, 0.5
# How far into a live conversation, or into a command's work, the blow comes.
LIVE_SECONDS, KILL_SECONDS = 3, 0.4


class Eraser(Client):
    def __init__(self, *client):
        super().__init__(*client, operator=True)
        self._due, self._owners = [], {}

    def may_take(self, owner, subject, marker, *, is_live=False):
        """Whether it will. A live session goes first. So that even a short run erases, the first to finish is taken."""
        is_first = not self._owners and not is_live
        if not is_first and self.random.random() >= (LIVE_SHARE if is_live else FINISHED_SHARE):
            return False
        action, way = self.random.choice(WAYS) if self._owners else WAYS[0]
        self._due.insert(0 if is_live else len(self._due), Removal(action, way, subject, marker, is_live))
        self._owners[subject] = owner
        return True

    async def run(self, calm):
        while not (calm.is_set() and self.ledger.removals):
            if not self._due:
                await asyncio.sleep(RETRY_SECONDS)
                continue
            removal = self._due.pop(0)
            await asyncio.sleep(self.random.uniform(0, LIVE_SECONDS) * removal.is_live)
            removal.before = await self._read(removal.subject)
            await self._remove(removal)
            await self._look_for(removal)

    async def again(self, earlier):
        """After a cut, as docs/checkpoints.md says. An erasure that has lost its last part can only be retired."""
        if left := await self._read(earlier.subject):
            is_torn = left[0].is_tombstone and left[-1].events[0].get("more")
            action = "retire" if is_torn else earlier.action
            await self._remove(Removal(action, "command", earlier.subject, earlier.marker, before=left))

    async def _look_for(self, removal):
        """Asks for the content wherever it was shown, so that a cache that still has it would give it away."""
        name = removal.name
        await self.ask("replay", name, "GET", f"/api/audit/sessions/{name}?values=true", None)
        if ".session." in removal.subject:
            await self._owners[removal.subject].ask("view", name, "GET", f"{S}/{name}", None)

    async def _read(self, subject):
        """`serve` may come back with NATS on another port."""
        while True:
            with suppress(TimeoutError):
                return await asyncio.wait_for(stored.messages_of(await self._nats(), subject), 2 * PATIENCE_SECONDS)

    async def _nats(self):
        while not (access := self.deployment.nats):  # noqa: ASYNC110
            await asyncio.sleep(RETRY_SECONDS)
        return access

    async def _remove(self, removal):
        self.ledger.removals.append(removal)
        attempt = self._by_route if removal.way == "route" else self._by_command
        while not await attempt(removal):  # noqa: ASYNC110
            await asyncio.sleep(RETRY_SECONDS)
        removal.answered = time.monotonic()
        if self.deployment.topology != "cluster":
            folders = *self.deployment.stores.values(), self.deployment.env["CODRAFT_CHECKPOINTS"]
            removal.files = await asyncio.to_thread(blocks.files_with, removal.marker, *folders)

    async def _by_route(self, removal):
        told = await self.ask("erase", None, "POST", "/api/audit/erase", {"session": removal.name})
        return told.answer.get("finished")

    async def _by_command(self, removal):
        """It is told where NATS is. Otherwise it would take over the data folder of a `serve` that has been killed."""
        access, folder = await self._nats(), self.deployment.folder
        env = {"CODRAFT_NATS": ",".join(access.urls), "CODRAFT_NATS_PASSWORD_OPERATOR": access.passwords["operator"]}
        with (folder / "eraser.out").open("ab") as output:
            place = {"env": self.deployment.env | env, "cwd": folder, "stdout": output, "stderr": output}
            command = await asyncio.shield(fork(removal.action, "--session", removal.name, **place))
        seconds = self.random.uniform(0, KILL_SECONDS) if self.random.random() < 0.5 else None
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await command.wait()
        finally:
            if command.returncode is None:
                command.kill()
            status = await command.wait()
        removal.kills += status == -signal.SIGKILL
        return status == 0
