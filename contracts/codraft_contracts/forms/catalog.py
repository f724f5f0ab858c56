"""The forms that a server offers: the built-in ones and an operator's. Each id names one form."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from codraft_contracts.forms.document import POLICY_KEYWORD
from codraft_contracts.forms.form import Form, FormError, compile_form
from codraft_contracts.forms.json_text import read_file

_BUILT_IN = Path(__file__).parent.parent / "form_schemas.json"


class _Source(NamedTuple):
    file: Path
    schema: Any

    @property
    def policy(self) -> dict[str, Any]:
        said = self.schema.get(POLICY_KEYWORD) if isinstance(self.schema, dict) else None
        return said if isinstance(said, dict) else {}

    @property
    def id(self) -> Any:
        # macOS decomposes accents in file names, and a name on Linux need not be UTF-8.
        stem = unicodedata.normalize("NFC", self.file.stem.encode(errors="replace").decode())
        return self.policy.get("id", stem)


def load_forms(directory: Path | None) -> dict[str, Form]:
    sources = _built_in() + [_Source(file, read_file(file)) for file in (form_files(directory) if directory else ())]
    forms: dict[str, Form] = {}
    files: dict[str, Path] = {}
    for source in sources:
        form = _compile(source, sources)
        if (form_id := form.manifest.id) in forms:
            other = "a built-in form" if files[form_id] == _BUILT_IN else files[form_id].name
            raise FormError(f"the id {form_id!r} is taken by {other}", f"#/{POLICY_KEYWORD}/id", str(source.file))
        forms[form_id], files[form_id] = form, source.file
    return forms


def load_form(file: Path) -> Form:
    """One file, which may extend a built-in form or one beside it. A broken neighbour is not its fault."""
    source = _Source(file, read_file(file))
    sources = _built_in()
    for neighbour in form_files(file.parent) if "extends" in source.policy else ():
        with suppress(FormError):
            sources.append(_Source(neighbour, read_file(neighbour)))
    return _compile(source, sources)


def form_files(directory: Path) -> list[Path]:
    """Hidden files are left out: editors and macOS leave their own beside the real ones."""
    try:
        return sorted(
            file for file in directory.iterdir() if file.suffix.lower() == ".json" and not file.name.startswith(".")
        )
    except OSError as error:
        raise FormError(f"cannot be read as a folder of forms ({error.strerror})", file=str(directory)) from None


def _built_in() -> list[_Source]:
    return [_Source(_BUILT_IN, schema) for schema in read_file(_BUILT_IN)]


def _compile(source: _Source, sources: list[_Source]) -> Form:
    try:
        return compile_form(_extended(source, sources, trail=()), source.id)
    except FormError as error:
        raise error.in_file(source.file) from None


def _extended(source: _Source, sources: list[_Source], trail: Iterable[Any]) -> Any:
    """The base form's schema, with this one's keywords, policy and properties laid over it."""
    if "extends" not in source.policy:
        return source.schema
    policy = {**source.policy, "id": source.id}
    base_id, trail = policy.pop("extends"), [*trail, source.id]
    base = next((other for other in sources if other.id == base_id and isinstance(other.schema, dict)), None)
    if base is None or base_id in trail:
        cause = f"there is no form {base_id!r} to extend" if base is None else "forms extend each other in a circle"
        raise FormError(cause, f"#/{POLICY_KEYWORD}/extends")
    inherited = _extended(base, sources, trail)
    own = {**source.schema, POLICY_KEYWORD: policy}
    merged = {
        keyword: inherited[keyword] | own[keyword]
        for keyword in (POLICY_KEYWORD, "properties", "$defs", "definitions")
        if isinstance(inherited.get(keyword), dict) and isinstance(own.get(keyword), dict)
    }
    return inherited | own | merged
