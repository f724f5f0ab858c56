"""The streams as NATS holds them, asked for by sequence and with none of Codraft's readers."""

import asyncio
import base64
import json
from contextlib import asynccontextmanager, suppress

import nats
import nats.errors

from chaos.history import Message

LOG, RECORDS = "CODRAFT_LOG", "CODRAFT_RECORDS"
SECONDS = 180
AT_ONCE = 50


class NoAnswerError(Exception):
    pass


@asynccontextmanager
async def connected(access, url):
    async def quietly(_):
        pass

    signed_in = {"user": "operator", "password": access.passwords["operator"]}
    options = {"allow_reconnect": False, "connect_timeout": 1, "error_cb": quietly}
    client = await asyncio.wait_for(nats.connect(url, **signed_in, **options), 1)
    try:
        yield client
    finally:
        await client.close()


async def _api(client, verb, **body):
    answer = json.loads((await client.request(f"$JS.API.STREAM.{verb}", json.dumps(body).encode(), 4)).data)
    if answer.get("error", {}).get("code", 404) != 404:
        raise NoAnswerError
    return answer


async def _insisting(access, work):
    """On whichever node answers."""
    async with asyncio.timeout(SECONDS):
        while True:
            for url in access.urls:
                with suppress(NoAnswerError, nats.errors.Error, OSError):
                    async with connected(access, url) as client:
                        return await work(client)
            await asyncio.sleep(0.2)


async def _leader(client, stream):
    if name := (await _api(client, f"INFO.{stream}")).get("cluster", {"leader": "nats-1"}).get("leader"):
        return name
    raise NoAnswerError


async def leader(access):
    return await _insisting(access, lambda client: _leader(client, LOG))


async def messages_of(access, subject):
    async def read(client):
        found = []
        while True:
            after = found[-1].sequence if found else 0
            answer = await _api(client, f"MSG.GET.{LOG}", seq=after + 1, next_by_subj=subject)
            if "message" not in answer:
                return found
            found.append(_message(answer))

    return await _insisting(access, read)


def _message(answer):
    return Message(answer["message"]["seq"], answer["message"]["subject"], base64.b64decode(answer["message"]["data"]))


async def copies(access, stream):
    """Each node's copy, by name. Only a leader answers, so they are made to take turns."""
    found = {}

    async def read(client):
        while True:
            if (name := await _leader(client, stream)) not in found:
                last = (await _api(client, f"INFO.{stream}"))["state"]["last_seq"]
                answers = []
                for first in range(1, last + 1, AT_ONCE):
                    wanted = range(first, min(first + AT_ONCE, last + 1))
                    answers += await asyncio.gather(*(_api(client, f"MSG.GET.{stream}", seq=n) for n in wanted))
                if await _leader(client, stream) == name:
                    found[name] = [_message(answer) for answer in answers if "message" in answer]
            if len(found) == len(access.urls):
                return found
            await _api(client, f"LEADER.STEPDOWN.{stream}")
            await asyncio.sleep(0.5)

    return await _insisting(access, read)
