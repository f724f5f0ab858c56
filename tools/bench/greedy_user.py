"""A user who does everything at once that could hurt the others. It is a process of its own, so that its work as a
client is not counted as theirs.

Each line of its input starts it or halts it. It answers a halt with a line of JSON: how each kind of request fared.
"""

import asyncio
import json
import os
import sys
from collections import Counter

import aiohttp
import msgspec

from support.api import Api, Refused, new_id, snapshot
from support.hard_forms import nested_filter

PROPOSALS = "/api/forms/task-create/proposals"
AGENT = "paired", "agent"
LISTINGS_AT_ONCE = 12
LAUNCHES = 16
SNAPSHOTS = 199
# It asks again as soon as it is answered, unless it was told to slow down.
RATE_LIMITED_SECONDS = 0.05


class GreedyUser:
    def __init__(self, api):
        self.outcomes = Counter()
        self._api = api
        self.session, self._staged = None, 0
        self._snapshot = snapshot({"summary": "x" * 250_000})
        self._undeclared = {"title": "One", **{f"key-{number}": "x" * 5_000 for number in range(100)}}
        self._declared = {"title": "One", "summary": "x" * 500_000}

    def habits(self, large_session):
        return [
            self._submitting("filter", nested_filter(11, 0)),
            self._submitting("dates", {"days": [0] * 100_000}),
            self._submitting("doubled", {"x": "a"}),
            self._launch,
            self._propose_undeclared_keys,
            self.propose_in_a_field,
            lambda: self._send("read", "GET", large_session),
            *[self._list] * LISTINGS_AT_ONCE,
            self.stage,
        ]

    def _submitting(self, form_id, values):
        encoded = msgspec.Raw(msgspec.json.encode(values))
        return lambda: self._send(form_id, "POST", f"/api/forms/{form_id}/records", requestId=new_id(), values=encoded)

    async def _launch(self):
        for _ in range(LAUNCHES):
            try:
                await self._api.launch()
                self.outcomes["launch: ok"] += 1
            except Refused as refused:
                await self._note("launch", refused.code)

    async def _propose_undeclared_keys(self):
        await self._send("propose undeclared keys", "POST", PROPOSALS, requestId=new_id(), values=self._undeclared)

    async def propose_in_a_field(self):
        """Undeclared keys are not stored, so it takes this for the lists to be large."""
        await self._send("propose", "POST", PROPOSALS, requestId=new_id(), values=self._declared)

    async def _list(self):
        await self._send("list", "GET", PROPOSALS)

    async def stage(self):
        if self.session is None or self._staged >= SNAPSHOTS:
            try:
                self.session, self._staged = await self._api.launch(AGENT), 0
            except Refused as refused:
                await self._note("stage", refused.code)
                return
        path = f"{self.session.path}/snapshots"
        self._staged += await self._send("stage", "POST", path, messageId=new_id(), **self._snapshot)

    async def _send(self, kind, method, path, **body):
        """An answer is read and dropped, unless it is a refusal."""
        api, data = self._api, msgspec.json.encode(body) if body else None
        async with api.http.request(method, api.url + path, data=data, headers=api.headers) as response:
            code = "ok" if response.ok else (await response.json())["code"]
            async for _ in response.content.iter_any():
                pass
        await self._note(kind, code)
        return code == "ok"

    async def _note(self, kind, code):
        self.outcomes[f"{kind}: {code}"] += 1
        if code == "rate_limited":
            await asyncio.sleep(RATE_LIMITED_SECONDS)


async def again_and_again(habit):
    while True:
        await habit()


async def main(url, large_session, token):
    async with aiohttp.ClientSession() as http:
        user = GreedyUser(Api(http, url, token))
        print("ready", flush=True)
        while await asyncio.to_thread(sys.stdin.readline):
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(again_and_again(habit)) for habit in user.habits(large_session)]
                await asyncio.to_thread(sys.stdin.readline)
                for task in tasks:
                    task.cancel()
            print(json.dumps(user.outcomes), flush=True)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], sys.argv[2], os.environ["GREEDY_TOKEN"]))
