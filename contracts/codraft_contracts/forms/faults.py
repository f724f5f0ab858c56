"""What is wrong with a request, field by field. The words come from the form and from names, never from a value."""

from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from heapq import nsmallest
from itertools import pairwise

from codraft_contracts import limits
from codraft_contracts.forms.paths import field_name
from codraft_contracts.refusals import Code, Refusal, RefusalWithRelatedFields
from codraft_contracts.values import Path
from codraft_contracts.work import spend

_NAME_CHARACTERS = 200
_SUGGESTIONS = 16
_SHORTLIST = 50
# A refusal is one tool result, with space left for its sentence and suggestions.
_ERRORS_BYTES = limits.TOOL_RESULT_BYTES * 2 // 3


def clip(text: str, characters: int) -> str:
    """Also replaces lone surrogates, which no answer could be encoded with."""
    shown = text if len(text) <= characters else text[: characters - 1] + "…"
    return shown.encode(errors="replace").decode()


def nearest(typed: str, meanings: Mapping[str, str], count: int = 1) -> list[str]:
    """`meanings` maps each known spelling to what should be suggested for it."""
    spend(sum(2 + min(len(spelling), _NAME_CHARACTERS) // 8 for spelling in meanings))
    known = {spelling[:_NAME_CHARACTERS].casefold(): meant for spelling, meant in meanings.items()}
    wanted = typed.strip().casefold()[:_NAME_CHARACTERS]
    pairs = set(pairwise(wanted))
    # difflib is too slow for thousands of spellings, so it sees those whose pairs of letters differ least.
    shortlist = nsmallest(_SHORTLIST, known, key=lambda spelling: len(pairs.symmetric_difference(pairwise(spelling))))
    spend(sum(4 + len(wanted) * len(spelling) // 16 for spelling in shortlist))
    matches = get_close_matches(wanted, shortlist, n=count)
    return list(dict.fromkeys(known[match] for match in matches))


def over_budget(outcome: str) -> Refusal:
    cause = "These values take too much work to check against this form. Send fewer or simpler ones."
    return Refusal("too_large", f"{outcome} {cause}")


class Faults:
    def __init__(self, as_sent: Callable[[Path], Path] = list) -> None:
        """`as_sent` gives the path that the sender knows a value by, where rows have been dropped since."""
        self._as_sent = as_sent
        self._errors: dict[str, str] = {}
        self._related: dict[str, list[str]] = {}
        self._suggestions: list[str] = []
        self._bytes = 0
        self._unlisted: set[str] = set()
        self._has_more = False
        self._is_unfinished = False

    def __bool__(self) -> bool:
        return bool(self._errors)

    @property
    def is_full(self) -> bool:
        """Whether it has met more errors than one check collects, so that there is no use in looking further."""
        return self._has_more

    def note_more(self) -> None:
        """There are errors that were not collected."""
        self._has_more = True

    def note_unfinished(self) -> None:
        """The check ran out of its budget."""
        self._is_unfinished = True

    @property
    def wants_suggestions(self) -> bool:
        """Searching is the slow part of a refusal, so only the first faults get it."""
        return len(self._errors) < _SUGGESTIONS

    def add(
        self,
        path: Iterable[str | int] | str,
        message: str,
        suggestions: Iterable[str] = (),
        related: Iterable[Path] = (),
    ) -> None:
        """A field keeps its first error. Later ones are dropped. A change to a `related` field could settle it too."""
        if self._has_more or (name := self._name(path)) in self._errors or name in self._unlisted:
            return
        if len(self._errors) + len(self._unlisted) == limits.CHECK_ERRORS:
            self._has_more = True
            return
        if self._bytes > _ERRORS_BYTES:
            self._unlisted.add(name)
            return
        self._errors[name] = message
        self._bytes += len(f'"{name}": "{message}", '.encode())
        self._suggestions += [clip(suggestion, _NAME_CHARACTERS) for suggestion in suggestions]
        if others := [other for other in map(self._name, related) if other != name]:
            self._related[name] = others
            self._bytes += len(f'"{name}": {others}, '.encode())

    def _name(self, path: Iterable[str | int] | str) -> str:
        name = path if isinstance(path, str) else field_name(self._as_sent(list(path)))
        spend(5 + len(name) // 16)
        return clip(name, _NAME_CHARACTERS)

    def refusal(self, code: Code, outcome: str, in_words: Callable[[str], str] = str) -> Refusal:
        """`in_words` says a field's name as the reader of the sentence knows it."""
        name, message = next(iter(self._errors.items()))
        others = len(self._errors) + len(self._unlisted) - 1
        more = f" Other fields with errors: {others}." if others else ""
        if self._has_more:
            more = f" Other fields with errors: {others}, and more." if others else " There are more errors."
        elif self._is_unfinished:
            more += " The rest takes too much work to check."
        error = f"{outcome} {in_words(name)}: {message}{more}" if name else f"{outcome} {message}{more}"
        suggestions = list(dict.fromkeys(self._suggestions))[:_SUGGESTIONS]
        if self._related:
            return RefusalWithRelatedFields(code, error, self._errors, suggestions, related_fields=self._related)
        return Refusal(code, error, self._errors, suggestions)
