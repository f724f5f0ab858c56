"""One session, event by event, in words. Only `content` and quotes hold what a person or an agent wrote."""

from collections.abc import Sequence
from contextlib import aclosing, suppress
from datetime import datetime
from typing import Any, NamedTuple

from msgspec import to_builtins
from msgspec.structs import replace

from codraft_broker.audit.closings import Closing, revocation_in
from codraft_broker.audit.erased_steps import steps_of
from codraft_broker.audit.keeping import Keeper
from codraft_broker.audit.kinds import audited, split, subject_of
from codraft_broker.audit.logged_forms import LoggedForms
from codraft_broker.audit.overview import Consent, Overview, Overviews, label
from codraft_broker.audit.release_names import file_of_release, name_of_release
from codraft_broker.audit.source import Source
from codraft_broker.audit.turn_files import TurnFiles
from codraft_broker.audit.turn_pages import TurnPages
from codraft_broker.log.chain import BrokenLog, NewerLog, unseal
from codraft_contracts import events as e
from codraft_contracts.audit import AuditSession, AuditSource, AuditStep, StepKind
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import field_name
from codraft_contracts.kept import AnyKept, KeptDefinition
from codraft_contracts.refusals import SESSION_NOT_FOUND, Refusal
from codraft_contracts.values import Fields, Operation

STOPPED: dict[str, str] = {
    "person": "Stopped by the person",
    "tab_gone": "Stopped, because the tab had gone",
    "driver": "Stopped, because the agent had gone",
    "unattended": "Stopped, because no tab followed it and nobody wrote to it",
    "signed_out": "Stopped, because its user was signed out",
}
RETIRED: dict[str, str] = {"session": "by its id", "user": "with all of its user's sessions", "age": "for its age"}


class Description(NamedTuple):
    kind: StepKind
    summary: str
    fields: tuple[str, ...] = ()
    content: Any = None
    operations: Sequence[Operation] = ()


class State(NamedTuple):
    """`snapshot` is the draft as it was last shared, and is there only if values were asked for.

    `files` has the names of the files that were released, whole or in part, by recipient. `is_unfinished` says that
    the session has a tombstone, and that content is still stored behind it.
    """

    session: AuditSession
    consent: Consent | None
    exposure: dict[str, dict[str, int]]
    carried: dict[str, set[str]]
    files: dict[str, list[str]]
    snapshot: Fields | None
    steps: list[AuditStep]
    forms: LoggedForms
    form_hashes: dict[int, str]
    is_unfinished: bool

    def form_at(self, version: int) -> Form | None:
        """The definition that was in force at this version."""
        return self.forms.get(self.form_hashes.get(version, ""))


async def state_at(source: Source, name: str, version: int | None, now: datetime, *, values: bool) -> State | Refusal:
    """At `version`, or else now. A session with a gap has no true state, so that ends in `BrokenLog`."""
    overviews, steps, overview = Overviews(), [], None
    pages, files = TurnPages(), TurnFiles()
    form_hashes: dict[int, str] = {}
    # Until an erasure's last part is stored, what it will keep comes from the session's own messages.
    keeper = Keeper()
    async with aclosing(source.on(*audited(name))) as messages:
        async for stored in messages:
            for overview, envelope, event in overviews.follow(stored):
                keeper.follow(overview, envelope, event)
                if isinstance(event, e.Erased) and event.part > 0:
                    keeper.kept = keeper.kept if event.more else list(event.kept)
                    continue
                released = pages.follow(event) or files.follow(event)
                step = _step(overview, envelope, event, files, values=values)
                steps.append(replace(step, content=released) if released and values else step)
                form_hashes[envelope.version] = overview.form_hash
            if overviews.newer:
                raise NewerLog(f"A newer Codraft wrote message {stored.sequence} of this session. Upgrade to read it.")
            if overviews.damaged:
                raise BrokenLog(f"This session is damaged at message {stored.sequence}. Run `codraft audit verify`.")
            if overview and version and overview.version >= version:
                break
    if overview is None:
        return SESSION_NOT_FOUND
    if version and version != overview.version:
        cause = f"was {overview.phase} at" if version < overview.version else "has only reached"
        return Refusal("not_found", f"This session {cause} version {overview.version}.")
    is_unfinished = overview.phase in ("retired", "erased") and len(steps) > 1
    if overview.phase == "erased":
        is_attachment = split(overview.subject)[0] != "session"
        steps = [*steps_of(keeper.kept, overview.form, is_attachment=is_attachment), steps[-1]]
        form_hashes = _form_hashes_of(keeper.kept)
    for form_hash in set(form_hashes.values()) - {""}:
        await _read_form(source, overviews.forms, form_hash)
    if overview.phase == "retired":
        steps = steps[-1:]
    moment = overview.last_at if version else now
    if overview.support:
        await _read_support(source, overviews, overview.support.subject, until=moment if version else None)
    if closing := overviews.closed_elsewhere(overview, moment):
        steps = _with_closing(steps, closing)
    session = overviews.view(overview, moment)
    consent = None if session.closed_at else overview.consent
    shared = (step.content for step in reversed(steps) if step.kind in ("consent", "snapshot"))
    snapshot = next(shared, None)
    given_files = {} if overview.phase in ("retired", "erased") else files.names_by_recipient()
    exposure, carried, forms = overview.exposure, overview.carried, overviews.forms
    return State(session, consent, exposure, carried, given_files, snapshot, steps, forms, form_hashes, is_unfinished)


def _form_hashes_of(kept: list[AnyKept]) -> dict[int, str]:
    by_version, form_hash = {}, ""
    for row in kept:
        form_hash = row.form_hash if isinstance(row, KeptDefinition) else form_hash
        by_version[row.version] = form_hash
    return by_version


async def _read_form(source: Source, forms: LoggedForms, form_hash: str) -> None:
    pinned = await _first_event(source, subject_of("form", form_hash))
    if isinstance(pinned, e.FormPinned):
        forms.pin(form_hash, pinned.schema)


async def _first_event(source: Source, *subjects: str) -> e.AnyEvent | None:
    """None if there is none, or if it cannot be read."""
    async with aclosing(source.on(*subjects)) as messages:
        stored = await anext(messages, None)
    with suppress(BrokenLog):
        return next(iter(unseal(stored).events), None) if stored else None
    return None


async def _read_support(source: Source, overviews: Overviews, subject: str, until: datetime | None) -> None:
    async with aclosing(source.on(subject)) as messages:
        async for stored in messages:
            if until and unseal(stored).at > until:
                return
            overviews.take([stored])


def _with_closing(steps: list[AuditStep], closing: Closing) -> list[AuditStep]:
    """The closing is stored on another subject, so it shares the version of the step before it."""
    count = next((index for index, step in enumerate(steps) if step.at > closing.at), len(steps))
    closed = AuditStep(
        version=steps[max(count - 1, 0)].version,
        at=closing.at,
        actor=closing.by or "broker",
        kind="stop",
        summary="Revoked the agent's key" if closing.phase == "revoked" else "The walkthrough ended",
        fields=[],
        phase=closing.phase,
        recipient=None,
        given=None,
        content=None,
    )
    return [*steps[:count], closed, *(replace(step, phase=closing.phase, recipient=None) for step in steps[count:])]


def _step(overview: Overview, envelope: e.Envelope, event: e.AnyEvent, files: TurnFiles, *, values: bool) -> AuditStep:
    described, provenance = _describe(event, envelope), getattr(event, "provenance", None)
    return AuditStep(
        version=envelope.version,
        at=envelope.at,
        actor=str(envelope.actor),
        kind=described.kind,
        summary=described.summary,
        fields=list(described.fields),
        phase=overview.closing.phase if overview.closing else overview.phase,
        recipient=overview.consent.recipient if overview.consent else None,
        given=provenance.releases if provenance else None,
        content=described.content if values else None,
        sources=[_source(each, files, values=values) for each in described.operations if each.source or each.suggest],
        may_carry=list(event.may_carry) if isinstance(event, e.Released | e.MessageSent) else [],
    )


def _source(operation: Operation, files: TurnFiles, *, values: bool) -> AuditSource:
    source = operation.source
    return AuditSource(
        field=field_name(operation.path),
        suggest=operation.suggest,
        quoted=source is not None,
        quote=source.quote if source and values else None,
        file_name=files.name_of(source.file_id) if source else None,
        page=source.page if source else None,
    )


def _describe(event: e.AnyEvent, envelope: e.Envelope) -> Description:
    match event:
        case e.Prepared() if event.from_page:
            return Description("setup", f"Opened AI help on {event.form_id}, as its page defined it")
        case e.DefinitionChanged():
            withheld = ", ".join([*event.withdrawn, *event.split])
            summary = "The page changed the form's definition" + (", with new fields" if event.added else "")
            summary += f", and withheld {withheld} from here on" if withheld else ""
            return Description("setup", summary, (*event.added, *event.withdrawn, *event.split))
        case e.Prepared():
            return Description("setup", f"Opened AI help on {event.form_id}, version {event.form_version}")
        case e.ExecutionSelected():
            return Description("setup", f"Chose {label(event.execution)}")
        case e.Started():
            history = ", with the conversation so far" if event.share_history else ""
            if event.history_may_carry:
                history += f", which may carry {', '.join(event.history_may_carry)}"
            walkthrough = ", in a walkthrough" if event.mode == "walkthrough" else ""
            summary = f"Consented to share with {label(event.execution)}{walkthrough}{history}"
            if event.lookups:
                summary += f", and to its searching the site's {', '.join(event.lookups)}"
            return Description("consent", summary, event.shared, event.snapshot.fields)
        case e.StartCancelled():
            return Description("stop", "Cancelled a Launch before it arrived")
        case e.Stopped() if revocation_in(envelope, event):
            return Description("stop", "Stopped, because the agent's key was revoked")
        case e.Stopped(cause="unattended" | "signed_out"):
            return Description("stop", STOPPED[event.cause])
        case e.Stopped():
            return Description("stop", STOPPED[event.cause] + (f" ({event.failure.code})" if event.failure else ""))
        case e.Ended(by_operator=True):
            return Description("stop", "Ended by an operator")
        case e.Expired() | e.Ended():
            return Description("stop", type(event).__name__)
        case e.Erased():
            return Description("stop", f"Erased {RETIRED[event.reason]}")
        case e.Retired():
            return Description(
                "stop", f"Retired {RETIRED[event.reason]}: {envelope.version - 1:,} messages were dropped"
            )
    return _describe_conversation(event)


def _describe_conversation(event: e.AnyEvent) -> Description:
    match event:
        case e.SnapshotStaged():
            fields, revision = event.snapshot.fields, event.snapshot.draft_revision
            unticked = f", with {', '.join(event.unticked)} unticked since the Launch" if event.unticked else ""
            return Description("snapshot", f"Staged revision {revision} of the draft{unticked}", _names(fields), fields)
        case e.FileAttached(file=file):
            summary = f"Attached the file “{file.name}” ({file.size:,} bytes, SHA-256 {file.hash})"
            return Description("message", summary)
        case e.MessageSent() if event.files:
            struck = sum(len(each.struck_lines) for each in event.files)
            summary = f"Sent a message with {_counted(len(event.files), 'file')}"
            summary += f", and {_counted(struck, 'line')} struck out" if struck else ""
            return Description("message", summary, (), event.text or None)
        case e.MessageSent():
            return Description(
                "message", "Answered the question" if event.in_reply_to else "Sent a message", (), event.text
            )
        case e.Released(kind="file"):
            _, file_hash = file_of_release(event)
            return Description(
                "release", f"{name_of_release(event)} (SHA-256 {file_hash}) went to {label(event.recipient)}"
            )
        case e.Released():
            summary = f"{name_of_release(event)} went to {label(event.recipient)}"
            return Description("release", summary, event.fields, event.detail or None)
        case e.Replied():
            return Description("reply", "Replied", (), event.text)
        case e.Asked():
            summary = "Asked whether to submit" if event.confirms_submit else "Asked a question"
            return Description("reply", summary, (), f"{event.text} ({' / '.join(event.choices)})")
        case e.PatchProposed():
            changes = _changes(event.operations)
            return Description("patch", "Proposed a patch", tuple(changes), changes, event.operations)
        case e.ReceiptRecorded():
            receipt = event.receipt
            names = (*receipt.applied_fields, *receipt.pending_fields)
            pending = f", with {', '.join(receipt.pending_fields)} left to the person" if receipt.pending_fields else ""
            return Description("receipt", f"The page reported a patch as {receipt.status}{pending}", names)
        case e.LookupRequested():
            return Description("reply", f"Asked the page to search the site's {event.scope}", (), event.query)
        case e.LookupAnswered() if event.failure:
            return Description("receipt", f"The page did not answer the search ({event.failure})")
        case e.LookupAnswered():
            summary = f"The page answered the search ({len(event.results)} found)"
            return Description("receipt", summary, (), to_builtins(event.results))
        case e.ModelRequested():
            return Description("reply", f"Made a request of {label(event.recipient)} (SHA-256 {event.hash})")
        case e.ModelAnswered():
            return Description("reply", _cost_in_words(event))
        case e.TurnAcknowledged():
            return Description("reply", "Finished its turn")
    return _describe_bridge(event)


def _describe_bridge(event: e.AnyEvent) -> Description:
    match event:
        case e.BridgeAttached():
            summary = f"Attached {label(event.recipient)} to {event.form_id}, under {_consent_behind(event)}"
            return Description("consent", summary, event.shared)
        case e.BridgeRequested() if event.operation:
            changes = _changes([event.operation])
            return Description("patch", "Asked the page to set a field", tuple(changes), changes, [event.operation])
        case e.BridgeRequested():
            return Description("reply", f"Asked the page for {event.action}")
        case e.BridgeAnswered() if event.fields is not None:
            return Description("snapshot", "The page answered with its state", _names(event.fields), event.fields)
        case e.BridgeAnswered() if event.refusal:
            refusal = event.refusal
            return Description(
                "receipt", f"The page refused ({refusal.code})", tuple(refusal.errors_by_field), refusal.error
            )
        case e.BridgeAnswered():
            return Description("receipt", "The page submitted the form")
        case e.BridgeDisconnected():
            return Description("stop", "Disconnected the agent")
        case e.BridgeReconnected():
            return Description("consent", "Allowed the agent again")
    return Description("setup", type(event).__name__)


def _consent_behind(attached: e.BridgeAttached) -> str:
    if attached.session_id:
        return "the Launch"
    return "its pairing" if attached.key_hash else "the user's own token"


def _cost_in_words(event: e.ModelAnswered) -> str:
    usage = event.usage
    answered = f"{usage.model or label(event.recipient)} answered"
    if usage.input_tokens is None or usage.output_tokens is None:
        return f"{answered}, and did not count its tokens"
    return f"{answered}, with {_counted(usage.input_tokens, 'token')} in and {usage.output_tokens:,} out"


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def _names(fields: Fields) -> tuple[str, ...]:
    return tuple(field_name([key]) for key in fields)


def _changes(operations: list[Operation]) -> Fields:
    return {field_name(operation.path): operation.value if operation.op == "set" else None for operation in operations}
