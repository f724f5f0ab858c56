"""Forms, and what people submit or propose on them. A person sees only their own."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import wraps

from codraft_contracts import bodies, limits, locales
from codraft_contracts.cron import next_runs
from codraft_contracts.forms.form import Form
from codraft_contracts.references.search import search_for_typeahead
from codraft_contracts.references.source import ReferenceMatches
from codraft_contracts.refusals import FORM_NOT_FOUND, READ_ONLY, Refusal
from codraft_contracts.registry import Registry
from codraft_contracts.users import User
from codraft_contracts.views import Forms, FormSummary, FormView, Proposal, Proposals, Record, Records, Schedule
from codraft_dashboard import submissions
from codraft_dashboard.api import B, Call, Handler, Route

F = "/api/forms/{id}"
NEXT_RUNS = 5


def on_form(handler: Callable[[Call[B], Form], Awaitable[object]]) -> Handler:
    @wraps(handler)
    async def with_form(call: Call[B]) -> object:
        form = call.app.config.forms.get(call.request.match_info["id"])
        if form is None or not call.person.may_use(form.manifest.id):
            return FORM_NOT_FOUND
        if call.body is not None and (await call.app.log.settings()).read_only:
            return READ_ONLY
        return await handler(call, form)

    return with_form


async def forms(call: Call[None]) -> Forms:
    """List the forms."""
    return Forms(forms=[FormSummary(id=form.manifest.id, title=form.manifest.title) for form in _usable(call)])


@on_form
async def read_form(_: Call[None], form: Form) -> FormView:
    """Read a form's definition."""
    return FormView(manifest=form.manifest, schema=form.schema)


@on_form
async def records(call: Call[None], form: Form) -> Records:
    """List what you have submitted, oldest first."""
    return Records(records=await call.app.records.submitted(form.manifest.id, call.person.user))


@on_form
async def submit(call: Call[bodies.Submit], form: Form) -> Record | Refusal:
    """Submit a form. The same `requestId` never makes a second record."""
    request, sources = _new_request(call, form, "record"), call.app.config.references
    submission = await call.app.records.change(request, lambda old: submissions.submit(old, request, form, sources))
    return submission if isinstance(submission, Refusal) else submission.record()


@on_form
async def proposals(call: Call[None], form: Form) -> Proposals:
    """List your proposals, oldest first."""
    return Proposals(proposals=await call.app.records.proposed(form.manifest.id, call.person.user))


@on_form
async def propose(call: Call[bodies.Submit], form: Form) -> Proposal | Refusal:
    """Save values as a proposal. They are checked when it is accepted."""
    request = _new_request(call, form, "proposal")
    return _proposal(await call.app.records.change(request, lambda old: submissions.propose(old, request)))


@on_form
async def accept(call: Call[bodies.SettleProposal], form: Form) -> Proposal | Refusal:
    """Accept or retry a proposal. It becomes a record, or `failed` with the reasons."""
    request, sources = _settlement(call, form), call.app.config.references
    return _proposal(
        await call.app.records.change(request, lambda old: submissions.accept(old, request, form, sources))
    )


@on_form
async def dismiss(call: Call[bodies.SettleProposal], form: Form) -> Proposal | Refusal:
    """Dismiss a proposal."""
    return _proposal(await call.app.records.change(_settlement(call, form), submissions.dismiss))


@on_form
async def references(call: Call[None], form: Form) -> ReferenceMatches | Refusal:
    """Search one of the form's reference scopes, as a typeahead does."""
    scope, query = call.request.query.get("scope", ""), call.request.query.get("query", "")
    source = call.app.config.references.get(scope)
    if source is None or scope not in form.scopes:
        return Refusal("not_found", "This form has no such reference scope.", suggestions=form.scopes)
    if len(query) > limits.REFERENCE_NAME_CHARACTERS:
        return Refusal("invalid_request", f"A query has at most {limits.REFERENCE_NAME_CHARACTERS} characters.")
    return search_for_typeahead(source, query)


async def registry(call: Call[None]) -> Registry:
    """List the capabilities and workflows that a job may name."""
    searchable = {scope for form in _usable(call) for scope in form.manifest.reference_scopes}
    if searchable.isdisjoint(Registry().sources()):
        return Registry()
    return call.app.config.registry


async def schedule(call: Call[None]) -> Schedule | Refusal:
    """The next runs of the schedule in `cron`, read in `timeZone`."""
    zone = locales.time_zone(call.request.query.get("timeZone"))
    if isinstance(zone, Refusal):
        return zone
    runs = next_runs(call.request.query.get("cron", ""), zone, datetime.now(UTC), NEXT_RUNS)
    return runs if isinstance(runs, Refusal) else Schedule(next_runs=runs)


def _usable(call: Call[None]) -> list[Form]:
    return [form for form in call.app.config.forms.values() if call.person.may_use(form.manifest.id)]


def _new_request(call: Call[bodies.Submit], form: Form, kind: str) -> submissions.Request:
    submission_id = submissions.short_hash(call.person.user.key, form.manifest.id, kind, call.body.request_id)
    return _request_for(submission_id, form, call.person.user, call.body)


def _settlement(call: Call[bodies.SettleProposal], form: Form) -> submissions.Request:
    return _request_for(call.request.match_info["proposalId"], form, call.person.user, call.body)


def _request_for(
    submission_id: str, form: Form, user: User, body: bodies.Submit | bodies.SettleProposal
) -> submissions.Request:
    # A browser may name a zone such as Etc/Unknown, which is no reason to refuse a submit.
    zone = locales.time_zone(body.time_zone) if body.time_zone else None
    known_zone = None if isinstance(zone, Refusal) else zone
    return submissions.Request(
        submission_id, form.manifest.id, user, datetime.now(UTC), body.values, body.locale, known_zone
    )


def _proposal(submission: submissions.Submission | Refusal) -> Proposal | Refusal:
    return submission if isinstance(submission, Refusal) else submission.proposal()


ROUTES = [
    Route("GET", "/api/forms", forms, Forms),
    Route("GET", F, read_form, FormView),
    Route("GET", F + "/records", records, Records),
    Route("POST", F + "/records", submit, Record, bodies.Submit),
    Route("GET", F + "/proposals", proposals, Proposals),
    Route("POST", F + "/proposals", propose, Proposal, bodies.Submit),
    Route("POST", F + "/proposals/{proposalId}/accept", accept, Proposal, bodies.SettleProposal),
    Route("POST", F + "/proposals/{proposalId}/dismiss", dismiss, Proposal, bodies.SettleProposal),
    Route("GET", F + "/references", references, ReferenceMatches, query=("scope", "query")),
    Route("GET", "/api/registry", registry, Registry),
    Route("GET", "/api/schedule", schedule, Schedule, query=("cron", "timeZone")),
]
