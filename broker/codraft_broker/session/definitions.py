"""A session whose form came from its page may be given a later definition. That ends no generation."""

from codraft_broker.session.lifecycle import refuse
from codraft_broker.session.state import Session
from codraft_contracts import events as e
from codraft_contracts import limits
from codraft_contracts.forms.definition_change import check_change, split_fields, withdrawn_units
from codraft_contracts.forms.form import Form
from codraft_contracts.refusals import Refusal

NOT_FROM_PAGE = Refusal("forbidden", "This session's form is on the server, so no page may change its definition.")
NO_MORE_DEFINITIONS = Refusal(
    "limit_reached",
    f"This session is at its limit of {limits.DEFINITIONS_PER_SESSION} changes of definition. Start a new one.",
)
# No caller is given this. The service fetches the definition that is in force, and decides again.
DEFINITION_OUTDATED = Refusal("unavailable", "The form's definition has just changed. Try again with the same id.")


def check_in_force(session: Session, form: Form) -> Refusal | None:
    """A form is fetched before the decision that uses it, and a change of definition can be stored in between."""
    return DEFINITION_OUTDATED if session.definition_changes and form.manifest.hash != session.form_hash else None


def change(session: Session, earlier: Form, later: Form) -> list[e.AnyEvent] | Refusal:
    if not session.prepared.from_page:
        return NOT_FROM_PAGE
    if refusal := refuse(session.phase, "start"):
        return refusal
    if later.manifest.hash == session.form_hash:
        return []
    if session.definition_changes >= limits.DEFINITIONS_PER_SESSION:
        return NO_MORE_DEFINITIONS
    started = session.launch.started if session.launch else None
    shared = started.shared if started else ()
    if refusal := check_change(earlier, later, frozenset(shared)):
        return refusal
    changed = e.DefinitionChanged(
        form_hash=later.manifest.hash,
        added=tuple(name for name in later.units if name not in earlier.nodes),
        withdrawn=withdrawn_units(earlier, later, shared),
        split=split_fields(earlier, later),
    )
    return [changed]
