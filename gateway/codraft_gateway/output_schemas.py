"""What each tool returns when it is not refused. Objects are open, so that a later version may add to a result."""

from typing import Any

from codraft_contracts import tools as t
from codraft_contracts.bridge import Interact

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
FLAG: Schema = {"type": "boolean"}
INTEGER: Schema = {"type": "integer"}
OBJECT: Schema = {"type": "object"}


def _object(*required: str, **properties: Schema) -> Schema:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _one_of(*words: str) -> Schema:
    return {"type": "string", "enum": list(words)}


def _text(description: str) -> Schema:
    return TEXT | {"description": description}


_PATH = _list({"anyOf": [TEXT, INTEGER]})
_FIELD = _object("path", "label", "type", path=_PATH, label=TEXT, type=TEXT, required=FLAG, shared=FLAG)
_FORM = _object(
    id=TEXT,
    version=INTEGER,
    title=TEXT,
    description=TEXT,
    operations=_list(TEXT),
    reference_scopes=_list(TEXT),
    fields=_list(_FIELD),
)
_FILE = _object("file_id", file_id=TEXT, name=TEXT, text=TEXT, sections=_list(TEXT))
_RECEIPT = _object(
    "status", patch_id=TEXT, field=TEXT, status=TEXT, applied_fields=_list(TEXT), pending_fields=_list(TEXT)
)
_CONTEXT = _object(
    "binding",
    "consumption_receipt_id",
    binding=TEXT,
    consumption_receipt_id=TEXT,
    user=_text("For a paired agent: whom it is helping."),
    site=_text("The user's site, if it is not the default one."),
    scope=_text("For a paired agent: which record the draft is for."),
    form=_FORM,
    snapshot=OBJECT,
    history=_list(_object("message_id", "role", "text", message_id=TEXT, role=TEXT, text=TEXT)),
    host_receipts=_list(_RECEIPT),
    now=TEXT,
    time_zone=TEXT,
    locale={"anyOf": [TEXT, {"type": "null"}]},
    files=_list(_FILE),
    earlier_files=_list(_FILE),
    files_notice=TEXT,
    sections=_list(TEXT),
    section_spans=OBJECT,
    how_to_read=TEXT,
    section=TEXT,
    snapshot_parts=_list(_object("path", path=_PATH)),
)

OUTPUT_SCHEMAS: dict[type[t.Tool], Schema] = {
    t.GetContext: _CONTEXT,
    t.ProposePatch: _object("patch_id", "replayed", patch_id=TEXT, replayed=FLAG),
    t.SearchReference: _object(
        "results", "reference_receipt_id", results=_list(OBJECT), reference_receipt_id=TEXT, untrusted=FLAG, notice=TEXT
    ),
    t.Send: _object(replayed=FLAG),
    t.Ask: _object("status", status=_one_of("pending"), replayed=FLAG),
    t.Poll: _object("status", status=_one_of("answered", "pending"), answer={"anyOf": [TEXT, FLAG]}, message_id=TEXT),
    t.Receive: _object(
        "status",
        status=_one_of("message", "launch", "empty"),
        binding=_text("If the call named none: the Launch that this is from."),
        turn=_text("If the call named no binding: this turn's name, for `working_on`."),
        message_id=TEXT,
        text=TEXT,
        in_reply_to=TEXT,
        files=_list(TEXT),
    ),
    t.Ack: _object("acked", acked=FLAG),
    Interact: _object("ok", ok=FLAG, fields=OBJECT, receipts=_list(_RECEIPT), omitted=_list(TEXT), how_to_read=TEXT),
}
