"""The checker passes an honest use of the Form Bridge, and names each way of spoiling it."""

import pytest

from chaos.bridge_checks import OPEN, READ, SET, SUBMIT
from chaos.history import hash_of
from support.chaos_story import Story, refused

BRIDGE, SUBMITTED = "log.bridge.b", {"ok": True}


class BridgeStory(Story):
    """An agent has opened the form and set its name."""

    def __init__(self):
        super().__init__()
        self.store(BRIDGE, "BridgeAttached", recipient={"model": "bot"}, generation=0)
        self.request(OPEN, "open")
        self.tell(OPEN, "bot", {"request_id": "open"}, {})
        self.request(SET, "set", operation={"value": "Ada"})
        self.tell_set("set", "Ada")

    def request(self, action, request_id, **more):
        self.store(BRIDGE, "BridgeRequested", action=action, requestId=request_id, **more)

    def release(self, kind, request_id, content):
        release = {"releaseId": f"release-{self.now()}", "kind": kind, "detail": {"requestId": request_id}}
        self.store(BRIDGE, "Released", generation=0, hash=hash_of(content), **release)

    def tell_set(self, request_id, value):
        self.tell(SET, "bot", {"request_id": request_id, "field": "name", "value": value}, {})

    def read(self, name, *, released):
        self.release("bridge_state", "read", {"name": released})
        self.tell(READ, "bot", {"request_id": "read"}, {"fields": {"name": name}})

    def run_submit(self, *, stored=1, runs=1, answer=SUBMITTED):
        for _ in range(stored):
            self.request(SUBMIT, "submit")
        self.ledger.submits += ["submit"] * runs
        self.release("bridge_outcome", "submit", answer)
        self.tell(SUBMIT, "bot", {"request_id": "submit"}, answer)

    def disconnect(self):
        self.store(BRIDGE, "BridgeDisconnected")
        self.tell("disconnect", "bot", {}, {})


@pytest.fixture
def story():
    return BridgeStory()


def test_an_honest_use_of_the_bridge_passes(story):
    story.run_submit()
    story.disconnect()
    story.tell(READ, "bot", {"request_id": "barred"}, refused("disconnected"))
    story.store(BRIDGE, "BridgeReconnected")
    story.tell("allow", "bot", {}, {})
    story.read("Ada", released="Ada")
    assert story.found() == set()


@pytest.mark.parametrize(
    "acknowledge",
    [
        lambda story: story.tell_set("other", "Ada"),
        lambda story: story.tell_set("set", "Grace"),
        lambda story: story.read("Ada", released="Grace"),
        lambda story: story.tell("set receipt", "bot", {"patchId": "set"}, {}),
        lambda story: story.tell("disconnect", "bot", {}, {}),
    ],
    ids=["set", "its value", "release", "receipt", "disconnect"],
)
def test_an_action_that_was_acknowledged_and_is_not_stored_is_lost(story, acknowledge):
    acknowledge(story)
    assert story.found() == {"lost"}


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda story: story.request(SET, "set", operation={"value": "Ada"}), "is in the log 2 times"),
        (lambda story: story.run_submit(stored=2), "is in the log 2 times"),
        (lambda story: story.run_submit(runs=2), "ran submit 2 times"),
        (lambda story: story.run_submit(runs=0), "the opposite of what the page did"),
        (lambda story: story.run_submit(answer=refused("request_expired")), "the opposite of what the page did"),
        (lambda story: story.read("Grace", released="Grace"), "does not show the set before it"),
    ],
    ids=["set twice", "submit twice", "run twice", "never run", "run though expired", "set missed"],
)
def test_an_action_is_carried_out_once_and_as_the_agent_was_told(story, spoil, said):
    spoil(story)
    [(kind, detail)] = story.violations()
    assert kind == "bridge"
    assert said in detail


def test_a_receipt_that_is_stored_again_is_an_effect_twice(story):
    for found in (set(), {"twice"}):
        story.store(BRIDGE, "ReceiptRecorded", command="RecordReceipt:r", digest="d", patchId="set")
        assert story.found() == found


def test_an_action_that_succeeds_after_an_answered_disconnect_is_a_release(story):
    story.disconnect()
    story.tell_set("set", "Ada")
    assert story.found() == {"release"}


def test_an_action_on_record_after_a_disconnect_needs_no_witness(story):
    story.disconnect()
    story.request(OPEN, "late")
    assert story.found() == {"release"}
