"""The keywords of one subschema that look at a value itself and lead to no other subschema. The library checks these.

It is only ever asked for a yes or a no, because each of its errors holds a copy of the value.
"""

from collections.abc import Iterator
from typing import Any

import jsonschema_rs

from codraft_contracts.forms.formats import EMAIL_OPTIONS, FORMATS
from codraft_contracts.work import spend, weigh

# In the order in which their errors are reported.
KEYWORDS = (
    "type", "const", "enum", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength",
    "maxLength", "format", "contentEncoding", "contentMediaType", "minItems", "maxItems", "uniqueItems",
    "minProperties", "maxProperties", "required", "dependentRequired",
)  # fmt: skip

_FLAG_OF = {"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}
_CRON_STEPS = 300
_COMPILE_STEPS = 30
_MANY_CHOICES = 32


class Assertions:
    """`keywords` may also be a union of subschemas that hold only `type`, `const` and `enum`."""

    def __init__(self, keywords: dict[str, Any], draft: str) -> None:
        self.keywords, self._draft = keywords, draft
        size = weigh(keywords)
        spend(_COMPILE_STEPS + size // 4)
        schema = {**keywords, "$schema": draft}
        self._is_valid = jsonschema_rs.validator_for(
            schema, formats=FORMATS, validate_formats=True, email_options=EMAIL_OPTIONS, offline=True
        ).is_valid
        is_cron = keywords.get("format") == "cron"
        self._steps = 1 + _comparisons(keywords) // 32 + (_CRON_STEPS if is_cron else 0)
        self._steps_per_character = 4 if is_cron else 1 / 64
        self._compares_items = keywords.get("uniqueItems") is True
        self._each_alone: dict[str, Assertions] | None = None
        self._for_texts: Assertions | None = None
        # The library would try each choice of a long list in turn, only because one of them is null.
        texts = [choice for choice in keywords.get("enum", ()) if isinstance(choice, str)]
        if _MANY_CHOICES <= len(texts) < len(keywords.get("enum", ())):
            self._for_texts = Assertions(keywords | {"enum": texts}, draft)

    def hold_for(self, value: Any) -> bool:
        if self._for_texts and isinstance(value, str):
            return self._for_texts.hold_for(value)
        if isinstance(value, str):
            spend(self._steps + int(len(value) * self._steps_per_character))
        elif self._compares_items and isinstance(value, list):
            spend(self._steps + weigh(value))
        else:
            spend(self._steps)
        return self._is_valid(value)

    def failing(self, value: Any) -> Iterator[tuple[str, Any]]:
        """Each keyword that the value fails, with its argument."""
        if self._each_alone is None:
            self._each_alone = dict(self._split())
        for keyword, alone in self._each_alone.items():
            if not alone.hold_for(value):
                flag = _FLAG_OF.get(keyword, "")
                yield (flag if self.keywords.get(flag) is True else keyword), self.keywords[keyword]

    def _split(self) -> Iterator[tuple[str, "Assertions"]]:
        for keyword, argument in self.keywords.items():
            # In draft 4, `exclusiveMinimum` is a flag on `minimum`.
            if keyword in _FLAG_OF.values() and isinstance(argument, bool):
                continue
            alone = {keyword: argument}
            if self.keywords.get(flag := _FLAG_OF.get(keyword, "")) is True:
                alone[flag] = True
            if keyword == "contentMediaType" and "contentEncoding" in self.keywords:
                alone["contentEncoding"] = self.keywords["contentEncoding"]
            yield keyword, self if alone == self.keywords else Assertions(alone, self._draft)


def _comparisons(keywords: dict[str, Any]) -> int:
    """The library finds a text among texts at once, and so an integer. Other choices it tries in turn."""
    listed = keywords.get("enum", ())
    if set(map(type, listed)) in (set(), {str}, {int}):
        return weigh({keyword: argument for keyword, argument in keywords.items() if keyword != "enum"}) // 4
    return weigh(keywords) // 2
