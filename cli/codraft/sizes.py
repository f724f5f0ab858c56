"""A size as an operator writes it, such as 500MB or 20GiB."""

import re

from codraft.problem import Problem

_SIZE = re.compile(r"(\d+(?:\.\d+)?) *(?:([kmgt])(i?))?b?", re.ASCII)


def size_in_bytes(text: str, setting: str = "--store-limit") -> int:
    if not (size := _SIZE.fullmatch(text.strip().lower())):
        raise Problem(f"{setting} takes a size such as 500MB, 1.5GB or 20GiB, not {text!r}.")
    number, prefix, binary = size.groups()
    unit: int = (1024 if binary else 1000) ** " kmgt".index(prefix or " ")
    return round(float(number) * unit)
