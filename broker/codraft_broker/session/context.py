"""An agent's context for one turn: the form, that turn's own snapshot, and what has happened so far."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from codraft_broker.log.store import Answer
from codraft_broker.session.binding import Binding
from codraft_broker.session.outputs import TURN_NOT_RECEIVED
from codraft_broker.session.releases import give, hash_of, release
from codraft_broker.session.state import Launch, Session, Turn
from codraft_contracts import limits, sections
from codraft_contracts import tools as t
from codraft_contracts.events import Released
from codraft_contracts.forms.describe import describe_fields
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.snapshot import units_in
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Receipt

Json = dict[str, Any]

DESCRIPTION_CHARACTERS = 1_000
# Room for the receipt's id, which is known only once the content is.
SPARE_BYTES = 100


def get_context(session: Session, launch: Launch, call: t.GetContext, form: Form, now: datetime) -> Answer | Refusal:
    turn = launch.turns.get(call.message_id)
    if turn is None or not turn.received:
        return TURN_NOT_RECEIVED
    history, receipts = _history(session, launch, turn), _host_receipts(session, launch)
    fields = describe_fields(form, launch.started.shared)
    outline: Json = {
        "binding": str(Binding(session.prepared.session_id, launch.generation)),
        "form": _about(form),
        "history": history,
        "host_receipts": receipts,
        "now": now.astimezone(ZoneInfo(launch.started.time_zone)).isoformat(timespec="seconds"),
        "time_zone": launch.started.time_zone,
        "locale": launch.started.locale,
    }
    result = outline | {"form": outline["form"] | {"fields": fields}, "snapshot": turn.snapshot.fields}
    if call.section or not _fits(result):
        result, parts = _outline(outline, fields, turn)
        if call.section:
            return _section(launch, turn, form, outline["binding"], call.section, parts)
    record = _snapshot_release(launch, turn, form) if "snapshot" in result else _part_release(launch, turn, "outline")
    records = [record, *_background_releases(launch, turn, history, receipts)]
    return give(launch, result | {"consumption_receipt_id": record.release_id}, *records)


def _outline(outline: Json, fields: list[Json], turn: Turn) -> tuple[Json, dict[str, list[Json]]]:
    """The field list goes into sections first. The snapshot follows only if it still does not fit."""
    parts = sections.pack("fields", fields)
    result = outline | {"snapshot": turn.snapshot.fields} | sections.table(parts)
    if not _fits(result):
        parts |= sections.pack("snapshot", sections.split(turn.snapshot.fields))
        result = outline | sections.table(parts)
    return result, parts


def _section(
    launch: Launch, turn: Turn, form: Form, bound: str, name: str, parts: dict[str, list[Json]]
) -> Answer | Refusal:
    if name not in parts:
        return Refusal("not_found", "This context has no such section.", suggestions=list(parts))
    if name.startswith("fields"):
        content: Json = {"form": {"fields": parts[name]}}
        record = _part_release(launch, turn, name)
    else:
        content = {"snapshot_parts": parts[name]}
        shown = tuple(units_in(form, sections.join(parts[name])))
        record = release(
            launch, "context", turn.message_id, hash_of(parts[name]), fields=shown, detail={"section": name}
        )
    return give(
        launch, {"binding": bound, "consumption_receipt_id": record.release_id, "section": name} | content, record
    )


def _snapshot_release(launch: Launch, turn: Turn, form: Form) -> Released:
    shown = tuple(units_in(form, turn.snapshot.fields))
    return release(launch, "context", turn.message_id, turn.snapshot.hash, fields=shown)


def _part_release(launch: Launch, turn: Turn, name: str) -> Released:
    """A part with none of the person's values. What it held follows from its name and the pinned form."""
    return release(launch, "context", turn.message_id, hash_of(name), detail={"section": name})


def _background_releases(launch: Launch, turn: Turn, history: list[Json], receipts: list[Json]) -> Iterator[Released]:
    if history:
        detail = {"messageIds": [message["message_id"] for message in history]}
        yield release(launch, "history", turn.message_id, hash_of(history), detail=detail)
    if receipts:
        yield release(launch, "receipts", turn.message_id, hash_of(receipts))


def _about(form: Form) -> Json:
    manifest = form.manifest
    return {
        "id": manifest.id,
        "version": manifest.version,
        "title": manifest.title[:DESCRIPTION_CHARACTERS],
        "description": manifest.description[:DESCRIPTION_CHARACTERS],
        "operations": manifest.operations,
        "reference_scopes": manifest.reference_scopes,
    }


def _history(session: Session, launch: Launch, turn: Turn) -> list[Json]:
    """The end of the transcript before this turn. Earlier generations' part is there only if the Launch shared it."""

    def newest_first() -> Iterator[Json]:
        for message in reversed(session.messages.values()):
            if message.generation != launch.generation:
                if not launch.started.share_history:
                    return
            elif (of := launch.turns[message.turn_id]).number >= turn.number or not of.received:
                continue
            yield {"message_id": message.message_id, "role": message.role, "text": message.text}

    return _latest(newest_first(), limits.HISTORY_MESSAGES, limits.HISTORY_BYTES)


def _host_receipts(session: Session, launch: Launch) -> list[Json]:
    patches = reversed(launch.patches.items())
    return recent_receipts(({"patch_id": own_id}, session.patches[patch_id].receipt) for own_id, patch_id in patches)


def recent_receipts(newest_first: Iterable[tuple[Json, Receipt | None]]) -> list[Json]:
    """Each receipt comes with what names it to the agent."""
    entries = (_receipt_entry(named, receipt) for named, receipt in newest_first)
    return _latest(entries, limits.HOST_RECEIPTS, limits.HOST_RECEIPTS_BYTES)


def _receipt_entry(named: Json, receipt: Receipt | None) -> Json:
    """A patch of hundreds of fields still gets its status through."""
    applied, pending = (receipt.applied_fields, receipt.pending_fields) if receipt else ([], [])
    entry = named | {"status": receipt.status if receipt else "proposed"}
    whole = entry | {"applied_fields": applied, "pending_fields": pending}
    if sections.size(whole) <= limits.HOST_RECEIPTS_BYTES // 2:
        return whole
    return entry | {"applied_count": len(applied), "pending_count": len(pending)}


def _latest(newest_first: Iterable[Json], most: int, budget_bytes: int) -> list[Json]:
    kept = []
    for entry in islice(newest_first, most):
        if (budget_bytes := budget_bytes - sections.size(entry)) < 0:
            break
        kept.append(entry)
    return kept[::-1]


def _fits(result: Json) -> bool:
    return sections.size(result) <= limits.TOOL_RESULT_BYTES - SPARE_BYTES
