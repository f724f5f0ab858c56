"""Scenarios for the bridge's deciders: of a paired key on a subject of its own, and of a walkthrough in its session."""

from msgspec.structs import replace

from codraft_broker.bridge import decide
from codraft_broker.bridge.location import id_of, locate
from codraft_broker.bridge.state import ATTACHMENTS, attached_without_launch
from codraft_broker.log.chain import Folded, Stamp
from codraft_contracts import bodies
from codraft_contracts import commands as c
from codraft_contracts import events as e
from codraft_contracts import tools as t
from codraft_contracts.bridge import Interact, Postback
from codraft_contracts.forms.form import compile_form
from codraft_contracts.values import Execution
from deciders.scenario import ADA, AGENT, ANN, ID, KEY, Scenario, prepared, send, snapshot
from support.api import new_id

BOOKING_SCHEMA = {
    "title": "Booking",
    "type": "object",
    "x-codraft": {"submitPolicy": "agent_allowed", "submitLabel": "Book"},
    "properties": {
        "guest": {"type": "string"},
        "seats": {"type": "integer", "maximum": 12},
        "outside": {"type": "boolean"},
        "repeats": {"type": "string", "format": "cron"},
        "meal": {"enum": ["lunch", "dinner"]},
        "address": {"type": "object", "properties": {"city": {"type": "string"}, "zip": {"type": "string"}}},
        "extras": {"type": "object"},
        "notes": {"type": "string"},
        "ssn": {"type": "string"},
        "password": {"type": "string"},
    },
}
BOOKING = compile_form(BOOKING_SCHEMA, "booking")
HOSTED = Execution(provider="hosted", model="model")
TAB = c.ChosenTab(ANN.name, "tab-1")
OK = {"ok": True}


def start_hosted(expected, request_id=None, **more):
    request_id = request_id or f"start-{expected + 1}"
    return c.Start(ANN, ID, bodies.Start(request_id, expected, HOSTED.provider, HOSTED.model, snapshot(), **more))


class BridgeScenario(Scenario):
    """`attached` says who the agent is. `request` is the last action that was stored."""

    attached = request = previous = None

    @property
    def attachment_id(self):
        return id_of(self.attached)

    @property
    def attachment(self):
        return locate(self.attachment_id).attachment_in(self.state)

    def do(self, action, request_id=None, *, tab=TAB, **arguments):
        """What the agent is told, which is none while the page has yet to answer."""
        call = Interact(action, self.form.manifest.id, **arguments)
        result = self._agent_call(c.RequestAction("key", call, request_id or new_id(), tab))
        self.request = next((each for each in self.appended if isinstance(each, e.BridgeRequested)), self.request)
        return result

    def set(self, field="guest", value="Ada", request_id=None, **more):
        return self.do("form_field_set", request_id, field=field, value=value, **more)

    def submit(self, request_id=None, **more):
        return self.do("form_submit", request_id, **more)

    def post_state(self, fields=None, *, only=None, ok=True, **refusal):
        call, postback = Interact("form_get_state", self.form.manifest.id, only), Postback(ok, fields=fields, **refusal)
        return self._agent_call(c.ReleaseState("key", call, self.attachment_id, self.request.request_id, postback))

    def read(self, fields=None, *, only=None):
        assert self.do("form_get_state", field=only) is None, self.refusal
        return self.post_state(fields, only=only)

    def post_outcome(self, person=ANN, ok=True, **refusal):
        return self._person_command(c.SettleSubmit(person, self.request.request_id, Postback(ok, **refusal)))

    def post_receipt(self, status="applied", revision=1, person=ANN):
        body = bodies.RecordReceipt(new_id(), self.request.request_id, status, [], [], revision)
        return self._person_command(c.RecordSetReceipt(person, self.attachment_id, body))

    def connect(self, connected, person=ANN):
        return self._person_command(c.ConnectAgent(person, self.attachment_id, connected))

    def allow_a_submit(self):
        """A paired key needs nothing more."""

    def _agent_call(self, command):
        call = decide.BridgeCall(command, self.attachment_id, self.attached, self.form, self.previous)
        return self._settle(decide.for_agent(self.state, call, self.now), Stamp("Agent", AGENT))

    def _person_command(self, command):
        decision = decide.for_person(self.state, self.attachment_id, self.attached, command, self.now)
        return self._settle(decision, Stamp("Person", e.Actor.of(command.person.user)))


class Walkthrough(BridgeScenario):
    def launch(self, **options):
        """The next generation, with its Launch context consumed."""
        assert self.when(start_hosted(self.state.control_revision, **options)) == self.appended, self.refusal
        self.attached = self.state.attachment_of(self.state.launch).attached
        self.context()

    def ask(self, words="", *, confirm_submit=True):
        self.question_id = new_id()
        question = {"question_id": self.question_id, "question": words, "response_type": "boolean"}
        return self.agent(t.Ask, confirm_submit=confirm_submit, **question)

    def answer(self, text):
        self.answer_id = new_id()
        return self.when(send(self.answer_id, text, in_reply_to=self.question_id))

    def allow_a_submit(self):
        assert self.ask() == {"status": "pending"}
        assert self.answer("Yes") == self.appended


def paired(form=BOOKING):
    scenario = BridgeScenario(form)
    scenario.folded = Folded(ATTACHMENTS, None)
    scenario.attached = attached_without_launch(ANN.user, form, ADA, KEY)
    return scenario


def walkthrough(form=BOOKING, **start_options):
    scenario = Walkthrough(form)
    scenario.append([replace(prepared(form), execution=HOSTED)], Stamp("Prepare", e.Actor.of(ANN.user)))
    scenario.launch(**start_options)
    return scenario
