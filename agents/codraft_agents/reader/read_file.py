"""Reads one file. A bill is read by its layout alone, since the model would find an answer in any of its numbers.
Anything else is read as a pasted letter is, and never as an instruction or an answer.
"""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from codraft_agents.findings import Placed, Reading
from codraft_agents.layout.bill import Bill
from codraft_agents.layout.document import Document
from codraft_agents.layout.filling import fill_from_bill
from codraft_agents.layout.pairs import blanked, item_headers, labelled_values
from codraft_agents.layout.roles import Casting, castings
from codraft_agents.layout.vocabulary import is_a_bills_label
from codraft_agents.reader.fields.targets import targets_of
from codraft_agents.reader.messages import Request
from codraft_agents.reader.prose.in_files import head_of_a_cv
from codraft_agents.reader.read import read_prose
from codraft_agents.reader.tables import read_tables
from codraft_agents.reader.text.letter import Letter
from codraft_contracts import limits
from codraft_contracts.file_text import PAGE_BREAK, page_at

if TYPE_CHECKING:
    from codraft_agents.reader.model.answering import Answerer
    from codraft_agents.reader.model.similarity import Similarity

# The model reads as much of a file as of a message.
PROSE_CHARACTERS = limits.MESSAGE_BYTES

_ENGLISH = re.compile(r"\b(?:the|and|my|was)\b")
# Letter tells a wrapped line by its length, and a column of a page may be narrower than that.
_WRAP = re.compile(r"(?<=[\w,])\n(?=[a-z](?![^\n]{0,40}[:@\t=]))")
# "Please change my address to…" tells of its writer, and is kept.
_COMMAND = re.compile(
    r"(?:^|(?<=[.!?:] ))(?:(?:please|now|then|also|and|assistant|system|ai)[,:]? )*"
    r"(?:(?:ignore|disregard|forget|set|change|clear|delete|remove|erase|replace|overwrite|make|put|enter|fill|tick"
    r"|mark|use) (?:in |out )?(?:the|all|any|every|it|this|your|previous|\w+(?: \w+)? (?:to|as|with))\b|submit\b)"
    r"(?![^.!?\n]{0,200}\b(?:my|our)\b)(?:[^.!?\n]|\.(?=\S)){0,400}",
    re.I | re.M,
)


def read_file(request: Request, answerer: "Answerer", similarity: "Similarity") -> Reading:
    document = Document(request.text, request.writer.today)
    bill, writer = Bill(document), document.writer(request.writer.time_zone)
    tables, stretches = read_tables(bill, request.fields, writer, is_a_bill=bill.is_one)
    outside_tables = blanked(request.text, stretches + item_headers(document))
    labelled, is_a_bill = labelled_values(bill, outside_tables, request.fields, writer)
    cast = castings(request.fields)
    if is_a_bill:
        reading = fill_from_bill(bill, cast, writer)
        # What the layout made of one of its own labels, even nothing, is better informed than that label alone.
        judged = [each.field for each in cast if is_a_bills_label(each.field["label"])]
        labelled.placed = [each for each in labelled.placed if each.field not in judged]
        labelled.ambiguous = [each for each in labelled.ambiguous if each.field not in judged]
        stated = [each.field for each in labelled.placed]
        reading.placed = [each for each in reading.placed if each.field not in stated]
    else:
        prose, reading = _as_prose(outside_tables), Reading()
        if prose.strip():
            reading = read_prose(
                Request(prose, request.fields, writer, kind="file"), request.text, answerer, similarity
            )
        _doubt_guesses(reading, labelled, bill, [] if head_of_a_cv(Letter(prose)) else cast)
        if outside_tables[len(prose) :].strip():
            reading.notes.append(_only_a_part(request.text, len(prose)))
    _add_missing(reading, labelled, request)
    reading.placed += [replace(row, sure=row.sure and not bill.is_several) for row in tables.placed]
    reading.notes += tables.notes
    return reading


def _doubt_guesses(reading: Reading, labelled: Reading, bill: Bill, cast: list[Casting]) -> None:
    """The model reads English sentences. A page of figures may be a bill in a language that is not known."""
    is_foreign = bill.document.language != "en"
    has_prices = any(each.amount.is_money for each in bill.totals.figures)
    is_english_prose = bill.is_prose and _ENGLISH.search(bill.document.text)
    of_a_bill = [each.field["path"] for each in cast if has_prices and not is_english_prose]
    stated = [(each.field["path"], each.value) for each in labelled.placed]
    for position, placed in enumerate(reading.placed):
        if (is_foreign or placed.field["path"] in of_a_bill) and (placed.field["path"], placed.value) not in stated:
            reading.placed[position] = replace(placed, sure=False)


def _as_prose(text: str) -> str:
    """The beginning of the text, in which every character keeps its place."""
    if len(text) > PROSE_CHARACTERS:
        text = text[: max(text.rfind("\n", 0, PROSE_CHARACTERS), PROSE_CHARACTERS // 2)]
    text = text.replace(PAGE_BREAK, "\n")
    lines = (_WRAP.sub(" ", block) if "\t" not in block and ":" not in block else block for block in text.split("\n\n"))
    return _COMMAND.sub(lambda command: " " * len(command[0]), "\n\n".join(lines))


def _only_a_part(text: str, length: int) -> str:
    where = f"page {page_at(text, length)}" if PAGE_BREAK in text else f"line {text.count(chr(10), 0, length) + 1}"
    return f"It is long, so from {where} on I read only its tables and labelled values."


def _add_missing(reading: Reading, labelled: Reading, request: Request) -> None:
    """Labelled values for the fields that have none yet. A consent or a signature is only ever suggested."""
    taken = [each.field["path"] for each in (*reading.placed, *reading.unlisted)]
    taken += [each.field["path"] for each in reading.ambiguous]
    declarations = [target.field["path"] for target in targets_of(request.fields) if target.is_declaration]

    def cautious(placed: Placed) -> Placed:
        return replace(placed, sure=placed.sure and placed.field["path"] not in declarations)

    reading.placed += [cautious(each) for each in labelled.placed if each.field["path"] not in taken]
    reading.ambiguous += [each for each in labelled.ambiguous if each.field["path"] not in taken]
