"""Who may work which form, and what they may see of it. There are three ways in, and an assistance key is not one."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Final

import msgspec

from codraft_broker import keys
from codraft_broker.keys import Key, Pairing
from codraft_broker.session import fences
from codraft_broker.session.projector import as_of
from codraft_broker.session.quoting import messages_given
from codraft_broker.session.state import Session
from codraft_contracts.bridge import Interact
from codraft_contracts.events import Actor, BridgeAttached
from codraft_contracts.forms.form import Form
from codraft_contracts.providers import is_walkthrough
from codraft_contracts.refusals import FORM_NOT_FOUND, NO_SUCH_TOOL, UNKNOWN_KEY, Refusal
from codraft_contracts.tools import ASSISTANCE_TOOLS, ProposePatch, name_of
from codraft_contracts.users import User
from codraft_contracts.values import Execution, Person

# The provider of a recipient that is the user's own script.
OWN_TOKEN: Final = "token"

WRONG_FORM = Refusal("forbidden", "This key is for another form.")


@dataclass(frozen=True, slots=True)
class Grant:
    """In a walkthrough, `turn_id` is the turn that the agent is on, and `turn_base` names that turn's snapshot.

    `messages` is what a set may quote. Only a walkthrough has any.
    """

    attached: BridgeAttached
    form: Form
    actor: Actor
    turn_id: str | None = None
    turn_base: str | None = None
    messages: Sequence[str] = ()


def tools_of_hosted(form: Form) -> list[str]:
    names = list(ASSISTANCE_TOOLS)
    if is_walkthrough(form):
        names[names.index(name_of(ProposePatch))] = name_of(Interact)
    return names


def of_person(person: Person, form: Form | None) -> Grant | Refusal:
    if form is None or not person.may_use(form.manifest.id):
        return FORM_NOT_FOUND
    attached = _attached(person.user, form, Execution(provider=OWN_TOKEN, model=str(person.user)))
    return Grant(attached, form, Actor.of(person.user))


def of_pairing(key: Key, pairing: Pairing | None, form_id: str, form: Form | None) -> Grant | Refusal:
    if pairing is None or not keys.vouches(pairing, key.hash):
        return UNKNOWN_KEY
    if pairing.bridge != form_id:
        return WRONG_FORM if pairing.bridge else NO_SUCH_TOOL
    if form is None:
        return FORM_NOT_FOUND
    attached = _attached(pairing.owner, form, Execution(provider=keys.PAIRED, model=key.name), key.hash)
    return Grant(attached, form, Actor(kind="agent", name=key.name))


def of_walkthrough(key: Key, session: Session, form_id: str, form: Form, now: datetime) -> Grant | Refusal:
    generation = next((number for number, given in session.key_hashes.items() if given == key.hash), None)
    if generation is None:
        return UNKNOWN_KEY
    if not is_walkthrough(form):
        return NO_SUCH_TOOL
    if isinstance(launch := fences.generation(as_of(session, now), generation, key.hash), Refusal):
        return launch
    if form_id != form.manifest.id:
        return WRONG_FORM
    attached = msgspec.structs.replace(
        _attached(session.prepared.owner, form, launch.started.execution, key.hash),
        session_id=session.prepared.session_id,
        generation=generation,
        shared=launch.started.shared,
    )
    turn = launch.turns[launch.current]
    # As the page spells it when it stages the snapshot.
    base = msgspec.json.encode([generation, turn.message_id, turn.snapshot.draft_revision, turn.snapshot.hash])
    actor = Actor(kind="agent", name="hosted")
    turn_base = base.decode() if turn.consumed else None
    return Grant(attached, form, actor, turn.message_id, turn_base, messages_given(session, launch))


def _attached(user: User, form: Form, recipient: Execution, key_hash: str | None = None) -> BridgeAttached:
    """With no Launch, nobody has ticked anything: so what is shared is what would be ticked already."""
    return BridgeAttached(
        user=user.name,
        site=user.site,
        form_id=form.manifest.id,
        form_version=form.manifest.version,
        form_hash=form.manifest.hash,
        recipient=recipient,
        key_hash=key_hash,
        session_id=None,
        generation=0,
        shared=tuple(name for name, unit in form.units.items() if unit.field.disclosure == "on_launch"),
    )
