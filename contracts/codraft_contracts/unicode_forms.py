"""Unicode normalisation in time proportional to the text.

`unicodedata.normalize` sorts a run of combining marks in quadratic time, and holds the GIL meanwhile.
"""

import re
import unicodedata
from typing import Literal

# Nothing combines with a following ASCII character, so only a cut inside a longer run can change the result.
_PART = re.compile(r"[\x00-\x7f]*[^\x00-\x7f]{0,500}")


def normalized(form: Literal["NFC", "NFD", "NFKC", "NFKD"], text: str) -> str:
    if text.isascii():
        return text
    return "".join(unicodedata.normalize(form, part) for part in _PART.findall(text))
