"""Tells the person's own instruction from the text that they pasted with it. Only its length and wording show that."""

import re
from itertools import takewhile
from typing import NamedTuple

# A message is taken as typed up to this length or, if it has many lines, up to the shorter one.
TYPED_CHARACTERS = 400
TYPED_CHARACTERS_IN_MANY_LINES = 150
MANY_LINES = 4
INSTRUCTION_CHARACTERS = 300
# Fewer words before a colon are a heading or a salutation.
LEAD_IN_WORDS = 5

_REQUEST = re.compile(
    r"(?:(?:please|pls|now|also|and|then|only|just|can you|could you)\W+)*"
    r"(?:fill|use|set|put|take|add|make|change|rename|clear|remove|leave|keep|skip|extract|summari[sz]e|translate"
    r"|here is|here['\u2019]s|below is)\b(?!\s*:)",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"\b(?:above|form|fields?|(?:this|that) (?:text|letter|e-?mail|mail|message|note))\b", re.IGNORECASE
)
_FIRST_CLAUSE = re.compile(rf".{{1,{INSTRUCTION_CHARACTERS}}}?[.:?!](?=\s)")


class Message(NamedTuple):
    """Either part may be empty."""

    instruction: str
    pasted: str


def split_message(text: str) -> Message:
    """The pasted part is the whole message, so a line that is wrongly taken for an instruction is not lost from it."""
    lines = [line for line in (each.strip(" \t\ufeff") for each in text.splitlines()) if line]
    most = TYPED_CHARACTERS_IN_MANY_LINES if len(lines) >= MANY_LINES else TYPED_CHARACTERS
    if len(" ".join(lines)) <= most:
        return Message(text, "")
    opening = list(takewhile(_is_request, lines))
    if len(opening) == len(lines):
        return Message(text, "")
    instruction = opening or _lead_in(lines[0])
    # A letter may end with a request too, so the last line counts only if it speaks of the form or of the text.
    if len(lines) > 1 and _is_request(lines[-1]) and _POINTS_BACK.search(lines[-1]):
        instruction.append(lines[-1])
    return Message("\n".join(instruction), text)


def _is_request(line: str) -> bool:
    return len(line) <= INSTRUCTION_CHARACTERS and bool(_REQUEST.match(line))


def _lead_in(line: str) -> list[str]:
    """A question or a sentence that ends in a colon, in any language, or a request that runs on into the text."""
    if len(line) <= INSTRUCTION_CHARACTERS:
        is_lead_in = line.endswith("?") or (line.endswith(":") and len(line.split()) >= LEAD_IN_WORDS)
        return [line] if is_lead_in else []
    clause = _FIRST_CLAUSE.match(line)
    return [clause[0]] if clause and _is_request(clause[0]) else []
