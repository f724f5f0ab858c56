"""`codraft audit` and the operators' routes, as they are used."""

import asyncio
import csv
import io
import os
import re
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from audit import clinic
from audit.logs import Memory, with_tombstone
from codraft_broker.audit.export import write
from support.api import refusal
from support.processes import codraft, spawn

AUDIT = "/api/audit/sessions"
DISCLOSURES = "/api/audit/disclosures"
FIXED_COLUMNS = ["at", "session", "user", "provider", "model", "generation", "kind", "fields", "hash"]


def is_discreet(text):
    return "Secret" not in text and "Private" not in text


async def test_one_command_says_which_models_saw_a_field_and_on_whose_consent(story):
    question = "audit", "disclosures", "--user", "ann", "--field", "summary", "--since", "7d", "--json"
    live, exported = await asyncio.gather(story.server.cli(*question), codraft(*question, "--from", story.export))
    assert live.rows == exported.rows
    assert {(row["provider"], row["model"], row["consent_by"]) for row in live.rows} == {("paired", "scribe", "ann")}
    assert all(list(row)[:9] == FIXED_COLUMNS and row["consent_at"] <= row["at"] for row in live.rows)
    assert is_discreet(live.out)


async def test_disclosures_as_csv_hold_no_value_and_no_formula(story):
    sheet = await codraft("audit", "disclosures", "--csv", "--from", story.export)
    assert is_discreet(sheet.out)
    rows = list(csv.DictReader(io.StringIO(sheet.out)))
    assert {row["user"] for row in rows} == {"ann", "'=cmd|1", "owner"}
    assert [(row["model"], row["fields"]) for row in rows if row["kind"] == "bridge_state"] == [
        ("driver", "name, params")
    ]


async def test_the_table_of_sessions_names_each_recipient_and_no_value(story):
    table = await codraft("audit", "sessions", "--from", story.export)
    assert is_discreet(table.out)
    assert re.search(rf"{story.ann} +ann +task-create +stopped .* paired/scribe, offline/rules", table.out)


async def test_a_misspelt_filter_gets_a_warning(story):
    misspelt = await codraft("audit", "disclosures", "--field", "sumary", "--user", "ann", "--from", story.export)
    assert "Messages and history were released" in misspelt.out
    assert misspelt.err == "codraft: No form in the log has a field like 'sumary'. Check the spelling.\n"


async def test_show_gives_any_version_and_hides_values_unless_asked(story):
    def show(*options):
        return codraft("audit", "show", story.ann[:8], "--from", story.export, *options)

    hidden, as_json, shown, early = await asyncio.gather(
        show(), show("--json"), show("--values"), show("--at", 3, "--values", "--json")
    )
    assert is_discreet(hidden.out + as_json.out)
    assert re.search(r"paired/scribe +released +title, summary\n.*not released +project\n", hidden.out)
    assert "Private words\\u2028\\x1b[31m" in shown.out
    assert [step["given"] for step in as_json.rows[0]["steps"] if step["kind"] == "patch"] == [4]
    (state,) = early.rows
    assert (state["phase"], state["snapshot"], state["releases"]) == ("active", {"summary": "Secret plan"}, 0)
    assert state["consent"]["recipient"] == "paired/scribe"


async def test_verify_exits_non_zero_at_the_first_bad_event(story, tmp_path):
    lines = story.export.read_bytes().splitlines(keepends=True)
    gone = next(n for n, line in enumerate(lines) if b'"SnapshotStaged"' in line)
    (tmp_path / "spoilt").write_bytes(b"".join(lines[:gone] + lines[gone + 1 :]))
    spoilt = await codraft("audit", "verify", tmp_path / "spoilt", "--json", check=False)
    assert (spoilt.status, spoilt.rows[0]["ok"], spoilt.rows[0]["fault"]["sequence"]) == (1, False, gone + 1)
    assert spoilt.err.startswith(f"codraft: Message {gone + 1} (version ")


async def test_an_export_of_one_user_holds_no_other_and_verifies_both_ways(story, tmp_path):
    text = (await story.server.cli("audit", "export", "--user", "ann")).out
    assert ("cmd|1" in text, "Secret-job" in text) == (False, False)
    (tmp_path / "ann").write_text(text)
    live, part = await asyncio.gather(
        story.server.cli("audit", "verify", "--against", tmp_path / "ann"),
        codraft("audit", "verify", tmp_path / "ann", "--against", story.export),
    )
    assert f"Verified {len(story.messages)} messages" in live.out
    assert "Only some sessions" in part.out


async def test_mistakes_get_one_line_and_change_nothing(story, tmp_path):
    before = story.export.read_bytes()
    for arguments, cause in [
        (("audit", "sessions", "--since", "the other day"), "--since: 'the other day' is not a date"),
        (("audit", "sessions", "--since", "1d", "--until", "7d"), "earlier than --until"),
        (("audit", "export", story.export), "exists already"),
        (("audit", "export", tmp_path / "no" / "folder"), "Cannot write"),
        (("audit", "show", "0" * 32), "no such session"),
        (("retire", "--user", " "), "Say what to retire"),
        (("retire", "--older-than", "2999-01-01"), "in the future"),
    ]:
        finished = await story.server.cli(*arguments, check=False)
        assert (finished.status, finished.err.count("\n"), cause in finished.err) == (1, 1, True), finished.err
    assert story.export.read_bytes() == before


async def test_a_terminal_is_shown_progress(story):
    ours, theirs = os.openpty()
    process = await spawn("audit", "verify", story.export, env={"TERM": "xterm"}, stdout=theirs, stderr=theirs)
    os.close(theirs)
    screen = b""
    with suppress(OSError):
        while more := await asyncio.to_thread(os.read, ours, 4096):
            screen += more
    os.close(ours)
    assert await process.wait() == 0
    assert screen.index(b"Verifying") < screen.index(b"Verified")


async def test_the_audits_routes_filter_sessions_and_hide_values_unless_asked(story):
    owner, path = story.server.api(), AUDIT
    listed = await owner.get(f"{path}?field=summary&since=1d")
    assert [session["session"] for session in listed["sessions"]] == [story.large, story.ann]
    assert is_discreet(str([await owner.get(f"{path}/{name}") for name in (story.ann, story.bridge)]))
    assert "Secret plan" in str(await owner.get(f"{path}/{story.ann}?values=true"))


async def test_the_route_gives_the_commands_disclosures_and_notes_a_page_at_a_time(story):
    command = await story.server.cli("audit", "disclosures", "--field", "Summary", "--since", "1d", "--json")
    rows, before = [], ""
    while before is not None:
        page = await story.server.api().get(f"{DISCLOSURES}?field=Summary&since=1d&limit=2&before={before}")
        assert page["notes"] == command.err.splitlines() != []
        rows, before = rows + page["disclosures"], page["next"]
    assert len(rows) > 2
    assert [(row["at"], row["hash"], row["mayCarry"]) for row in reversed(rows)] == [
        (row["at"], row["hash"], row["may_carry"]) for row in command.rows
    ]


@pytest.mark.parametrize("path", [DISCLOSURES, AUDIT])
@pytest.mark.parametrize(
    "query",
    ["limit=0", "limit=101", "limit=ten", "before=x", f"before={'9' * 30}", "since=1d&until=7d", "timeZone=Europe"],
)
async def test_the_routes_refuse_a_page_a_span_or_a_zone_that_cannot_be(story, path, query):
    assert (await refusal(story.server.api().get(f"{path}?{query}"))).code == "invalid_request"


@pytest.mark.parametrize("path", [DISCLOSURES, AUDIT])
async def test_the_routes_read_a_time_by_the_clocks_of_the_given_zone(story, path):
    page = await story.server.api().get(f"{path}?since=2027-03-13T09:30&until=2027-03-14&timeZone=America/New_York")
    assert (page["since"], page["until"]) == ("2027-03-13T09:30:00-05:00", "2027-03-15T00:00:00-04:00")


async def test_the_table_of_sessions_says_that_a_retired_one_was_not_searched(clinic_logs, tmp_path):
    with (export := tmp_path / "log.jsonl").open("wb") as file:
        await write(Memory(with_tombstone(clinic_logs[2], clinic.SESSION)), file, datetime.now(UTC))
    listed = await codraft("audit", "sessions", "--provider", "first", "--from", export)
    assert "1 retired session was not searched." in listed.out
    assert "spelling" not in listed.err


async def test_a_table_says_what_a_history_may_carry():
    table = await codraft("audit", "disclosures", "--field", "summary", "--from", clinic.FORMAT_1_EXPORT)
    assert re.search(r"second +history +zoe +may carry extras, passwort, people, summary\n", table.out)


async def test_show_says_who_retired_a_session_and_when(clinic_logs, tmp_path):
    with (export := tmp_path / "log.jsonl").open("wb") as file:
        await write(Memory(with_tombstone(clinic_logs[2], clinic.SESSION)), file, datetime.now(UTC))
    shown = await codraft("audit", "show", clinic.SESSION, "--from", export, env={"TZ": "UTC"})
    assert "Retired by olga on 2027-02-03 04:05:06+00:00. What it shared is no longer on record." in shown.out
    assert "No field has been shared" not in shown.out


async def test_the_audits_routes_refuse_a_bad_time_and_a_wildcard(story):
    owner = story.server.api()
    assert (await refusal(owner.get(f"{AUDIT}?until=soon"))).status == 400
    assert (await refusal(owner.get(f"{AUDIT}/*"))).code == "session_not_found"


async def test_only_operators_may_read_or_watch_the_audit(story):
    ann = story.server.api("ann")
    assert {(await refusal(ann.get(each))).status for each in (DISCLOSURES, AUDIT, f"{AUDIT}/{story.ann}")} == {403}
    async with ann.socket() as socket:
        await socket.send_json({"type": "audit", "on": True})
        frames = [await socket.receive_json(), await socket.receive_json()]
    assert [frame["refusal"]["code"] for frame in frames if frame["type"] != "settings"] == ["forbidden"]
