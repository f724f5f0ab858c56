"""What people submit or propose on a form. A person sees and changes only their own."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from codraft_broker.read_model import NO_SUCH_PAGE
from codraft_contracts import bodies, limits, locales, slow_work
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.submit import check_submission
from codraft_contracts.refusals import Refusal
from codraft_contracts.views import Checked, Proposal, Proposals, Record, Records, Removed
from codraft_dashboard import submissions
from codraft_dashboard.api import B, Call, Route, Streamed, page_limit
from codraft_dashboard.record_index import Kind
from codraft_dashboard.routes.forms import F, on_form
from codraft_dashboard.submissions import Held, Request, Submission

BAD_VERSION = Refusal("invalid_request", "`expectedVersion` must be a record's `version`, such as 1.")
BAD_WAITING = Refusal("invalid_request", "`waiting` is `true` or `false`.")
_MOST_VERSION_DIGITS = 15


@on_form
async def records(call: Call[None], form: Form) -> Streamed | Refusal:
    """List what you have submitted, oldest first. With `limit`, only the newest, or the newest `before` a `next`."""
    return await _list(call, form, "records", "records", Submission.record)


@on_form
async def record(call: Call[None], form: Form) -> Record | Refusal:
    """Read one of your records."""
    found = await _one(call, form, "recordId")
    return found.record() if found and found.is_record else submissions.NO_SUCH_RECORD


@on_form
async def submit(call: Call[bodies.Submit], form: Form) -> Record | Refusal:
    """Submit a form. The same `requestId` never makes a second record."""
    return _record(await _apply(submissions.submit, call, form, _new_id(call, form, "record")))


@on_form
async def check(call: Call[bodies.CheckValues], form: Form) -> Checked | Refusal:
    """Read and check values as a submit does, and store nothing. `unique` fields are not compared with any record."""
    request = _request(call, form, submission_id="")
    checking = partial(check_submission, form, call.body.values, request.references, request.writer(request.at))
    values = await slow_work.run_if_room(request.user, checking)
    return values if isinstance(values, Refusal) else Checked(values=values)


@on_form
async def change_record(call: Call[bodies.ChangeRecord], form: Form) -> Record | Refusal:
    """Replace a record's values. Only on an `editable` form."""
    rule = partial(submissions.change, expected_version=call.body.expected_version)
    return _record(await _apply(rule, call, form, call.request.match_info["recordId"]))


@on_form
async def remove_record(call: Call[None], form: Form) -> Removed | Refusal:
    """Remove a record. Only on an `editable` form."""
    version = call.request.query.get("expectedVersion")
    if version is not None and not (version.isdecimal() and len(version) <= _MOST_VERSION_DIGITS):
        return BAD_VERSION
    rule = partial(submissions.remove, expected_version=None if version is None else int(version))
    submission = await _apply(rule, call, form, call.request.match_info["recordId"])
    return submission if isinstance(submission, Refusal) else Removed(id=submission.id)


@on_form
async def proposals(call: Call[None], form: Form) -> Streamed | Refusal:
    """List your proposals, oldest first, paged as records are. With `waiting=true`, only those not yet settled."""
    waiting = call.request.query.get("waiting", "false")
    if waiting not in ("true", "false"):
        return BAD_WAITING
    return await _list(call, form, "waiting" if waiting == "true" else "proposals", "proposals", Submission.proposal)


@on_form
async def proposal(call: Call[None], form: Form) -> Proposal | Refusal:
    """Read one of your proposals."""
    found = await _one(call, form, "proposalId")
    return found.proposal() if found and found.is_proposal else submissions.NO_SUCH_PROPOSAL


@on_form
async def propose(call: Call[bodies.Submit], form: Form) -> Proposal | Refusal:
    """Save values as a proposal. They are checked when it is accepted."""
    return _proposal(await _apply(submissions.propose, call, form, _new_id(call, form, "proposal")))


@on_form
async def accept(call: Call[bodies.SettleProposal], form: Form) -> Proposal | Refusal:
    """Accept or retry a proposal. It becomes a record, or `failed` with the reasons."""
    return _proposal(await _apply(submissions.accept, call, form, call.request.match_info["proposalId"]))


@on_form
async def dismiss(call: Call[bodies.SettleProposal], form: Form) -> Proposal | Refusal:
    """Dismiss a proposal."""
    return _proposal(await _apply(submissions.dismiss, call, form, call.request.match_info["proposalId"]))


async def _one(call: Call[None], form: Form, parameter: str) -> Submission | None:
    async with call.app.long_answers.turn(call.person.user):
        return await call.app.records.one(form.manifest.id, call.person.user, call.request.match_info[parameter])


async def _list(
    call: Call[None], form: Form, kind: Kind, key: str, show: Callable[[Submission], object]
) -> Streamed | Refusal:
    user, given, before = call.person.user, call.request.query.get("limit"), call.request.query.get("before")
    limit = None if given is None else page_limit(given, limits.LIST_PAGE_ITEMS)
    if isinstance(limit, Refusal):
        return limit
    if before is not None and not before.isascii():
        return NO_SUCH_PAGE
    if before is not None and limit is None:
        limit = limits.LIST_PAGE_ITEMS
    async with call.app.long_answers.turn(user):
        listing = await call.app.records.listing(form.manifest.id, user, kind, limit, before)
        if listing is None:
            return NO_SUCH_PAGE
        # A program from before lists were paged may refuse keys that it does not know.
        paging = {} if limit is None else {"next": listing.next, "total": listing.total}
        if listing.is_incomplete:
            paging["incomplete"] = True
        runs = ([show(submission) for submission in run] async for run in listing.runs)
        return Streamed(await call.app.long_answers.write(call.request, user, paging, {key: runs}), None)


def _new_id(call: Call[bodies.Submit], form: Form, kind: str) -> str:
    return submissions.short_hash(call.person.user.key, form.manifest.id, kind, call.body.request_id)


async def _apply(
    rule: Callable[[Held, Request], Submission | Refusal], call: Call[B], form: Form, submission_id: str
) -> Submission | Refusal:
    return await call.app.records.change(_request(call, form, submission_id), rule)


def _request(call: Call[B], form: Form, submission_id: str) -> Request:
    body = call.body
    request = Request(submission_id, form, call.catalog.references, call.person.user, datetime.now(UTC))
    if isinstance(body, bodies.Submit | bodies.SettleProposal | bodies.ChangeRecord | bodies.CheckValues):
        request = replace(request, values=body.values, locale=body.locale, time_zone=_known_zone(body.time_zone))
    return request


def _known_zone(given: str | None) -> str | None:
    """A browser may name a zone such as Etc/Unknown, which is no reason to refuse a submit."""
    zone = locales.time_zone(given) if given else None
    return None if isinstance(zone, Refusal) else zone


def _record(submission: Submission | Refusal) -> Record | Refusal:
    return submission if isinstance(submission, Refusal) else submission.record()


def _proposal(submission: Submission | Refusal) -> Proposal | Refusal:
    return submission if isinstance(submission, Refusal) else submission.proposal()


ROUTES = [
    Route("GET", F + "/records", records, Records, query=("limit", "before")),
    Route("GET", F + "/records/{recordId}", record, Record),
    Route("POST", F + "/records", submit, Record, bodies.Submit),
    Route("POST", F + "/check", check, Checked, bodies.CheckValues),
    Route("PUT", F + "/records/{recordId}", change_record, Record, bodies.ChangeRecord),
    Route("DELETE", F + "/records/{recordId}", remove_record, Removed, query=("expectedVersion",)),
    Route("GET", F + "/proposals", proposals, Proposals, query=("limit", "before", "waiting")),
    Route("GET", F + "/proposals/{proposalId}", proposal, Proposal),
    Route("POST", F + "/proposals", propose, Proposal, bodies.Submit),
    Route("POST", F + "/proposals/{proposalId}/accept", accept, Proposal, bodies.SettleProposal),
    Route("POST", F + "/proposals/{proposalId}/dismiss", dismiss, Proposal, bodies.SettleProposal),
]
