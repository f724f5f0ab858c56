"""Folds a session's events into its state. It trusts them, decides nothing and has no effects."""

from datetime import datetime

from msgspec import UNSET
from msgspec.structs import replace

from codraft_broker.bridge import state as bridge
from codraft_broker.log.chain import Aggregate, BrokenLog
from codraft_broker.session import confirmation, history, snapshots
from codraft_broker.session.lifecycle import RAISES_REVISION, TRANSITIONS, Move, move_of
from codraft_broker.session.state import Exposure, Launch, Lookup, Seen, Session, Turn
from codraft_contracts import events as e
from codraft_contracts.file_text import count_pages
from codraft_contracts.values import Phase, QuestionStatus
from codraft_contracts.views import MessageView, PatchView, QuestionView, SentFileView


def fold(session: Session | None, envelope: e.Envelope) -> Session | None:
    if session:
        session = replace(session, version=envelope.version, at=envelope.at)
    for event in envelope.events:
        if isinstance(event, e.Prepared):
            phase: Phase = "prepared" if event.protocol == e.PROTOCOL else "restart_required"
            session = Session(event, envelope.version, envelope.at, phase, event.execution)
        elif isinstance(event, e.TOMBSTONES):
            session = None
        elif session:
            session = evolve(session, event)
        else:
            raise BrokenLog("A session has an event from before it was prepared.")
    if session and envelope.digest:
        session = replace(session, seen=session.seen | {envelope.command: Seen(envelope.digest, envelope.version)})
    return session


SESSIONS: Aggregate[Session | None] = Aggregate(
    "session",
    None,
    fold,
    owner=lambda session: session.prepared.owner if session else None,
    kept_bytes=snapshots.kept_bytes,
    held_bytes=lambda session: session.launch.held_bytes if session and session.launch else 0,
)


def has_lapsed(session: Session, now: datetime) -> bool:
    """Expiry follows from the time alone. `Expired` only records it, so that it holds whatever is stored next."""
    return "expire" in TRANSITIONS[session.phase] and now >= session.expires_at()


def as_of(session: Session, now: datetime) -> Session:
    return evolve(session, e.Expired()) if has_lapsed(session, now) else session


def evolve(session: Session, event: e.AnyEvent) -> Session:
    if move := move_of(event):
        session = _move(session, move)
    match event:
        case e.ExecutionSelected():
            return replace(session, execution=event.execution)
        case e.Started():
            launch = Launch(event, session.at, {None: Turn(0, None, event.snapshot, received=True)})
            key_hashes = session.key_hashes | {event.generation: event.key_hash}
            exposures = session.exposures | {event.generation: Exposure(frozenset(event.shared))}
            if event.mode is None:
                session = replace(session, has_format_1_launch=True)
            return replace(session, launch=launch, key_hashes=key_hashes, exposures=exposures)
        case e.DefinitionChanged():
            return _definition_changed(session, event)
        case e.StartCancelled():
            return replace(session, cancelled_starts=session.cancelled_starts | {event.request_id})
        case e.Stopped():
            return replace(session, failure=event.failure)
        case e.Ended():
            return replace(session, ended_by_operator=event.by_operator)
        case e.Expired() | e.ModelRequested() | e.ModelAnswered():
            return session
        case e.ReceiptRecorded() if event.patch_id in session.patches:
            patch = replace(session.patches[event.patch_id], receipt=event.receipt)
            revised = session.revised_patches | {event.patch_id: session.version}
            return replace(session, patches=session.patches | {event.patch_id: patch}, revised_patches=revised)
        case e.ReceiptRecorded(patch_id=request_id) | e.BridgeAnswered(request_id=request_id):
            return _evolve_attachment(session, _attachment_holding(session, request_id), event)
    if session.launch is None:
        raise BrokenLog(f"A session has a {type(event).__name__} outside any generation.")
    return _converse(session, session.launch, event)


def _move(session: Session, move: Move) -> Session:
    """Every move ends the live generation, with its unfinished turns and its pending question."""
    if session.launch and session.launch.pending_question:
        session = _settle_question(session, session.launch.pending_question, "superseded")
    # A session of an older protocol is replayed through moves that it could no longer make.
    phase = TRANSITIONS[session.phase].get(move, session.phase)
    revision = session.control_revision + 1 if move in RAISES_REVISION else session.control_revision
    return replace(session, phase=phase, control_revision=revision, launch=None, failure=None)


def _definition_changed(session: Session, event: e.DefinitionChanged) -> Session:
    launch = session.launch
    if launch and event.withdrawn:
        shared = tuple(name for name in launch.started.shared if name not in event.withdrawn)
        launch = replace(launch, started=replace(launch.started, shared=shared))
    return replace(
        session,
        launch=launch,
        exposures={
            number: history.exposure_after_split(each, event.split) for number, each in session.exposures.items()
        },
        definition_changes=session.definition_changes + 1,
        changed_form_hash=event.form_hash,
    )


def _converse(session: Session, launch: Launch, event: e.AnyEvent) -> Session:
    match event:
        case e.SnapshotStaged():
            launch = snapshots.staged(launch, event, session.version)
        case e.FileAttached():
            session = replace(session, files=session.files | {event.file_id: event.file})
            launch = replace(launch, files_attached=launch.files_attached + 1)
        case e.MessageSent():
            session, launch = _message_sent(session, launch, event)
        case e.Released():
            launch = _released(launch, event)
            if event.kind == "bridge_state":
                session = _evolve_attachment(session, session.attachment_of(launch), event)
        case e.Replied() | e.Asked():
            session, launch = _agent_spoke(session, launch, event)
        case e.PatchProposed():
            session, launch = _patch_proposed(session, launch, event)
        case e.LookupRequested():
            launch = replace(launch, lookups=launch.lookups | {event.lookup_id: Lookup(event)})
        case e.LookupAnswered() if lookup := launch.lookups.get(event.lookup_id):
            launch = replace(launch, lookups=launch.lookups | {event.lookup_id: Lookup(lookup.requested, event)})
        case e.TurnAcknowledged():
            launch = replace(launch, queue=launch.queue[1:], awaiting_agent=len(launch.queue) > 1)
        case e.BridgeRequested() | e.BridgeDisconnected() | e.BridgeReconnected():
            session, launch = _walkthrough_event(session, launch, event)
        case _:
            raise BrokenLog(f"A session has a {type(event).__name__}, which belongs elsewhere.")
    if isinstance(event, history.ExposingEvent):
        exposure = history.exposure_after(session, launch.generation, event)
        session = replace(session, exposures=session.exposures | {launch.generation: exposure})
    return replace(session, launch=confirmation.evolve(launch, event))


def _walkthrough_event(session: Session, launch: Launch, event: e.AnyEvent) -> tuple[Session, Launch]:
    session = _evolve_attachment(session, session.attachment_of(launch), event)
    if isinstance(event, e.BridgeDisconnected):
        launch = replace(launch, disconnect_count=launch.disconnect_count + 1)
    question = launch.pending_question
    if question and question == launch.submit_question and confirmation.changes_the_form(event):
        # The question was about the form as it stood before, so its buttons go.
        return _settle_question(session, question, "superseded"), replace(launch, pending_question=None)
    return session, launch


def _attachment_holding(session: Session, request_id: str) -> bridge.Attachment:
    for attachment in reversed(session.attachments.values()):
        if request_id in attachment.requests:
            return attachment
    raise BrokenLog("A session has a page's answer to something that no agent asked for.")


def _evolve_attachment(session: Session, attachment: bridge.Attachment, event: e.AnyEvent) -> Session:
    attachment = bridge.evolve(attachment, event, session.version)
    return replace(session, attachments=session.attachments | {attachment.attached.generation: attachment})


def _message_sent(session: Session, launch: Launch, event: e.MessageSent) -> tuple[Session, Launch]:
    message_id = event.message_id
    staged = dict(launch.staged)
    # An answer needs no snapshot of its own: it may go with the last one that the person shared.
    shown = staged.pop(message_id, None) or next(reversed(launch.turns.values()))
    turn = Turn(
        len(launch.turns),
        message_id,
        shown.snapshot,
        unticked=shown.unticked,
        may_carry=event.may_carry,
        files=event.files,
    )
    turns = launch.turns | {message_id: turn}
    launch = replace(launch, staged=staged, turns=turns, queue=(*launch.queue, message_id), awaiting_agent=True)
    if event.in_reply_to:
        session = _settle_question(session, event.in_reply_to, "answered")
        launch = replace(launch, answers=launch.answers | {event.in_reply_to: message_id}, pending_question=None)
    message = MessageView(
        message_id=message_id,
        role="user",
        text=event.text,
        at=session.at,
        generation=launch.generation,
        turn_id=message_id,
        question=None,
        in_reply_to=event.in_reply_to,
        version=session.version,
        files=[_sent_file_view(session, sent) for sent in event.files] or UNSET,
    )
    return replace(session, messages=session.messages | {message_id: message}), launch


def _sent_file_view(session: Session, sent: e.SentFile) -> SentFileView:
    file = session.files.get(sent.file_id)
    if file is None:
        raise BrokenLog("A session has a message with a file that was never attached.")
    pages, struck_lines = count_pages(file.text), list(sent.struck_lines)
    return SentFileView(file_id=sent.file_id, name=file.name, pages=pages, struck_lines=struck_lines)


def _released(launch: Launch, event: e.Released) -> Launch:
    launch = replace(launch, releases=launch.releases | {event.release_id: event})
    turn = launch.turns[event.turn_id]
    if event.kind == "context":
        return _with_turn(launch, replace(turn, consumed=True))
    if event.kind == "message":
        return replace(_with_turn(launch, replace(turn, received=True)), current=event.turn_id)
    if event.kind == "answer" and not turn.received:
        # An answer taken by a poll does not come again as a message.
        queue = tuple(waiting for waiting in launch.queue if waiting != event.turn_id)
        return replace(_with_turn(launch, replace(turn, received=True)), queue=queue)
    return launch


def _agent_spoke(session: Session, launch: Launch, event: e.Replied | e.Asked) -> tuple[Session, Launch]:
    question = None
    if isinstance(event, e.Asked):
        if launch.pending_question:
            session = _settle_question(session, launch.pending_question, "superseded")
        question = QuestionView(
            response_type=event.response_type,
            choices=event.choices,
            status="pending",
            confirms_submit=event.confirms_submit,
        )
        questions = launch.questions | {event.question_id: event.message_id}
        launch = replace(launch, questions=questions, pending_question=event.message_id)
    message = MessageView(
        message_id=event.message_id,
        role="assistant",
        text=event.text,
        at=session.at,
        generation=launch.generation,
        turn_id=event.provenance.turn_id,
        question=question,
        in_reply_to=None,
        version=session.version,
    )
    launch = replace(launch, awaiting_agent=any(waiting != launch.current for waiting in launch.queue))
    return replace(session, messages=session.messages | {event.message_id: message}), launch


def _patch_proposed(session: Session, launch: Launch, event: e.PatchProposed) -> tuple[Session, Launch]:
    turn = launch.turns[event.provenance.turn_id]
    patch = PatchView(
        patch_id=event.patch_id,
        session_id=session.prepared.session_id,
        identity=session.prepared.identity,
        form_id=session.prepared.form_id,
        form_version=session.prepared.form_version,
        generation=launch.generation,
        turn_id=turn.message_id,
        base_revision=event.base_revision,
        base_hash=event.base_hash,
        operations=event.operations,
        receipt=None,
        at=session.at,
        version=session.version,
    )
    launch = _with_turn(launch, replace(turn, patches=turn.patches + 1))
    launch = replace(launch, patches=launch.patches | {event.agent_patch_id: event.patch_id})
    return replace(session, patches=session.patches | {event.patch_id: patch}), launch


def _with_turn(launch: Launch, turn: Turn) -> Launch:
    return replace(launch, turns=launch.turns | {turn.message_id: turn})


def _settle_question(session: Session, message_id: str, status: QuestionStatus) -> Session:
    message = session.messages[message_id]
    message = replace(message, question=message.question and replace(message.question, status=status))
    revised = session.revised_messages | {message_id: session.version}
    return replace(session, messages=session.messages | {message_id: message}, revised_messages=revised)
