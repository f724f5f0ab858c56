"""What an agent may be told of a page's answer to a submit or a read: nothing about a field that is not shared."""

from collections.abc import Collection

from codraft_broker.audit.checks.fields import FieldRules
from codraft_broker.audit.checks.hashes import exact_hash
from codraft_contracts.events import Released
from codraft_contracts.refusals import Refusal

SUCCESS = exact_hash({"ok": True})
NOT_THE_OUTCOME = "releases an outcome that is not the one the page answered with"

_SOME_NOT_SHARED = "The form was not submitted. Some of what is wrong is in fields that are not shared with you."
_NOT_SHARED = "This field is not shared with you. Ask the person to look at it."


def check_outcome(refusal: Refusal | None, event: Released, rules: FieldRules, shared: Collection[str]) -> str | None:
    """A later version of the form can withhold more errors than the pinned one does. The release then names them."""
    if refusal is None:
        return None if event.hash == SUCCESS else NOT_THE_OUTCOME
    named = event.detail.get("withheld")
    withheld = set(map(str, named)) if isinstance(named, list) else set()
    not_shared = {name for name in refusal.errors_by_field if not rules.may_tell_of(name, shared)}
    if event.hash == _hash_without(refusal, withheld | not_shared):
        return None
    if event.hash in (_hash_without(refusal, withheld), _hash_without(refusal, set())) and not_shared:
        return "releases the page's error on a field that the person did not share"
    return NOT_THE_OUTCOME


def _hash_without(refusal: Refusal, withheld: set[str]) -> str:
    error, errors, suggestions = refusal.error, refusal.errors_by_field, refusal.suggestions
    told = {name: why for name, why in errors.items() if name not in withheld}
    if told != errors:
        error, errors = _SOME_NOT_SHARED, dict.fromkeys(errors, _NOT_SHARED) | told
        suggestions = [each for each in suggestions if any(each in why for why in told.values())]
    return exact_hash(
        {"code": refusal.code, "error": error, "errors_by_field": errors, "suggestions": suggestions, "ok": False}
    )
