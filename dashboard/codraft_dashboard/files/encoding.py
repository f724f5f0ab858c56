"""From the bytes of a text file to its characters."""

from typing import NamedTuple

import chardet

from codraft_contracts import limits

# What today's programs save. Among all the encodings that ever were, a short text is too often taken for a rare one.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    # Excel's "CSV (Macintosh)" and "CSV (MS-DOS)".
    *("mac-roman", "cp850"),
    *("cp932", "euc-jp", "iso-2022-jp", "gb18030", "big5", "cp949"),
)
# By far the commonest code page. It wins a close call, as where a pound sign is all that there is to go by.
_USUAL = "Windows-1252"
# An encoding with this share of the best one's confidence is a close call.
_CLOSE = 0.6


class Decoded(NamedTuple):
    """`is_doubtful` if another encoding is nearly as likely, and gives other characters."""

    text: str
    is_doubtful: bool


def decode(data: bytes) -> Decoded | None:
    """None if the bytes are not text."""
    # Programs from the days of DOS end a file with this mark.
    data = data.removesuffix(b"\x1a") if data.endswith(b"\n\x1a") else data
    found = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=limits.FILE_BYTES, prefer_superset=True, include_encodings=_ENCODINGS
    )
    least = _CLOSE * found[0]["confidence"]
    close = [each["encoding"] for each in found if each["encoding"] and each["confidence"] >= least]
    if not close:
        return None
    chosen = _USUAL if _USUAL in close else close[0]
    text = data.decode(chosen, "replace")
    return Decoded(text, any(data.decode(other, "replace") != text for other in close if other != chosen))
