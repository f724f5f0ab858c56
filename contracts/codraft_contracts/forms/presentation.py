"""What a person or an agent is told about a field: its label, choices, rules and empty value."""

import json
import re
from typing import Any

from codraft_contracts.canonical import canonical
from codraft_contracts.forms.manifest import Choice, Kind
from codraft_contracts.forms.shape import Shape
from codraft_contracts.work import spend, weigh

_LOWER_BOUNDS = ("minLength", "minimum", "exclusiveMinimum", "minItems")
_UPPER_BOUNDS = ("maxLength", "maximum", "exclusiveMaximum", "maxItems")
_RULES = ("format", "pattern", "multipleOf", "uniqueItems", *_LOWER_BOUNDS, *_UPPER_BOUNDS)
_WORD_BREAK = re.compile(r"[\s_-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
# A number stays on a short word, as in "ipv4" and "sha256".
_BEFORE_NUMBER = re.compile(r"(?<=[A-Za-z][a-z]{3})(?=\d)|(?<=[A-Za-z][a-z]{2})(?=\d{4})")
# After other words a lone A is a name, as in "Medicare part A date".
_ARTICLE = re.compile(r"\b(as|at|by|for|from|has|in|is|of|on|to|with) A(?= )")
_KEY = re.compile(r"[a-z][A-Za-z0-9_]*")
# Units and locales, such as "mmHg" and "en_US", have no two such words.
_KEY_OF_SEVERAL_WORDS = re.compile(r"[a-z]{2}(?:[A-Z_][a-z]{2}|[a-z]{2}\d)")
_KINDS: dict[frozenset[str], Kind] = {
    frozenset({"array"}): "list",
    frozenset({"integer"}): "integer",
    frozenset({"number"}): "number",
    frozenset({"integer", "number"}): "number",
}


def kind_of(shape: Shape) -> Kind:
    types = shape.types - {"null"}
    if types == {"boolean"}:
        return "boolean"
    if types == {"object"}:
        return "object" if shape.properties else "json"
    if types in _KINDS and not shape.options:
        return _KINDS[types]
    if not types or types & {"object", "array"}:
        return "json"
    return "choice" if shape.options else "text"


def in_words(key: str) -> str:
    """`dueDate` and `due_date` are "Due date"; `veteranSSN` is "Veteran SSN"."""
    spend(3 + len(key) // 4)
    words = _WORD_BREAK.split(_BEFORE_NUMBER.sub(" ", key))
    text = _ARTICLE.sub(r"\1 a", " ".join(word if word.isupper() else word.lower() for word in words if word))
    return text[:1].upper() + text[1:] or key or "Unnamed"


def note(shape: Shape, keyword: str) -> str:
    """The title or description. That of one branch among several describes the branch, not the field."""
    for candidate in (shape, *shape.alternatives()):
        for pointer, sure in candidate.facets.items():
            if sure and isinstance(text := shape.document.at(pointer).get(keyword), str) and text.strip():
                return text.strip()
    return ""


def label_of(key: str, shape: Shape) -> str:
    """A shared definition's title would give "home" and "work" the same label, so only the field's own counts."""
    own = shape.document.at(next(iter(shape.facets))).get("title") if shape.facets else None
    return own.strip() if isinstance(own, str) and own.strip() else in_words(key)


def choices_of(shape: Shape) -> list[Choice]:
    labels: dict[bytes, Any] = {}
    are_titles_labels = len(shape.options) > 1 and not shape.alternatives()
    for schema in map(shape.document.at, shape.facets):
        listed = [schema["const"]] if "const" in schema else schema.get("enum", [])
        names = schema.get("enumNames") or schema.get("x-enumNames")
        if not names and len(listed) == 1 and are_titles_labels:
            names = [schema.get("title")]
        if isinstance(names, list):
            spend(weigh(listed) // 2)
            for value, name in dict(zip(map(canonical, listed), names, strict=False)).items():
                labels.setdefault(value, name)
    spend(weigh(shape.options))
    made = zip(shape.options, _made_labels(shape.options), strict=True)
    return [Choice(value, str(labels.get(canonical(value)) or label)) for value, label in made]


def _made_labels(options: list[Any]) -> list[str]:
    """Values are shown as they are, unless they are a program's keys, such as `lowDisability`."""
    texts = [spelled(value) for value in options]
    if not all(map(_KEY.fullmatch, texts)) or not any(map(_KEY_OF_SEVERAL_WORDS.search, texts)):
        return texts
    worded = [in_words(text) for text in texts]
    return worded if len(set(worded)) == len(texts) else texts


def spelled(value: Any) -> str:
    if isinstance(value, str):
        return value
    text = json.dumps(value)
    spend(2 + len(text) // 16)
    return text


def rules_of(shape: Shape) -> dict[str, Any]:
    """The rules that hold whichever branch the value ends up in."""
    if branches := [rules_of(branch) for branch in shape.alternatives()]:
        return {name: rule for name, rule in branches[0].items() if all(b.get(name) == rule for b in branches)}
    rules: dict[str, Any] = {}
    for schema in shape.sure_schemas():
        for name, rule in _own_rules(schema).items():
            if name not in rules:
                rules[name] = rule
            elif name in _LOWER_BOUNDS:
                rules[name] = max(rule, rules[name])
            elif name in _UPPER_BOUNDS:
                rules[name] = min(rule, rules[name])
    return rules


def _own_rules(schema: dict[str, Any]) -> dict[str, Any]:
    rules = {name: schema[name] for name in _RULES if name in schema and schema[name] is not False}
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if rules.get(flag) is True:  # Draft 4's spelling.
            rules[flag] = rules.pop(bound)
    for listed, rest in (("prefixItems", "items"), ("items", "additionalItems")):
        if isinstance(schema.get(listed), list) and schema.get(rest) is False:
            rules["maxItems"] = len(schema[listed])
    return rules


def default_of(shape: Shape) -> Any:
    """None without one. A default that its own field would refuse is no default."""
    schemas = [shape.document.at(pointer) for pointer, sure in shape.facets.items() if sure]
    default = next((schema["default"] for schema in schemas if "default" in schema), None)
    return default if default is not None and shape.validator.is_valid(default) else None
