"""What each field wants, told from its type and from words that forms of every kind use in their labels."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from codraft_agents.findings import Field
from codraft_agents.list_items import items_by_list
from codraft_agents.reader.fields.declarations import declares, ticking_declares
from codraft_agents.reader.text.words import any_of, stems

# Text that may be longer than this is written in sentences.
PHRASE_CHARACTERS = 1_000


class Kind(Enum):
    CHOICE = auto()
    CHOICES = auto()
    YES_OR_NO = auto()
    DATE = auto()
    TIME = auto()
    DATE_AND_TIME = auto()
    NUMBER = auto()
    EMAIL = auto()
    URL = auto()
    PHONE = auto()
    IDENTIFIER = auto()
    PERSON = auto()
    ADDRESS = auto()
    PHRASE = auto()
    PHRASES = auto()
    SENTENCES = auto()
    # JSON, which only a labelled line gives.
    OTHER = auto()


_BY_FORMAT = {
    "date": Kind.DATE,
    "time": Kind.TIME,
    "date-time": Kind.DATE_AND_TIME,
    "email": Kind.EMAIL,
    "uri": Kind.URL,
    "url": Kind.URL,
}
_ROLES = (
    "applicant|contact|customer|client|author|patient|student|member|claimant|holder|policyholder|buyer|requester"
    "|reporter|participant|employee|candidate|artist|speaker|tenant|founder|owner|guest|attendee|passenger|traveller"
    "|traveler|investigator|representative|veteran|volunteer|driver|borrower|submitter|presenter|subject"
)
_OTHER_PEOPLE = any_of(
    "emergency|spouse|partner|reference|referee|guardian|parent|mother|father|child|dependent|dependant|co|joint"
    "|second|secondary|supervisor|manager|physician|doctor|surgeon|witness|landlord|beneficiary|kin|guarantor|other"
)
# The first that matches a text field's label decides.
_BY_LABEL = [
    (Kind.EMAIL, any_of("e-?mail")),
    (Kind.PHONE, any_of("phone|telephone|tel|fax|contact number|(?:mobile|cell)(?= number|$)")),
    (Kind.URL, any_of("url|website|web site|link")),
    (Kind.SENTENCES, any_of("describe|description|explain|comments|notes|summary|statement|abstract|why")),
    (Kind.DATE, any_of("date|dob|birthday")),
    (Kind.IDENTIFIER, any_of("id|ssn|ein|vin|iban|identifier|number(?! of)|no(?=\\.?$)|zip|postcode|postal code")),
    (Kind.ADDRESS, any_of("(?<!ip )(?<!mac )(?<!web )address")),
    (
        Kind.PERSON,
        any_of(rf"^(?:your )?name$|(?:full|legal) name|(?:{_ROLES})(?:'s)? name|name of (?:the )?(?:{_ROLES})"),
    ),
    (Kind.PERSON, any_of("contact person|author$|investigator$|applicant$|(?:reported|submitted|requested) by")),
]
_NAME_PARTS = {
    "given": any_of("(?:first|given) names?|forenames?"),
    "middle": any_of("middle (?:names?|initial)"),
    "family": any_of("(?:last|family) name|surname"),
}
_ADDRESS_PARTS = {
    "street": any_of("street(?: address)?(?! ?2| line 2)|address(?: line)? ?1"),
    "city": any_of("(?:city|town)(?! of)"),
    "region": any_of("(?:state|province|region)(?=$| or )"),
    "postcode": any_of("zip(?: code)?|post(?:al)? ?code"),
}
_MONEY = re.compile(
    r"[$€£¥]|\b(?:amount|price|cost|salary|income|budget|fee|rent|revenue|pay|wage|funding|deposit|bid|USD|EUR)\b", re.I
)
_UNIT = re.compile(r"\((?:in )?([^\W\d]+|[%$€£¥])\)")
_PROPER_NAME = any_of(
    "name|organi[sz]ation|company|employer|institution|affiliation|university|college|school|provider|insurer|bank"
    "|city|town|country|state|venue|manufacturer|supplier|vendor|sponsor"
)
# Words that say what type a value has, and so do not tell one such field from another.
_TYPE_WORDS = stems(
    "name date time number email e mail phone telephone address url link full type level preferred current desired "
    "expected estimated total requested applicable optional"
)


@dataclass(frozen=True, eq=False)
class Target:
    """A field to fill. A whole name or address whose `parts` are the fields has a made-up `field` of its own.

    `terms` are the stems that set it apart from other fields of its kind; `label_terms` are all those of its label.
    """

    field: Field
    kind: Kind
    label: str
    section: str
    terms: frozenset[str]
    label_terms: frozenset[str]
    parts: dict[str, "Target"]
    part_of: Kind | None = None
    # The first field of its kind that is about nobody else: the name, phone or e-mail of whoever wrote the message.
    is_the_writers: bool = False

    @property
    def is_declaration(self) -> bool:
        """A consent, a declaration or a signature, which only the person may give."""
        answers = [] if self.kind is Kind.YES_OR_NO else [label for _, label in self.choices]
        said = ". ".join([self.label, _spaced(self.field["path"][-1]), *answers])
        if self.kind not in (Kind.YES_OR_NO, Kind.CHOICES):
            return declares(said)
        return ticking_declares(f"{said}. {self.section}. {self.field.get('description', '')}")

    @property
    def choices(self) -> list[tuple[Any, str]]:
        """Each value with its label."""
        values = self.field.get("choices", [])
        labels = self.field.get("choice_labels") or [str(value).replace("_", " ") for value in values]
        return list(zip(values, labels, strict=True))

    @property
    def wants_money(self) -> bool:
        return bool(_MONEY.search(self.field["label"]))

    @property
    def wants_a_proper_name(self) -> bool:
        return bool(_PROPER_NAME.search(self.label))

    @property
    def is_about_someone_else(self) -> bool:
        return bool(_OTHER_PEOPLE.search(self.topic))

    @property
    def unit(self) -> str | None:
        """The unit that the label states, as in "Weight (kg)" or "Size (in cm)"."""
        stated = _UNIT.search(self.field["label"])
        return stated[1] if stated else None

    @property
    def topic(self) -> str:
        """What its sentence is likely to be about."""
        return f"{self.section} {self.label}".strip()


def targets_of(fields: list[Field]) -> list[Target]:
    """In the form's order. Rows of a list are left out."""
    items = items_by_list(fields)
    targets = [
        _target(each, items.get(tuple(each["path"])))
        for each in fields
        if "*" not in each["path"] and each["type"] != "object"
    ]
    targets = _with_wholes(targets, Kind.PERSON, "Full Name", _NAME_PARTS)
    targets = _with_wholes(targets, Kind.ADDRESS, "Address", _ADDRESS_PARTS)
    for kind in (Kind.PERSON, Kind.EMAIL, Kind.PHONE):
        own = (n for n, each in enumerate(targets) if each.kind is kind and not each.is_about_someone_else)
        if (first := next(own, None)) is not None:
            targets[first] = replace(targets[first], is_the_writers=True)
    return targets


def _target(entry: Field, item: Field | None) -> Target:
    if item and item.get("choices"):
        entry = entry | {name: item[name] for name in ("choices", "choice_labels") if name in item}
    if item:
        entry = entry | {"items": item}
    label = _tidy(entry["label"]) or _spaced(entry["path"][-1])
    section = _tidy(entry["sections"][-1]) if entry.get("sections") else ""
    section = re.sub(r"\s+(?:information|info|details)$", "", section, flags=re.I)
    terms = stems(f"{section} {label}") - _TYPE_WORDS
    return Target(entry, _kind(entry, item, label), label, section, terms, stems(label), parts={})


def _kind(entry: Field, item: Field | None, label: str) -> Kind:
    match entry["type"]:
        case "boolean":
            return Kind.YES_OR_NO
        case "choice":
            said = {str(choice).casefold() for choice in entry.get("choice_labels") or entry.get("choices", ())}
            return Kind.YES_OR_NO if said in ({"yes", "no"}, {"y", "n"}, {"true", "false"}) else Kind.CHOICE
        case "integer" | "number":
            return Kind.NUMBER
        case "list" if entry.get("choices"):
            return Kind.CHOICES
        case "list" if item and item["type"] == "text":
            return Kind.PHRASES
        case "text":
            return _BY_FORMAT.get(entry.get("format", "")) or _kind_of_text(entry, label)
    return Kind.OTHER


def _kind_of_text(entry: Field, label: str) -> Kind:
    named = next((kind for kind, words in _BY_LABEL if words.search(label)), Kind.PHRASE)
    is_long = entry.get("maxLength", 0) > PHRASE_CHARACTERS
    return Kind.SENTENCES if is_long and named is not Kind.ADDRESS else named


def _with_wholes(targets: list[Target], kind: Kind, label: str, part_words: dict[str, re.Pattern[str]]) -> list[Target]:
    """Adds a target for each name or address that the form asks for in parts, as people write those whole."""
    groups: dict[tuple[tuple[str, ...], str], dict[str, int]] = defaultdict(dict)
    for position, target in enumerate(targets):
        if target.kind in (Kind.DATE, Kind.EMAIL, Kind.SENTENCES) or target.field["type"] not in ("text", "choice"):
            continue
        for part, words in part_words.items():
            if words.search(target.label):
                # "Billing city" and "Billing ZIP" belong together, as do "City" and "ZIP" in one section.
                owner = re.sub(r"\bor\b.*|'s\b", "", words.sub("", target.label)).strip()
                groups[tuple(target.field["path"][:-1]), owner].setdefault(part, position)
                break
    result, wholes = list(targets), {}
    for (path, owner), positions in groups.items():
        if len(positions) > 1:
            for position in positions.values():
                result[position] = replace(targets[position], part_of=kind, kind=_kind_of_part(targets[position]))
            first = min(positions.values())
            section = targets[first].field.get("sections", [])
            entry = {"path": [*path, f"{owner} {label}"], "label": f"{owner} {label}".strip(), "type": "text"}
            whole = _target(entry | {"sections": section}, None)
            wholes[first] = replace(whole, kind=kind, parts={part: result[at] for part, at in positions.items()})
    return [each for position, target in enumerate(result) for each in (wholes.get(position), target) if each]


def _kind_of_part(part: Target) -> Kind:
    return Kind.PHRASE if part.kind in (Kind.ADDRESS, Kind.PERSON) else part.kind


def _tidy(label: str) -> str:
    """ "Tax ID/EIN (if any) *" is asked for as "Tax ID or EIN"."""
    label = re.sub(r"\s*/\s*", " or ", re.sub(r"\([^)]*\)", "", label))
    return " ".join(label.split()).strip(" *:?.")


def _spaced(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]+", " ", key)
