"""A file's values under the form's own labels. On a bill, its layout has to agree before one is applied."""

from dataclasses import replace

from codraft_agents.findings import Field, Reading
from codraft_agents.layout.bill import Bill
from codraft_agents.layout.document import Document
from codraft_agents.layout.filling import fill_from_bill
from codraft_agents.layout.pairs import blanked, item_headers, labelled_values
from codraft_agents.layout.roles import castings
from codraft_agents.layout.vocabulary import is_a_bills_label
from codraft_contracts.written import Writer


def read_file(text: str, fields: list[Field], person: Writer) -> Reading:
    document = Document(text, person.today)
    bill, writer = Bill(document), document.writer(person.time_zone)
    reading, is_a_bill = labelled_values(bill, blanked(text, item_headers(document)), fields, writer)
    if not is_a_bill:
        return reading
    # A bill's "Total" may be that before tax, and its "Date" that of something else.
    cast = [each for each in castings(fields) if is_a_bills_label(each.field["label"])]
    agreed = [(fact.field, fact.value) for fact in fill_from_bill(bill, cast, writer).placed if fact.sure]
    for position, placed in enumerate(reading.placed):
        if any(each.field is placed.field for each in cast) and (placed.field, placed.value) not in agreed:
            reading.placed[position] = replace(placed, sure=False)
    return reading
