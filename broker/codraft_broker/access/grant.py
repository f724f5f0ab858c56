"""A grant is what one agent may do and see, for one user and form, now.

It is worked out afresh inside each decision, from the subject that the decision appends to. So a Stop or a Disconnect
that was stored first always wins.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from codraft_broker.bridge.state import Attachment
from codraft_broker.session.lifecycle import refuse
from codraft_broker.session.modes import mode_of
from codraft_broker.session.projector import as_of
from codraft_broker.session.state import Launch, Session
from codraft_contracts.events import Provenance
from codraft_contracts.forms.form import Form
from codraft_contracts.refusals import SESSION_NOT_FOUND, Refusal
from codraft_contracts.values import Execution, Mode

STALE_BINDING = Refusal("stale_binding", "This Launch has been stopped or replaced. Do nothing more under it.")
DISCONNECTED = Refusal("disconnected", "The person has disconnected you from this form. Only they can allow you again.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Grant:
    """The base grant, for a bridge key or a user's own script. Neither has a conversation."""

    form: Form
    recipient: Execution
    key_hash: str | None
    # The names of the fields that may be released, and the ids of the releases that are on record.
    shared: tuple[str, ...]
    release_ids: Collection[str]
    # The rest describe a Launch: its generation, its Start's request id, and the turn that the agent is on.
    generation: int = 0
    start_id: str | None = None
    turn_id: str | None = None

    def provenance(self, turn_id: str | None) -> Provenance:
        return Provenance(self.recipient, self.generation, turn_id, len(self.release_ids))


@dataclass(frozen=True, slots=True, kw_only=True)
class LaunchGrant(Grant):
    """The grant of the agent that a session's live generation was launched to."""

    session: Session
    launch: Launch
    mode: Mode


def of_launch(
    session: Session | None, generation: int, key_hash: str | None, form: Form, now: datetime
) -> LaunchGrant | Refusal:
    if session is None:
        return SESSION_NOT_FOUND
    launch = live_launch(session, generation, key_hash, now)
    if isinstance(launch, Refusal):
        return launch
    if session.is_disconnected:
        return DISCONNECTED
    return LaunchGrant(
        form=form,
        recipient=launch.started.execution,
        key_hash=key_hash,
        shared=launch.started.shared,
        release_ids=launch.releases,
        generation=generation,
        start_id=launch.started.request_id,
        turn_id=launch.current,
        session=session,
        launch=launch,
        mode=mode_of(session, form),
    )


def of_attachment(attachment: Attachment, form: Form) -> Grant | Refusal:
    if not attachment.connected:
        return DISCONNECTED
    attached = attachment.attached
    return Grant(
        form=form,
        recipient=attached.recipient,
        key_hash=attached.key_hash,
        shared=attached.shared,
        release_ids=attachment.release_ids,
    )


def live_launch(session: Session, generation: int, key_hash: str | None, now: datetime) -> Launch | Refusal:
    """The live generation, if it is this one and was launched to this key. Any other key learns nothing."""
    if key_hash is None or session.key_hashes.get(generation) != key_hash:
        return SESSION_NOT_FOUND
    session = as_of(session, now)
    if session.launch and session.launch.generation == generation:
        return session.launch
    # A session that can be launched again has only moved on. One that cannot says why.
    return refuse(session.phase, "start") or STALE_BINDING
