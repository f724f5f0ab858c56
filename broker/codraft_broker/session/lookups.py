"""Look-ups: searches of the site's own data, which only the person's tab can run.

One look-up is three stored messages: the agent's request, the tab's answer, and the release of that answer. The log
is all that they share, so each may go through another broker.
"""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import replace

from codraft_broker.access.grant import LaunchGrant
from codraft_broker.access.release import hash_of, released_event
from codraft_broker.log.store import Answer
from codraft_broker.session.lookup_scopes import allowed_scopes, fields_by_scope, shared_now
from codraft_broker.session.outputs import consumed_turn
from codraft_broker.session.reads import release_results
from codraft_broker.session.state import Launch
from codraft_contracts import bodies, limits
from codraft_contracts import events as e
from codraft_contracts import tools as t
from codraft_contracts.forms.faults import clip
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import LookupFailure, LookupResult

# What the agent's call is answered with until the tab has answered. The broker waits, so no agent ever sees it.
PENDING = {"status": "pending"}

UNTICKED = Refusal("forbidden", "The person has not ticked this search, or has unticked it since. Do without it.")
NO_ANSWER = Refusal(
    "no_tab",
    f"The person's page did not answer this search in {limits.LOOKUP_SECONDS} seconds. It may have been closed.",
)
FAILURES: dict[LookupFailure, Refusal] = {
    "failed": Refusal("page_refused", "The site's search failed. Tell the person, and do not guess a value."),
    "too_slow": Refusal("page_refused", "The site's search took too long. Tell the person, and do not guess a value."),
    "unusable": Refusal("page_refused", "The site's search gave no usable answer. Tell the person, and do not guess."),
    "unticked": UNTICKED,
}
NO_MORE_LOOKUPS = Refusal(
    "limit_reached", f"This turn is at its limit of {limits.LOOKUPS_PER_TURN} searches of the site's data."
)
NOT_AWAITED = Refusal("not_found", "Nothing is waiting for an answer to this look-up.")

# Control characters, and the invisible ones that reorder text or hide words in it.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\U000e0000-\U000e007f]")


def request(grant: LaunchGrant, call: t.SearchReference, now: datetime) -> Answer | Refusal:
    launch = grant.launch
    turn = consumed_turn(launch, call.consumption_receipt_id)
    if isinstance(turn, Refusal):
        return turn
    if call.reference_kind not in allowed_scopes(grant.form, launch, shared_now(launch)):
        return UNTICKED
    turn_ids = [lookup.requested.provenance.turn_id for lookup in launch.lookups.values()]
    if turn_ids.count(turn.message_id) >= limits.LOOKUPS_PER_TURN:
        return NO_MORE_LOOKUPS
    requested = e.LookupRequested(
        lookup_id=lookup_id(grant.generation, call),
        scope=call.reference_kind,
        query=_one_line(call.query),
        expires_at=now + timedelta(seconds=limits.LOOKUP_SECONDS),
        provenance=grant.provenance(turn.message_id),
    )
    return Answer(PENDING, [requested])


def record_answer(launch: Launch, body: bodies.AnswerLookup, now: datetime) -> list[e.AnyEvent] | Refusal:
    """The first answer wins. A later one, from a retry or from another tab, changes nothing."""
    lookup = launch.lookups.get(body.lookup_id)
    if (body.results is None) == (body.failure is None):
        return Refusal("invalid_request", "Give either `results` or `failure`.")
    if lookup and lookup.answered:
        return []
    if lookup is None or now >= lookup.requested.expires_at:
        return NOT_AWAITED
    results = list(_cleaned(body.results or []))
    failure = "unusable" if body.results and not results else body.failure
    return [e.LookupAnswered(lookup_id=body.lookup_id, results=results, failure=failure)]


def collect(grant: LaunchGrant, call: t.SearchReference, now: datetime) -> Answer | Refusal:
    """Releases the tab's answer to a search that is on record. A retry gets the same results and receipt."""
    launch = grant.launch
    lookup = launch.lookups[lookup_id(grant.generation, call)]
    requested, answered = lookup.requested, lookup.answered
    shared = shared_now(launch)
    if requested.scope not in allowed_scopes(grant.form, launch, shared):
        return UNTICKED
    if answered is None:
        return Answer(PENDING, []) if now < requested.expires_at else NO_ANSWER
    if answered.failure:
        return FAILURES[answered.failure]
    results = [_for_agent(result) for result in answered.results]
    detail = {
        "requestId": call.request_id,
        "consumptionReceiptId": call.consumption_receipt_id,
        "referenceKind": requested.scope,
        "query": requested.query,
        "results": results,
        "lookupId": requested.lookup_id,
    }
    units = (node.unit for node in fields_by_scope(grant.form, [requested.scope]).get(requested.scope, ()))
    fields = tuple(dict.fromkeys(unit for unit in units if unit and unit in shared))
    turn_id = requested.provenance.turn_id
    return release_results(
        grant, released_event(grant, "reference", turn_id, hash_of(results), fields=fields, detail=detail)
    )


def lookup_id(generation: int, call: t.SearchReference) -> str:
    """An agent's ids count within its generation, and a tab's late answer must not fit the next one's look-up."""
    return hash_of([generation, call.request_id])[:32]


def _cleaned(results: list[LookupResult]) -> Iterator[LookupResult]:
    for result in results:
        value = _one_line(str(result.value))
        # A value that had been cut short would name something else.
        if 0 < len(value) <= limits.REFERENCE_NAME_CHARACTERS:
            label, description = (
                clip(_one_line(text), limits.LOOKUP_TEXT_CHARACTERS) for text in (result.label, result.description)
            )
            yield replace(result, value=value, label=label or value, description=description)


def _one_line(text: str) -> str:
    return " ".join(_UNSEEN.sub(" ", text).split())


def _for_agent(result: LookupResult) -> dict[str, Any]:
    described = {"description": result.description} if result.description else {}
    return {"value": result.value, "label": result.label, **described}
