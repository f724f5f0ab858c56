"""The audit of a form that its page defined, changed twice, and gave options and errors for."""

import asyncio
from datetime import UTC, datetime

import msgspec
import pytest

from audit.clinic import SESSION, ZOE, Clinic, snapshot
from audit.logs import Forgery, Memory, memory_stream
from codraft_broker.audit import queries, spill_map
from codraft_broker.audit.disclosures import Search
from codraft_broker.audit.overview import Overviews
from codraft_broker.audit.replay import state_at
from codraft_broker.audit.selection import Selection
from codraft_broker.audit.verify import verify
from codraft_contracts import bodies
from codraft_contracts import commands as c
from codraft_contracts import tools as t
from codraft_contracts.forms.form import compile_with_limit
from codraft_contracts.values import Identity, Operation, PageState
from support.api import IDENTITY, new_id
from support.page_form import CLAIM, DRAFT, NEVER, OPT_IN, TEXT, claim_with, options

NOW = datetime(2027, 1, 2, 1, tzinfo=UTC)
FORM_ID = "page:claim"
GROWN = claim_with({"witness": TEXT, "items.*.shop": TEXT | OPT_IN})
STRICTER = claim_with({"name": NEVER, "items.*.cost": OPT_IN}, GROWN)
PAGE = {"policy": options("Secret policy"), "items.0.cost": {"error": "Secret error"}}


class PageClinic(Clinic):
    async def open_and_launch(self):
        await self.set_up()
        self.session = SESSION
        identity = msgspec.convert(IDENTITY, Identity)
        await self.ask(c.Prepare(ZOE, SESSION, bodies.Prepare(new_id(), FORM_ID, identity, CLAIM)))
        await self.launch("paired", "first", DRAFT | {"policy": ""})

    async def redefine(self, definition):
        await self.ask(c.ChangeDefinition(ZOE, SESSION, bodies.ChangeDefinition(new_id(), definition)))


@pytest.fixture(scope="module")
async def log():
    stream = memory_stream()
    story = PageClinic(stream, memory_stream())
    await story.open_and_launch()
    await story.redefine(GROWN)
    page = msgspec.convert(PAGE, PageState)
    await story.ask(
        c.StageSnapshot(ZOE, SESSION, bodies.StageSnapshot("m1", 1, DRAFT, snapshot(DRAFT).hash, page=page))
    )
    await story.ask(c.SendMessage(ZOE, SESSION, bodies.SendMessage("m1", "Why was it rejected?")))
    await story.tool(t.Receive, 0)
    receipt_id = (await story.tool(t.GetContext, "m1"))["consumption_receipt_id"]
    await story.tool(t.ProposePatch, receipt_id, "patch", [Operation("set", ["witness"], "Bo")])
    await story.redefine(STRICTER)
    await story.tool(t.GetContext, "m1")
    await story.launch("paired", "second", {"witness": "Bo", "items": [{"kind": "Bike"}]})
    return stream.messages


async def error_in(forgery):
    fault = (await verify(Memory(forgery.sealed()))).fault
    assert fault is not None
    assert "Secret" not in fault.error
    return fault.error


def pinned(forgery, definition, form_id=FORM_ID):
    """Pins a definition as a faulty broker would, and gives its hash."""
    form = compile_with_limit(definition, form_id, 2**30)
    forgery.insert(0, f"codraft.log.form.{form.manifest.hash}", {"type": "FormPinned", "schema": form.schema})
    return form.manifest.hash


@pytest.mark.parametrize("in_memory", [1, spill_map.IN_MEMORY])
async def test_an_honest_log_passes(log, monkeypatch, in_memory):
    monkeypatch.setattr(spill_map, "IN_MEMORY", in_memory)
    report = await verify(Memory(log))
    assert (report.fault, report.unchecked) == (None, 0)


async def test_disclosures_follow_the_definition_in_force_at_each_release(log):
    async def released(field):
        found = queries.disclosures(Memory(log), Overviews(), Search(Selection(field=field)))
        return [(each.model, each.kind) async for each in found]

    assert await released("cost") == [("first", "context"), ("first", "context"), ("first", "page")]
    assert await released("witness") == [("second", "context")]
    assert await released("shop") == []
    sessions = queries.sessions(Memory(log), Overviews(), Selection(field="cost"))
    assert [each.name async for each in sessions] == [SESSION]


async def test_a_replay_tells_of_each_change_and_shows_what_each_page_release_held_only_on_request(log):
    shown, hidden = [await state_at(Memory(log), SESSION, None, NOW, values=each) for each in (True, False)]
    assert [step.content for step in shown.steps if "options" in step.summary] == [PAGE, {"policy": PAGE["policy"]}]
    assert "Secret" not in str(hidden.steps)
    grown, stricter = (step for step in hidden.steps if "changed the form" in step.summary)
    assert (grown.fields, stricter.fields) == (["items.*.shop", "witness"], ["name", "items.*.cost"])
    assert "witness" not in hidden.form_at(grown.version - 1).nodes
    assert "witness" in hidden.form_at(grown.version).nodes


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        (claim_with({"name": None}), "drops 'name'"),
        (claim_with({"name": {"type": "object"}}), "changes the shape of 'name'"),
        (claim_with({"password": OPT_IN}), "makes 'password' more open"),
        (claim_with({"name": OPT_IN}), "leaves it in the live consent"),
        (claim_with({"items.*.cost": OPT_IN}), "takes 'items.*.cost' out of the tick of 'items'"),
        (claim_with({"items.*.shop": TEXT}), "new field 'items.*.shop' under a tick"),
        (CLAIM | {"x-codraft": {"submitPolicy": "agent_allowed"}}, "lets an agent submit"),
        (CLAIM | {"x-codraft": {"referenceScopes": ["staff"]}}, "names a reference scope"),
        (CLAIM | {"x-codraft": {"id": "clinic"}}, "another form"),
    ],
)
async def test_a_definition_that_the_broker_should_have_refused_is_named(log, definition, cause):
    forgery = Forgery(log)
    forgery.find("DefinitionChanged")[0]["formHash"] = pinned(forgery, definition)
    assert cause in await error_in(forgery)


@pytest.mark.parametrize(
    ("type", "having", "change", "cause"),
    [
        ("Prepared", {}, {"fromPage": False}, "did not come from its page"),
        ("DefinitionChanged", {}, {"formHash": "0" * 64}, "not in the log"),
        ("Released", {"kind": "page"}, {"hash": "0" * 64}, "not the ones the page showed"),
        ("Released", {"kind": "page"}, {"turnId": None}, "not the ones the page showed"),
        ("Released", {"kind": "page"}, {"fields": ["policy"]}, "releases 'items', and does not say so"),
    ],
)
async def test_an_event_that_says_something_else_is_named(log, type, having, change, cause):
    forgery = Forgery(log)
    forgery.find(type, **having)[0].update(change)
    assert cause in await error_in(forgery)


async def test_a_definition_from_an_agent_is_named(log):
    forgery = Forgery(log)
    forgery.find("DefinitionChanged")[1]["actor"] = {"kind": "agent", "name": "first"}
    assert "does not come from the user" in await error_in(forgery)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("witness", "did not tick"), ("items.0.shop", "did not tick"), ("password", "never"), ("other", "not declare")],
)
async def test_a_pages_state_of_a_field_that_is_not_shared_is_named(log, name, cause):
    forgery = Forgery(log)
    forgery.find("SnapshotStaged")[0]["snapshot"]["page"][name] = {"error": "Secret"}
    assert cause in await error_in(forgery)


@pytest.mark.parametrize(("kind", "cause"), [("context", "not its turn's snapshot"), ("page", "did not tick")])
async def test_a_release_of_what_a_later_definition_has_withheld_is_named(log, kind, cause):
    forgery = Forgery(log)
    before, after = (forgery.find("Released", nth, kind=kind, turnId="m1")[0] for nth in (0, 1))
    after.update(hash=before["hash"], detail=before["detail"])
    assert cause in await error_in(forgery)


async def test_a_command_that_a_change_of_definition_overtakes_is_judged_by_the_new_one():
    stream = memory_stream()
    story = PageClinic(stream, memory_stream())
    await story.open_and_launch()
    await story.redefine(GROWN)
    pinned_forms, fetched, changed = story.broker._deps.pinned, asyncio.Event(), asyncio.Event()
    fetch = pinned_forms.of

    async def fetch_slowly(session):
        pinned_forms.of, form = fetch, await fetch(session)
        fetched.set()
        await changed.wait()
        return form

    pinned_forms.of = fetch_slowly
    request = c.Request(c.CallTool(story.key, t.GetContext(f"{SESSION}-2")), story.now.replace(year=2030))
    reading = asyncio.create_task(story.broker.handle(request))
    await fetched.wait()
    await story.redefine(STRICTER)
    changed.set()
    assert (await reading)["snapshot"]["items"] == [{"kind": "Bike"}]
    assert (await verify(Memory(stream.messages))).fault is None
