"""What must be settled before a walkthrough asks whether to submit. It is read from the page, not from a snapshot."""

from collections.abc import Collection
from dataclasses import dataclass

from codraft_agents.findings import Field
from codraft_agents.mcp_client import Json
from codraft_agents.replies import labels_of, still_needed
from codraft_agents.required import required_by_other_values, still_empty
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import field_name


@dataclass(frozen=True)
class Outstanding:
    """`suggested` wait for the person's Apply or Dismiss. `missing` are required, and empty."""

    suggested: list[Field]
    missing: list[Field]

    def words(self, form: Form, *, ask: bool) -> str:
        """Empty if nothing is outstanding."""
        lines = []
        if self.suggested:
            labels = labels_of(form, self.suggested)
            lines.append(f"Only suggested: {labels}. Apply or dismiss that, then write “submit”.")
        if self.missing:
            lines.append(still_needed(form, self.missing, ask=ask))
        return "\n".join(lines)


def outstanding(form: Form, fields: list[Field], state: Json, just_set: Collection[str]) -> Outstanding:
    """`state` is the result of `form_get_state`. `just_set` names the fields that were set in this turn."""
    statuses = {receipt["field"]: receipt["status"] for receipt in state["receipts"]}
    pending = [field for field in fields if statuses.get(field_name(field["path"])) == "pending"]
    seen = [field for field in fields if field["path"][0] not in state.get("omitted", ())]
    empty = still_empty(form, seen, state["fields"]) or required_by_other_values(form, seen, state["fields"])
    suggested = [field for field in pending if field in empty or field_name(field["path"]) in just_set]
    return Outstanding(suggested, [field for field in empty if field not in suggested])
