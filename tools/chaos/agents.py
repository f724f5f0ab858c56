"""A paired agent on the MCP SDK's own client. It does not take no for an answer: it asks again after each fence."""

import asyncio
from contextlib import suppress

from chaos.ledger import RETRY_SECONDS
from support.agent import Agent
from support.api import Refused

CONTEXT = "assisted_draft_context_get"
WAIT_SECONDS = 1
PROBES = 4


class FencedError(Exception):
    pass


class PairedAgent:
    def __init__(self, ledger, url, name, key):
        self.name, self._ledger, self._client = name, ledger, Agent(url, key)

    async def help(self):
        """In the newest Launch, for as long as it lasts. That Launch has been answered already."""
        with suppress(FencedError):
            context = await self._call(CONTEXT, None)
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
        async def send():
            try:
                return await self._client.call(tool, **arguments, **{"binding": binding} if binding else {})
            except Refused as refused:
                return refused.body
            except Exception:
                # The SDK has many ways to say that a connection broke, some of them in groups.
                return None

        return await self._ledger.ask(tool, self.name, binding, arguments, send)
