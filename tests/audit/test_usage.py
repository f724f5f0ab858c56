"""Requests, tokens and values are on record, and the command line, the API and the metrics total them alike."""

import json
from datetime import UTC, datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
from aiohttp import web

from audit.logs import Forgery, Memory
from codraft_broker.audit.export import ExportSource
from codraft_broker.audit.usage import Use
from codraft_broker.audit.usage_report import UsageReport, largest
from codraft_broker.audit.verify import verify
from codraft_broker.usage import counts_of_receipt
from codraft_contracts.audit import UsageCounts
from codraft_contracts.values import Receipt
from providers.machine import CHAT, Machine
from providers.mock_model import MockModel
from providers.puppet import changes
from support.api import refusal

MODEL = "/".join(CHAT)


def receipt(status, applied="", pending=""):
    return Receipt(status, list(applied), list(pending), 1)


@pytest.mark.parametrize(
    ("earlier", "later", "counts"),
    [
        (None, receipt("partial", "ab", "c"), {"applied": 2, "suggested": 1}),
        (receipt("partial", "ab", "c"), receipt("partial", "ab", "c"), {}),
        (receipt("partial", "a", "bc"), receipt("partial", "ab", "c"), {"applied": 1}),
        (receipt("partial", "a", "bc"), receipt("partial", "a", "c"), {"dismissed": 1}),
        (receipt("partial", "a", "a"), receipt("partial", "a"), {"dismissed": 1}),
        (receipt("partial", "ab", "c"), receipt("undone", "b", "c"), {"undone": 1}),
        (None, receipt("rejected"), {}),
    ],
)
def test_a_receipt_counts_for_its_difference_from_the_one_before(earlier, later, counts):
    assert counts_of_receipt(earlier, later) == UsageCounts(**counts)


def report_of(*moments, zone="Asia/Kolkata"):
    report = UsageReport(ZoneInfo(zone))
    for number, moment in enumerate(moments, 1):
        at = datetime.fromisoformat(moment).replace(tzinfo=UTC)
        report.add(Use(at, "session", f"user-{number}", "", "form", "a/b", UsageCounts(input_tokens=number)))
    return report


@pytest.mark.parametrize(
    ("last", "unit", "starts", "tokens"),
    [
        ("2027-01-31T20:00", "hour", ["2027-01-31T23", "2027-02-01T00", "2027-02-01T01"], [1, 0, 2]),
        ("2027-02-02T18:30", "day", ["2027-01-31", "2027-02-01", "2027-02-02", "2027-02-03"], [1, 0, 0, 2]),
        ("2027-05-31T00:00", "month", [f"2027-0{month}-01" for month in range(1, 6)], [1, 0, 0, 0, 2]),
    ],
)
def test_periods_follow_the_askers_clocks_and_have_no_gaps(last, unit, starts, tokens):
    found_unit, periods = report_of("2027-01-31T18:29", last).over_time()
    assert (found_unit, [period.counts.input_tokens for period in periods]) == (unit, tokens)
    assert [period.start[: len(starts[0])] for period in periods] == starts


def test_the_largest_groups_come_first_and_the_rest_are_counted():
    shown = largest(report_of(*["2027-01-15T09:00"] * 3).by_user, 2)
    assert ([group.name for group in shown.groups], shown.left_out) == (["user-3", "user-2"], 1)


async def answer(model, text, usage):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    body = {"id": "1", "object": "chat.completion", "created": 1, "model": "dated\x1b-0115", "choices": [choice]}
    usage |= {"total_tokens": sum(usage.values())}
    (await model.request()).response.set_result(web.json_response(body | {"usage": usage}))


@pytest.fixture(scope="module")
async def used(tmp_path_factory):
    """Ann asks a chat model, and settles its patch after she has changed to another. Bob uses the offline helper."""
    folder, model = tmp_path_factory.mktemp("usage"), await MockModel().start()
    machine = Machine(folder, model)
    server = await machine.serve("offline,openai-compatible", "--openai-models", CHAT[1])
    ann = await server.api("ann").launch(CHAT)
    await ann.answered()
    await ann.say("Send the report")
    await answer(model, "Not the answer that was asked for", {"prompt_tokens": 900, "completion_tokens": 7})
    given = {"set": changes(title="Report", project="Finance", summary="Words"), "reply": "Proposed."}
    await answer(model, json.dumps(given), {"prompt_tokens": 1000, "completion_tokens": 40})
    patch_id = (await ann.answered())["patches"][0]["patchId"]
    await ann.receipt(patch_id, "partial", ["title", "project"], ["summary"])
    await ann.select("offline", "rules")
    await ann.receipt(patch_id, "partial", ["title", "project"])
    await ann.receipt(patch_id, "undone", ["project"])

    bob = await server.api("bob").launch()
    await bob.say("Title: Lunch")
    await bob.receipt((await bob.until(lambda view: view["patches"]))["patches"][0]["patchId"], applied=["title"])
    await server.cli("audit", "export", export := folder / "log.jsonl")
    messages = [stored async for batch in ExportSource(export).read() for stored in batch]
    yield SimpleNamespace(server=server, ann=ann, messages=messages)
    await machine.close()
    await model.close()


ANN = {
    "requests": 2,
    "input_tokens": 1900,
    "output_tokens": 47,
    "applied": 2,
    "suggested": 1,
    "dismissed": 1,
    "undone": 1,
}
BOB = dict.fromkeys(ANN, 0) | {"applied": 1}


async def test_the_command_totals_by_user_form_and_the_model_that_proposed(used):
    rows = (await used.server.cli("audit", "usage", "--json")).rows
    rest = {"form": "task-create", "answers_without_tokens": 0}
    assert rows == [
        {"user": "ann", "model": MODEL, "answered_by": ["dated-0115"], **ANN, **rest},
        {"user": "bob", "model": "offline/rules", "answered_by": [], **BOB, **rest},
    ]
    table = (await used.server.cli("audit", "usage", "--by", " User, ")).out
    assert table.splitlines()[-1].split() == ["Total", "2", "1900", "47", "3", "1", "1", "1"]
    assert "takes one or more of" in (await used.server.cli("audit", "usage", "--by", "year", check=False)).err


async def test_the_api_gives_an_operator_the_same_totals(used):
    api = used.server.api()
    everything, narrowed = await api.get("/api/audit/usage"), await api.get("/api/audit/usage?provider=OFFLINE")
    assert [group["name"] for group in everything["byModel"]["groups"]] == [MODEL, "offline/rules"]
    assert list(everything["byUser"]["groups"][0]["counts"].values()) == [*ANN.values(), 0]
    assert sum(period["counts"]["inputTokens"] for period in everything["periods"]) == 1900
    assert list(narrowed["total"].values()) == [*BOB.values(), 0]
    assert (await refusal(used.server.api("ann").get("/api/audit/usage"))).code == "forbidden"
    assert (await refusal(api.get("/api/audit/usage?field=title"))).code == "invalid_request"


async def test_the_metrics_have_the_same_counts(used):
    async with used.server.http.get(f"{used.server.dashboard_url}/metrics") as response:
        lines = (await response.text()).splitlines()
    assert {line for line in lines if line.startswith(("codraft_model", "codraft_values")) and "_total" in line} == {
        'codraft_model_requests_total{provider="openai-compatible"} 2.0',
        'codraft_model_tokens_total{direction="input",provider="openai-compatible"} 1900.0',
        'codraft_model_tokens_total{direction="output",provider="openai-compatible"} 47.0',
        'codraft_values_total{outcome="applied"} 3.0',
        'codraft_values_total{outcome="suggested"} 1.0',
        'codraft_values_total{outcome="dismissed"} 1.0',
        'codraft_values_total{outcome="undone"} 1.0',
    }


async def test_each_request_is_on_record_before_its_answer_and_needs_a_live_consent(used):
    forgery = Forgery(used.messages)
    for nth in range(2):
        (requested, _, before), (answered, _, after) = (
            forgery.find(kind, nth) for kind in ("ModelRequested", "ModelAnswered")
        )
        assert (requested["hash"], before < after) == (answered["usage"]["requestHash"], True)
    assert (
        "dated-0115 answered, with 900 tokens in and 7 out" in (await used.server.cli("audit", "show", used.ann.id)).out
    )
    assert (await verify(Memory(forgery.sealed()))).fault is None
    requested["generation"] += 1
    assert "no live consent" in (await verify(Memory(forgery.sealed()))).fault.error
