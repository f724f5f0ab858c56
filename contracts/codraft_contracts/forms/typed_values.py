"""The text of one submission, read as its fields' types. Text with no single reading stays as typed, and is refused."""

from datetime import UTC, datetime
from typing import Any

from codraft_contracts import limits
from codraft_contracts.forms.credentials import is_credential
from codraft_contracts.forms.presentation import kind_of, rules_of
from codraft_contracts.forms.reading import in_own_type
from codraft_contracts.forms.shape import Shape
from codraft_contracts.forms.tree import Node
from codraft_contracts.work import expect, spend
from codraft_contracts.written import Ambiguous, Value, Writer, read_value
from codraft_contracts.written.choices import ChoiceIndex
from codraft_contracts.written.writer import decimal_mark

# With a locale, one reading may take dateparser a millisecond. Repeated text counts once.
_MOST_READINGS_WITH_LOCALE = 500
_READING_STEPS = 50
_SCALARS = ("integer", "number", "boolean")
_READ_FORMATS = ("date", "time", "date-time")


class TypedValues:
    def __init__(self, writer: Writer | None = None) -> None:
        self._writer = writer or Writer(datetime.now(UTC).date(), None)
        self._entries: dict[Shape, dict[str, Any]] = {}
        self._choices: dict[Shape, ChoiceIndex] = {}
        self._readings: dict[tuple[Shape, str], Any] = {}
        self._ambiguous: dict[tuple[tuple[str | int, ...], str], list[str]] = {}
        self._secret: dict[Shape, bool] = {}
        self._failures = 0

    @property
    def knows_time_zone(self) -> bool:
        return self._writer.time_zone is not None

    def is_secret(self, node: Node) -> bool:
        """A space in a password is part of it."""
        if node.shape not in self._secret:
            self._secret[node.shape] = "password" in node.shape.notes("format") or is_credential(node.field.key)
        return self._secret[node.shape]

    def in_own_type(self, node: Node, shape: Shape, value: Any) -> Any:
        """As a patch reads it, and then as a person writes a number or a yes."""
        if not isinstance(value, str) or (entry := self._entry(node, shape))["type"] not in _SCALARS:
            return in_own_type(shape, value)
        exact = in_own_type(shape, value)
        # To someone who writes a decimal comma, "1.234" is not what it is in JSON.
        if not isinstance(exact, str) and not ("." in value and decimal_mark(self._writer.locale) == ","):
            return exact
        read = self._read(node, entry, value.strip())
        return exact if isinstance(read, str) else read

    def in_own_spelling(self, node: Node, shape: Shape, text: str) -> Any:
        """A choice, a date or a time as the schema spells it. Of text that the field takes, only the letter case of a
        value that picks a branch is changed.
        """
        spend(len(node.field.branch_values) * (1 + len(text) // 512))
        meant = [value for value in node.field.branch_values if value.lower() == text.lower()]
        if len(meant) == 1:
            return meant[0]
        entry = self._entry(node, shape)
        has_spelling = entry["type"] == "text" and (entry.get("format") in _READ_FORMATS or "pattern" in entry)
        if not text or not (has_spelling or entry["type"] == "choice") or shape.validator.is_valid(text):
            return text
        if not has_spelling:
            return self._choice(node, text)
        if (shape, text) not in self._readings and self._may_read_more():
            self._readings[shape, text] = read = self._read(node, entry, text)
            self._failures += read == text
        return self._readings.get((shape, text), text)

    def readings_of(self, node: Node, value: Any) -> list[str]:
        """What a value could mean, if it was left as typed for being ambiguous."""
        return self._ambiguous.get((tuple(node.path), value), []) if isinstance(value, str) else []

    def _may_read_more(self) -> bool:
        if self._writer.locale and len(self._readings) >= _MOST_READINGS_WITH_LOCALE:
            return False
        # Beyond the errors that a refusal can name, there is no use in reading on.
        return self._failures <= limits.CHECK_ERRORS

    def _choice(self, node: Node, text: str) -> Any:
        choices = node.field.choices
        if node.shape not in self._choices:
            values, labels = [choice.value for choice in choices], [choice.label for choice in choices]
            self._choices[node.shape] = ChoiceIndex(values, labels)
        found = self._choices[node.shape].positions(text)
        return choices[found[0]].value if len(found) == 1 else text

    def _read(self, node: Node, entry: dict[str, Any], text: str) -> Any:
        expect(_READING_STEPS + len(text))
        result = read_value(entry, text, self._writer)
        if isinstance(result, Ambiguous):
            self._ambiguous[tuple(node.path), text] = result.choices
        return result.value if isinstance(result, Value) else text

    def _entry(self, node: Node, shape: Shape) -> dict[str, Any]:
        """Each position of a tuple has a shape of its own."""
        if shape not in self._entries:
            is_own = shape is node.shape
            kind, rules = (node.field.kind, node.field.rules) if is_own else (kind_of(shape), rules_of(shape))
            self._entries[shape] = {"path": list(node.path), "label": node.field.label, "type": kind, **rules}
        return self._entries[shape]
