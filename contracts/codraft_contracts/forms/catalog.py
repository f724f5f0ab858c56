"""The forms that a server offers, built in or an operator's, and the sources of their reference scopes.

Each id names one form, and each scope that a form names has one source.
"""

import json
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from codraft_contracts.forms.document import POLICY_KEYWORD
from codraft_contracts.forms.form import Form, FormError, compile_form
from codraft_contracts.forms.json_text import read_file
from codraft_contracts.references.entry_list import load_entry_list
from codraft_contracts.references.source import ReferenceSource
from codraft_contracts.registry import Registry, load_registry

_BUILT_IN = Path(__file__).parent.parent / "form_schemas.json"
# Beside an operator's forms. It holds one file of entries for each scope, named after the scope.
_REFERENCES_FOLDER = "references"


class Catalog(NamedTuple):
    """`forms` are by id, and `references` by scope."""

    forms: dict[str, Form]
    references: dict[str, ReferenceSource]
    registry: Registry


class _Definition(NamedTuple):
    file: Path
    schema: Any

    @property
    def policy(self) -> dict[str, Any]:
        policy = self.schema.get(POLICY_KEYWORD) if isinstance(self.schema, dict) else None
        return policy if isinstance(policy, dict) else {}

    @property
    def id(self) -> Any:
        return self.policy.get("id", _stem(self.file))


class _Loaded(NamedTuple):
    """`schema` is what `form` was compiled from, with any form that it extends."""

    schema: Any
    form: Form


class FormFolder:
    """A folder of forms that may be loaded again and again. A file that no longer loads keeps its last good state."""

    def __init__(self, *, offers_built_in: bool = True) -> None:
        self._offers_built_in = offers_built_in
        self._directory: Path | None = None
        self._good: dict[Path, _Loaded] = {}
        self._good_sources: dict[str, ReferenceSource] = {}

    def load(self, directory: Path | None, registry: Registry) -> tuple[Catalog, list[FormError]]:
        self._directory = directory
        catalog, errors = Catalog({}, dict(registry.sources()), registry), list[FormError]()
        if self._offers_built_in:
            catalog.forms.update((form.manifest.id, form) for form in _built_in_forms())
        try:
            files = form_files(directory) if directory else []
            definitions = _read_each(files, errors)
        except FormError as error:
            errors.append(error)
            files, definitions = list(self._good), {}
        bases, good = [*_built_in(), *definitions.values()], dict[Path, _Loaded]()
        # A copy of a form still has its id, and must not take that from the file which had it.
        for file in sorted(files, key=lambda file: file not in self._good):
            loaded = self._good.get(file)
            try:
                if file in definitions:
                    edited = self._load_file(definitions[file], bases, catalog, good)
                    errors += self._add_sources(edited.form, file, catalog)
                    loaded = edited
            except FormError as error:
                errors.append(error)
            if loaded and loaded.form.manifest.id not in catalog.forms:
                good[file] = loaded
                catalog.forms[loaded.form.manifest.id] = loaded.form
                errors += self._add_sources(loaded.form, file, catalog)
        self._good, self._good_sources = good, catalog.references
        return catalog, errors

    def paths(self) -> Iterator[Path]:
        """The files that a load would read now, or a folder in their place if it cannot be listed."""
        for folder in (self._directory, self._directory / _REFERENCES_FOLDER) if self._directory else ():
            try:
                yield from form_files(folder)
            except FormError:
                yield folder

    def _load_file(
        self, definition: _Definition, bases: list[_Definition], catalog: Catalog, others: dict[Path, _Loaded]
    ) -> _Loaded:
        file, earlier = definition.file, self._good.get(definition.file)
        try:
            schema = _extended(definition, bases, extended_by=())
            # As text, because to Python the defaults 1, 1.0 and true are equal, and the order of fields is nothing.
            is_unchanged = earlier is not None and json.dumps(earlier.schema) == json.dumps(schema)
            form = earlier.form if earlier and is_unchanged else compile_form(schema, definition.id)
        except FormError as error:
            raise error.in_file(file) from None
        form_id = form.manifest.id
        if form_id in catalog.forms:
            holders = (other.name for other, loaded in others.items() if loaded.form.manifest.id == form_id)
            holder = next(holders, "a built-in form")
            raise FormError(f"the id {form_id!r} is taken by {holder}", f"#/{POLICY_KEYWORD}/id", str(file))
        return _Loaded(schema, form)

    def _add_sources(self, form: Form, file: Path, catalog: Catalog) -> list[FormError]:
        """Returns the errors of the scopes that keep their last good source. Raises for one that never had any."""
        errors = []
        for scope in form.scopes:
            try:
                _add_source(scope, file, catalog.references)
            except FormError as error:
                if scope not in self._good_sources:
                    raise
                errors.append(error)
                catalog.references[scope] = self._good_sources[scope]
        return errors


def load_catalog(directory: Path | None, registry_file: Path | None = None) -> Catalog:
    catalog, errors = FormFolder().load(directory, load_registry(registry_file))
    if errors:
        raise errors[0]
    return catalog


def load_forms(directory: Path | None) -> dict[str, Form]:
    return load_catalog(directory).forms


def load_form(file: Path) -> Form:
    """One file, which may extend a built-in form or one beside it. Other files that cannot be read are skipped."""
    definition = _Definition(file, read_file(file))
    bases = _built_in()
    if "extends" in definition.policy:
        for neighbour in form_files(file.parent):
            with suppress(FormError):
                bases.append(_Definition(neighbour, read_file(neighbour)))
    form = _compile(definition, bases)
    sources: dict[str, ReferenceSource] = dict(Registry().sources())
    for scope in form.scopes:
        _add_source(scope, file, sources)
    return form


def built_in_form_ids() -> list[str]:
    return [definition.id for definition in _built_in()]


def form_files(directory: Path) -> list[Path]:
    """Hidden files are left out: editors and macOS leave their own beside the real ones."""
    try:
        return sorted(
            file for file in directory.iterdir() if file.suffix.lower() == ".json" and not file.name.startswith(".")
        )
    except OSError as error:
        raise FormError(f"cannot be read as a folder of forms ({error.strerror})", file=str(directory)) from None


def _stem(file: Path) -> str:
    # macOS decomposes accents in file names, and a name on Linux need not be UTF-8.
    return unicodedata.normalize("NFC", file.stem.encode(errors="replace").decode())


def _built_in() -> list[_Definition]:
    return [_Definition(_BUILT_IN, schema) for schema in read_file(_BUILT_IN)]


@cache
def _built_in_forms() -> list[Form]:
    definitions = _built_in()
    return [_compile(definition, definitions) for definition in definitions]


def _read_each(files: list[Path], errors: list[FormError]) -> dict[Path, _Definition]:
    definitions = {}
    for file in files:
        try:
            definitions[file] = _Definition(file, read_file(file))
        except FormError as error:
            errors.append(error)
    return definitions


def _add_source(scope: str, form_file: Path, sources: dict[str, ReferenceSource]) -> None:
    if scope in sources:
        return
    folder = form_file.parent / _REFERENCES_FOLDER
    files = {_stem(file): file for file in form_files(folder)} if folder.is_dir() else {}
    if scope not in files:
        wanted = f"{_REFERENCES_FOLDER}/{scope}.json"
        others = ", ".join(sorted({*sources, *files}))
        advice = f"add {wanted} beside this file, or name one of: {others}"
        raise FormError(f"the reference scope {scope!r} has no source; {advice}").in_file(form_file)
    sources[scope] = load_entry_list(files[scope])


def _compile(definition: _Definition, bases: list[_Definition]) -> Form:
    try:
        return compile_form(_extended(definition, bases, extended_by=()), definition.id)
    except FormError as error:
        raise error.in_file(definition.file) from None


def _extended(definition: _Definition, bases: list[_Definition], extended_by: Iterable[Any]) -> Any:
    """The base form's schema, with this one's keywords, policy and properties laid over it."""
    if "extends" not in definition.policy:
        return definition.schema
    policy = {**definition.policy, "id": definition.id}
    base_id = policy.pop("extends")
    extended_by = [*extended_by, definition.id]
    base = next((other for other in bases if other.id == base_id and isinstance(other.schema, dict)), None)
    if base is None:
        raise FormError(f"there is no form {base_id!r} to extend", f"#/{POLICY_KEYWORD}/extends")
    if base_id in extended_by:
        raise FormError("forms extend each other in a circle", f"#/{POLICY_KEYWORD}/extends")
    inherited = _extended(base, bases, extended_by)
    own = {**definition.schema, POLICY_KEYWORD: policy}
    merged = {
        keyword: inherited[keyword] | own[keyword]
        for keyword in (POLICY_KEYWORD, "properties", "$defs", "definitions")
        if isinstance(inherited.get(keyword), dict) and isinstance(own.get(keyword), dict)
    }
    return inherited | own | merged
