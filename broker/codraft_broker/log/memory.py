"""Estimates the memory that a JSON text takes once it is decoded. A list of `{}` takes twenty times its text."""

# A value's object, its key, and their place in a dictionary.
BYTES_PER_VALUE = 80
# The first byte of the commonest characters that make Python keep a whole string at four bytes a character.
_WIDE = b"\xf0"


def memory_of(json: bytes) -> int:
    values = json.count(b",") + json.count(b"{") + json.count(b"[")
    width = 1 if json.isascii() else 4 if _WIDE in json else 2
    return len(json) * width + values * BYTES_PER_VALUE
