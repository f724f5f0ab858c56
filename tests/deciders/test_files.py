"""A file is stored when it is attached, given only with a message, and trusted only as far as it is quoted."""

import pytest
from hypothesis import given as for_any
from hypothesis import settings
from hypothesis import strategies as st
from msgspec.structs import replace

from codraft_broker.audit.checks import quotes
from codraft_broker.session import sources
from codraft_contracts import events as e
from codraft_contracts import limits, sections
from codraft_contracts import tools as t
from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.values import Operation, Person, Source
from deciders.bridge_scenario import OK, walkthrough
from deciders.scenario import attach, given, launched, prepared, send, stage, start, stop
from support.api import new_id

RECEIPT = "Corner Shop\nCard\t4111 1111\nTotal\t12.50\fThank you\nTotal\t12.50"
LONG = "\n".join(f"Row {number}\t“é”\t{number * 7}" for number in range(7_000))


def attached(session, text=RECEIPT, name="receipt.pdf"):
    (event,) = session.when(attach(text, name))
    return event.file_id


def say_with(session, *file_ids, text="", **more):
    session.when(stage(message_id := new_id()))
    assert session.when(send(message_id, text, files=list(file_ids), **more)) == session.appended, session.refusal
    return message_id


def turn_with(session, *file_ids, **more):
    message_id = say_with(session, *file_ids, **more)
    assert session.agent(t.Receive)["files"] == list(file_ids)
    return session.context(message_id)


def next_turn(session, text):
    session.agent(t.Ack, message_id=session.state.launch.current)
    return session.turn(new_id(), text)


def stored(session, operation):
    """The operation as it is stored, or none if it is refused."""
    session.agent(t.ProposePatch, consumption_receipt_id=session.receipt, patch_id=new_id(), operations=[operation])
    return session.appended[0].operations[0] if session.appended else None


def title(value="Lunch", source=None):
    return Operation("set", ["title"], value, source=source)


def file_releases(session):
    return [each for each in session.appended if each.kind == "file"]


def test_attaching_stores_the_text_once_and_gives_the_agent_nothing():
    session = launched()
    command = attach(RECEIPT)
    (event,) = session.when(command)
    assert event == e.FileAttached(file_id=event.file_id, file=command.body)
    assert session.when(command) == []
    assert session.agent(t.Receive) == {"status": "empty"}
    assert "Corner" not in repr(session.context())
    assert "receipt.pdf" not in repr(session.turn("m1"))
    assert session.context("m1", section="file-1-1") == "not_found"


def test_attaching_takes_a_live_launch_of_ones_own_and_open_gates():
    assert given(prepared()).when(attach(RECEIPT)) == "not_active"
    assert launched().when(replace(attach(RECEIPT), person=Person(name="bob"))) == "session_not_found"
    session = launched()
    session.settings = replace(session.settings, read_only=True)
    assert session.when(attach(RECEIPT)) == "read_only"
    (session := walkthrough()).connect(False)
    assert session.when(attach(RECEIPT)) == "disconnected"
    assert launched().when(attach("é" * (limits.FILE_TEXT_BYTES // 2 + 1))) == "too_large"


def test_a_launch_attaches_ten_files_and_sends_ten():
    session = launched()
    file_ids = [attached(session, f"File {number}") for number in range(limits.FILES_PER_LAUNCH)]
    assert session.when(attach("One more")) == "limit_reached"
    say_with(session, *file_ids)
    session.when(stage("again"))
    assert session.when(send("again", files=file_ids[:1])) == "limit_reached"
    session.when(start(1))
    say_with(session, attached(session, "One more"), file_ids[0])


def test_a_turn_gives_the_text_without_its_struck_lines_and_on_record():
    session = launched()
    file_id = attached(session)
    context = turn_with(session, file_id, struck_lines={file_id: [2, 2]}, may_carry=["summary"])
    text = "Corner Shop\n\nTotal\t12.50\fThank you\nTotal\t12.50"
    assert context["files"] == [
        {"file_id": file_id, "name": "receipt.pdf", "pages": 2, "lines_left_out": 1, "text": text}
    ]
    assert "untrusted" in context["files_notice"]
    (release,) = file_releases(session)
    assert (release.hash, release.may_carry) == (sha256(canonical(text)), ("summary",))
    assert release.detail == {"fileId": file_id, "name": "receipt.pdf", "fileHash": sha256(RECEIPT.encode())}
    session.context(release.turn_id)
    assert session.appended == []
    (shown,) = session.view.messages[-1].files
    assert (shown.name, shown.pages, shown.struck_lines) == ("receipt.pdf", 2, [2])


@pytest.mark.parametrize(
    ("more", "code"),
    [
        (lambda file_id: {"files": []}, "invalid_request"),
        (lambda file_id: {"files": ["file-other"]}, "not_found"),
        (lambda file_id: {"files": [file_id], "struck_lines": {file_id: [6]}}, "invalid_request"),
        (lambda file_id: {"files": [file_id], "struck_lines": {file_id: [1, 2, 3, 4, 5]}}, "invalid_request"),
        (lambda file_id: {"files": [file_id], "struck_lines": {"file-other": [1]}}, "invalid_request"),
        (lambda file_id: {"files": [file_id], "in_reply_to": "q1"}, "invalid_answer"),
    ],
)
def test_a_message_that_names_its_files_wrongly_is_refused(more, code):
    session = launched()
    session.agent(t.Ask, question_id="q1", question="Sure?", response_type="boolean")
    session.when(stage("m1"))
    assert session.when(send("m1", "", **more(attached(session)))) == code


def test_a_long_text_comes_whole_in_sections_that_each_fit_and_are_on_record():
    session = launched()
    context = turn_with(session, attached(session, LONG))
    turn_id, (listed,) = session.state.launch.current, context["files"]
    assert ("text" in listed, "snapshot" in context, context["sections"]) == (False, True, listed["sections"])
    assert [each.detail["span"] for each in file_releases(session)] == [[0, 0]]
    parts = []
    for name in listed["sections"]:
        section = session.context(turn_id, section=name)
        assert sections.size(section) <= limits.TOOL_RESULT_BYTES
        assert section["consumption_receipt_id"] == context["consumption_receipt_id"]
        parts.append(section["files"][0]["text"])
        assert [each.hash for each in session.appended] == [sha256(canonical(parts[-1]))]
    assert "".join(parts) == LONG
    assert all(part.endswith("\n") for part in parts[:-1])


@settings(max_examples=40, derandomize=True, deadline=None)
@for_any(st.lists(st.tuples(st.text('a"\\\n\f\t€😀', min_size=1, max_size=4), st.integers(1, 12_000)), max_size=4))
def test_any_text_is_cut_into_spans_that_fit_and_lose_nothing(runs):
    text = "".join(piece * times for piece, times in runs)
    parts = [text[start:end] for start, end in sections.text_spans(text)]
    assert "".join(parts) == text
    assert all(part and sections.size(part) <= sections.FILE_PART_BYTES for part in parts)


def test_a_later_turn_lists_the_file_and_may_read_it_again_but_not_one_that_waits():
    session = launched()
    turn_with(session, attached(session))
    context = next_turn(session, "And the total")
    turn_id, (listed,) = session.state.launch.current, context["earlier_files"]
    assert ("files" in context, "text" in listed) == (False, False)
    assert session.context(turn_id, section=listed["sections"][0])["files"][0]["text"] == RECEIPT
    say_with(session, attached(session, "Waiting words"))
    assert session.context(turn_id, section="file-2-1") == "not_found"
    assert stored(session, title(source=Source("Waiting words"))) is None


def test_a_file_that_is_sent_again_can_be_read_only_as_it_was_last_sent():
    session = launched()
    first_sections = turn_with(session, file_id := attached(session, LONG))["sections"]
    session.agent(t.Ack, message_id=session.state.launch.current)
    assert "earlier_files" not in turn_with(session, file_id, struck_lines={file_id: [1]})
    assert session.context(session.state.launch.current, section=first_sections[0]) == "not_found"
    (listed,) = next_turn(session, "And the total")["earlier_files"]
    (first_part,) = session.context(session.state.launch.current, section=listed["sections"][0])["files"]
    assert first_part["text"].startswith("\nRow 1\t")


def test_a_new_launch_has_no_earlier_file_until_it_is_sent_again():
    session = launched()
    turn_with(session, file_id := attached(session))
    session.when(stop(1))
    session.when(start(2, share_history=True))
    assert "receipt.pdf" not in repr(session.context())
    assert stored(session, title(source=Source("Corner Shop"))) is None
    assert stored(session, title()) == title()
    assert turn_with(session, file_id)["files"][0]["text"] == RECEIPT


@pytest.mark.parametrize(
    ("quote", "page", "found_on"),
    [("corner  SHOP", None, 1), ("Total 12.50", None, 1), ("Total 12.50", 2, 2), ("12.50 Thank you", None, 1)],
)
def test_a_quote_from_a_file_is_stored_with_its_file_and_page(quote, page, found_on):
    session = launched()
    turn_with(session, file_id := attached(session))
    assert stored(session, title(source=Source(quote, page=page))) == title(source=Source(quote, file_id, found_on))


def test_a_quote_that_is_struck_out_or_is_not_where_it_says_refuses_the_patch():
    session = launched()
    file_id, other_id = attached(session), attached(session, "Other words", "other.txt")
    turn_with(session, file_id, other_id, text="My own words", struck_lines={file_id: [2]})
    assert stored(session, title(source=Source("My own words"))) == title(source=Source("My own words"))
    for source in [
        Source("4111 1111"),
        Source("Corner Shop", page=2),
        Source("Corner Shop", page=3),
        Source("Corner Shop", other_id),
        Source("Corner Shop", "file-other"),
        Source("My own words", file_id),
        Source(" ", file_id),
    ]:
        assert stored(session, title(source=source)) is None, source
        assert list(session.refusal.errors_by_field) == ["title"]


def test_after_a_file_a_value_with_no_quote_is_only_suggested_unless_the_person_wrote_it():
    session = launched()
    turn_with(session, attached(session), text="For Apollo")
    assert stored(session, title("Corner Shop")).suggest
    assert stored(session, Operation("remove", ["summary"])).suggest
    assert not stored(session, title("apollo")).suggest
    next_turn(session, "Call it Team lunch, please")
    assert [stored(session, title(value)).suggest for value in ("Corner Shop", "eam", "Team lunch")] == [
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("message", "value", "is_written"),
    [
        ("The total is 62.40.", 62.4, True),
        ("£12, please", 12.0, True),
        ("A refund of -5", -5, True),
        ("It was 1,850.00", 1850, True),
        ("Es waren 1.850,50 €", 1850.5, True),
        ("The total is 100", -100, False),
        ("A refund of -5", 5, False),
        ("The total is 1,100", 100, False),
        ("The total is 62.40", 62, False),
        ("Rooms 62 4", 62.4, False),
        ("On 2027-01-15", -1, False),
    ],
)
def test_a_number_counts_as_written_only_whole_and_with_its_sign(message, value, is_written):
    operation = Operation("set", ["total"], value)
    assert sources.is_written_in(message, operation) == is_written
    assert not is_written or quotes.is_written_in(message, operation), "verify would call the log forged"


def test_a_walkthroughs_set_is_held_to_the_same_rules():
    session = walkthrough()
    turn_with(session, file_id := attached(session))
    assert session.set(source=Source("Corner Shop")) == OK
    assert (session.request.operation.source, session.request.operation.suggest) == (
        Source("Corner Shop", file_id, 1),
        False,
    )
    assert session.set() == OK
    assert session.request.operation.suggest


def test_a_turn_with_a_file_cannot_submit_even_after_a_yes():
    session = walkthrough()
    turn_with(session, attached(session))
    session.allow_a_submit()
    assert session.submit() == "confirmation_required"
    assert "a turn with a file" in session.refusal.error
    session.agent(t.Ack, message_id=session.state.launch.current)
    session.agent(t.Receive)
    assert session.submit() is None
