"""The names that a field answers to in a labelled line."""

import re
import unicodedata
from collections import defaultdict

from codraft_agents.findings import Field


def fields_by_name(fields: list[Field]) -> dict[str, list[Field]]:
    """A field answers to its whole path, and to its label or its key unless that is another field's path."""
    by_path: dict[str, list[Field]] = defaultdict(list)
    by_label: dict[str, list[Field]] = defaultdict(list)
    for field in fields:
        if "*" not in field["path"]:
            by_path[plain_name("".join(map(str, field["path"])))].append(field)
            for name in {plain_name(field["label"]), plain_name(str(field["path"][-1]))}:
                by_label[name].append(field)
    return {name: found for name, found in (by_label | by_path).items() if name}


def plain_name(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())
