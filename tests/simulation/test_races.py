"""One command is stopped after each of its reads and appends in turn, and another overtakes it there."""

from contextlib import closing
from itertools import count

import pytest

from codraft_broker.access.grant import DISCONNECTED
from codraft_contracts import bodies, limits
from codraft_contracts import commands as c
from codraft_contracts import tools as t
from codraft_contracts.bridge import Interact, Postback
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Person
from deciders.bridge_scenario import HOSTED, TAB, start_hosted
from deciders.scenario import ANN, ID, prepared, select, start
from simulation.bridge_oracle import events
from simulation.cluster import Cluster

OPERATOR = Person(name=ANN.name, operator=True)


def opened():
    cluster = Cluster()
    cluster.ask(c.ChangeSettings(OPERATOR, bodies.ChangeSettings(assistance=True, chat_execution_default=HOSTED)))
    cluster.ask(c.Prepare(ANN, ID, bodies.Prepare("open", "booking", prepared().identity)))
    return cluster


def races(make_first, second):
    """For each point at which `second` could overtake the first command: the cluster, and both answers."""
    for steps in count():
        with closing(opened()) as cluster:
            flight = cluster.send(make_first(cluster), 0)
            for _ in range(steps):
                cluster.step(flight)
            if flight.task.done():
                return
            overtaking = cluster.ask(second, 1)
            cluster.finish(flight)
            yield cluster, flight.answer, overtaking


def read_a_context(cluster):
    key = cluster.ask(c.AddAgent(OPERATOR, bodies.AddAgent("ada")))
    cluster.ask(select(0, "ada"))
    cluster.ask(start(1, {"guest": "Ada"}))
    return c.CallTool(key, t.GetContext(binding=f"{ID}-2"))


def read_over_the_bridge(cluster):
    key = cluster.ask(c.AddAgent(OPERATOR, bodies.AddAgent("ada", "booking")))
    call = Interact("form_get_state", "booking")
    placed = cluster.ask(c.RequestAction(key, call, "read", TAB))
    return c.ReleaseState(key, call, placed.attachment, "read", Postback(True, fields={"guest": "Ada"}))


@pytest.mark.parametrize(
    ("read", "closing_a_gate"),
    [
        (read_a_context, c.ChangeSettings(OPERATOR, bodies.ChangeSettings(assistance=False))),
        (read_over_the_bridge, c.ChangeSettings(OPERATOR, bodies.ChangeSettings(assistance=False))),
        (read_over_the_bridge, c.RevokeAgent(OPERATOR, "ada")),
    ],
)
def test_content_is_withheld_when_a_gate_closes_between_its_check_and_the_append(read, closing_a_gate):
    late = [answer for cluster, answer, _ in races(read, closing_a_gate) if events(cluster)[-1]["type"] == "Released"]
    assert late
    assert all(isinstance(answer, Refusal) for answer in late)


@pytest.mark.parametrize("second", ["first", "another"], ids=["a copy", "a rival"])
def test_racing_starts_start_exactly_one_driver(second):
    outcomes = [
        len(cluster.launches) for cluster, *_ in races(lambda _: start_hosted(0, "first"), start_hosted(0, second))
    ]
    assert len(outcomes) > 3
    assert set(outcomes) == {1}


def test_a_repeated_start_makes_no_probe_even_after_a_restart():
    with closing(opened()) as cluster:
        first = cluster.ask(start_hosted(0))
        probes = cluster.provider.probes
        cluster.crash(0)
        assert [cluster.ask(start_hosted(0), node) for node in (0, 1)] == [first, first]
        assert (cluster.provider.probes, len(cluster.launches)) == (probes, 1)


@pytest.mark.parametrize("call", ["a read under way", "a repeated open"])
def test_a_disconnect_in_the_next_attachment_holds_on_a_broker_that_has_not_heard_of_it(call, monkeypatch):
    monkeypatch.setattr(limits, "STORED_MESSAGES_PER_ATTACHMENT", 3)
    with closing(opened()) as cluster:
        release = read_over_the_bridge(cluster)
        cluster.ask(first_open := c.RequestAction(release.caller, Interact("form_open", "booking"), "first", TAB), 0)
        filled = cluster.ask(c.RequestAction(release.caller, Interact("form_open", "booking"), "open", TAB), 1)
        assert cluster.ask(c.ConnectAgent(ANN, filled.attachment, False), 1).attachment != filled.attachment
        answer = cluster.ask(release if call == "a read under way" else first_open, 0)
        assert getattr(answer, "refusal", answer) == DISCONNECTED
