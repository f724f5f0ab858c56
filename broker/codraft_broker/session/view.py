"""A session as its person sees it. Reading has no effects, and needs only the session's events and its pinned form."""

from datetime import datetime

from msgspec import UNSET

from codraft_broker.session import history
from codraft_broker.session.modes import mode_of
from codraft_broker.session.projector import as_of
from codraft_broker.session.state import Launch, Session
from codraft_broker.session.walkthrough_view import actions_by_turn
from codraft_contracts.forms.form import Form
from codraft_contracts.values import Person
from codraft_contracts.views import LookupsView, LookupView, SessionView


def belongs_to(session: Session, person: Person) -> bool:
    return session.prepared.owner == person.user and person.may_use(session.prepared.form_id)


def view(session: Session, form: Form, now: datetime, *, since: int = 0) -> SessionView:
    """With `since`, only the messages and patches that are new or changed after that version."""
    session = as_of(session, now)
    launch, messages, patches = session.launch, list(session.messages.values()), list(session.patches.values())
    if since:
        messages = [m for m in messages if session.revised_messages.get(m.message_id, m.version) > since]
        patches = [p for p in patches if session.revised_patches.get(p.patch_id, p.version) > since]
    return SessionView(
        session_id=session.prepared.session_id,
        protocol=session.prepared.protocol,
        version=session.version,
        phase=session.phase,
        control_revision=session.control_revision,
        generation=launch.generation if launch else None,
        form_id=session.prepared.form_id,
        form_version=session.prepared.form_version,
        identity=session.prepared.identity,
        execution=session.execution,
        shared_fields=list(launch.started.shared) if launch else [],
        awaiting_agent=bool(launch and launch.awaiting_agent),
        failure=session.failure,
        messages=messages,
        patches=patches,
        mode=mode_of(session, form),
        history_consents=history.consents(session, form),
        disconnected=session.is_disconnected,
        lookups=_lookups(launch, now) if launch and launch.started.lookups else UNSET,
        form_hash=session.form_hash,
        ended_by_operator=session.ended_by_operator or UNSET,
        walkthrough_actions=actions_by_turn(session, form),
        site=session.prepared.site or UNSET,
    )


def _lookups(launch: Launch, now: datetime) -> LookupsView:
    pending = [
        LookupView(lookup_id=requested.lookup_id, scope=requested.scope, query=requested.query)
        for requested, answered in launch.lookups.values()
        if answered is None and now < requested.expires_at
    ]
    return LookupsView(scopes=list(launch.started.lookups), pending=pending)
