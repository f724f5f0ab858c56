"""Given some events, when a command, then these events: the real deciders and projector, with no I/O."""

from datetime import UTC, datetime, timedelta

import msgspec

from codraft_broker.access.gates import check_settings
from codraft_broker.access.release import Content
from codraft_broker.log.chain import Folded, Stamp, advance, seal, unseal
from codraft_broker.log.store import Answer
from codraft_broker.log.stream import Stored
from codraft_broker.session import decide, stamps
from codraft_broker.session.control import Recipient
from codraft_broker.session.projector import SESSIONS
from codraft_broker.session.view import view
from codraft_contracts import bodies
from codraft_contracts import commands as c
from codraft_contracts import events as e
from codraft_contracts import tools as t
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.forms.catalog import load_forms
from codraft_contracts.refusals import Refusal
from codraft_contracts.registry import load_registry
from codraft_contracts.values import Execution, FileText, Identity, Operation, Person, Settings, Snapshot
from support.api import IDENTITY, new_id

FORMS, REGISTRY = load_forms(None), load_registry(None)
ID, KEY, IDLE = "5" * 32, "key-hash", timedelta(hours=8)
ANN, ADA = Person(name="ann"), Execution(provider="paired", model="ada")
AGENT = e.Actor(kind="agent", name="ada")
TASK = FORMS["task-create"]


def snapshot(fields=None, revision=0):
    return Snapshot(draft_revision=revision, fields=fields or {}, hash=sha256(canonical(fields or {})))


def prepared(form=TASK, protocol=e.PROTOCOL):
    return e.Prepared(
        protocol=protocol,
        session_id=ID,
        user=ANN.name,
        identity=msgspec.convert(IDENTITY, Identity),
        form_id=form.manifest.id,
        form_version=form.manifest.version,
        form_hash=form.manifest.hash,
        execution=ADA,
        idle_seconds=IDLE.total_seconds(),
    )


def started(revision, fields=None, shared=("title", "summary")):
    return e.Started(
        generation=revision,
        request_id=f"start-{revision}",
        execution=ADA,
        key_hash=KEY,
        broker=None,
        shared=shared,
        share_history=True,
        snapshot=snapshot(fields),
        time_zone="UTC",
        locale=None,
        mode="patches",
    )


def stopped():
    return e.Stopped(cause="person")


def start(expected, fields=None, *, request_id=None, model="ada", **more):
    request_id = request_id or f"start-{expected + 1}"
    return c.Start(ANN, ID, bodies.Start(request_id, expected, "paired", model, snapshot(fields), **more))


def stop(expected, naming=None, *, request_id=None):
    return c.Stop(ANN, ID, bodies.Stop(request_id or new_id(), expected, naming))


def select(expected, model="bo"):
    return c.SelectExecution(ANN, ID, bodies.SelectExecution(new_id(), expected, "paired", model))


def end():
    return c.End(ANN, ID, bodies.End(new_id()))


def stage(message_id, fields=None, revision=1, unticked=None):
    body = bodies.StageSnapshot(message_id, revision, fields or {}, snapshot(fields).hash, unticked)
    return c.StageSnapshot(ANN, ID, body)


def send(message_id, text="Hello", in_reply_to=None, may_carry=None, **more):
    return c.SendMessage(ANN, ID, bodies.SendMessage(message_id, text, in_reply_to, may_carry, **more))


def attach(text, name="receipt.pdf"):
    return c.AttachFile(ANN, ID, FileText(name, len(text), sha256(text.encode()), text, []))


def receipt(patch_id, status="applied", applied=("title",), pending=()):
    return c.RecordReceipt(ANN, ID, bodies.RecordReceipt(new_id(), patch_id, status, list(applied), list(pending), 2))


class Scenario:
    """A refusal is given back as its code. What is accepted is folded in, so a story can go on."""

    def __init__(self, form):
        self.form, self.now = form, datetime(2027, 1, 10, 9, tzinfo=UTC)
        self.settings = Settings(assistance=True)
        self.folded = Folded(SESSIONS, None)
        self.appended = []
        self.refusal = self.receipt = None

    @property
    def state(self):
        return self.folded.state

    @property
    def view(self):
        return view(self.state, self.form, self.now)

    def when(self, command):
        stamp = stamps.of_person(command, 1)
        return self._settle(
            decide.for_person(self.state, command, stamp, self._inputs(), Recipient(KEY), self.now), stamp
        )

    def system(self, rule):
        return self._settle(decide.for_system(self.state, rule, self.now), Stamp("System", stamps.SYSTEM))

    def agent(self, tool, *, generation=None, key=KEY, **arguments):
        """The tool's result. The events that came with it are in `appended`."""
        generation = generation or max(self.state.key_hashes, default=1)
        call = decide.AgentCall(key, generation, tool(binding="", **arguments), self.form, REGISTRY)
        stamp = stamps.of_agent(call.tool, generation, AGENT)
        return self._settle(check_settings(self.settings) or decide.for_agent(self.state, call, stamp, self.now), stamp)

    def context(self, message_id=None, **more):
        context = self.agent(t.GetContext, message_id=message_id, **more)
        self.receipt = context["consumption_receipt_id"] if isinstance(context, dict) else self.receipt
        return context

    def say(self, message_id, text="Hello", fields=None):
        assert len(self.when(stage(message_id, fields))) == len(self.when(send(message_id, text))) == 1

    def turn(self, message_id, text="Hello", fields=None):
        self.say(message_id, text, fields)
        assert self.agent(t.Receive)["message_id"] == message_id
        return self.context(message_id)

    def propose(self, patch_id="p1", receipt=None, **values):
        operations = [Operation("set", [name], value) for name, value in (values or {"title": "Report"}).items()]
        receipt = receipt or self.receipt
        return self.agent(t.ProposePatch, consumption_receipt_id=receipt, patch_id=patch_id, operations=operations)

    def append(self, events, stamp):
        stored = Stored("", self.folded.sequence + 1, seal(self.folded, stamp, self.now, events))
        self.folded = advance(self.folded, stored, unseal(stored))

    def _inputs(self):
        return decide.Inputs(self.settings, self.form)

    def _settle(self, decision, stamp):
        self.appended = []
        if isinstance(decision, Refusal):
            self.refusal = decision
            return decision.code
        result, self.appended = decision if isinstance(decision, Answer) else (decision, decision)
        if self.appended:
            self.append(self.appended, stamp)
        return result.value if isinstance(result, Content) else result


def given(*events, form=TASK):
    scenario = Scenario(form)
    for event in events:
        command = stamps.start_id(event.request_id) if isinstance(event, e.Started) else new_id()
        scenario.append([event], Stamp(command, stamps.SYSTEM, "digest"))
    return scenario


def launched(fields=None, *, form=TASK, **start_options):
    """Generation 1, with its Launch context consumed."""
    scenario = given(prepared(form), form=form)
    assert scenario.when(start(0, fields, **start_options)) == scenario.appended, scenario.refusal
    scenario.context()
    return scenario
