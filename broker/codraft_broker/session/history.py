"""Which earlier messages a Launch may be given, and which fields they may carry.

Nobody can tell what a message quotes. So a message counts as carrying every field that its generation could have known.
"""

from collections.abc import Collection, Iterable

from codraft_broker.session.state import Exposure, Session
from codraft_contracts.events import MessageSent, Released, Started
from codraft_contracts.forms.form import Form


def exposure_after(session: Session, generation: int, event: Released | MessageSent) -> Exposure:
    own = session.exposures[generation]
    if isinstance(event, MessageSent):
        return Exposure(own.consented.union(event.may_carry), own.given.union(event.may_carry))
    # This follows the messages, and not the release's `may_carry`, which format 1 lacks.
    quoted = _exposure_of(session, event.detail["messageIds"] if event.kind == "history" else ())
    return Exposure(own.consented | quoted.consented, own.given.union(quoted.given, event.fields))


def consents(session: Session, form: Form) -> list[list[str]]:
    """Each different set of fields that a part of the transcript may carry, or is about to."""
    generations = {message.generation for message in session.messages.values()}
    if session.launch:
        generations.add(session.launch.generation)
    distinct = {_known(session.exposures[generation], form) for generation in generations}
    return sorted(sorted(fields) for fields in distinct)


def unticked_in_transcript(session: Session, form: Form, shared: Collection[str]) -> tuple[str, ...]:
    """What `shareHistory: true` agrees to. A field that has since become `never` is no unit, so it is left out."""
    carried = {name for fields in consents(session, form) for name in fields}
    return tuple(name for name in form.units if name in carried and name not in shared)


def shared_generations(session: Session, started: Started, form: Form) -> set[int]:
    """The earlier generations whose messages this Launch may be given."""
    if not started.share_history:
        return set()
    allowed = {*started.shared, *started.history_may_carry} & form.units.keys()
    return {generation for generation, each in session.exposures.items() if _known(each, form) <= allowed}


def may_carry(
    session: Session, started: Started, form: Form, message_ids: Iterable[str], shown: Iterable[str]
) -> tuple[str, ...]:
    """The fields that these messages may bring from earlier generations. `shown` are on record beside them already."""
    earlier = (each for each in message_ids if session.messages[each].generation != started.generation)
    quoted = _exposure_of(session, earlier)
    return tuple(sorted(_known(quoted, form).difference(started.shared) | quoted.given.difference(shown)))


def _known(exposure: Exposure, form: Form) -> frozenset[str]:
    """A field in a list went with its list, if it has been withheld only since."""
    lists = tuple(f"{name}." for name in exposure.consented)
    return exposure.consented.union(name for name in form.withheld_since if name.startswith(lists))


def _exposure_of(session: Session, message_ids: Iterable[str]) -> Exposure:
    generations = {session.messages[message_id].generation for message_id in message_ids}
    exposures = [session.exposures[generation] for generation in generations]
    return Exposure(
        consented=frozenset(name for exposure in exposures for name in exposure.consented),
        given=frozenset(name for exposure in exposures for name in exposure.given),
    )
