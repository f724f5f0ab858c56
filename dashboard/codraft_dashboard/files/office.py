"""The containers of Office files: ZIP for today's formats, and OLE for locked files and for the older formats."""

import io
import zipfile

import olefile

from codraft_contracts import limits
from codraft_contracts.refusals import Refusal
from codraft_dashboard.files import refusals
from codraft_dashboard.files.refusals import Unreadable

# The stream that marks each kind of OLE file.
_OLE_REFUSALS = {
    "EncryptedPackage": refusals.LOCKED,
    "WordDocument": refusals.OLD_OFFICE,
    "Workbook": refusals.OLD_OFFICE,
    "PowerPoint Document": refusals.OLD_OFFICE,
    "__properties_version1.0": refusals.OUTLOOK_MESSAGE,
}


def open_package(data: bytes) -> zipfile.ZipFile:
    """Goes by the sizes that the ZIP declares. One that lies about them fails its checksums, or meets the caps."""
    if olefile.isOleFile(io.BytesIO(data)):
        raise Unreadable(why_not_read(data))
    package = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in package.infolist()) > limits.FILE_UNPACKED_BYTES:
        raise Unreadable(refusals.TOO_MUCH_UNPACKED)
    return package


def why_not_read(data: bytes) -> Refusal:
    """For a file of a kind that is not read, the refusal with the best advice."""
    if not olefile.isOleFile(io.BytesIO(data)):
        return refusals.UNKNOWN_KIND
    with olefile.OleFileIO(io.BytesIO(data)) as container:
        return next((why for stream, why in _OLE_REFUSALS.items() if container.exists(stream)), refusals.UNKNOWN_KIND)
