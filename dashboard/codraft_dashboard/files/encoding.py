"""From the bytes of a text file to its characters."""

import chardet

from codraft_contracts import limits

# What today's programs save. Among all the encodings that ever were, a short text is too often taken for a rare one.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("cp932", "euc-jp", "iso-2022-jp", "gb18030", "big5", "cp949"),
)


def decode(data: bytes) -> str | None:
    """None if the bytes are not text."""
    found = chardet.detect(data, max_bytes=limits.FILE_BYTES, prefer_superset=True, include_encodings=_ENCODINGS)
    return None if found["encoding"] is None else data.decode(found["encoding"], "replace")
