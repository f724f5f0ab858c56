"""What a capable model does with its tools, played through the mock."""

import re

from support.api import new_id


class Puppet:
    def __init__(self, model):
        self.model = model
        self.binding = self.receipt = self.message_id = None

    async def call(self, tool, **arguments):
        return await self.model.call(tool, binding=self.binding, **arguments)

    async def greet(self):
        """It learns its binding from its brief, as a model would."""
        self.binding = re.search(r'binding \\?"([^"\\]+)', str((await self.model.request()).body))[1]
        context = await self.call("assisted_draft_context_get")
        await self.reply("Hello.")
        await self.rest()
        return context

    async def read(self):
        message = await self.call("conversation_receive", timeout_seconds=0)
        self.message_id = message["message_id"]
        context = await self.call("assisted_draft_context_get", message_id=self.message_id)
        self.receipt = context["consumption_receipt_id"]
        return message | context

    async def propose(self, **values):
        operations = [{"op": "set", "path": [name], "value": value} for name, value in values.items()]
        patch = {"consumption_receipt_id": self.receipt, "patch_id": new_id(), "operations": operations}
        return await self.call("assisted_draft_propose_patch", **patch)

    async def reply(self, text):
        assert await self.call("conversation_send", reply_id=new_id(), text=text) == {"replayed": False}

    async def finish(self, text):
        await self.reply(text)
        assert await self.call("conversation_ack", message_id=self.message_id) == {"acked": True}
        await self.rest()

    async def rest(self):
        return await self.model.say("Words that nobody hears.")


def changes(**values):
    """As a chat model's answer lists them."""
    return [{"field": name, "value": value, "quote": "", "unsure": False} for name, value in values.items()]


async def failure_of(session):
    return (await session.until(lambda view: view["phase"] == "stopped"))["failure"]


def said(view):
    return [message["text"] for message in view["messages"] if message["role"] == "assistant"]


def proposed(view):
    return [{".".join(each["path"]): each.get("value") for each in patch["operations"]} for patch in view["patches"]]
