"""Takes one uploaded file: its bytes become text in a worker, the broker stores that, and the bytes are dropped."""

import asyncio
import unicodedata
from collections.abc import Callable

from aiohttp import web

from codraft_broker.read_model import ReadModel, file_id
from codraft_contracts import commands as c
from codraft_contracts import limits
from codraft_contracts.bus import Bus
from codraft_contracts.canonical import sha256
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Person
from codraft_contracts.views import Accepted, FileProgress, FileView
from codraft_dashboard.files.reading import FileReader
from codraft_dashboard.upload_places import TOO_LARGE, UploadPlaces

NO_NAME = Refusal("invalid_request", "Give the file's name, as `?name=receipt.pdf`.")
NAME_TOO_LONG = Refusal("too_large", f"The file's name is over the limit of {limits.FILE_NAME_CHARACTERS} characters.")
NOT_THE_FILE_ITSELF = Refusal("invalid_request", "Send the file itself as the body, and not a multipart form.")


def name_of(request: web.Request) -> str | Refusal:
    """Without its folders, and without characters that could make it look like another name."""
    last_part = request.query.get("name", "").replace("\\", "/").rpartition("/")[2]
    spaced = " ".join(unicodedata.normalize("NFC", last_part).split())
    name = "".join(filter(str.isprintable, spaced)).strip()
    if len(name) > limits.FILE_NAME_CHARACTERS:
        return NAME_TOO_LONG
    return name or NO_NAME


def check_headers(request: web.Request) -> Refusal | None:
    if request.content_type == "multipart/form-data":
        return NOT_THE_FILE_ITSELF
    return TOO_LARGE if (request.content_length or 0) > limits.FILE_BYTES else None


class Uploads:
    def __init__(self, bus: Bus, log: ReadModel, reader: FileReader) -> None:
        self._bus = bus
        self._log = log
        self._reader = reader
        self.places = UploadPlaces()

    async def attach(
        self, person: Person, session_id: str, name: str, data: bytes, report: Callable[[FileProgress], None]
    ) -> FileView | Refusal:
        its_id = file_id(name, await asyncio.to_thread(sha256, data))
        known = await self._log.file(person, session_id, its_id)
        if isinstance(known, FileView):
            return known
        if refusal := await self._log.check_may_attach(person, session_id, is_new=True):
            return refusal
        file = await self._reader.read(person.user, name, data, report)
        if isinstance(file, Refusal):
            return file
        accepted = await self._bus.send(c.AttachFile(person, session_id, file), Accepted)
        return accepted if isinstance(accepted, Refusal) else await self._log.file(person, session_id, its_id)
