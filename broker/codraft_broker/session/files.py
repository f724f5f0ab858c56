"""The person's side of files. Attaching one stores its text and releases nothing; a message then sends it.

A file belongs to its session, so a message of a later Launch may send it too. No agent has it before that.
"""

import msgspec

from codraft_broker.session.state import Launch, Session
from codraft_contracts import bodies, limits
from codraft_contracts import events as e
from codraft_contracts.canonical import sha256
from codraft_contracts.file_text import count_lines, count_pages, without_lines
from codraft_contracts.refusals import Refusal, too_large
from codraft_contracts.values import FileText
from codraft_contracts.views import FileView

NO_SUCH_FILE = Refusal("not_found", "This session has no such file.")
NO_MORE_FILES = Refusal(
    "limit_reached", f"This Launch is at its limit of {limits.FILES_PER_LAUNCH} files. Launch again to go on."
)
ALL_STRUCK = Refusal("invalid_request", "Every line of a file is struck out. Take the file out, or restore a line.")


def file_id(name: str, content_hash: str) -> str:
    """The same file under the same name has one id, so an upload can be repeated."""
    return f"file-{sha256(msgspec.json.encode([name, content_hash]))[:16]}"


def file_view(session: Session, wanted_id: str) -> FileView | Refusal:
    file = session.files.get(wanted_id)
    if file is None:
        return NO_SUCH_FILE
    return FileView(
        file_id=wanted_id,
        name=file.name,
        size=file.size,
        hash=file.hash,
        pages=count_pages(file.text),
        text=file.text,
        notes=file.notes,
    )


def check_room(launch: Launch) -> Refusal | None:
    return NO_MORE_FILES if launch.files_attached >= limits.FILES_PER_LAUNCH else None


def attach(session: Session, launch: Launch, file: FileText) -> list[e.AnyEvent] | Refusal:
    new_id = file_id(file.name, file.hash)
    if new_id in session.files:
        return []
    if len(file.text.encode()) > limits.FILE_TEXT_BYTES:
        return too_large("The file's text", limits.FILE_TEXT_BYTES)
    return check_room(launch) or [e.FileAttached(file_id=new_id, file=file)]


def sent_with(session: Session, launch: Launch, body: bodies.SendMessage) -> tuple[e.SentFile, ...] | Refusal:
    """The files that this message names, each with the lines that are left out of it."""
    file_ids, struck_by_file = dict.fromkeys(body.files or ()), body.struck_lines or {}
    if not struck_by_file.keys() <= file_ids.keys():
        return Refusal("invalid_request", "`struckLines` names a file that is not in `files`.")
    if not file_ids.keys() <= session.files.keys():
        return NO_SUCH_FILE
    if len(file_ids) + sum(len(turn.files) for turn in launch.turns.values()) > limits.FILES_PER_LAUNCH:
        return NO_MORE_FILES
    sent = []
    for each_id in file_ids:
        text, struck = session.files[each_id].text, tuple(sorted(set(struck_by_file.get(each_id, ()))))
        if struck and struck[-1] > count_lines(text):
            return Refusal("invalid_request", "`struckLines` names a line that its file does not have.")
        if not without_lines(text, struck).strip():
            return ALL_STRUCK
        sent.append(e.SentFile(file_id=each_id, struck_lines=struck))
    return tuple(sent)
