"""Values as people write them. Text that can mean two things gives both readings, and the caller asks.

Nothing here does I/O or reads a clock. Babel and dateparser are imported on first use.
"""

from codraft_contracts.written.dates import date_in_words, find_dates, read_date
from codraft_contracts.written.labelled import Labelled, find_labelled, split_labelled
from codraft_contracts.written.numbers import find_numbers
from codraft_contracts.written.results import Ambiguous, Found, Unreadable, Value
from codraft_contracts.written.times import find_times
from codraft_contracts.written.values import is_past, read_value
from codraft_contracts.written.writer import Writer

__all__ = [
    "Ambiguous",
    "Found",
    "Labelled",
    "Unreadable",
    "Value",
    "Writer",
    "date_in_words",
    "find_dates",
    "find_labelled",
    "find_numbers",
    "find_times",
    "is_past",
    "read_date",
    "read_value",
    "split_labelled",
]
