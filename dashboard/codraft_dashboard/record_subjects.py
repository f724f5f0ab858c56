"""The subjects of the records' stream. A part that is not given is a wildcard."""

from codraft_contracts import subjects
from codraft_contracts.users import User
from codraft_dashboard.submissions import short_hash


def subject_of(form_id: str | None, user: User | None, submission_id: str = "*") -> str:
    form = "*" if form_id is None else short_hash(form_id)
    owner = "*" if user is None else short_hash(user.key)
    return f"{subjects.RECORDS}.{form}.{owner}.{submission_id}"
