"""A request to a model needs its live generation. What an answer cost is taken at any time, and not on trust."""

from codraft_broker.session import model_requests
from codraft_contracts import events as e
from codraft_contracts.values import Usage
from deciders.scenario import ADA, launched, start, stop

HASH = "0" * 64


def test_a_request_is_recorded_only_under_its_own_live_generation():
    session = launched()
    recorded = session.system(lambda state: model_requests.requested(state, 1, HASH))
    assert recorded == [e.ModelRequested(generation=1, recipient=ADA, hash=HASH)]
    session.when(start(1))
    assert model_requests.requested(session.state, 1, HASH).code == "stale_binding"


def test_an_answer_after_a_stop_is_recorded_without_what_cannot_be_true():
    (session := launched()).when(stop(1))
    claimed = Usage(HASH, " a\nmodel" + " " * 300 + "more", input_tokens=-1, output_tokens=12)
    (event,) = session.system(lambda state: model_requests.answered(state, 1, ADA, claimed))
    assert event == e.ModelAnswered(generation=1, recipient=ADA, usage=Usage(HASH, "amodel", None, 12))
    assert session.view.phase == "stopped"
