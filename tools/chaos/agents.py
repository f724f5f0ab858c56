"""Paired agents on the MCP SDK's own client. They do not take no for an answer, and ask again after each fence."""

import asyncio
from contextlib import suppress
from functools import partial

from chaos.ledger import RETRY_SECONDS
from support.agent import Agent
from support.api import Refused, new_id

CONTEXT = "assisted_draft_context_get"
WAIT_SECONDS = 1
PROBES = 4
BRIDGED_FORM = "jobs-add-job"
PAGE_SECONDS = 2
PASSING = ("assistance_off", "no_tab", "timeout")


class FencedError(Exception):
    pass


class PairedAgent:
    """`binding` is that of the last Launch that it has had."""

    def __init__(self, ledger, url, name, key):
        self.name, self._ledger, self._client = name, ledger, Agent(url, key)
        self.binding = None

    async def probe(self, ledger):
        return await ledger.ask(CONTEXT, self.name, self.binding, {}, partial(self._send, CONTEXT, self.binding))

    async def help(self):
        """In the newest Launch, for as long as it lasts. That Launch has been answered already."""
        with suppress(FencedError):
            context = await self._call(CONTEXT, None)
            self.binding = context["binding"]
            with suppress(FencedError):
                await self._converse(context["binding"])
            for _ in range(PROBES):
                await self._ask(CONTEXT, context["binding"])
                await asyncio.sleep(RETRY_SECONDS)

    async def _converse(self, binding):
        await self._call("conversation_send", binding, reply_id="greeting", text="Hello.")
        while True:
            message = await self._call("conversation_receive", binding, timeout_seconds=WAIT_SECONDS)
            if turn := message.get("message_id"):
                receipt = (await self._call(CONTEXT, binding, message_id=turn))["consumption_receipt_id"]
                patch = {"patch_id": f"patch-{turn}", "operations": [{"op": "set", "path": ["title"], "value": turn}]}
                await self._call("assisted_draft_propose_patch", binding, consumption_receipt_id=receipt, **patch)
                await self._call("conversation_send", binding, reply_id=f"reply-{turn}", text=f"Done with {turn}.")
                await self._call("conversation_ack", binding, message_id=turn)

    async def _call(self, tool, binding, **arguments):
        while (told := await self._ask(tool, binding, **arguments)).refusal == "assistance_off":  # noqa: ASYNC110
            await asyncio.sleep(RETRY_SECONDS)
        if told.refusal:
            raise FencedError
        return told.answer

    async def _ask(self, tool, binding, **arguments):
        send = partial(self._send, tool, binding, **arguments)
        return await self._ledger.ask(tool, self.name, binding, arguments, send)

    async def _send(self, tool, binding, **arguments):
        return await answer_of(self._client.call(tool, **arguments, **{"binding": binding} if binding else {}))


class BridgeAgent:
    def __init__(self, ledger, url, name, key):
        self.name, self._ledger, self._client = name, ledger, Agent(url, key)

    async def probe(self, ledger):
        return await self._ask(ledger, "form_open", request_id=new_id())

    async def do(self, action, **arguments):
        """Asks again, under the same request id, while a refusal is one that passes."""
        arguments = {"request_id": new_id(), **arguments}
        while (told := await self._ask(self._ledger, action, **arguments)).refusal in PASSING:  # noqa: ASYNC110
            await asyncio.sleep(RETRY_SECONDS)
        return told

    async def _ask(self, ledger, action, **arguments):
        def send():
            call = {"action": action, "form_id": BRIDGED_FORM, "timeout_seconds": PAGE_SECONDS, **arguments}
            return answer_of(self._client.call("dashboard_interact", **call))

        return await ledger.ask(action, self.name, self.name, arguments, send)


async def answer_of(call):
    try:
        return await call
    except Refused as refused:
        return refused.body
    except Exception:
        # The SDK has many ways to say that a connection broke, some of them in groups.
        return None
