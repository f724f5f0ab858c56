"""One user's evening on one form, as a real broker logs it. A minute passes with each command.

`clinic-format-1.jsonl` is an export of the same story from the first release, with `WITHHELD_SINCE` in the draft.
"""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from codraft_broker.broker import Broker, BrokerConfig
from codraft_contracts import bodies
from codraft_contracts import commands as c
from codraft_contracts import tools as t
from codraft_contracts.bridge import Interact, Postback
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.forms.form import compile_form
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Identity, Operation, Person, Snapshot
from codraft_contracts.views import ModelOption
from support.api import IDENTITY, new_id
from support.sites import default_site_with

FORMAT_1_EXPORT = Path(__file__).with_name("clinic-format-1.jsonl")

TEXT, NEVER = {"type": "string"}, {"type": "string", "x-codraft": {"disclosure": "never"}}
PERSON = {"type": "object", "properties": {"name": TEXT, "ssn": TEXT, "diagnosis": TEXT, "door": NEVER}}
SCHEMA = {
    "type": "object",
    "x-codraft": {"submitPolicy": "agent_allowed", "referenceScopes": ["job_workflow"]},
    "properties": {
        "name": TEXT,
        "summary": TEXT,
        "iban": TEXT,
        "passwort": TEXT,
        "private_notes": NEVER,
        "extras": {"type": "object"},
        "people": {"type": "array", "items": PERSON},
    },
}
DRAFT = {"name": "Zoe", "summary": "Secret plan", "extras": {"ratio": 1e-7}, "people": [{"name": "Ann"}]}
# The first release shared these, and later ones hold them back.
WITHHELD_SINCE = {"passwort": "Secret", "people": [{"name": "Ann", "diagnosis": "Secret"}]}
ERRORS = {"name": "Too short.", "iban": "Did you mean DE89?"}

ZOE = Person(name="zoe", operator=True)
SESSION, WALKTHROUGH = "a" * 32, "b" * 32


class Hosted:
    name, capacity, costs_tokens = "hosted", 1, False

    async def options(self):
        return [ModelOption("hosted", "model", "Hosted")]


class Clinic:
    def __init__(self, log, live, draft=DRAFT):
        self.now, self.draft, self.keys, self.revision = datetime(2027, 1, 1, 23, 45, tzinfo=UTC), draft, {}, 0
        config = BrokerConfig(default_site_with({"clinic": compile_form(SCHEMA, "clinic")}), [Hosted()])
        self.broker = Broker(config, log, live, lambda: self.now)
        self.broker.supervisor.launch = lambda _ref, _execution, key, *_: self.keys.update(model=key)

    async def set_up(self):
        await self.ask(c.ChangeSettings(ZOE, bodies.ChangeSettings(assistance=True)))
        for name, bridge in (("first", None), ("second", None), ("third", None), ("driver", "clinic")):
            self.keys[name] = await self.ask(c.AddAgent(ZOE, bodies.AddAgent(name, bridge)))
        return self

    async def play(self):
        await self.set_up()
        await self.three_models()
        await self.bridge()
        await self.walkthrough()

    async def three_models(self):
        """The first is given the whole draft. The second gets only the name, but with the history. The third, none."""
        await self.open(SESSION)
        receipt_id = await self.launch("paired", "first", self.draft)
        await self.tool(t.SearchReference, receipt_id, "search", "job_workflow", "morning")
        await self.tool(t.ProposePatch, receipt_id, "patch", [Operation("set", ["name"], "Zoë")])
        await self.ask(
            c.RecordReceipt(ZOE, SESSION, bodies.RecordReceipt(new_id(), "patch", "applied", ["name"], [], 1))
        )
        await self.tool(t.Ask, "question", "Is the Secret plan right?", "boolean")
        await self.ask(c.SendMessage(ZOE, SESSION, bodies.SendMessage("answer", "Yes", "question")))
        await self.tool(t.Poll, "question", 0)
        await self.say("paying", "Pay it to DE89 3704 0044 0532 0130 00", self.draft)

        await self.launch("paired", "second", {"name": "Zoe"}, share_history=True)
        await self.launch("paired", "third", {"name": "Zoe"}, share_history=False)
        await self.say("last", "Thank you", {"name": "Zoe"})
        await self.ask(c.End(ZOE, SESSION, bodies.End(new_id())))

    async def bridge(self):
        self.key = self.keys["driver"]
        await self.set_and_read()
        submit = await self.act("form_submit", "submit")
        refused = Postback(False, error="Did you mean DE89?", errors_by_field=ERRORS, suggestions=["DE89"])
        await self.ask(c.SettleSubmit(ZOE, submit.request_id, refused))
        await self.act("form_submit", "submit")
        await self.ask(c.RevokeAgent(ZOE, "driver"))

    async def walkthrough(self):
        await self.open(WALKTHROUGH)
        await self.launch("hosted", "model", self.draft)
        await self.set_and_read()
        await self.ask(c.End(ZOE, WALKTHROUGH, bodies.End(new_id())))

    async def ask(self, command):
        self.now += timedelta(minutes=1)
        answer = await self.broker.handle(c.Request(command, self.now + timedelta(seconds=10)))
        assert not isinstance(answer, Refusal), answer
        return answer

    async def open(self, session):
        self.session, self.revision = session, 0
        await self.ask(c.Prepare(ZOE, session, bodies.Prepare(new_id(), "clinic", msgspec.convert(IDENTITY, Identity))))

    async def launch(self, provider, model, fields, **more):
        """It shares just these fields. Gives the receipt of the Launch's context."""
        select = bodies.SelectExecution(new_id(), self.revision, provider, model)
        await self.ask(c.SelectExecution(ZOE, self.session, select))
        start = bodies.Start(new_id(), self.revision + 1, provider, model, snapshot(fields), list(fields), **more)
        await self.ask(c.Start(ZOE, self.session, start))
        self.revision, self.key = self.revision + 2, self.keys[model]
        context = await self.tool(t.GetContext)
        await self.tool(t.Send, f"{model}-greeting", f"I see {fields}")
        return context["consumption_receipt_id"]

    async def say(self, message_id, text, fields, unticked=None):
        staged = bodies.StageSnapshot(message_id, 1, fields, snapshot(fields).hash, unticked)
        await self.ask(c.StageSnapshot(ZOE, self.session, staged))
        await self.ask(c.SendMessage(ZOE, self.session, bodies.SendMessage(message_id, text)))
        await self.tool(t.Receive, 0)
        await self.tool(t.GetContext, message_id)

    async def tool(self, tool, *arguments):
        return await self.ask(c.CallTool(self.key, tool(f"{self.session}-{self.revision}", *arguments)))

    async def act(self, action, request_id, **more):
        tab = c.ChosenTab(ZOE.name, "tab")
        return await self.ask(c.RequestAction(self.key, Interact(action, "clinic", **more), request_id, tab))

    async def set_and_read(self):
        placed = await self.act("form_field_set", "set", field="name", value="Zoë")
        receipt = bodies.RecordReceipt(new_id(), placed.request_id, "applied", ["name"], [], 1)
        await self.ask(c.RecordSetReceipt(ZOE, placed.attachment, receipt))
        read, call = await self.act("form_get_state", "read"), Interact("form_get_state", "clinic")
        await self.ask(
            c.ReleaseState(self.key, call, read.attachment, read.request_id, Postback(True, fields=self.draft))
        )


def snapshot(fields):
    return Snapshot(draft_revision=0, fields=fields, hash=sha256(canonical(fields)))
