"""A partial reply is an agent's text so far. It is admitted like any call, shown to the person, and never stored."""

from datetime import datetime

from codraft_broker.access.grant import LaunchGrant
from codraft_broker.log.store import Answer
from codraft_broker.session import stamps
from codraft_broker.session.messages import check_text
from codraft_broker.session.projector import as_of
from codraft_broker.session.state import Session
from codraft_contracts import tools as t
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import path_of
from codraft_contracts.frames import PartialReply
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Path

UNKNOWN_FIELD = Refusal("invalid_request", "`field` is not one of the context's fields. Join its `path` with dots.")
POSITION_DIGITS = 4


def show(grant: LaunchGrant, call: t.Send, now: datetime) -> Answer | Refusal:
    """The frame for the person's tabs, unless the reply has been stored already, as a message or as a question."""
    if refusal := check_text(call.text, may_be_empty=True):
        return refusal
    field = _known_path(grant.form, call.field) if call.field else None
    if isinstance(field, Refusal):
        return field
    session = grant.session
    if any(stamps.output_id(tool, grant.generation, call.reply_id) in session.seen for tool in (t.Send, t.Ask)):
        return Answer({"replayed": True}, [])
    partial = PartialReply(
        session_id=session.prepared.session_id,
        generation=grant.generation,
        turn_id=grant.turn_id,
        reply_id=call.reply_id,
        text=call.text,
        field=field,
        version=session.version,
        awaited=grant.launch.awaiting_agent,
        at=now,
    )
    return Answer(partial, [])


def may_still_show(session: Session, partial: PartialReply, now: datetime) -> bool:
    """Whether nothing has ended a partial reply since it was admitted. The page keeps the same rule."""
    launch = as_of(session, now).launch
    if launch is None or launch.generation != partial.generation or session.is_disconnected:
        return False
    if partial.awaited and not launch.awaiting_agent:
        return False
    last_reply = next((each for each in reversed(session.messages.values()) if each.role == "assistant"), None)
    return last_reply is None or last_reply.version <= partial.version


def _known_path(form: Form, name: str) -> Path | Refusal:
    """A `never` field is refused in the same words as one that does not exist."""
    node, path = form.root, Path()
    for step in path_of(name):
        if node.item and step.isdecimal() and len(step) <= POSITION_DIGITS:
            node = node.item
            path.append(int(step))
        elif step in node.children:
            node = node.children[step]
            path.append(step)
        else:
            return UNKNOWN_FIELD
        if node.field.disclosure == "never":
            return UNKNOWN_FIELD
    return path
