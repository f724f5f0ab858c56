"""Which earlier messages a Launch may be given, and which fields they may carry.

Nobody can tell what a message quotes. So a message counts as carrying every field that its generation could have known.
A generation that writes a value into a field knows that value, whether or not the field is ticked.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from codraft_broker.session.state import Exposure, Session
from codraft_contracts.events import BridgeRequested, MessageSent, PatchProposed, Released, Started
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import EVERY_ITEM, path_of
from codraft_contracts.forms.reading import is_blank
from codraft_contracts.values import Operation

ExposingEvent = Released | MessageSent | PatchProposed | BridgeRequested


def exposure_after(session: Session, generation: int, event: ExposingEvent) -> Exposure:
    own = session.exposures[generation]
    match event:
        case MessageSent():
            return Exposure(own.could_know.union(event.may_carry), own.given.union(event.may_carry), own.written)
        case PatchProposed():
            return own._replace(written=own.written | _paths_set_by(event.operations))
        case BridgeRequested():
            return own._replace(written=own.written | _paths_set_by([event.operation] if event.operation else []))
    # This follows the messages, and not the release's `may_carry`, which format 1 lacks.
    quoted = _exposure_of(session, event.detail["messageIds"] if event.kind == "history" else ())
    given = own.given.union(quoted.given, event.fields)
    return Exposure(own.could_know | quoted.could_know, given, own.written | quoted.written)


def exposure_after_split(exposure: Exposure, split: Mapping[str, str]) -> Exposure:
    """A field that has been split from its list's tick was known, and given, wherever that list was."""
    could_know, given = set(exposure.could_know), set(exposure.given)
    for name, unit in split.items():
        unit_path = tuple(path_of(unit))
        was_written = any(path[: len(unit_path)] == unit_path for path in exposure.written)
        if was_written or unit in exposure.could_know:
            could_know.add(name)
        if was_written or unit in exposure.given:
            given.add(name)
    return Exposure(frozenset(could_know), frozenset(given), exposure.written)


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
    given = quoted.given.union(_fields_written(quoted, form))
    return tuple(sorted(_known(quoted, form).difference(started.shared) | given.difference(shown)))


def _known(exposure: Exposure, form: Form) -> frozenset[str]:
    """A field in a list went with its list, if it has been withheld only since."""
    lists = tuple(f"{name}." for name in exposure.could_know)
    withheld_since = (name for name in form.withheld_since if name.startswith(lists))
    return exposure.could_know.union(withheld_since, _fields_written(exposure, form))


def _fields_written(exposure: Exposure, form: Form) -> Iterator[str]:
    """Each unit on the way to a written value. A field that is `never` by now has none, and stands for itself."""
    for path in exposure.written:
        node = form.root
        for step in path:
            if (inner := node.item or node.children.get(step)) is None:
                break
            node = inner
            if node.unit:
                yield node.unit
            elif node.field.disclosure == "never":
                yield node.field.name


def _paths_set_by(operations: Iterable[Operation]) -> frozenset[tuple[str, ...]]:
    paths: set[tuple[str, ...]] = set()
    for operation in operations:
        if operation.op == "set":
            path = tuple(EVERY_ITEM if isinstance(step, int) else step for step in operation.path)
            paths.update(_filled_paths(path, operation.value))
    return frozenset(paths)


def _filled_paths(path: tuple[str, ...], value: Any) -> Iterator[tuple[str, ...]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _filled_paths((*path, key), inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _filled_paths((*path, EVERY_ITEM), inner)
    elif not is_blank(value):
        yield path


def _exposure_of(session: Session, message_ids: Iterable[str]) -> Exposure:
    generations = {session.messages[message_id].generation for message_id in message_ids}
    exposures = [session.exposures[generation] for generation in generations]
    return Exposure(
        could_know=frozenset(name for exposure in exposures for name in exposure.could_know),
        given=frozenset(name for exposure in exposures for name in exposure.given),
        written=frozenset(path for exposure in exposures for path in exposure.written),
    )
