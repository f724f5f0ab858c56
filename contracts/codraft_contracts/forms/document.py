"""One JSON Schema document, valid under its draft. A reference leads inside it or nowhere: nothing is fetched."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, unquote, urldefrag, urljoin

import jsonschema_rs

from codraft_contracts import limits
from codraft_contracts.forms import meta_schema
from codraft_contracts.forms.errors import FormError
from codraft_contracts.forms.library_validator import library_validator
from codraft_contracts.forms.meta_schema import DATA_KEYWORDS, MAP_KEYWORDS
from codraft_contracts.forms.patterns.syntax import strict
from codraft_contracts.lazy import lazy
from codraft_contracts.work import spend, weigh

Pointer = tuple[str | int, ...]
Schema = dict[str, Any]
# Where each `$dynamicAnchor` leads on the way to a subschema. A `$recursiveAnchor` has the empty name.
Scope = tuple[tuple[str, Pointer], ...]

POLICY_KEYWORD = "x-codraft"
TOO_DEEP = f"the form is over the limit of {limits.FORM_LEVELS} levels"
TOO_MUCH_WORK = (
    "the form takes too much work to compile; it needs fewer alternatives, conditions or uses of a large part"
)
REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")

_BASE = "https://codraft.invalid/form"
_DRAFTS = {
    "2020-12": "https://json-schema.org/draft/2020-12/schema",
    "2019-09": "https://json-schema.org/draft/2019-09/schema",
    "draft-07": "http://json-schema.org/draft-07/schema#",
    "draft-06": "http://json-schema.org/draft-06/schema#",
    "draft-04": "http://json-schema.org/draft-04/schema#",
}


def place(pointer: Iterable[str | int]) -> str:
    return "#" + "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in pointer)


def unusable(error: Exception, within: Pointer = ()) -> FormError:
    cause = str(error).partition("\n")[0]
    if cause == "Recursion limit reached":
        return FormError(TOO_DEEP)
    shown = cause if len(cause) <= 300 else f"{cause[:100]}…{cause[-200:]}"
    return FormError(f"not a valid JSON Schema ({shown})", place((*within, *getattr(error, "instance_path", ()))))


def key_pattern(pattern: str) -> jsonschema_rs.Validator:
    """For programs. Its work has no bound, unlike that of `patterns.matching.matcher`."""
    try:
        return jsonschema_rs.validator_for({"pattern": strict(pattern)})
    except ValueError as error:
        raise FormError(unusable(error).cause, "patternProperties") from None


class Document:
    """One that `is_pinned` comes from the log, and must open even if it would now be refused as too slow."""

    def __init__(self, schema: Schema, *, is_pinned: bool = False) -> None:
        self.is_pinned = is_pinned
        self._checked: set[Pointer] = set()
        self._root = schema
        name = self._valid_draft()
        self.draft_uri = _DRAFTS[name]
        # 4, 6, 7, 2019 or 2020.
        self.draft = int(name.removeprefix("draft-").partition("-")[0])
        self._root = {**schema, "$schema": self.draft_uri}
        self._ref_hides_siblings = "draft-0" in self._root["$schema"]
        self._id_keyword = "id" if "draft-04" in self._root["$schema"] else "$id"
        self._named: dict[str, Pointer] = {_BASE: ()}
        self._references: dict[Pointer, str] = {}
        self._resources: set[Pointer] = {()}
        self._dynamic_anchors: dict[Pointer, dict[str, Pointer]] = {}
        self._targets: dict[Pointer, Pointer] = {}
        self.policies: list[Any] = []
        self._index(self._root, (), _BASE)
        for pointer in self._references:
            self._refuse_remote(pointer)

    def at(self, pointer: Pointer) -> Any:
        """Every walk over the schema comes through here, and so is counted."""
        spend(1 + len(pointer) // 8)
        found: Any = self._root
        for step in pointer:
            found = found[step]
        return found

    def check(self, pointer: Pointer) -> None:
        """Validates one subschema. A `$ref` may lead to a place that the check of the whole document skipped."""
        if pointer not in self._checked and isinstance(schema := self.at(pointer), dict):
            try:
                meta_schema.check_alone(schema, self.draft_uri)
            except ValueError as error:
                raise unusable(error, pointer) from None
            self._checked.add(pointer)

    def in_force(self, pointer: Pointer) -> Schema:
        """The keywords there that limit a value. Up to draft 7, those beside a `$ref` do not."""
        schema = self.at(pointer)
        if not isinstance(schema, dict):
            return {}
        return {"$ref": schema["$ref"]} if self._ref_hides_siblings and "$ref" in schema else schema

    def target(self, reference: Pointer) -> Pointer:
        """Where the reference keyword at this pointer leads."""
        if reference not in self._targets:
            self._targets[reference] = self._resolved(reference)
        return self._targets[reference]

    def target_in(self, reference: Pointer, scope: Scope) -> Pointer:
        """As `target`, but a dynamic reference leads to the outermost anchor of its name."""
        target = self.target(reference)
        if reference[-1] == "$ref":
            return target
        name = urldefrag(self.at(reference)).fragment
        is_dynamic = self._dynamic_anchors.get(self._resource_of(target), {}).get(name) == target
        return dict(scope).get(name, target) if is_dynamic else target

    def scope_at(self, pointer: Pointer, outer: Scope) -> Scope:
        if not self._dynamic_anchors:
            return outer
        anchors = self._dynamic_anchors.get(self._resource_of(pointer), {})
        spend(len(pointer) + len(anchors) + len(outer))
        return tuple((anchors | dict(outer)).items()) if anchors.keys() - dict(outer).keys() else outer

    def validator(self, pointers: Iterable[Pointer] = ((),), combined_by: str = "allOf") -> jsonschema_rs.Validator:
        """For programs. Its work has no bound."""
        try:
            return library_validator(self._root, _BASE, [quote(place(each)[1:]) for each in pointers], combined_by)
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            raise unusable(error) from None

    def _resource_of(self, pointer: Pointer) -> Pointer:
        return next(pointer[:end] for end in range(len(pointer), -1, -1) if pointer[:end] in self._resources)

    def _valid_draft(self) -> str:
        """A schema that names no draft gets the newest under which it is valid."""
        declared = str(self._root.get("$schema", "")).strip()
        names = [name for name in _DRAFTS if name in declared]
        if not names and re.search(r"draft-0[0-3]", declared):
            raise FormError("only drafts 4 to 2020-12 of JSON Schema are supported", "#/$schema")
        try:
            for name in names or _DRAFTS:
                if meta_schema.is_valid(self._root, _DRAFTS[name]):
                    return name
        except ValueError as error:
            raise unusable(error) from None
        self.draft_uri = _DRAFTS[next(iter(names or _DRAFTS))]
        for pointer in meta_schema.subschemas(self._root):
            self.check(pointer)
        raise FormError("not a valid JSON Schema", "#")

    def _resolved(self, reference: Pointer) -> Pointer:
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

    def _refuse_remote(self, reference: Pointer) -> None:
        if urldefrag(self._references[reference]).url not in self._named:
            cause = f"{self.at(reference)!r} is outside this file, and is never fetched; copy it into $defs"
            raise FormError(cause, place(reference))

    def _index(self, schema: Any, pointer: Pointer, base: str) -> None:
        """Notes what each `$id` and anchor names, and each reference as an absolute address."""
        spend(1 + len(pointer) // 8)
        if isinstance(schema, list):
            for position, member in enumerate(schema):
                self._index(member, (*pointer, position), base)
        if not isinstance(schema, dict):
            return
        own = schema.get(self._id_keyword)
        if isinstance(own, str) and self._ref_hides_siblings and "$ref" in schema and pointer:
            # It may still be referred to by this name, but it does not change where its own `$ref` leads.
            self._name(_join(base, own).removesuffix("#"), pointer)
        elif isinstance(own, str):
            self._name(_join(base, own).removesuffix("#"), pointer)
            base = urldefrag(_join(base, own)).url
            if not own.startswith("#"):
                self._resources.add(pointer)
        if isinstance(name := schema.get("$dynamicAnchor"), str) or schema.get("$recursiveAnchor") is True:
            self._dynamic_anchors.setdefault(self._resource_of(pointer), {})[str(name or "")] = pointer
        for keyword, value in schema.items():
            if keyword in REFERENCES and isinstance(value, str):
                self._references[(*pointer, keyword)] = _join(base, value)
            elif keyword in ("$anchor", "$dynamicAnchor"):
                self._named[_join(base, f"#{value}")] = pointer
            elif keyword == POLICY_KEYWORD:
                self.policies.append(value)
            elif keyword in MAP_KEYWORDS and isinstance(value, dict):
                for key, member in value.items():
                    self._index(member, (*pointer, keyword, key), base)
            elif keyword not in DATA_KEYWORDS:
                self._index(value, (*pointer, keyword), base)

    def _name(self, uri: str, pointer: Pointer) -> None:
        """Of two with one `$id`, a subschema comes before an object under some keyword that no draft knows."""
        if uri not in self._named or (self._is_subschema(pointer) and not self._is_subschema(self._named[uri])):
            self._named[uri] = pointer

    def _is_subschema(self, pointer: Pointer) -> bool:
        spend(len(pointer))
        return pointer in self._subschemas

    @lazy
    def _subschemas(self) -> frozenset[Pointer]:
        spend(weigh(self._root) // 8)
        return frozenset(meta_schema.subschemas(self._root))


def _join(base: str, reference: str) -> str:
    spend(5 + (len(base) + len(reference)) // 16)
    # `urljoin` drops a base such as `urn:example`, even for a bare fragment.
    return base + reference if reference.startswith("#") else urljoin(base, reference)
