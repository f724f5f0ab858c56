"""One JSON Schema document, valid under its draft. A reference leads inside it or nowhere: nothing is fetched."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any, NoReturn
from urllib.parse import quote, unquote, urldefrag, urljoin

import jsonschema_rs
from jsonschema_rs import ValidationError, Validator

from codraft_contracts import limits
from codraft_contracts.forms.errors import FormError
from codraft_contracts.forms.formats import EMAIL_OPTIONS, FORMATS
from codraft_contracts.forms.patterns.matching import matcher
from codraft_contracts.forms.patterns.syntax import strict

Pointer = tuple[str | int, ...]
Schema = dict[str, Any]

POLICY_KEYWORD = "x-codraft"
TOO_DEEP = f"the form is over the limit of {limits.FORM_LEVELS} levels"
REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")

_BASE = "https://codraft.invalid/form"
_DRAFTS = {
    "2020-12": "https://json-schema.org/draft/2020-12/schema",
    "2019-09": "https://json-schema.org/draft/2019-09/schema",
    "draft-07": "http://json-schema.org/draft-07/schema#",
    "draft-06": "http://json-schema.org/draft-06/schema#",
    "draft-04": "http://json-schema.org/draft-04/schema#",
}
_DATA_KEYWORDS = frozenset({"const", "default", "enum", "example", "examples"})
_MAP_KEYWORDS = frozenset({"properties", "patternProperties", "definitions", "$defs", "dependentSchemas"})


def place(pointer: Iterable[str | int]) -> str:
    return "#" + "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in pointer)


def key_matcher(pattern: str) -> Callable[[str], bool]:
    try:
        return matcher(pattern)
    except ValueError as error:
        raise FormError(_unusable(error).cause, "patternProperties") from None


def _with_strict_patterns(schema: Any) -> Any:
    """The schema as the validator is given it."""
    if isinstance(schema, list):
        return [_with_strict_patterns(member) for member in schema]
    if not isinstance(schema, dict):
        return schema
    rewritten = dict(schema)
    for keyword, value in schema.items():
        if keyword == "pattern" and isinstance(value, str):
            rewritten[keyword] = strict(value)
        elif keyword in _MAP_KEYWORDS and isinstance(value, dict):
            rewritten[keyword] = {_strict_key(keyword, key): _with_strict_patterns(each) for key, each in value.items()}
        elif keyword not in _DATA_KEYWORDS:
            rewritten[keyword] = _with_strict_patterns(value)
    return rewritten


def _strict_key(parent: str | int, key: str | int) -> str | int:
    return strict(str(key)) if parent == "patternProperties" else key


def _address(pointer: Pointer) -> str:
    steps = [_strict_key(parent, step) for parent, step in pairwise(("", *pointer))]
    return f"{_BASE}#{quote(place(steps)[1:])}"


def _never_fetch(uri: str) -> NoReturn:
    raise LookupError("a remote $ref is never fetched")


def _unusable(error: Exception, within: Pointer = ()) -> FormError:
    cause = str(error).partition("\n")[0]
    if cause == "Recursion limit reached":
        return FormError(TOO_DEEP)
    shown = cause if len(cause) <= 300 else f"{cause[:100]}…{cause[-200:]}"
    return FormError(f"not a valid JSON Schema ({shown})", place((*within, *getattr(error, "instance_path", ()))))


def _under_its_draft(schema: Schema) -> Schema:
    """A schema that names no draft gets the newest under which it is valid."""
    declared = str(schema.get("$schema", "")).strip()
    drafts = [uri for name, uri in _DRAFTS.items() if name in declared]
    if not drafts and re.search(r"draft-0[0-3]", declared):
        raise FormError("only drafts 4 to 2020-12 of JSON Schema are supported", "#/$schema")
    errors = []
    for draft in drafts or _DRAFTS.values():
        candidate = {**schema, "$schema": draft}
        try:
            jsonschema_rs.meta.validate(_with_strict_patterns(candidate))
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            errors.append(error)
        else:
            return candidate
    raise _unusable(errors[0])


class Document:
    def __init__(self, schema: Schema) -> None:
        self._root = _under_its_draft(schema)
        self._ref_hides_siblings = "draft-0" in self._root["$schema"]
        self._id_keyword = "id" if "draft-04" in self._root["$schema"] else "$id"
        self._named: dict[str, Pointer] = {_BASE: ()}
        self._references: dict[Pointer, str] = {}
        self._checked: set[Pointer] = {()}
        self.policies: list[Any] = []
        self._index(self._root, (), _BASE)
        for pointer in self._references:
            self._refuse_remote(pointer)
        try:
            resources = [(_BASE, _with_strict_patterns(self._root))]
            self._registry = jsonschema_rs.Registry(resources, retriever=_never_fetch)
        except ValueError as error:
            raise _unusable(error) from None

    def at(self, pointer: Pointer) -> Any:
        found: Any = self._root
        for step in pointer:
            found = found[step]
        return found

    def check(self, pointer: Pointer) -> None:
        """Validates one subschema. A `$ref` may lead to a place that the check of the whole document skipped."""
        if pointer not in self._checked:
            try:
                jsonschema_rs.meta.validate(
                    {**_with_strict_patterns(self.at(pointer)), "$schema": self._root["$schema"]}
                )
            except ValueError as error:
                raise _unusable(error, pointer) from None
            self._checked.add(pointer)

    def in_force(self, pointer: Pointer) -> Schema:
        """The keywords there that limit a value. Up to draft 7, those beside a `$ref` do not."""
        schema = self.at(pointer)
        if not isinstance(schema, dict):
            return {}
        return {"$ref": schema["$ref"]} if self._ref_hides_siblings and "$ref" in schema else schema

    def target(self, reference: Pointer) -> Pointer:
        """Where the reference keyword at this pointer leads."""
        uri = self._references.get(reference) or urljoin(_BASE, str(self.at(reference)))
        resource, fragment = urldefrag(uri)
        try:
            if fragment and not fragment.startswith("/"):
                return self._named[uri]
            pointer = self._named[resource]
            for escaped in unquote(fragment).split("/")[1:]:
                step = escaped.replace("~1", "/").replace("~0", "~")
                pointer = (*pointer, int(step) if isinstance(self.at(pointer), list) else step)
            if isinstance(self.at(pointer), dict | bool):
                return pointer
        except (LookupError, TypeError, ValueError):
            pass
        raise FormError(f"the reference {self.at(reference)!r} leads to no schema in this file", place(reference))

    def validator(self, pointers: Iterable[Pointer] = ((),), combined_by: str = "allOf") -> Validator:
        schema = {combined_by: [{"$ref": _address(pointer)} for pointer in pointers]}
        try:
            return jsonschema_rs.validator_for(
                schema,
                registry=self._registry,
                formats=FORMATS,
                validate_formats=True,
                email_options=EMAIL_OPTIONS,
                offline=True,
            )
        except (ValidationError, jsonschema_rs.ReferencingError) as error:
            raise _unusable(error) from None

    def _refuse_remote(self, reference: Pointer) -> None:
        if urldefrag(self._references[reference]).url not in self._named:
            cause = f"{self.at(reference)!r} is outside this file, and is never fetched; copy it into $defs"
            raise FormError(cause, place(reference))

    def _index(self, schema: Any, pointer: Pointer, base: str) -> None:
        """Notes what each `$id` and anchor names, and each reference as an absolute address."""
        if isinstance(schema, list):
            for position, member in enumerate(schema):
                self._index(member, (*pointer, position), base)
        if not isinstance(schema, dict):
            return
        if isinstance(own := schema.get(self._id_keyword), str):
            self._named.setdefault(_join(base, own).removesuffix("#"), pointer)
            base = urldefrag(_join(base, own)).url
        for keyword, value in schema.items():
            if keyword in REFERENCES and isinstance(value, str):
                self._references[(*pointer, keyword)] = _join(base, value)
            elif keyword in ("$anchor", "$dynamicAnchor"):
                self._named[f"{base}#{value}"] = pointer
            elif keyword == POLICY_KEYWORD:
                self.policies.append(value)
            elif keyword in _MAP_KEYWORDS and isinstance(value, dict):
                for key, member in value.items():
                    self._index(member, (*pointer, keyword, key), base)
            elif keyword not in _DATA_KEYWORDS:
                self._index(value, (*pointer, keyword), base)


def _join(base: str, reference: str) -> str:
    # `urljoin` drops a base such as `urn:example`, even for a bare fragment.
    return base + reference if reference.startswith("#") else urljoin(base, reference)
