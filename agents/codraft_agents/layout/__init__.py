"""What the layout of a document says, by rules and with no model. Nothing here does I/O.

    grid         the text as lines of cells, and what is beside or above a cell
    vocabulary   what the labels of bills mean, in several languages
    labels       the label of a value
    amounts, dates, currencies    the values themselves, as this document writes them
    document     all of the above for one text
    totals, identity, parties     the facts of a bill: what it costs, its number and date, and who sent it
    bill         those facts together, and whether the document is a bill at all
    columns, items, rows          the lines of a table, and a list's rows from them
    pairs        values under the form's own labels

A bill is an invoice, a receipt or the like.
"""
