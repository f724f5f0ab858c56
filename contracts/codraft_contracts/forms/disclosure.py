"""How open a field is. What the form says wins; where it is silent, secrets are withheld, and
identifiers and health are unticked.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, get_args

from codraft_contracts.forms.credentials import words
from codraft_contracts.forms.document import Pointer
from codraft_contracts.forms.manifest import Disclosure
from codraft_contracts.forms.paths import FORBIDDEN_KEYS
from codraft_contracts.forms.policy import policies
from codraft_contracts.forms.sensitive_names import NEWEST, Edition, names_a_credential, sensitivity
from codraft_contracts.forms.shape import Shape

# A longer title is a sentence, in which "authorization" or "secret" is only a word.
_TITLE_WORDS = 4


class Openness(NamedTuple):
    disclosure: Disclosure
    because: str | None = None


OPEN = Openness("on_launch")
_BY_DISCLOSURE = {
    "on_launch": OPEN,
    "opt_in": Openness("opt_in", "The form shares it only when it is ticked."),
    "never": Openness("never", "The form never shares it."),
}


def strictest(candidates: Iterable[Openness]) -> Openness:
    return max(candidates, key=lambda candidate: get_args(Disclosure).index(candidate.disclosure), default=OPEN)


def said_by_form(shape: Shape) -> Openness | None:
    stated = [_BY_DISCLOSURE[policy.disclosure] for policy in policies(shape) if policy.disclosure]
    return strictest(stated) if stated else None


def openness(key: str, shape: Shape, edition: Edition = NEWEST) -> Openness:
    if key in FORBIDDEN_KEYS:
        return Openness("never", "A page cannot safely write to a field of this name.")
    if said := said_by_form(shape):
        return said
    if "password" in shape.notes("format"):
        return Openness("never", "It is a password.")
    if True in shape.notes("writeOnly"):
        return Openness("never", "It is write-only.")
    is_yes_or_no = shape.types - {"null"} == {"boolean"}
    names = [key, *(title for title in map(str, shape.notes("title")) if len(words(title)) <= _TITLE_WORDS)]
    # `rememberPassword` holds no password.
    if not is_yes_or_no and any(names_a_credential(name, edition) for name in names):
        return Openness("never", "It is named like a credential.")
    # The name of its definition counts too, as in `#/$defs/ssn`.
    names += [str(pointer[1]) for pointer in shape.facets if len(pointer) == 2 and pointer[0] != "properties"]
    for name in names:
        if (found := sensitivity(name, edition)) and (found.even_as_yes_or_no or not is_yes_or_no):
            return Openness("opt_in", found.because)
    if key and not shape.declared:
        return Openness("opt_in", "The form requires it, but does not say what it holds.")
    return OPEN


def openness_within(shape: Shape, edition: Edition = NEWEST) -> Openness:
    """A value that is shared whole, as JSON, is only as open as the most guarded thing that it may hold."""
    found = strictest(openness(key, inner, edition) for key, inner in _descendants(shape))
    return OPEN if found == OPEN else Openness(found.disclosure, "It may hold a field that is withheld.")


def _descendants(shape: Shape) -> Iterator[tuple[str, Shape]]:
    seen: set[frozenset[Pointer]] = set()
    waiting = [shape]
    while waiting:
        outer = waiting.pop()
        for key, inner in [*outer.properties.items(), ("", outer.item), ("", outer.extra)]:
            yield key, inner
            if (facets := frozenset(inner.facets)) not in seen:
                seen.add(facets)
                waiting.append(inner)
