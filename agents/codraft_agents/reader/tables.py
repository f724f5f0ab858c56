"""A text's tables as the rows of the form's lists, for a file and for a pasted message alike."""

from codraft_agents.findings import Field, Placed, Reading
from codraft_agents.layout.bill import Bill
from codraft_agents.layout.filling import quote_of
from codraft_agents.layout.rows import rows_in
from codraft_contracts.written import Writer


def read_tables(
    bill: Bill, fields: list[Field], writer: Writer, *, is_a_bill: bool
) -> tuple[Reading, list[tuple[int, int]]]:
    """Each list's rows count from 0. Also gives the start and end of each line that was used."""
    reading, stretches, text = Reading(), [], bill.document.text
    for found in rows_in(bill.document, bill.totals, fields, writer, is_a_bill=is_a_bill):
        for position, row in enumerate(found.rows):
            quote = quote_of(text, row.start, row.end)
            reading.placed.append(Placed(found.field, row.value, quote, row.sure, row=position))
        if found.left_out:
            count = len(found.rows) + found.left_out
            reading.notes.append(f"Its table has {count} rows, and I read the first {len(found.rows)}.")
        stretches += found.stretches
    return reading, stretches
