"""Which earlier messages a Launch may be given, and which fields they may carry.

Nobody can tell what a message quotes. So a message counts as carrying every field that its generation could have known.
"""

from collections.abc import Collection, Iterable

from codraft_broker.session.state import Exposure, Session
from codraft_contracts.events import Released, Started
from codraft_contracts.forms.form import Form


def exposure_after(session: Session, generation: int, event: Released) -> Exposure:
    """A history passes on the exposure of the generations that it quotes. Format 1 did not record that."""
    own = session.exposures[generation]
    quoted = _exposure_of(session, event.detail["messageIds"] if event.kind == "history" else ())
    return Exposure(own.consented | quoted.consented, own.given.union(quoted.given, event.fields))


def consents(session: Session) -> list[list[str]]:
    """Each different set of fields that a part of the transcript may carry, or is about to."""
    generations = {message.generation for message in session.messages.values()}
    if session.launch:
        generations.add(session.launch.generation)
    distinct = {session.exposures[generation].consented for generation in generations}
    return sorted(sorted(fields) for fields in distinct)


def unticked_in_transcript(session: Session, form: Form, shared: Collection[str]) -> tuple[str, ...]:
    """What `shareHistory: true` agrees to. A field that has since become `never` is no unit, so it is left out."""
    carried = {name for fields in consents(session) for name in fields}
    return tuple(name for name in form.units if name in carried and name not in shared)


def shared_generations(session: Session, started: Started) -> set[int]:
    """The earlier generations whose messages this Launch may be given."""
    if not started.share_history:
        return set()
    allowed = {*started.shared, *started.history_may_carry}
    return {generation for generation, exposure in session.exposures.items() if exposure.consented <= allowed}


def may_carry(session: Session, started: Started, message_ids: Iterable[str], shown: Iterable[str]) -> tuple[str, ...]:
    """The fields that these messages may bring from earlier generations. `shown` are on record beside them already."""
    earlier = (each for each in message_ids if session.messages[each].generation != started.generation)
    quoted = _exposure_of(session, earlier)
    return tuple(sorted(quoted.consented.difference(started.shared) | quoted.given.difference(shown)))


def _exposure_of(session: Session, message_ids: Iterable[str]) -> Exposure:
    generations = {session.messages[message_id].generation for message_id in message_ids}
    exposures = [session.exposures[generation] for generation in generations]
    return Exposure(
        consented=frozenset(name for exposure in exposures for name in exposure.consented),
        given=frozenset(name for exposure in exposures for name in exposure.given),
    )
