"""An agent's context for one turn: the form, that turn's own snapshot, and what has happened so far."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import to_builtins
from msgspec.structs import replace

from codraft_broker.access.grant import LaunchGrant
from codraft_broker.access.release import hash_of, release, released_event
from codraft_broker.keys import PAIRED
from codraft_broker.log.store import Answer
from codraft_broker.session import file_context
from codraft_broker.session.binding import Binding
from codraft_broker.session.history import may_carry, shared_generations
from codraft_broker.session.lookup_scopes import allowed_scopes, with_lookups
from codraft_broker.session.outputs import TURN_NOT_RECEIVED
from codraft_broker.session.receipts import latest_that_fit, recent_receipts
from codraft_broker.session.snapshots import snapshot_needed
from codraft_broker.session.state import Launch, Session, Turn
from codraft_contracts import limits, sections
from codraft_contracts import tools as t
from codraft_contracts.events import Released
from codraft_contracts.forms.definition_change import shared_part
from codraft_contracts.forms.describe import describe_fields
from codraft_contracts.forms.describe_page import PageDescription
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.page_state import shared_page, units_concerned
from codraft_contracts.forms.snapshot import check_snapshot, units_in
from codraft_contracts.refusals import Refusal

Json = dict[str, Any]

DESCRIPTION_CHARACTERS = 1_000
# Kept free for the receipt's id, which is known only once the content is.
SPARE_BYTES = 100

WITHHELD_SINCE = Refusal(
    "stale_binding", "This turn holds a field that the form no longer shares. Ask the person to Launch again."
)


def get_context(grant: LaunchGrant, call: t.GetContext, now: datetime) -> Answer | Refusal:
    session, launch = grant.session, grant.launch
    turn = launch.turns.get(call.message_id)
    if turn is None or not turn.received:
        return TURN_NOT_RECEIVED
    if needed := snapshot_needed(turn):
        return needed
    turn = _as_shared_now(grant, turn)
    if grant.form.withheld_since and check_snapshot(grant.form, turn.snapshot.fields, turn.snapshot.hash, grant.shared):
        return WITHHELD_SINCE
    if call.section and call.section.startswith("file-"):
        return file_context.section(grant, turn, call.section)
    history, receipts = _history(session, launch, turn, grant.form), _host_receipts(session, launch)
    ticked, page = set(grant.shared).difference(turn.unticked), PageDescription(grant.form, turn.snapshot.page or {})
    fields = [page.added_to(entry) for entry in describe_fields(grant.form, ticked, also=page.field_names)]
    lookup_scopes = allowed_scopes(grant.form, launch, ticked)
    fields = with_lookups(fields, grant.form, lookup_scopes)
    outline: Json = {
        "binding": str(Binding(session.prepared.session_id, launch.generation)),
        **_whose(grant),
        "form": _about(grant.form, lookup_scopes),
        "history": history,
        "host_receipts": receipts,
        "now": now.astimezone(ZoneInfo(launch.started.time_zone)).isoformat(timespec="seconds"),
        "time_zone": launch.started.time_zone,
        "locale": launch.started.locale,
    }
    values = {"form": outline["form"] | {"fields": fields}, "snapshot": turn.snapshot.fields}
    files = file_context.of_turn(grant, turn, fits=lambda entries: _fits(outline | values | entries))
    outline |= files.entries
    result = outline | values | (sections.table({}, files.sections) if files.sections else {})
    if call.section or not _fits(result):
        result, by_name = _split_into_sections(outline, fields, turn, files.sections)
        if call.section:
            return _section(grant, turn, outline["binding"], call.section, by_name, page)

    detail: Json = {"namesUser": True} if "user" in result else {}
    if "snapshot" in result:
        shown = tuple(units_in(grant.form, turn.snapshot.fields))
        events = [released_event(grant, "context", turn.message_id, turn.snapshot.hash, fields=shown, detail=detail)]
    else:
        events = [_released_without_values(grant, turn, "outline", detail)]
    events += _released_page(grant, turn, page.names_in(result["form"].get("fields", [])))
    if history:
        message_ids = [message["message_id"] for message in history]
        detail = {"messageIds": message_ids}
        carried = may_carry(session, launch.started, grant.form, message_ids, shown=events[0].fields)
        events.append(
            released_event(grant, "history", turn.message_id, hash_of(history), detail=detail, may_carry=carried)
        )
    if receipts:
        events.append(released_event(grant, "receipts", turn.message_id, hash_of(receipts)))
    return release(grant, result | {"consumption_receipt_id": events[0].release_id}, *events, *files.released)


def _whose(grant: LaunchGrant) -> Json:
    """One paired agent serves many people, and the consent says that it is told who. A hosted model is not.

    A Launch of format 1, which has no `mode`, was made under a consent that did not say so.
    """
    if grant.recipient.provider != PAIRED or grant.launch.started.mode is None:
        return {}
    prepared = grant.session.prepared
    site = {"site": prepared.site} if prepared.site else {}
    return {"user": prepared.user, **site, "scope": grant.launch.started.scope or prepared.identity.scope_key}


def _as_shared_now(grant: LaunchGrant, turn: Turn) -> Turn:
    """A later definition may withhold a field that this turn's snapshot holds. The rest of the turn still stands."""
    snapshot = turn.snapshot
    if grant.session.definition_changes:
        fields = shared_part(grant.form.root, snapshot.fields, frozenset(grant.shared))
        snapshot = replace(snapshot, fields=fields, hash=hash_of(fields))
    if snapshot.page:
        snapshot = replace(snapshot, page=shared_page(grant.form, snapshot.page, grant.shared))
    return replace(turn, snapshot=snapshot)


def _split_into_sections(
    outline: Json, fields: list[Json], turn: Turn, file_sections: list[str]
) -> tuple[Json, dict[str, list[Json]]]:
    """The field list goes into sections first. The snapshot follows only if the result still does not fit."""
    by_name = sections.pack("fields", fields)
    result = outline | {"snapshot": turn.snapshot.fields} | sections.table(by_name, file_sections)
    if not _fits(result):
        by_name |= sections.pack("snapshot", sections.split(turn.snapshot.fields))
        result = outline | sections.table(by_name, file_sections)
    return result, by_name


def _section(
    grant: LaunchGrant, turn: Turn, binding: str, name: str, by_name: dict[str, list[Json]], page: PageDescription
) -> Answer | Refusal:
    section = by_name.get(name)
    if section is None:
        return Refusal("not_found", "This context has no such section.", suggestions=list(by_name))
    if name.startswith("fields"):
        content: Json = {"form": {"fields": section}}
        released = _released_without_values(grant, turn, name)
        page_names = page.names_in(section)
    else:
        content, page_names = {"snapshot_parts": section}, []
        shown = tuple(units_in(grant.form, sections.join(section)))
        released = released_event(
            grant, "context", turn.message_id, hash_of(section), fields=shown, detail={"section": name}
        )
    heading = {"binding": binding, "consumption_receipt_id": released.release_id, "section": name}
    return release(grant, heading | content, released, *_released_page(grant, turn, page_names))


def _released_page(grant: LaunchGrant, turn: Turn, names: list[str]) -> list[Released]:
    """The record of the page's options and errors, if the field entries that are about to go have any."""
    if not (names and turn.snapshot.page):
        return []
    content_hash = hash_of(to_builtins({name: turn.snapshot.page[name] for name in names}))
    concerned = units_concerned(grant.form, names)
    return [released_event(grant, "page", turn.message_id, content_hash, fields=concerned, detail={"names": names})]


def _released_without_values(grant: LaunchGrant, turn: Turn, section: str, detail: Json | None = None) -> Released:
    """For a section with none of the person's values. What it held follows from its name and the pinned form."""
    detail = {"section": section, **(detail or {})}
    return released_event(grant, "context", turn.message_id, hash_of(section), detail=detail)


def _about(form: Form, lookup_scopes: list[str]) -> Json:
    manifest, instructions = form.manifest, form.instructions
    return {
        "id": manifest.id,
        "version": manifest.version,
        "title": manifest.title[:DESCRIPTION_CHARACTERS],
        "description": manifest.description[:DESCRIPTION_CHARACTERS],
        **({"instructions": instructions} if instructions else {}),
        "operations": manifest.operations,
        "reference_scopes": [*manifest.reference_scopes, *lookup_scopes],
    }


def _history(session: Session, launch: Launch, turn: Turn, form: Form) -> list[Json]:
    """The end of the transcript before this turn. Earlier generations are in it only if the Launch shared them."""
    shared = shared_generations(session, launch.started, form)

    def newest_first() -> Iterator[Json]:
        for message in reversed(session.messages.values()):
            if message.generation != launch.generation:
                if message.generation not in shared:
                    continue
            else:
                its_turn = launch.turns[message.turn_id]
                if its_turn.number >= turn.number or not its_turn.received:
                    continue
            yield {"message_id": message.message_id, "role": message.role, "text": message.text}

    return latest_that_fit(newest_first(), limits.HISTORY_MESSAGES, limits.HISTORY_BYTES)


def _host_receipts(session: Session, launch: Launch) -> list[Json]:
    patches = reversed(launch.patches.items())
    return recent_receipts(({"patch_id": own_id}, session.patches[patch_id].receipt) for own_id, patch_id in patches)


def _fits(result: Json) -> bool:
    return sections.size(result) <= limits.TOOL_RESULT_BYTES - SPARE_BYTES
