"""What an agent may be told of a page's answer to a submit or a read: nothing about a field that is not shared."""

from collections.abc import Collection

import msgspec

from codraft_broker.audit.checks.fields import FieldRules
from codraft_broker.audit.checks.hashes import exact_hash
from codraft_contracts.refusals import Refusal

SUCCESS = exact_hash({"ok": True})

_SOME_NOT_SHARED = "The form was not submitted. Some of what is wrong is in fields that are not shared with you."
_NOT_SHARED = "This field is not shared with you. Ask the person to look at it."


class Outcome(msgspec.Struct, array_like=True):
    """The hash that a release of it should have, and the `leak`: that of the page's own words, if they may not go.

    A broker may hide more in a list's rows than the pinned form shows. Then the hash is not `certain`.
    """

    hash: str
    leak: str | None = None
    certain: bool = True


def outcome_of(refusal: Refusal | None, rules: FieldRules, shared: Collection[str]) -> Outcome:
    if refusal is None:
        return Outcome(SUCCESS)
    errors = refusal.errors_by_field
    told = {name: why for name, why in errors.items() if rules.may_tell_of(name, shared)}
    certain = not any(map(rules.is_in_a_list, told))
    whole = _hash(refusal, refusal.error, errors, refusal.suggestions)
    if len(told) == len(errors):
        return Outcome(whole, certain=certain)
    suggestions = [each for each in refusal.suggestions if any(each in why for why in told.values())]
    masked = _hash(refusal, _SOME_NOT_SHARED, dict.fromkeys(errors, _NOT_SHARED) | told, suggestions)
    return Outcome(masked, leak=whole, certain=certain)


def _hash(refusal: Refusal, error: str, errors: dict[str, str], suggestions: list[str]) -> str:
    told = {"code": refusal.code, "error": error, "errors_by_field": errors, "suggestions": suggestions, "ok": False}
    return exact_hash(told)
