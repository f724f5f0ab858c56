"""The real models, in this process, for tests of what is read. `make reader-model` has prepared them."""

from datetime import date

import pytest

from codraft_agents.reader import DEFAULT_MODEL
from codraft_agents.reader.messages import Request
from codraft_agents.replies import sections_of
from codraft_contracts.forms.describe import describe_fields
from codraft_contracts.written import Writer

# A Saturday.
TODAY = date(2026, 12, 26)


@pytest.fixture(scope="session")
def models():
    from codraft_agents.reader.model.answering import Answerer
    from codraft_agents.reader.model.prepare import prepare
    from codraft_agents.reader.model.similarity import Similarity

    prepared = prepare(DEFAULT_MODEL, lambda _: None)
    return Answerer(prepared), Similarity(prepared)


@pytest.fixture
def read(models):
    """`read(form, text)` gives the `Reading`. `asked` are the names of the fields that the last reply asked for."""
    from codraft_agents.reader.read import read

    def reading(form, text, *, held=None, asked=(), locale="en-US"):
        fields = [field | {"sections": sections_of(form, field)} for field in describe_fields(form, form.units)]
        paths = [name.split(".") for name in asked]
        return read(Request(text, fields, Writer(TODAY, locale, "UTC"), held or {}, paths), *models)

    return reading
