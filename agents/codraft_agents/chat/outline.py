"""A large form in a few lines: the names in each section, from the top down, as far as they fit."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from codraft_agents.brief import as_json
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import field_name

Path = tuple[str, ...]

OUTLINE_BYTES = 4_000
_LABEL_CHARACTERS = 60


def outline(form: Form, paths: Iterable[Path]) -> str:
    """`paths` are those of the fields that can be set. It is made from the form alone, so it seldom changes."""
    members: defaultdict[Path, dict[Path, None]] = defaultdict(dict)
    fields_in = Counter[Path]()
    for path in paths:
        for length in range(len(path)):
            members[path[:length]][path[: length + 1]] = None
            fields_in[path[:length]] += 1

    def names_in(section: Path) -> list[str]:
        return [_named(form, path) + (f" ({fields_in[path]})" if path in members else "") for path in members[section]]

    lines = [_top_line(names_in(()))]
    bytes_left = OUTLINE_BYTES - len(lines[0].encode())
    for section in sorted(filter(None, members), key=len):
        line = f"- {field_name(section)}: {', '.join(names_in(section))}"
        if len(line.encode()) < bytes_left:
            lines.append(line)
            bytes_left -= len(line.encode()) + 1
    return "\n".join(lines)


def _top_line(names: list[str]) -> str:
    shown: list[str] = []
    bytes_left = OUTLINE_BYTES
    for name in names:
        bytes_left -= len(f"{name}, ".encode())
        if bytes_left < 0:
            return f"- {', '.join(shown)}, and {len(names) - len(shown)} more, which you can ask for by their words"
        shown.append(name)
    return f"- {', '.join(shown)}"


def _named(form: Form, path: Path) -> str:
    """With its label, where that says more than its key."""
    key = field_name(path[-1:])
    node = form.nodes.get(field_name(path))
    if node is None or _letters(node.field.label) == _letters(key):
        return key
    return f"{key} {as_json(clip(node.field.label, _LABEL_CHARACTERS))}"


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
