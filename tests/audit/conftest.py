"""Real histories, each made once, that the audit's tests only read."""

from types import SimpleNamespace

import pytest

from audit import clinic
from audit.logs import BRIDGED, bridge_tab, interact, memory_stream
from codraft_broker.audit.export import ExportSource
from support.server import Server

LARGE = {"summary": "é" * 8000, "desired_outcome": "é" * 4000, "next_action": "é" * 4000}


@pytest.fixture(scope="session")
async def clinic_logs():
    """The clinic's story, by the format that stored it."""
    log = memory_stream()
    await clinic.Clinic(log, memory_stream()).play()
    return {
        1: [stored async for batch in ExportSource(clinic.FORMAT_1_EXPORT).read() for stored in batch],
        2: log.messages,
    }


@pytest.fixture(params=[1, 2], ids=["format 1", "format 2"])
def log(request, clinic_logs):
    return clinic_logs[request.param]


@pytest.fixture(scope="session")
async def story(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    server = await Server(folder / "data").start()
    owner = server.api()
    await owner.patch("/api/settings", {"assistance": True})
    scribe, driver = await server.pair("scribe"), await server.pair("driver", bridge=BRIDGED)

    # Ann shares her summary with a paired agent, and then only her title with the offline helper.
    ann = await server.api("ann").launch(
        scribe, {"summary": "Secret plan"}, sharedFields=["title", "summary", "project"]
    )
    await scribe.launch("Private greeting")
    await ann.say("Private words\u2028\x1b[31m", {"summary": "Secret plan, revised", "title": "Secret title"})
    await scribe.turn()
    quoted = {"source": {"quote": "Private WORDS"}, "suggest": True}
    await scribe.propose([{"op": "set", "path": ["project"], "value": "Secret project", **quoted}], patch_id="patch")
    await scribe.ask("Private question?")
    await scribe.ack()
    await ann.receipt("patch", applied=["project"])
    await ann.command("messages", {"messageId": "answer", "text": "Yes", "in_reply_to": "question-1"})
    await scribe.call("conversation_poll", question_id="question-1")
    await scribe.context("answer")
    await ann.select("offline", "rules")
    await ann.start({"title": "Secret title"}, sharedFields=["title"])
    await ann.answered()
    await ann.stop()

    # This user's name is a formula, and their draft is too large for one tool result.
    large = await server.api("=cmd|1").launch(scribe, LARGE)
    for section in (await scribe.launch())["sections"]:
        await scribe.context(section=section)
    await large.end()

    async with bridge_tab(owner, {"name": "Secret-job", "params": {"ratio": 1e-7}}) as attachments:
        await interact(driver, "form_field_set", field="name", value="Secret-job")
        await interact(driver, "form_get_state")
        await interact(driver, "form_submit")
    await owner.patch(f"/api/dashboard/interact/attachments/{attachments[0]}", {"connected": False})

    await server.cli("audit", "export", export := folder / "log.jsonl")
    messages = [stored async for batch in ExportSource(export).read() for stored in batch]
    yield SimpleNamespace(
        server=server, export=export, messages=messages, ann=ann.id, large=large.id, bridge=attachments[0]
    )
    await server.close()
