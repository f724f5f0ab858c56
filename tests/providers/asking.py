"""What a chat model would be sent for one message, made without a server."""

import json
from functools import cache

from codraft_agents.chat import prompt
from codraft_agents.chat.filling import Filling
from codraft_contracts.forms.catalog import load_form
from codraft_contracts.forms.describe import describe_fields

TEXT = {"type": "string"}
NOT_VALID = ("10-7959F-2-schema", "21P-534EZ-schema")


@cache
def public_forms(corpus):
    files = [*corpus.glob("va-forms/*-schema.json"), *corpus.glob("fill/*.json")]
    forms = {file.stem.removesuffix("-schema"): load_form(file) for file in files if file.stem not in NOT_VALID}
    assert len(forms) == 26
    return forms


class Asked:
    """`page` has what the page shows, by the name of a top field. The other arguments are parts of the context."""

    def __init__(self, form, message="Hello", *, task=Filling, page=None, **context):
        fields = [each | (page or {}).get(each["path"][0], {}) for each in describe_fields(form, form.units)]
        context = {
            "form": {"fields": fields, "reference_scopes": form.scopes},
            "message": message,
            "now": "2031-03-12T10:00:00+00:00",
            "time_zone": "UTC",
            "locale": "en-US",
            "snapshot": {},
            **{name: [] for name in ("files", "history", "host_receipts")},
            **context,
        }
        self.task = task(None, form, context, [])
        self.messages = prompt.messages(self.task, context)
        self.system, self.user = (each["content"] for each in self.messages)
        self.schema = self.task.schema()

    @property
    def bytes(self):
        """With spaces and escapes, and room for the request's other settings."""
        return len(json.dumps([self.messages, self.schema])) + 500

    @property
    def names(self):
        """The fields that the next answer may set."""
        items = self.task.schema()["properties"]["set"]["items"]
        return {name for branch in items.get("anyOf", [items]) for name in branch["properties"]["field"]["enum"]}
