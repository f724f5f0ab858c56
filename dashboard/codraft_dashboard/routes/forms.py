"""Forms, and what their controls look up: reference scopes and schedules."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial, wraps

from aiohttp import hdrs

from codraft_contracts import bodies, cron, limits, locales, slow_work
from codraft_contracts.forms.form import Form
from codraft_contracts.references.search import search_for_typeahead
from codraft_contracts.references.source import ReferenceMatches
from codraft_contracts.refusals import FORM_NOT_FOUND, READ_ONLY, Refusal
from codraft_contracts.registry import Registry
from codraft_contracts.views import Forms, FormSummary, FormView, Schedule
from codraft_dashboard.api import B, Call, Handler, Route

F = "/api/forms/{id}"
NEXT_RUNS = 5


def on_form(handler: Callable[[Call[B], Form], Awaitable[object]]) -> Handler:
    @wraps(handler)
    async def with_form(call: Call[B]) -> object:
        form = call.catalog.forms.get(call.request.match_info["id"])
        if form is None or not call.person.may_use(form.manifest.id):
            return FORM_NOT_FOUND
        if call.request.method not in (hdrs.METH_GET, hdrs.METH_HEAD) and (await call.app.log.settings()).read_only:
            return READ_ONLY
        return await handler(call, form)

    return with_form


async def forms(call: Call[None]) -> Forms:
    """List the forms."""
    return Forms(forms=[FormSummary.of(form.manifest) for form in _usable(call)])


@on_form
async def read_form(_: Call[None], form: Form) -> FormView:
    """Read a form's definition."""
    return FormView(manifest=form.manifest, schema=form.schema)


async def compile_definition(call: Call[bodies.CompileForm]) -> FormView | Refusal:
    """Compile a definition that a page has derived. Nothing is stored."""
    form = await call.app.log.form_from_page(call.person, call.body.form_id, call.body.definition)
    return form if isinstance(form, Refusal) else FormView(manifest=form.manifest, schema=form.schema)


@on_form
async def references(call: Call[None], form: Form) -> ReferenceMatches | Refusal:
    """Search one of the form's reference scopes, as a typeahead does."""
    scope, query = call.request.query.get("scope", ""), call.request.query.get("query", "")
    source = call.catalog.references.get(scope)
    if source is None or scope not in form.scopes:
        return Refusal("not_found", "This form has no such reference scope.", suggestions=form.scopes)
    if len(query) > limits.REFERENCE_NAME_CHARACTERS:
        return Refusal("invalid_request", f"A query has at most {limits.REFERENCE_NAME_CHARACTERS} characters.")
    return await slow_work.run_if_room(call.person.user, partial(search_for_typeahead, source, query))


async def registry(call: Call[None]) -> Registry:
    """List the capabilities and workflows that a job may name."""
    searchable = {scope for form in _usable(call) for scope in form.manifest.reference_scopes}
    if searchable.isdisjoint(Registry().sources()):
        return Registry()
    return call.catalog.registry


async def schedule(call: Call[None]) -> Schedule | Refusal:
    """The schedule in `cron` in words, and its next runs by the clocks of `timeZone`."""
    zone = locales.time_zone(call.request.query.get("timeZone"))
    if isinstance(zone, Refusal):
        return zone
    expression = call.request.query.get("cron", "")
    runs = cron.next_runs(expression, zone, datetime.now(UTC), NEXT_RUNS)
    return runs if isinstance(runs, Refusal) else Schedule(next_runs=runs, words=cron.in_words(expression))


def _usable(call: Call[None]) -> list[Form]:
    return [form for form in call.catalog.forms.values() if call.person.may_use(form.manifest.id)]


ROUTES = [
    Route("GET", "/api/forms", forms, Forms),
    Route("POST", "/api/forms/compile", compile_definition, FormView, bodies.CompileForm),
    Route("GET", F, read_form, FormView),
    Route("GET", F + "/references", references, ReferenceMatches, query=("scope", "query")),
    Route("GET", "/api/registry", registry, Registry),
    Route("GET", "/api/schedule", schedule, Schedule, query=("cron", "timeZone")),
]
